/* The check of a lattice: its optics, step counts, RF and apertures. */
#include "base/arithmetic.h"
#include "base/memory.h"
#include "base/table.h"
#include "base/text.h"
#include "compiler/elements/discretisation.h"
#include "lattice/at_attributes.h"
#include "lattice/frozen.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "model/radiation_state.h"
#include "optics/energy_loss.h"
#include "optics/natural_beam.h"
#include "optics/solution.h"
#include "optics/static_line.h"
#include "optics/twiss.h"

enum topic { OPTICS, STEPS, RF_FREQUENCY, RF_PHASE, RF_VOLTAGE, APERTURES, TOPICS };
enum verdict { SKIPPED, FINE, WARNING };

/* The changes that more steps may make. That of the emittance is relative. */
#define TUNE_TOLERANCE 1e-6
#define CHROMATICITY_TOLERANCE 0.01
#define EMITTANCE_TOLERANCE 0.01
#define REFINEMENT 4.0

/* The greatest offset of momentum that an error of the RF frequency may imply. */
#define MOMENTUM_TOLERANCE 1e-4

/* An aperture that is this near to a magnet, in metres, is the magnet's. */
#define APERTURE_REACH 1e-3

enum { NAMED_MAGNETS = 5 };

struct report {
  sxl_elements *line; /* A static copy. */
  sxl_table *twiss;   /* The optics in 4-D, or NULL if there are none. */
  enum verdict verdicts[TOPICS];
  struct sxl_text findings[TOPICS];
};

#define FIND(report, topic, verdict, ...) \
  ((report)->verdicts[topic] = (verdict), sxl_text_append(&(report)->findings[topic], __VA_ARGS__))

static double value_in(const sxl_table *table, const char *name) {
  const double *value = NULL;
  return sxl_read_columns(table, &name, 1, &value) == SXL_OK ? *value : NAN;
}

static int32_t check_optics(struct report *report) {
  const int32_t status =
      sxl_solve_optics(report->line, &(struct sxl_optics_request){0}, &report->twiss, NULL);
  if (status == SXL_OK) {
    FIND(report, OPTICS, FINE, "stable, with the tunes %.6f and %.6f, for a mass of %.6g eV",
         value_in(report->twiss, "qx"), value_in(report->twiss, "qy"),
         report->line->reference.mass0);
  } else if (status == SXL_ERROR_NO_SOLUTION && !sxl_is_ring(report->line)) {
    FIND(report, OPTICS, SKIPPED, "the line is no ring, and has no periodic optics");
  } else if (status == SXL_ERROR_NO_SOLUTION) {
    FIND(report, OPTICS, WARNING, "%s", sxl_error_message());
  }
  return status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status;
}

/* ---- Steps ---------------------------------------------------------------------------------- */

static bool has_own_kicks(const struct sxl_element *element) {
  return sxl_type_has(element->type, ATTR_NUM_MULTIPOLE_KICKS) && !sxl_chooses_kicks(element) &&
         sxl_element_length(element) != 0.0;
}

/* The attribute in which an insertion device names its own count of steps, or ATTR_END. */
static enum sxl_attribute_id own_steps_of(const struct sxl_element *element) {
  if (element->type->id == TYPE_SplineBoris) {
    return ATTR_SPLINE_STEPS;
  }
  return sxl_number(element, ATTR_STEPS_PER_PERIOD) != 0.0 ? ATTR_STEPS_PER_PERIOD
         : sxl_number(element, ATTR_NUM_SLICES) != 0.0     ? ATTR_NUM_SLICES
                                                           : ATTR_END;
}

static int32_t refine(sxl_elements *line, int64_t *count) {
  for (int64_t i = 0; i < line->defined_count; ++i) {
    struct sxl_element *element = line->defined[i];
    const bool is_at = element->type->id == TYPE_ATElement;
    const enum sxl_attribute_id steps = own_steps_of(element);
    if (element->uses > 0 && steps != ATTR_END) {
      const double more = REFINEMENT * sxl_number(element, steps);
      SXL_TRY(sxl_element_set_number(element, steps, fmin(more, sxl_attributes[steps].maximum)));
      ++*count;
    }
    if (element->uses > 0 &&
        (is_at ? sxl_at_reads(element, ATTR_AT_STEPS) : has_own_kicks(element))) {
      const enum sxl_attribute_id id = is_at ? ATTR_AT_STEPS : ATTR_NUM_MULTIPOLE_KICKS;
      SXL_TRY(is_at ? SXL_OK : sxl_fix_discretisation(element, NOT_SAMPLED));
      /* Xsuite rounds a count of kicks up to whole steps, which have up to 15. */
      const double more = REFINEMENT * (sxl_number(element, id) + (is_at ? 0.0 : 7.0));
      SXL_TRY(sxl_element_set_number(element, id, fmin(more, sxl_attributes[id].maximum)));
      ++*count;
    }
  }
  return SXL_OK;
}

static double change_of(const sxl_table *a, const sxl_table *b, const char *x, const char *y) {
  return fmax(fabs(value_in(a, x) - value_in(b, x)), fabs(value_in(a, y) - value_in(b, y)));
}

static int32_t compare_steps(struct report *report, const sxl_elements *finer,
                             const sxl_table *twiss) {
  struct sxl_natural_beam beams[2];
  SXL_TRY(sxl_find_natural_beam(report->line, report->twiss, &beams[0]));
  SXL_TRY(sxl_find_natural_beam(finer, twiss, &beams[1]));
  const double tune = change_of(report->twiss, twiss, "qx", "qy");
  const double chromaticity = change_of(report->twiss, twiss, "dqx", "dqy");
  if (tune == 0.0 && chromaticity == 0.0) {
    FIND(report, STEPS, FINE, "the lattice fixes no number of steps that affects the optics");
    return SXL_OK;
  }
  const bool radiates = beams[1].emittances[0] > 0.0;
  const double emittance =
      radiates ? fabs(beams[0].emittances[0] / beams[1].emittances[0] - 1.0) : 0.0;
  const bool converged = tune < TUNE_TOLERANCE && chromaticity < CHROMATICITY_TOLERANCE &&
                         emittance < EMITTANCE_TOLERANCE;
  FIND(report, STEPS, converged ? FINE : WARNING,
       "the lattice's own step counts have %s: %g times as many move the tunes by %.1e, the "
       "chromaticities by %.1e",
       converged ? "converged" : "not converged", REFINEMENT, tune, chromaticity);
  if (radiates) {
    sxl_text_append(&report->findings[STEPS], ", the emittance by %.2g%%", 100.0 * emittance);
  }
  return SXL_OK;
}

static int32_t check_finer(struct report *report, sxl_elements *finer) {
  int64_t refined = 0;
  SXL_TRY(refine(finer, &refined));
  if (refined == 0) {
    FIND(report, STEPS, FINE, "no thick magnet has a step count of its own");
    return SXL_OK;
  }
  sxl_table *twiss = NULL;
  int32_t status = sxl_solve_optics(finer, &(struct sxl_optics_request){0}, &twiss, NULL);
  if (status == SXL_ERROR_NO_SOLUTION) {
    FIND(report, STEPS, WARNING, "the lattice's own step counts have not converged: with more, %s",
         sxl_error_message());
    return SXL_OK;
  }
  status = status == SXL_OK ? compare_steps(report, finer, twiss) : status;
  sxl_table_release(twiss);
  return status;
}

static int32_t check_steps(struct report *report) {
  sxl_elements *finer = NULL;
  SXL_TRY(sxl_elements_copy(report->line, &finer));
  const int32_t status = check_finer(report, finer);
  sxl_elements_release(finer);
  return status;
}

/* ---- RF ------------------------------------------------------------------------------------- */

static void check_frequency(struct report *report, const struct sxl_rf_systems *rf) {
  const double harmonic = fmax(nearest(rf->harmonic), 1.0);
  const double part = rf->harmonic / harmonic - 1.0;
  const double delta = -part / value_in(report->twiss, "slip_factor");
  if (rf->stray != NULL) {
    FIND(report, RF_FREQUENCY, WARNING, "the wave of '%s' slips against that of '%s'",
         rf->stray->name, rf->main->name);
  } else if (part == 0.0 || fabs(delta) < MOMENTUM_TOLERANCE) {
    FIND(report, RF_FREQUENCY, FINE, "%.9g Hz is on the harmonic %.0f", rf->frequency, harmonic);
  } else {
    FIND(report, RF_FREQUENCY, WARNING,
         "'%s' is %.4g Hz off the harmonic %.0f, which %s delta by %.3g", rf->main->name,
         rf->frequency * part / (1.0 + part), harmonic,
         rf->drift != 0.0 ? "moves" : "tracking passes over without absolute_time, but would move",
         delta);
  }
}

static void check_voltage(struct report *report, const struct sxl_rf_systems *rf, double loss) {
  const double voltage = rf->voltage * fabs(report->line->reference.q0);
  if (loss < 1e-6 * voltage) {
    FIND(report, RF_VOLTAGE, FINE, "%.6g V, with next to no loss to cover", rf->voltage);
  } else {
    FIND(report, RF_VOLTAGE, voltage > loss ? FINE : WARNING,
         "%.6g V %s the loss of %.6g eV a turn", rf->voltage,
         voltage > loss ? "covers" : "does not cover", loss);
  }
}

static int32_t check_rf(struct report *report, const sxl_elements *line) {
  const struct sxl_rf_systems rf = sxl_find_rf_systems(report->line);
  const double geometric_loss = sxl_relative_loss(report->line) * report->line->reference.p0c;
  if (sxl_frozen_in(line) != 0) {
    FIND(report, RF_FREQUENCY, SKIPPED, "the longitudinal motion is frozen");
    FIND(report, RF_PHASE, SKIPPED, "the longitudinal motion is frozen");
    FIND(report, RF_VOLTAGE, SKIPPED, "the longitudinal motion is frozen");
    return SXL_OK;
  }
  /* A line that is set up for spin has its switch on, although nothing radiates. */
  const bool has_radiation = sxl_find_radiation(report->line) != RADIATION_NONE;
  if (rf.voltage == 0.0) {
    const bool radiates = sxl_radiates(line) && has_radiation && geometric_loss > 0.0;
    FIND(report, RF_FREQUENCY, SKIPPED, "no RF");
    FIND(report, RF_PHASE, SKIPPED, "no RF");
    FIND(report, RF_VOLTAGE, radiates ? WARNING : SKIPPED, "no RF%s",
         radiates ? ", but the ring radiates" : "");
    return SXL_OK;
  }
  check_frequency(report, &rf);
  struct sxl_ramp ramp;
  SXL_TRY(sxl_find_ramp(line, 0, &ramp));
  const double ramp_gain =
      fabs(ramp.delta) * value_in(report->twiss, "beta0") * value_in(report->twiss, "p0c");
  sxl_table *twiss = NULL;
  const int32_t status = sxl_solve_optics(
      line, &(struct sxl_optics_request){.synchrotron_motion = true}, &twiss, NULL);
  SXL_TRY(status == SXL_ERROR_NO_SOLUTION ? SXL_OK : status);
  const char *side = value_in(report->twiss, "slip_factor") > 0.0 ? "above" : "below";
  const bool has_loss = has_radiation && twiss != NULL && sxl_table_has(twiss, "energy_loss");
  const double loss = (has_loss ? value_in(twiss, "energy_loss") : geometric_loss) + ramp_gain;
  check_voltage(report, &rf, loss);
  if (status != SXL_OK && (rf.stray != NULL || report->verdicts[RF_VOLTAGE] == WARNING)) {
    FIND(report, RF_PHASE, SKIPPED, "it needs a bucket");
  } else if (status != SXL_OK) {
    FIND(report, RF_PHASE, WARNING, "no bucket at zeta = 0, in a ring %s transition: %s", side,
         sxl_error_message());
  } else {
    const double zeta = value_in(twiss, "zeta");
    const bool is_near = fabs(zeta) < 0.25 * rf.longest;
    FIND(report, RF_PHASE, is_near ? FINE : WARNING,
         "%s the stable side, for a ring %s transition: the bucket is at zeta = %.4g m, and holds "
         "a delta of %.3g",
         is_near ? "on" : "zeta = 0 is not on", side, zeta, value_in(twiss, "bucket_height"));
  }
  sxl_table_release(twiss);
  return SXL_OK;
}

/* ---- Apertures ------------------------------------------------------------------------------ */

static bool has_entries(struct sxl_array array) {
  bool any = false;
  for (int64_t i = 0; i < array.count; ++i) {
    any |= array.values[i] != 0.0;
  }
  return any;
}

static bool is_magnet(const struct sxl_element *element) {
  if (element->type->traits & SLICE) {
    const bool kicks =
        !(element->type->traits & UNMOVED) && sxl_number(element, ATTR_WEIGHT) != 0.0;
    element = kicks ? sxl_parent(element) : NULL;
  }
  if (element == NULL || element->type->id == TYPE_ATElement) {
    return element != NULL && sxl_at_reads(element, ATTR_AT_POLYNOM_B);
  }
  const bool is_thin = element->type->id == TYPE_Multipole;
  return is_thin ? has_entries(sxl_array(element, ATTR_KNL)) ||
                       has_entries(sxl_array(element, ATTR_KSL))
                 : sxl_type_has(element->type, ATTR_NUM_MULTIPOLE_KICKS);
}

static bool has_aperture(const struct sxl_element *element) {
  element = sxl_whole(element);
  return (element->type->traits & APERTURE) || sxl_array(element, ATTR_AT_RECTANGLE).count > 0 ||
         sxl_array(element, ATTR_AT_ELLIPSE).count > 0;
}

/* Leaves in `gaps` the least distance from each place to an aperture, going one way. */
static void measure_gaps(const sxl_elements *line, int way, double *gaps) {
  double gap = INFINITY;
  for (int64_t i = 0; i < line->count; ++i) {
    const int64_t place = way > 0 ? i : line->count - 1 - i;
    const struct sxl_element *element = sxl_resolve(line->places[place]);
    gap = has_aperture(element) ? 0.0 : gap;
    gaps[place] = way > 0 ? gap : fmin(gaps[place], gap);
    gap += has_aperture(element) ? 0.0 : fabs(sxl_element_length(element));
  }
}

static int32_t check_apertures(struct report *report) {
  const sxl_elements *line = report->line;
  double *gaps = NULL;
  SXL_NEW(gaps, line->count);
  measure_gaps(line, 1, gaps);
  measure_gaps(line, -1, gaps);
  struct sxl_text names = {0};
  int64_t magnets = 0;
  int64_t bare = 0;
  for (int64_t place = 0; place < line->count; ++place) {
    if (is_magnet(sxl_resolve(line->places[place]))) {
      ++magnets;
      if (gaps[place] > APERTURE_REACH && bare++ < NAMED_MAGNETS) {
        sxl_text_list(&names, line->places[place]->name);
      }
    }
  }
  if (bare == 0) {
    FIND(report, APERTURES, FINE, "each of %" PRId64 " magnets has an aperture", magnets);
  } else {
    FIND(report, APERTURES, WARNING, "%" PRId64 " of %" PRId64 " magnets have no aperture: %s%s",
         bare, magnets, sxl_text_string(&names), bare > NAMED_MAGNETS ? ", and more" : "");
  }
  free(gaps);
  free(names.data);
  return names.status;
}

/* ---- The report ----------------------------------------------------------------------------- */

static int32_t check_all(struct report *report, const sxl_elements *elements) {
  SXL_TRY(sxl_elements_copy(elements, &report->line));
  SXL_TRY(sxl_make_static(report->line, 0));
  SXL_TRY(check_optics(report));
  for (int topic = STEPS; report->twiss == NULL && topic < APERTURES; ++topic) {
    FIND(report, topic, SKIPPED, "it needs periodic optics");
  }
  SXL_TRY(report->twiss != NULL ? check_steps(report) : SXL_OK);
  SXL_TRY(report->twiss != NULL ? check_rf(report, elements) : SXL_OK);
  return check_apertures(report);
}

static int32_t tabulate(const struct report *report, struct sxl_table_builder *table) {
  static const char *const topics[TOPICS] = {"optics",   "steps",      "rf_frequency",
                                             "rf_phase", "rf_voltage", "apertures"};
  static const char *const verdicts[] = {"skipped", "ok", "warning"};
  const int64_t columns[] = {sxl_table_add_texts(table, "topic", TOPICS),
                             sxl_table_add_texts(table, "verdict", TOPICS),
                             sxl_table_add_texts(table, "finding", TOPICS)};
  for (int topic = 0; topic < TOPICS; ++topic) {
    SXL_TRY(report->findings[topic].status);
    sxl_table_set_text(table, columns[0], topic, topics[topic]);
    sxl_table_set_text(table, columns[1], topic, verdicts[report->verdicts[topic]]);
    sxl_table_set_text(table, columns[2], topic, sxl_text_string(&report->findings[topic]));
  }
  return table->status;
}

SXL_EXPORT int32_t sxl_elements_check(const sxl_elements *elements, sxl_table **findings) {
  SXL_CHECK_HANDLE(elements, sxl_elements_class);
  SXL_CHECK_POINTER(findings);
  struct report report = {0};
  struct sxl_table_builder table = {0};
  const fenv_t callers = sxl_arithmetic_enter();
  const int32_t status = check_all(&report, elements);
  sxl_arithmetic_leave(&callers);
  table.status = status == SXL_OK ? tabulate(&report, &table) : status;
  for (int topic = 0; topic < TOPICS; ++topic) {
    free(report.findings[topic].data);
  }
  sxl_table_release(report.twiss);
  sxl_elements_release(report.line);
  return sxl_table_finish(&table, findings);
}
