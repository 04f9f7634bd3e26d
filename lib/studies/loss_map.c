/* The loss map. An item is one particle of a given beam. The shared words are a tally for each
 * place, one for the end of the line, and one for all of them: a count, and an exact weight. */
#include "base/exact_sum.h"
#include "base/memory.h"
#include "lattice/geometry.h"
#include "lattice/kinds.h"
#include "lattice/parents.h"
#include "optics/solution.h"
#include "studies/kind.h"

static const struct sxl_option options[] = {SXL_STUDY_OPTIONS(100), {0}};

struct beam_totals {
  struct sxl_sum_format format;
  int64_t alive;
  double weight;
};

static int64_t *tally_at(const struct sxl_study_run *run, int64_t place) {
  const struct beam_totals *totals = run->state;
  return &run->words->integer + place * (1 + totals->format.words);
}

static int64_t *tally_of_all(const struct sxl_study_run *run) {
  return tally_at(run, run->lines[0]->count + 1);
}

/* ---- Planning ------------------------------------------------------------------------------- */

static int32_t count_live_particles(struct sxl_study_run *run, struct beam_totals *totals) {
  const sxl_particles *beam = run->beam.particles;
  const double *weights = sxl_reals(beam, FIELD_WEIGHT);
  totals->format = sxl_sum_format_for(weights, beam->count);
  int64_t sum[SXL_MOST_SUM_WORDS] = {0};
  int64_t first_turn = INT64_MAX;
  for (int64_t i = 0; i < beam->count; ++i) {
    if (sxl_integers(beam, FIELD_STATE)[i] > 0) {
      const int64_t turn = sxl_integers(beam, FIELD_AT_TURN)[i];
      first_turn = turn < first_turn ? turn : first_turn;
      sxl_sum_add(totals->format, sum, weights[i], 1);
      ++totals->alive;
    }
  }
  SXL_CHECK(totals->alive > 0, SXL_ERROR_ARGUMENT, "none of the %" PRId64 " particles is alive",
            beam->count);
  totals->weight = sxl_sum_round(totals->format, sum);
  run->plan.last_turn += first_turn;
  return SXL_OK;
}

static bool makes_secondaries(const sxl_elements *line) {
  bool makes = false;
  for (int64_t place = 0; place < line->count; ++place) {
    makes |= sxl_most_secondaries(line->places[place]) > 0;
  }
  return makes;
}

/* A beam passes a transfer line once. A line that does not close may still be the cell of a ring.
 * It counts as one if the source is matched to it, or else if it has periodic optics. */
static int32_t choose_turns(struct sxl_study_run *run) {
  if (run->beam.source.match.made || sxl_is_ring(run->lines[0])) {
    return SXL_OK;
  }
  if (run->beam.particles != NULL) {
    sxl_table *twiss = NULL;
    const int32_t status =
        sxl_solve_optics(run->lines[0], &(struct sxl_optics_request){0}, &twiss, NULL);
    sxl_table_release(twiss);
    if (status == SXL_OK || status == SXL_ERROR_MEMORY) {
      return status;
    }
  }
  run->options[STUDY_TURNS] = 1.0;
  run->plan.last_turn = 1;
  return SXL_OK;
}

static int32_t plan(struct sxl_study_run *run) {
  const struct sxl_study_beam *beam = &run->beam;
  SXL_CHECK(beam->count > 0, SXL_ERROR_ARGUMENT, "a loss map needs particles, or a source of them");
  SXL_TRY(run->is_set[STUDY_TURNS] ? SXL_OK : choose_turns(run));
  struct beam_totals *totals = NULL;
  SXL_NEW(totals, 1);
  run->state = totals;
  if (beam->particles != NULL) {
    SXL_TRY(count_live_particles(run, totals));
  } else {
    const double weight = beam->primaries.pass.centre[FIELD_WEIGHT];
    *totals = (struct beam_totals){sxl_sum_format_for(&weight, 1), beam->count,
                                   weight * (double)beam->count};
  }
  run->plan.items = beam->count;
  run->plan.shared_words = (run->lines[0]->count + 2) * (1 + totals->format.words);
  run->plan.adds_to_words = true;
  run->plan.follows_secondaries = makes_secondaries(run->lines[0]);
  return SXL_OK;
}

/* ---- Tracking ------------------------------------------------------------------------------- */

static int32_t make(struct sxl_study_run *run, const struct sxl_study_part *part,
                    sxl_particles **particles) {
  const sxl_particles *given = run->beam.particles;
  if (given == NULL) {
    struct sxl_primaries primaries = run->beam.primaries;
    primaries.pass.first_id += part->begin;
    primaries.pass.count = part->count;
    return sxl_generate_primaries(run->controller->devices[0], &primaries, particles);
  }
  SXL_TRY(sxl_particles_create(part->count, 1.0, given->mass0, given->q0, particles));
  SXL_TRY(sxl_particles_copy_range(given, part->begin, part->count, *particles, 0));
  /* Particles that were already lost are no part of the map. */
  int64_t *states = sxl_integers(*particles, FIELD_STATE);
  for (int64_t i = 0; i < part->count; ++i) {
    states[i] = states[i] > 0 ? states[i] : SXL_STATE_ABSENT;
  }
  return SXL_OK;
}

/* A particle that decays or is stripped goes on as its secondaries. */
static bool is_loss(int64_t state) {
  return state <= 0 && state != SXL_STATE_ABSENT && state != SXL_STATE_DECAYED &&
         state != SXL_STATE_STRIPPED;
}

static void count_loss(const struct sxl_study_run *run, int64_t *tally, double weight) {
  const struct beam_totals *totals = run->state;
  ++*tally;
  sxl_sum_add(totals->format, tally + 1, weight, 1);
}

static int32_t collect(struct sxl_study_run *run, const struct sxl_study_part *part) {
  const struct beam_totals *totals = run->state;
  const sxl_particles *tracks = part->particles;
  for (int64_t i = 0; i < tracks->count; ++i) {
    if (is_loss(sxl_integers(tracks, FIELD_STATE)[i])) {
      const double weight = sxl_reals(tracks, FIELD_WEIGHT)[i];
      const int64_t place = sxl_integers(tracks, FIELD_AT_ELEMENT)[i];
      SXL_CHECK(place >= 0 && place <= run->lines[0]->count &&
                    sxl_sum_holds(totals->format, weight),
                SXL_ERROR_FORMAT,
                "the checkpoint is damaged: no particle of this beam, on this line, is lost at "
                "element %" PRId64 " with the weight %g",
                place, weight);
      count_loss(run, tally_at(run, place), weight);
      count_loss(run, tally_of_all(run), weight);
    }
  }
  return SXL_OK;
}

/* ---- The result ----------------------------------------------------------------------------- */

static int32_t tabulate(struct sxl_study_run *run, struct sxl_table_builder *table) {
  const struct beam_totals *totals = run->state;
  const sxl_elements *line = run->lines[0];
  int64_t rows = 0;
  for (int64_t place = 0; place <= line->count; ++place) {
    rows += *tally_at(run, place) > 0;
  }
  int64_t *places = sxl_table_add_integers(table, "at_element", SXL_SHAPE(rows));
  const int64_t names = sxl_table_add_texts(table, "name", rows);
  const int64_t types = sxl_table_add_texts(table, "type", rows);
  double *positions = sxl_table_add_reals(table, "s", SXL_SHAPE(rows));
  int64_t *counts = sxl_table_add_integers(table, "count", SXL_SHAPE(rows));
  double *weights = sxl_table_add_reals(table, "weight", SXL_SHAPE(rows));
  const int64_t kinds = sxl_table_add_texts(table, "kind", rows);
  SXL_TRY(table->status);
  double s = 0.0;
  for (int64_t place = 0, row = 0; place <= line->count; ++place) {
    const struct sxl_element *element = place < line->count ? line->places[place] : NULL;
    const int64_t *tally = tally_at(run, place);
    if (*tally > 0) {
      sxl_table_set_text(table, names, row, element != NULL ? element->name : "_end_point");
      sxl_table_set_text(table, types, row, element != NULL ? element->type->name : "Marker");
      sxl_table_set_text(table, kinds, row, element != NULL ? sxl_kind_of(element) : "Marker");
      places[row] = place;
      positions[row] = s;
      counts[row] = *tally;
      weights[row++] = sxl_sum_round(totals->format, tally + 1);
    }
    s += element != NULL ? sxl_element_length(element) : 0.0;
  }
  sxl_table_add_real(table, "length", s);
  sxl_table_add_integer(table, "beam_count", totals->alive);
  sxl_table_add_real(table, "beam_weight", totals->weight);
  sxl_table_add_integer(table, "lost_count", *tally_of_all(run));
  sxl_table_add_real(table, "lost_weight", sxl_sum_round(totals->format, tally_of_all(run) + 1));
  return SXL_OK;
}

const struct sxl_study_kind sxl_loss_map = {.name = "lossmap",
                                            .options = options,
                                            .takes_beam = true,
                                            .plan = plan,
                                            .make = make,
                                            .collect = collect,
                                            .tabulate = tabulate};
