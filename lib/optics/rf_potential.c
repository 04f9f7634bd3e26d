#include "optics/rf_potential.h"

#include "base/memory.h"
#include "optics/coasting.h"
#include "particles/particles.h"

/* With one wave, or with an unknown force, the edges of the bucket are sought at offsets in
 * geometric progression from 1 um to 30 km, and then interpolated. */
#define FIRST_OFFSET 1e-6
#define OFFSET_RATIO 1.2
enum { SIDE_OFFSETS = 132, ALL_OFFSETS = 2 * SIDE_OFFSETS + 1 };

/* With several waves, an even scan covers the longest wavelength to each side. */
enum { STEPS_PER_WAVE = 128, MOST_STEPS = 8192 };

static int32_t track_offsets(const struct sxl_passage *passage, sxl_particles *beam,
                             struct sxl_vector orbit, const double *offsets, double *kicks) {
  for (int64_t i = 0; i < beam->count; ++i) {
    for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
      sxl_reals(beam, field)[i] = orbit.at[field] + (field == FIELD_ZETA ? offsets[i] : 0.0);
    }
  }
  SXL_TRY(sxl_track_passage(passage, beam));
  const double turns = (double)sxl_ends_passed(passage);
  for (int64_t i = 0; i < beam->count; ++i) {
    const double kick = sxl_reals(beam, FIELD_DELTA)[i] - orbit.at[FIELD_DELTA];
    kicks[i] = sxl_integers(beam, FIELD_STATE)[i] > 0 ? kick + turns * passage->closure.delta : NAN;
  }
  return SXL_OK;
}

/* One turn's change of delta at each offset in zeta, or NaN where the particle is lost. */
static int32_t find_kicks(const struct sxl_passage *passage, struct sxl_vector orbit, int64_t count,
                          const double *offsets, double *kicks) {
  const struct sxl_reference reference = passage->line->reference;
  sxl_particles *beam = NULL;
  SXL_TRY(sxl_particles_create(count, passage->p0c, reference.mass0, reference.q0, &beam));
  const int32_t status = track_offsets(passage, beam, orbit, offsets, kicks);
  sxl_particles_release(beam);
  return status;
}

/* ---- One wave ------------------------------------------------------------------------------- */

/* The distance at which the force on one side stops restoring, or 0. */
static double find_edge(const double *offsets, const double *kicks, int direction) {
  const double inward = kicks[SIDE_OFFSETS + direction] - kicks[SIDE_OFFSETS];
  for (int node = 2; node <= SIDE_OFFSETS; ++node) {
    const int outer = SIDE_OFFSETS + direction * node;
    const int inner = outer - direction;
    if (!((kicks[outer] - kicks[SIDE_OFFSETS]) * inward > 0.0)) {
      const double part = isnan(kicks[outer]) ? 0.0 : kicks[inner] / (kicks[inner] - kicks[outer]);
      return fabs(offsets[inner] + part * (offsets[outer] - offsets[inner]));
    }
  }
  return 0.0;
}

static int32_t scan_geometrically(const struct sxl_passage *passage, struct sxl_vector orbit,
                                  struct sxl_rim *bucket) {
  double offsets[ALL_OFFSETS] = {0};
  double kicks[ALL_OFFSETS] = {0};
  for (int node = 1; node <= SIDE_OFFSETS; ++node) {
    offsets[SIDE_OFFSETS + node] =
        node == 1 ? FIRST_OFFSET : OFFSET_RATIO * offsets[SIDE_OFFSETS + node - 1];
    offsets[SIDE_OFFSETS - node] = -offsets[SIDE_OFFSETS + node];
  }
  SXL_TRY(find_kicks(passage, orbit, ALL_OFFSETS, offsets, kicks));
  bucket->right = find_edge(offsets, kicks, 1);
  bucket->left = bucket->right > 0.0 ? find_edge(offsets, kicks, -1) : 0.0;
  return SXL_OK;
}

/* ---- Several waves -------------------------------------------------------------------------- */

struct scan {
  int64_t count, middle;
  double step;
  double *offsets, *kicks, *potential; /* `offsets` owns the one allocation. */
};

/* The nodes between two crests of a scan. */
struct span {
  int64_t low, high;
};

static int32_t run_scan(const struct sxl_passage *passage, struct sxl_vector orbit, double slope,
                        struct scan *scan) {
  const struct sxl_rf_systems *rf = &passage->rf;
  scan->middle = (int64_t)fmin(STEPS_PER_WAVE * rf->longest / rf->shortest, MOST_STEPS);
  scan->count = 2 * scan->middle + 1;
  scan->step = 1.1 * rf->longest / (double)scan->middle;
  SXL_NEW(scan->offsets, 3 * scan->count);
  scan->kicks = scan->offsets + scan->count;
  scan->potential = scan->kicks + scan->count;
  for (int64_t i = 0; i < scan->count; ++i) {
    scan->offsets[i] = (double)(i - scan->middle) * scan->step;
  }
  SXL_TRY(find_kicks(passage, orbit, scan->count, scan->offsets, scan->kicks));
  for (int way = -1; way <= 1; way += 2) {
    for (int64_t i = scan->middle + way; i >= 0 && i < scan->count; i += way) {
      const double force = 0.5 * (scan->kicks[i] + scan->kicks[i - way]) / slope;
      scan->potential[i] = scan->potential[i - way] + force * way * scan->step;
    }
  }
  return SXL_OK;
}

/* Goes on from a node for as long as the potential falls (`sense` -1) or rises. */
static int64_t follow(const struct scan *scan, int64_t node, int way, int sense) {
  while (node + way >= 0 && node + way < scan->count &&
         sense * (scan->potential[node + way] - scan->potential[node]) >= 0.0) {
    node += way;
  }
  return node;
}

static int64_t next_crest(const struct scan *scan, int64_t node, int way) {
  return follow(scan, follow(scan, node, way, -1), way, 1);
}

static int64_t lowest_in(const struct scan *scan, struct span span) {
  int64_t lowest = span.low;
  for (int64_t node = span.low; node <= span.high; ++node) {
    lowest = scan->potential[node] < scan->potential[lowest] ? node : lowest;
  }
  return lowest;
}

static double level_of(const struct scan *scan, struct span span) {
  return fmin(scan->potential[span.low], scan->potential[span.high]);
}

/* A hump lies inside the bucket if the crest beyond it makes the well at least twice as deep.
 * Otherwise the wells of a high harmonic would all be one bucket of the low harmonic. */
static struct span widen(const struct scan *scan, struct span span) {
  struct span bucket = span;
  for (double highest = level_of(scan, span);;) {
    const int way = scan->potential[span.low] < scan->potential[span.high] ? -1 : 1;
    int64_t *end = way < 0 ? &span.low : &span.high;
    const int64_t next = next_crest(scan, *end, way);
    if (next == *end) {
      return bucket;
    }
    *end = next;
    const double bottom = scan->potential[lowest_in(scan, span)];
    const double level = level_of(scan, span);
    bucket = level - bottom >= 2.0 * (highest - bottom) ? span : bucket;
    highest = fmax(highest, level);
  }
}

/* The well that a particle at the middle of the scan falls into. */
static struct span well_at_middle(const struct scan *scan) {
  const int64_t right = follow(scan, scan->middle, 1, -1);
  const int64_t bottom = right != scan->middle ? right : follow(scan, scan->middle, -1, -1);
  return (struct span){follow(scan, bottom, -1, 1), follow(scan, bottom, 1, 1)};
}

/* The offset at which the kick vanishes, beside a node that is lower than its neighbours. */
static double root_beside(const struct scan *scan, int64_t node) {
  const double *kicks = scan->kicks;
  const int64_t other = kicks[node] * kicks[node + 1] <= 0.0 ? node + 1 : node - 1;
  const double part =
      kicks[node] * kicks[other] < 0.0 ? kicks[node] / (kicks[node] - kicks[other]) : 0.0;
  return scan->offsets[node] + part * (scan->offsets[other] - scan->offsets[node]);
}

static int32_t read_bottom(const struct scan *scan, bool deepest, double *zeta, double *stiffness) {
  const struct span own = well_at_middle(scan);
  const struct span bucket = widen(scan, own);
  const int64_t lowest = lowest_in(scan, deepest ? bucket : own);
  SXL_CHECK(lowest > bucket.low && lowest < bucket.high, SXL_ERROR_NO_SOLUTION,
            "the RF forms no bucket");
  const double reach = 0.5 * (scan->offsets[bucket.high] - scan->offsets[bucket.low]);
  *stiffness = 2.0 * (level_of(scan, bucket) - scan->potential[lowest]) / (reach * reach);
  *zeta += root_beside(scan, lowest);
  return SXL_OK;
}

int32_t sxl_find_synchronous_point(const struct sxl_passage *passage, double slip, bool deepest,
                                   struct sxl_vector *start, double *stiffness) {
  struct scan scan = {0};
  int32_t status = run_scan(passage, *start, slip > 0.0 ? -1.0 : 1.0, &scan);
  if (status == SXL_OK) {
    status = read_bottom(&scan, deepest, &start->at[FIELD_ZETA], stiffness);
  }
  free(scan.offsets);
  return status;
}

static struct sxl_rim rim_of(const struct scan *scan, struct span span) {
  return (struct sxl_rim){-scan->offsets[span.low], scan->offsets[span.high], level_of(scan, span)};
}

static int32_t scan_edges(const struct sxl_passage *passage, struct sxl_vector orbit, double slope,
                          struct sxl_well *well) {
  struct scan scan = {0};
  const int32_t status = run_scan(passage, orbit, slope, &scan);
  if (status == SXL_OK) {
    const struct span own = well_at_middle(&scan);
    const struct span bucket = widen(&scan, own);
    const bool has_hump = own.low != bucket.low || own.high != bucket.high;
    well->bucket = rim_of(&scan, bucket);
    if (has_hump && own.low < scan.middle && own.high > scan.middle) {
      well->inner = rim_of(&scan, own);
    }
  }
  free(scan.offsets);
  return status;
}

/* ---- The table ------------------------------------------------------------------------------ */

/* Integrates the force outwards on one side, by Simpson's rule. Returns the greatest potential. */
static double integrate_side(struct sxl_well *well, const double *forces, int way) {
  const double step = way * (way < 0 ? well->bucket.left : well->bucket.right) / WELL_CELLS;
  double greatest = 0.0;
  for (int node = WELL_CELLS + way; node >= 0 && node < WELL_NODES; node += way) {
    const double *force = forces + 2 * (ptrdiff_t)node;
    const double mean = (force[0] + 4.0 * force[-way] + force[-2 * (ptrdiff_t)way]) / 6.0;
    well->force[node] = *force;
    well->potential[node] = well->potential[node - way] + mean * step;
    if (isnan(mean)) {
      return NAN;
    }
    greatest = fmax(greatest, well->potential[node]);
    well->bottom = fmin(well->bottom, well->potential[node]);
  }
  return greatest;
}

static int32_t tabulate(const struct sxl_passage *passage, struct sxl_vector orbit, double slope,
                        struct sxl_well *well) {
  enum { MIDDLE = 2 * WELL_CELLS, SAMPLES = 2 * MIDDLE + 1 };
  double offsets[SAMPLES];
  double forces[SAMPLES];
  for (int i = 0; i < SAMPLES; ++i) {
    offsets[i] = (i < MIDDLE ? well->bucket.left : well->bucket.right) * (i - MIDDLE) / MIDDLE;
  }
  SXL_TRY(find_kicks(passage, orbit, SAMPLES, offsets, forces));
  const double on_orbit = forces[MIDDLE];
  for (int i = 0; i < SAMPLES; ++i) {
    forces[i] = (forces[i] - on_orbit) / slope;
  }
  const double left = integrate_side(well, forces, -1);
  const double right = integrate_side(well, forces, 1);
  SXL_CHECK(left > 0.0 && right > 0.0, SXL_ERROR_NO_SOLUTION,
            "the RF bucket cannot be traced: particles inside it are lost within a turn");
  well->bucket.separatrix = fmin(left, right);
  return SXL_OK;
}

int32_t sxl_find_well(const struct sxl_passage *passage, struct sxl_vector orbit,
                      const struct sxl_matrix *turn, struct sxl_well *well) {
  const double rate = sxl_starting_rate(passage, orbit.at[FIELD_DELTA]);
  const double slope = turn->at[FIELD_DELTA][FIELD_ZETA];
  *well =
      (struct sxl_well){.beta = sqrt(fabs(sxl_coasting_slip(turn) / slope)), .slope = slope / rate};
  SXL_TRY(sxl_has_harmonics(&passage->rf) ? scan_edges(passage, orbit, slope / rate, well)
                                          : scan_geometrically(passage, orbit, &well->bucket));
  return well->bucket.left > 0.0 ? tabulate(passage, orbit, slope / rate, well) : SXL_OK;
}

/* Hermite's cubic, which keeps a short bunch's parabola whatever the size of a cell. */
double sxl_potential_at(const struct sxl_well *well, double zeta) {
  const int way = zeta < 0.0 ? -1 : 1;
  const double step = way * (way < 0 ? well->bucket.left : well->bucket.right) / WELL_CELLS;
  const double cells = fmin(floor(zeta / step), WELL_CELLS - 1);
  const double t = zeta / step - cells;
  const int inner = WELL_CELLS + way * (int)cells;
  const double rise = well->potential[inner + way] - well->potential[inner];
  const double first = step * well->force[inner];
  const double last = step * well->force[inner + way];
  const double cubic = first + last - 2.0 * rise;
  return fmax(well->potential[inner] + t * (first + t * (rise - first - cubic + t * cubic)),
              well->bottom);
}

double sxl_bucket_height(const struct sxl_well *well) {
  return well->bucket.left > 0.0 ? sqrt(2.0 * well->bucket.separatrix) / well->beta : INFINITY;
}
