/* KickMap, and the table of its KickMapTable. */
#include "kernels/maps/kick_map.h"
#include "compiler/elements/insertion_devices.h"
#include "compiler/ops/shared_tables.h"
#include "lattice/elements.h"

#include <string.h>

/* Slices of this length miss the tune shift by 2e-4 of itself where beta has a waist of 1 m. */
#define SLICE_LENGTH 0.05

enum { MOST_CHOSEN_SLICES = 10000, MOST_NODES = 1 << 24 };

static const enum sxl_attribute_id axes[] = {ATTR_KICK_NODES_X, ATTR_KICK_NODES_Y};
static const enum sxl_attribute_id kicks[KICKS_PER_NODE] = {[SECOND_ORDER_X] = ATTR_XKICK,
                                                            [SECOND_ORDER_Y] = ATTR_YKICK,
                                                            [FIRST_ORDER_X] = ATTR_XKICK1,
                                                            [FIRST_ORDER_Y] = ATTR_YKICK1};

static int32_t check_axis(const struct sxl_element *table, enum sxl_attribute_id id) {
  const struct sxl_array nodes = sxl_array(table, id);
  const char *name = sxl_attributes[id].name;
  SXL_CHECK(nodes.count >= 2, SXL_ERROR_ARGUMENT, "%s needs at least 2 nodes", name);
  for (int64_t i = 1; i < nodes.count; ++i) {
    SXL_CHECK(nodes.values[i] > nodes.values[i - 1], SXL_ERROR_ARGUMENT,
              "%s must increase, but %g follows %g", name, nodes.values[i], nodes.values[i - 1]);
  }
  return SXL_OK;
}

static int32_t measure(const struct sxl_element *table, int64_t *count) {
  SXL_TRY(check_axis(table, axes[0]));
  SXL_TRY(check_axis(table, axes[1]));
  const int64_t columns = sxl_array(table, axes[0]).count;
  const int64_t rows = sxl_array(table, axes[1]).count;
  SXL_CHECK(columns * rows <= MOST_NODES, SXL_ERROR_ARGUMENT,
            "x and y give %" PRId64 " nodes, but may give at most %d", columns * rows, MOST_NODES);
  for (int which = 0; which < KICKS_PER_NODE; ++which) {
    const int64_t given = sxl_array(table, kicks[which]).count;
    SXL_CHECK(given == 0 || given == columns * rows, SXL_ERROR_ARGUMENT,
              "%s has %" PRId64 " entries, but x and y give %" PRId64 " nodes",
              sxl_attributes[kicks[which]].name, given, columns * rows);
  }
  *count = columns + rows + KICKS_PER_NODE * columns * rows;
  return SXL_OK;
}

static int32_t fill(const struct sxl_element *table, double *numbers) {
  int64_t nodes = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const struct sxl_array along = sxl_array(table, axes[axis]);
    memcpy(numbers, along.values, (size_t)along.count * sizeof *numbers);
    numbers += along.count;
    nodes *= along.count;
  }
  for (int which = 0; which < KICKS_PER_NODE; ++which) {
    const struct sxl_array values = sxl_array(table, kicks[which]);
    for (int64_t node = 0; node < nodes; ++node) {
      numbers[node * KICKS_PER_NODE + which] = sxl_entry(values, node);
    }
  }
  return SXL_OK;
}

double sxl_kick_map_slices(const struct sxl_element *element) {
  const double given = sxl_number(element, ATTR_NUM_SLICES);
  const double needed = nearest(fabs(sxl_number(element, ATTR_LENGTH)) / SLICE_LENGTH) + 1.0;
  return given != 0.0 ? given : fmin(needed, MOST_CHOSEN_SLICES);
}

int32_t sxl_over_rigidity(const struct sxl_emitter *out, const struct sxl_element *element,
                          double field, double *strength) {
  const double rigidity = sxl_number(element, ATTR_RIGIDITY);
  const struct sxl_reference reference = out->line->reference;
  SXL_CHECK(rigidity != 0.0 || reference.p0c == 0.0, SXL_ERROR_ARGUMENT,
            "rigidity is not set; that of the line's reference is %.9g T m",
            reference.p0c / (SPEED_OF_LIGHT * fabs(reference.q0)));
  SXL_CHECK(rigidity != 0.0, SXL_ERROR_ARGUMENT, "rigidity is not set");
  *strength = field / rigidity;
  return SXL_OK;
}

int32_t sxl_lower_kick_map(struct sxl_emitter *out, const struct sxl_element *element) {
  static const struct sxl_table_format format = {measure, fill};
  const double length = sxl_number(element, ATTR_LENGTH);
  if (sxl_number(element, ATTR_FIELD_FACTOR) == 0.0) {
    sxl_emit_drift(out, OP_DRIFT, length);
    return SXL_OK;
  }
  const struct sxl_element *table = sxl_linked(element, ATTR_KICK_TABLE);
  SXL_CHECK(table != NULL && table->type->id == TYPE_KickMapTable, SXL_ERROR_ARGUMENT,
            "table does not name a KickMapTable");
  double factor = 0.0;
  SXL_TRY(sxl_over_rigidity(out, element, sxl_number(element, ATTR_FIELD_FACTOR), &factor));
  double offset = 0.0;
  SXL_TRY(sxl_hold_table(out->tables, table, &format, &offset));
  const double slices = sxl_kick_map_slices(element);
  const bool has_first_order =
      sxl_array(table, ATTR_XKICK1).count + sxl_array(table, ATTR_YKICK1).count > 0;
  sxl_emit_body(
      out, OP_KICK_MAP, 0, length,
      OPERANDS(
          [KICK_MAP_SLICES] = slices, [KICK_MAP_LOSS_CODE] = sxl_loss_code(out, CAUSE_OUTSIDE_MAP),
          [KICK_MAP_TABLE] = offset, [KICK_MAP_COLUMNS] = (double)sxl_array(table, axes[0]).count,
          [KICK_MAP_ROWS] = (double)sxl_array(table, axes[1]).count,
          [KICK_MAP_HAS_FIRST_ORDER] = has_first_order, [KICK_MAP_FIRST_FACTOR] = factor / slices,
          [KICK_MAP_SECOND_FACTOR] = factor * factor / slices));
  return SXL_OK;
}
