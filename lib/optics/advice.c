#include "optics/advice.h"

#include "base/memory.h"
#include "base/near_names.h"

#include <string.h>

#define NATURAL ", or in a ring of electrons the option radiation_integrals"
#define RADIATING "it needs 6-D optics of a ring whose radiation is on; without that, "

#define INTEGRAL(name) "the option radiation_integrals gives it as rad_int_" name

/* What MAD-X, pyAT and elegant call a value. */
static const char *translate(const char *name) {
  static const struct {
    const char *names[4], *advice;
  } rows[] = {{{"q1", "nux"}, "it is qx here"},
              {{"q2", "nuy"}, "it is qy here"},
              {{"dq1"}, "it is dqx here, and per unit of delta"},
              {{"dq2"}, "it is dqy here, and per unit of delta"},
              {{"alfa", "alphac"}, "it is momentum_compaction_factor here"},
              {{"i1", "synch_1", "rad_int_i1"}, INTEGRAL("i1x")},
              {{"i2", "synch_2"}, INTEGRAL("i2")},
              {{"i3", "synch_3"}, INTEGRAL("i3")},
              {{"i4", "synch_4"}, INTEGRAL("i4x")},
              {{"i5", "synch_5", "rad_int_i5"}, INTEGRAL("i5x")}};
  for (int row = 0; row < SXL_COUNT_OF(rows); ++row) {
    for (const char *const *other = rows[row].names; *other != NULL; ++other) {
      if (sxl_is_same_word(name, *other, strlen(*other))) {
        return rows[row].advice;
      }
    }
  }
  return NULL;
}

const char *sxl_advise_on_optics(const sxl_table *table, const char *name) {
  if (translate(name) != NULL) {
    return translate(name);
  }
  /* No other option would add a column to such a table. */
  if (!sxl_table_has(table, "betx")) {
    return "the option only_orbit leaves out all but the orbit and R_matrix";
  }
  static const struct {
    const char *beginnings[4], *advice;
  } rows[] = {
      {{"sigma_x", "sigma_px"}, "it needs nemitt_x or gemitt_x" NATURAL},
      {{"sigma_y", "sigma_py"}, "it needs nemitt_y or gemitt_y" NATURAL},
      {{"sigma_pzeta"}, "it needs sigma_delta" NATURAL},
      {{"sigma_zeta"}, "it needs 6-D optics, and sigma_delta" NATURAL},
      {{"eq_gemitt_", "eq_nemitt_", "eq_sigma_"},
       RADIATING "the option radiation_integrals gives rad_int_eq_gemitt_x, rad_int_eq_gemitt_y, "
                 "rad_int_sigma_delta and rad_int_sigma_zeta"},
      {{"energy_loss", "partition_number_", "damping_time_"},
       RADIATING "the option radiation_integrals gives rad_int_energy_loss, "
                 "rad_int_partition_number_x, rad_int_damping_constant_x_s and their like"},
      {{"ibs_sigma_zeta"}, "it needs the option population, and a beam that is not coasting"},
      {{"ibs_amp", "ibs_gemitt_", "ibs_sigma_d"}, "it needs the option population"},
      {{"bucket_height"}, "it needs 6-D optics of a ring"}};
  for (int row = 0; row < SXL_COUNT_OF(rows); ++row) {
    for (const char *const *start = rows[row].beginnings; *start != NULL; ++start) {
      if (strncmp(name, *start, strlen(*start)) == 0) {
        return rows[row].advice;
      }
    }
  }
  const bool lacks_integrals =
      strncmp(name, "rad_int_", strlen("rad_int_")) == 0 && !sxl_table_has(table, "rad_int_i2");
  return lacks_integrals ? "it needs the option radiation_integrals" : NULL;
}
