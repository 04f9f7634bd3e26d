/* ElectronCloud, and the table of its TriCubicInterpolatedFieldMap. */
#include "kernels/maps/field_map.h"
#include "base/memory.h"
#include "compiler/elements/lowering.h"
#include "compiler/ops/shared_tables.h"

enum { AXES = 3, STENCIL = 5, MOST_NODES = 1 << 30 };

static const struct {
  enum sxl_attribute_id nodes, origin, step, mirror, shift, dipolar_kick;
} axes[AXES] = {{ATTR_MAP_NX, ATTR_MAP_X_MIN, ATTR_MAP_DX, ATTR_MIRROR_X, ATTR_CLOUD_X_SHIFT,
                 ATTR_DIPOLAR_PX_KICK},
                {ATTR_MAP_NY, ATTR_MAP_Y_MIN, ATTR_MAP_DY, ATTR_MIRROR_Y, ATTR_CLOUD_Y_SHIFT,
                 ATTR_DIPOLAR_PY_KICK},
                {ATTR_MAP_NZ, ATTR_MAP_Z_MIN, ATTR_MAP_DZ, ATTR_MIRROR_Z, ATTR_CLOUD_ZETA_SHIFT,
                 ATTR_DIPOLAR_PZETA_KICK}};

static int32_t measure(const struct sxl_element *map, int64_t *count) {
  double product = 1.0;
  for (int axis = 0; axis < AXES; ++axis) {
    product *= sxl_number(map, axes[axis].nodes);
  }
  SXL_CHECK(product <= MOST_NODES, SXL_ERROR_ARGUMENT, "nx ny nz is %.0f, but must be at most %d",
            product, MOST_NODES);
  const int64_t nodes = (int64_t)product;
  const int64_t values = sxl_array(map, ATTR_MAP_PHI).count;
  const int64_t terms = sxl_array(map, ATTR_PHI_TAYLOR).count;
  *count = SXL_NODE_NUMBERS * nodes;
  SXL_CHECK(values == 0 || terms == 0, SXL_ERROR_ARGUMENT,
            "phi and phi_taylor are both set; give only one");
  SXL_CHECK(values == 0 || values == nodes, SXL_ERROR_ARGUMENT,
            "phi has %" PRId64 " entries, but nx ny nz is %" PRId64, values, nodes);
  SXL_CHECK(terms == 0 || terms == *count, SXL_ERROR_ARGUMENT,
            "phi_taylor has %" PRId64 " entries, but 8 nx ny nz is %" PRId64, terms, *count);
  return SXL_OK;
}

/* The slope, at node `at`, of the polynomial through the nearest nodes of a row. */
static double slope_at(const double *row, int64_t stride, int64_t count, bool mirrored,
                       int64_t at) {
  if (mirrored && at == 0) {
    return 0.0;
  }
  const int64_t lowest = mirrored ? 1 - count : 0;
  int64_t first = at - STENCIL / 2 < count - STENCIL ? at - STENCIL / 2 : count - STENCIL;
  first = first > lowest ? first : lowest;
  const int64_t end = first + STENCIL < count ? first + STENCIL : count;
  double slope = 0.0;
  for (int64_t node = first; node < end; ++node) {
    int64_t above = 1;
    int64_t below = 1;
    for (int64_t other = first; other < end; ++other) {
      above *= other == node || other == at ? 1 : at - other;
      below *= other == node ? 1 : node - other;
    }
    const double rise = row[(node < 0 ? -node : node) * stride] - row[at * stride];
    slope += rise * (double)above / (double)below;
  }
  return slope;
}

/* Each axis in turn doubles the derivatives that are known. */
static void differentiate(const struct sxl_element *map, double *numbers, int64_t nodes) {
  int64_t stride = SXL_NODE_NUMBERS;
  for (int axis = 0; axis < AXES; ++axis) {
    const int64_t count = (int64_t)sxl_number(map, axes[axis].nodes);
    const bool mirrored = sxl_number(map, axes[axis].mirror) != 0.0;
    const int along = 1 << axis;
    for (int64_t offset = 0; offset < nodes * SXL_NODE_NUMBERS; offset += SXL_NODE_NUMBERS) {
      const int64_t at = offset / stride % count;
      for (int known = 0; known < along; ++known) {
        double *number = numbers + offset + known;
        number[along] = slope_at(number - at * stride, stride, count, mirrored, at);
      }
    }
    stride *= count;
  }
}

static int32_t fill(const struct sxl_element *map, double *numbers) {
  /* Xfields lists the derivatives by their order, and so has z before xy. */
  static const int taylor_term[SXL_NODE_NUMBERS] = {0, 1, 2, 4, 3, 5, 6, 7};
  int64_t count = 0;
  SXL_TRY(measure(map, &count));
  const struct sxl_array terms = sxl_array(map, ATTR_PHI_TAYLOR);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t number = i % SXL_NODE_NUMBERS;
    numbers[i] = sxl_entry(terms, i - number + taylor_term[number]);
  }
  const struct sxl_array values = sxl_array(map, ATTR_MAP_PHI);
  for (int64_t node = 0; node < values.count; ++node) {
    numbers[node * SXL_NODE_NUMBERS] = values.values[node];
  }
  differentiate(map, numbers, values.count);
  return SXL_OK;
}

int32_t sxl_lower_electron_cloud(struct sxl_emitter *out, const struct sxl_element *element) {
  static const struct sxl_table_format format = {measure, fill};
  const struct sxl_element *map = sxl_linked(element, ATTR_FIELDMAP);
  SXL_CHECK(map != NULL && map->type->id == TYPE_TriCubicInterpolatedFieldMap, SXL_ERROR_ARGUMENT,
            "fieldmap does not name a TriCubicInterpolatedFieldMap");
  double operands[MAP_AXES + AXES * MAP_AXIS_WORDS] = {
      [MAP_LOSS_CODE] = sxl_loss_code(out, CAUSE_OUTSIDE_MAP),
      [MAP_LENGTH] = sxl_number(element, ATTR_CLOUD_LENGTH)};
  SXL_TRY(sxl_hold_table(out->tables, map, &format, &operands[MAP_TABLE]));
  double *words = operands + MAP_AXES;
  for (int axis = 0; axis < AXES; ++axis, words += MAP_AXIS_WORDS) {
    words[MAP_ORIGIN] = sxl_number(map, axes[axis].origin) + sxl_number(element, axes[axis].shift);
    words[MAP_CELLS_PER_METRE] = 1.0 / sxl_number(map, axes[axis].step);
    words[MAP_CELLS] = sxl_number(map, axes[axis].nodes) - 1.0;
    words[MAP_SIGN_BELOW] = sxl_number(map, axes[axis].mirror) != 0.0 ? -1.0 : 1.0;
    words[MAP_DIPOLAR_KICK] = sxl_number(element, axes[axis].dipolar_kick);
  }
  sxl_emit_canonical(out, OP_FIELD_MAP,
                     (struct sxl_operands){operands, (int)SXL_COUNT_OF(operands)});
  return SXL_OK;
}
