/* AT crosses to a displaced frame by the map of a rigid motion, to first order about the axis that
 * the particle leaves. The displacement is Xsuite's, with its anchor at the entrance. */
#include "lattice/at_alignment.h"

#include "kernels/math/maths.h"
#include "lattice/poses.h"

#include <math.h>

enum { X, PX, Y, PY, DELTA, CT, N };
enum { SHIFT_X, SHIFT_Y, SHIFT_S, PITCH, YAW, TILT, ROLL, FREEDOMS };
_Static_assert(ATTR_AT_SHIFT_X + ROLL == ATTR_AT_ROT_S_NO_FRAME, "the ids are in this order");

/* Below this sine of the bending angle, a tilt of the bending plane is not told from a roll. */
#define LEAST_BENDING 1e-6
#define ROUNDING 1e-15
#define TOLERANCE 1e-10

/* z -> matrix z + constants. */
struct map {
  double matrix[N * N], constants[N];
};

/* The momentum is projected onto the new axes, and the particle flies on to the new plane. */
static struct map map_into(struct pose pose) {
  struct map map = {0};
  const double(*a)[3] = ((const struct pose *)&pose)->axes.at;
  const double flight = along(pose.axes, 2, pose.origin) / a[2][2];
  map.matrix[DELTA * N + DELTA] = map.matrix[CT * N + CT] = 1.0;
  map.constants[CT] = flight + 0.0;
  for (int to = 0; to < 2; ++to) {
    const int q = 2 * to;
    for (int from = 0; from < 2; ++from) {
      const double stretch = (to == from ? a[1 - to][1 - to] : -a[to][from]) / a[2][2];
      map.matrix[q * N + 2 * from] = stretch;
      map.matrix[q * N + 2 * from + 1] = stretch * flight;
      map.matrix[(q + 1) * N + 2 * from + 1] = a[from][to];
    }
    map.matrix[(q + 1) * N + DELTA] = map.constants[q + 1] = a[2][to];
    map.constants[q] = flight * a[2][to] - along(pose.axes, to, pose.origin);
    map.matrix[CT * N + q] = -a[to][2] / a[2][2];
    map.matrix[CT * N + q + 1] = map.matrix[CT * N + q] * flight;
  }
  return map;
}

/* The inverse of map_into(). It reads only the momenta's rows and the constants. */
static struct pose pose_of(const struct map *map) {
  struct pose pose = {0};
  double(*a)[3] = pose.axes.at;
  for (int to = 0; to < 2; ++to) {
    a[0][to] = map->matrix[(2 * to + 1) * N + PX];
    a[1][to] = map->matrix[(2 * to + 1) * N + PY];
    a[2][to] = map->matrix[(2 * to + 1) * N + DELTA];
  }
  for (int i = 0; i < 3; ++i) {
    a[i][2] = a[(i + 1) % 3][0] * a[(i + 2) % 3][1] - a[(i + 2) % 3][0] * a[(i + 1) % 3][1];
  }
  const double flight = map->constants[CT];
  const double seen[3] = {flight * a[2][0] - map->constants[X],
                          flight * a[2][1] - map->constants[Y], flight * a[2][2]};
  for (int i = 0; i < 3; ++i) {
    pose.origin[i] = along(inverse(pose.axes), i, seen);
  }
  return pose;
}

/* The maps at the entrance and at the exit. */
static void find_maps(const struct sxl_element *element, const double *values, struct map *maps) {
  const struct rotation tilt = turning(0, 1, values[TILT]);
  const struct rotation turn =
      product(product(turning(2, 0, values[YAW]), turning(2, 1, values[PITCH])),
              turning(0, 1, values[ROLL]));
  maps[SIDE_ENTRY] = map_into(
      (struct pose){product(turn, tilt), {values[SHIFT_X], values[SHIFT_Y], values[SHIFT_S]}});

  const double angle = sxl_number(element, ATTR_AT_ANGLE);
  const double half_sine = sxl_phasor(0.5 * angle).sin;
  const double chord =
      sxl_number(element, ATTR_LENGTH) * (angle != 0.0 ? 2.0 * half_sine / angle : 1.0);
  const struct rotation body = product(tilt, turning(0, 2, angle));
  const struct rotation middle = product(tilt, turning(0, 2, 0.5 * angle));
  const double end[3] = {chord * middle.at[0][2], chord * middle.at[1][2], chord * middle.at[2][2]};

  /* Working with turn - 1 keeps the exit of a mere shift or tilt free of rounding errors. */
  struct rotation excess = turn;
  for (int i = 0; i < 3; ++i) {
    excess.at[i][i] -= 1.0;
  }
  struct rotation back = product(product(inverse(body), inverse(excess)), body);
  double miss[3];
  for (int i = 0; i < 3; ++i) {
    back.at[i][i] += 1.0;
    miss[i] = -values[SHIFT_X + i] - along(inverse(excess), i, end);
  }
  struct pose exit = {product(back, inverse(tilt)), {0}};
  for (int i = 0; i < 3; ++i) {
    exit.origin[i] = along(product(turn, body), i, miss);
  }
  maps[SIDE_EXIT] = map_into(exit);
}

static struct map stored_map(const struct sxl_element *element, enum sxl_side side) {
  const struct sxl_array matrix = sxl_array(element, side == SIDE_ENTRY ? ATTR_AT_R1 : ATTR_AT_R2);
  const struct sxl_array offset = sxl_array(element, side == SIDE_ENTRY ? ATTR_AT_T1 : ATTR_AT_T2);
  struct map map = {0};
  for (int i = 0; i < N * N; ++i) {
    map.matrix[i] = matrix.count > 0 ? matrix.values[i] : i / N == i % N;
    /* T1 comes before its matrix, and T2 after. */
    map.constants[i / N] +=
        (side == SIDE_ENTRY ? map.matrix[i] : i / N == i % N) * sxl_entry(offset, i % N);
  }
  return map;
}

static bool is_near(const struct map *a, const struct map *b, double tolerance) {
  bool near = true;
  for (int i = 0; i < N * N; ++i) {
    near &= fabs(a->matrix[i] - b->matrix[i]) <= tolerance &&
            fabs(a->constants[i / N] - b->constants[i / N]) <= tolerance;
  }
  return near;
}

static double bending_sine(const struct sxl_element *element) {
  const double sine = sxl_phasor(sxl_number(element, ATTR_AT_ANGLE)).sin;
  return fabs(sine) >= LEAST_BENDING ? sine : 0.0;
}

/* Gives false if the element's vectors and matrices are not those of any displacement. */
static bool find_values(const struct sxl_element *element, double *values) {
  const struct map stored[] = {stored_map(element, SIDE_ENTRY), stored_map(element, SIDE_EXIT)};
  const struct pose entry = pose_of(&stored[SIDE_ENTRY]);
  const double(*a)[3] = entry.axes.at;
  double distance = 0.0;
  for (int i = 0; i < 3; ++i) {
    values[SHIFT_X + i] = entry.origin[i] + 0.0;
    distance += fabs(entry.origin[i]);
  }
  values[YAW] = sxl_atan2(a[0][2], a[2][2]) + 0.0;
  values[PITCH] = sxl_atan2(a[1][2], sqrt(a[1][0] * a[1][0] + a[1][1] * a[1][1])) + 0.0;
  values[TILT] = sxl_atan2(a[1][0], a[1][1]) + 0.0;
  values[ROLL] = 0.0;

  /* The direction in which the reference leaves a bend shows the plane that it bends in. */
  const double angle = sxl_number(element, ATTR_AT_ANGLE);
  const double sine = bending_sine(element);
  if (sine != 0.0) {
    const struct rotation leaving =
        product(product(entry.axes, turning(0, 2, angle)), pose_of(&stored[SIDE_EXIT]).axes);
    const double tilt = sxl_atan2(-leaving.at[1][2] / sine, -leaving.at[0][2] / sine);
    const double roll = remainder(values[TILT] - tilt, TWO_PI);
    if (fabs(roll * sine) > ROUNDING) {
      values[ROLL] = fabs(tilt * sine) > ROUNDING ? roll : values[TILT];
      values[TILT] = fabs(tilt * sine) > ROUNDING ? tilt : 0.0;
    }
  }

  /* Many lattices shift a bend by T2 = -T1, which leaves out the turn of its exit. */
  struct map rigid[2];
  find_maps(element, values, rigid);
  return is_near(&stored[SIDE_ENTRY], &rigid[SIDE_ENTRY], TOLERANCE) &&
         is_near(&stored[SIDE_EXIT], &rigid[SIDE_EXIT], TOLERANCE + fabs(angle) * distance);
}

double sxl_at_alignment(const struct sxl_element *element, enum sxl_attribute_id id) {
  double values[FREEDOMS];
  return find_values(element, values) ? values[id - ATTR_AT_SHIFT_X] : NAN;
}

double sxl_at_tilt(const struct sxl_element *element, double *twist) {
  *twist = 0.0;
  if (!sxl_is_set(element, ATTR_AT_R1) && !sxl_is_set(element, ATTR_AT_R2)) {
    return 0.0;
  }
  double values[FREEDOMS];
  if (!find_values(element, values) && bending_sine(element) == 0.0) {
    const struct map stored[] = {stored_map(element, SIDE_ENTRY), stored_map(element, SIDE_EXIT)};
    const struct rotation net = product(pose_of(&stored[0]).axes, pose_of(&stored[1]).axes);
    *twist = sxl_atan2(net.at[1][0], net.at[1][1]);
  }
  return values[TILT];
}

/* Solves the two rows of x and y, or of px and py, for those two entries of `offset`. */
static void solve_pair(const struct map *map, ptrdiff_t first, double *offset) {
  const double *upper = &map->matrix[first * N];
  const double *lower = &map->matrix[(first + 2) * N];
  double rest[2] = {map->constants[first], map->constants[first + 2]};
  for (int j = 0; j < N; ++j) {
    rest[0] -= upper[j] * offset[j];
    rest[1] -= lower[j] * offset[j];
  }
  const double determinant = upper[first] * lower[first + 2] - upper[first + 2] * lower[first];
  offset[first] = (rest[0] * lower[first + 2] - rest[1] * upper[first + 2]) / determinant + 0.0;
  offset[first + 2] = (rest[1] * upper[first] - rest[0] * lower[first]) / determinant + 0.0;
}

/* An array that would do nothing is left empty. */
static int32_t store(struct sxl_element *element, enum sxl_attribute_id id, const double *values) {
  const int64_t count = sxl_attributes[id].longest;
  bool acts = false;
  for (int64_t i = 0; i < count; ++i) {
    acts |= values[i] != (count > N && i / N == i % N);
  }
  return sxl_element_set_array(element, id, (struct sxl_array){values, acts ? count : 0});
}

static int32_t store_maps(struct sxl_element *element, const struct map *maps) {
  const struct map *entry = &maps[SIDE_ENTRY];
  double offset[N] = {0};
  solve_pair(entry, PX, offset);
  solve_pair(entry, X, offset);
  offset[CT] = entry->constants[CT];
  for (int j = X; j <= PY; ++j) {
    offset[CT] -= entry->matrix[CT * N + j] * offset[j];
  }
  SXL_TRY(store(element, ATTR_AT_T1, offset));
  SXL_TRY(store(element, ATTR_AT_R1, entry->matrix));
  SXL_TRY(store(element, ATTR_AT_R2, maps[SIDE_EXIT].matrix));
  return store(element, ATTR_AT_T2, maps[SIDE_EXIT].constants);
}

int32_t sxl_align_at_part(struct sxl_element *part, const struct sxl_element *original) {
  bool is_moved = false;
  for (enum sxl_attribute_id id = ATTR_AT_T1; id <= ATTR_AT_R2; ++id) {
    is_moved |= sxl_is_set(original, id);
  }
  double values[FREEDOMS];
  if (!is_moved || !find_values(original, values)) {
    return SXL_OK;
  }
  struct map maps[2];
  find_maps(part, values, maps);
  return store_maps(part, maps);
}

int32_t sxl_set_at_alignment(struct sxl_element *element, enum sxl_attribute_id id, double value) {
  double values[FREEDOMS];
  SXL_CHECK(find_values(element, values), SXL_ERROR_UNSUPPORTED,
            "%s cannot be set, since T1, R1, R2 and T2 are not those of a rigid displacement; "
            "set them instead, or empty them first",
            sxl_attributes[id].name);
  if (values[id - ATTR_AT_SHIFT_X] == value) {
    return SXL_OK;
  }
  SXL_CHECK(id != ATTR_AT_ROT_S_NO_FRAME || bending_sine(element) != 0.0, SXL_ERROR_ARGUMENT,
            "an element that does not bend has only one roll: set rot_s_rad, not %s",
            sxl_attributes[id].name);
  values[id - ATTR_AT_SHIFT_X] = value;
  struct map maps[2];
  find_maps(element, values, maps);

  /* The arrays change together or not at all, so they are set in a copy. */
  struct sxl_element moved = {.name = element->name, .type = element->type};
  int32_t status = sxl_element_copy(element, &moved);
  status = status == SXL_OK ? store_maps(&moved, maps) : status;
  if (status == SXL_OK) {
    sxl_element_take_values(element, &moved);
  } else {
    sxl_element_clear(&moved);
  }
  return status;
}
