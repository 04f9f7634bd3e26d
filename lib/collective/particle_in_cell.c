/* The element SpaceCharge3D: deposit, solve and kick, with the grid never leaving the device. */
#include "base/memory.h"
#include "collective/kind.h"
#include "collective/pic_grid.h"
#include "electrostatics/solver.h"
#include "kernels/collective/pic.h"
#include "kernels/collective/pic_average.h"
#include "tracking/job/footprint.h"

#include <string.h>

enum { INSTRUCTIONS_PER_PARTICLE = 200 };
enum { REPORT_OUTSIDE, REPORT_TOTAL_OUTSIDE };

/* Elements with the same numbers of nodes share a solver. */
struct workspace {
  struct sxl_mirror deposit, sums;
  struct sxl_solver *solvers;
  int64_t count, capacity;
  int64_t builds, sets; /* The job's values when the solvers were last reviewed. */
};

static void release(void *pointer) {
  struct workspace *workspace = pointer;
  for (int64_t i = 0; i < workspace->count; ++i) {
    sxl_solver_close(&workspace->solvers[i]);
  }
  free(workspace->solvers);
  sxl_mirror_free(&workspace->deposit);
  sxl_mirror_free(&workspace->sums);
}

static bool serves(const struct sxl_solver *solver, const struct sxl_collective *element) {
  const struct sxl_mesh *mesh = &solver->mesh;
  return element->kind == COLLECTIVE_PIC && element->pic.axes == mesh->axes &&
         memcmp(element->pic.nodes, mesh->nodes, sizeof mesh->nodes) == 0;
}

static bool have_same_cells(const struct sxl_pic *a, const struct sxl_pic *b) {
  return !sxl_follows_beam(a) && a->spacing[0] == b->spacing[0] && a->spacing[1] == b->spacing[1] &&
         a->spacing[2] == b->spacing[2] && a->gamma0 == b->gamma0;
}

/* The number of different cell sizes for which the line uses a solver. */
static int64_t count_cells(const struct sxl_solver *solver, const struct sxl_code *code) {
  int64_t count = 0;
  for (int64_t i = 0; i < code->monitor_count; ++i) {
    const struct sxl_collective *element = &code->monitors[i].sampling.collective;
    bool is_new = serves(solver, element);
    for (int64_t j = 0; is_new && j < i; ++j) {
      const struct sxl_collective *earlier = &code->monitors[j].sampling.collective;
      is_new = !serves(solver, earlier) || !have_same_cells(&earlier->pic, &element->pic);
    }
    count += is_new;
  }
  return count;
}

/* Whether two variants' elements need the same Green functions, as in a scan of the intensity. */
static bool have_same_grids(sxl_job *job, int64_t first, int64_t second) {
  const struct sxl_code *codes[] = {sxl_variant_code(job, first), sxl_variant_code(job, second)};
  struct sxl_reference references[2];
  for (int i = 0; i < 2; ++i) {
    const sxl_elements *line = sxl_variant_elements(job, i == 0 ? first : second);
    sxl_elements_lock(line);
    references[i] = line->reference;
    sxl_elements_unlock(line, SXL_OK);
  }
  bool are_same = references[0].p0c == references[1].p0c;
  for (int64_t i = 0; are_same && i < codes[0]->monitor_count; ++i) {
    const struct sxl_collective *a = &codes[0]->monitors[i].sampling.collective;
    const struct sxl_collective *b = &codes[1]->monitors[i].sampling.collective;
    are_same =
        a->kind != COLLECTIVE_PIC || (have_same_cells(&a->pic, &b->pic) &&
                                      !sxl_follows_beam(&b->pic) && a->pic.axes == b->pic.axes &&
                                      memcmp(a->pic.nodes, b->pic.nodes, sizeof a->pic.nodes) == 0);
  }
  return are_same;
}

static int64_t count_greens(const struct sxl_solver *solver, sxl_job *job) {
  int64_t count = 0;
  for (int64_t variant = 0; variant < sxl_variant_count(job); ++variant) {
    if (variant == 0 || !have_same_grids(job, variant - 1, variant)) {
      count += count_cells(solver, sxl_variant_code(job, variant));
    }
  }
  return count * job->beam_count;
}

/* Closes the solvers that have no use left. The other solvers keep one turn's Green functions, so
 * that a ramp of the energy does not pile up stale ones. */
static void review(struct workspace *workspace, sxl_job *job) {
  int64_t kept = 0;
  for (int64_t i = 0; i < workspace->count; ++i) {
    struct sxl_solver *solver = &workspace->solvers[i];
    solver->most_greens = count_greens(solver, job);
    if (solver->most_greens > 0) {
      workspace->solvers[kept++] = *solver;
    } else {
      sxl_solver_close(solver);
    }
  }
  workspace->count = kept;
  workspace->builds = job->ensemble.needs.builds;
  workspace->sets = job->beam_count;
}

static int32_t find_solver(sxl_job *job, const struct sxl_collective *element,
                           struct workspace *workspace, struct sxl_solver **solver) {
  for (int64_t i = 0; i < workspace->count; ++i) {
    *solver = &workspace->solvers[i];
    if (serves(*solver, element)) {
      return SXL_OK;
    }
  }
  SXL_RESERVE(workspace->solvers, workspace->capacity, workspace->count + 1);
  *solver = &workspace->solvers[workspace->count];
  **solver = (struct sxl_solver){0};
  const int32_t status =
      sxl_solver_open(*solver, job->device, job->engine, element->pic.nodes, element->pic.axes);
  if (status != SXL_OK) {
    sxl_solver_close(*solver);
    return status;
  }
  (*solver)->most_greens = count_greens(*solver, job);
  ++workspace->count;
  return SXL_OK;
}

static int32_t prepare(sxl_job *job, const struct sxl_collective *element, void *pointer) {
  struct workspace *workspace = pointer;
  if (workspace->builds != job->ensemble.needs.builds || workspace->sets != job->beam_count) {
    review(workspace, job);
  }
  struct sxl_solver *solver = NULL;
  SXL_TRY(find_solver(job, element, workspace, &solver));
  int64_t bytes = 0;
  for (int64_t i = 0; i < workspace->count; ++i) {
    bytes += sxl_solver_bytes(&workspace->solvers[i]);
  }
  return sxl_check_footprint(job, bytes);
}

static int32_t average_planes(const sxl_job *job, const int32_t *nodes,
                              struct workspace *workspace) {
  struct sxl_average_pass settings = {.nx = nodes[0], .ny = nodes[1], .nz = nodes[2]};
  const int64_t items[AVERAGE_STEPS] = {[AVERAGE_ROWS] = (settings.nx + settings.nz) * settings.ny,
                                        [AVERAGE_PLANES] = settings.nz + 1,
                                        [AVERAGE_NODES] = volume_of(nodes)};
  SXL_TRY(sxl_mirror_reserve(&workspace->sums, items[AVERAGE_ROWS] + items[AVERAGE_PLANES],
                             sizeof(int64_t)));
  for (; settings.step < AVERAGE_STEPS; ++settings.step) {
    settings.items = items[settings.step];
    const bool is_last = settings.step == AVERAGE_NODES;
    struct sxl_pass pass = {
        .kind = SXL_PASS_AVERAGE,
        SXL_SETTINGS(settings),
        .arrays = {[AVERAGE_CHARGES] = &workspace->deposit, [AVERAGE_SUMS] = &workspace->sums},
        .written = ARRAY_BIT(is_last ? AVERAGE_CHARGES : AVERAGE_SUMS),
        .is_followed = true,
        .items = settings.items,
        .cost = is_last ? 20 : nodes[1]};
    SXL_TRY(sxl_run_pass(job->device, job->engine, &pass));
  }
  return SXL_OK;
}

static int32_t act(const struct sxl_barrier *barrier, const struct sxl_population *population,
                   const struct sxl_collective *element, void *pointer, struct sxl_report *report) {
  struct sxl_pic laid = element->pic;
  SXL_TRY(sxl_lay_grid(barrier, population, &laid));
  const struct sxl_pic *pic = &laid;
  struct workspace *workspace = pointer;
  struct sxl_solver *solver = NULL;
  SXL_TRY(find_solver(barrier->job, element, workspace, &solver));
  const double strength =
      kick_per_field_of(population, barrier->beam->particles->q0, element->length);
  struct sxl_pic_pass settings = {
      .mesh = solver->mesh,
      .charge_scale = population->charge_scale,
      .kick_per_field = {strength, strength, pic->kicks_delta ? strength : 0.0}};
  struct sxl_charge_grid charge_grid = {
      .charges = &workspace->deposit,
      .integers = !pic->averages,
      .unit = barrier->beam->particles->q0 / population->charge_scale,
      .gamma = pic->gamma0 > 0.0 ? pic->gamma0 : population->gamma0,
      .wraps = pic->wraps};
  settings.mesh.wraps = pic->wraps;
  for (int axis = 0; axis < 3; ++axis) {
    settings.low[axis] = pic->low[axis];
    settings.high[axis] = pic->high[axis];
    settings.inverse_spacing[axis] = 1.0 / pic->spacing[axis];
    charge_grid.spacing[axis] = pic->spacing[axis];
  }
  struct sxl_pass pass = {
      .kind = SXL_PASS_PIC, SXL_SETTINGS(settings), .cost = INSTRUCTIONS_PER_PARTICLE};
  SXL_TRY(sxl_barrier_deposit(barrier, &pass, &settings.range, volume_of(pic->nodes),
                              &workspace->deposit));
  SXL_TRY(pic->averages ? average_planes(barrier->job, pic->nodes, workspace) : SXL_OK);
  SXL_TRY(sxl_solver_solve(solver, &charge_grid));

  settings.kicks = 1;
  settings.range.sums = PIC_SUMS;
  pass.arrays[PIC_NODES] = &solver->nodes;
  int64_t sums[PIC_SUMS];
  pass.written |= KICKED_FIELDS;
  SXL_TRY(sxl_guard_update(barrier->job, sxl_barrier_tally(barrier, &pass, &settings.range, sums)));
  report->integers[REPORT_OUTSIDE] = sums[PIC_OUTSIDE];
  report->integers[REPORT_TOTAL_OUTSIDE] += sums[PIC_OUTSIDE];
  return SXL_OK;
}

const struct sxl_collective_kind sxl_pic_kind = {
    .workspace_bytes = sizeof(struct workspace),
    .prepare = prepare,
    .measure = SXL_PASS_POPULATION,
    .act = act,
    .release = release,
    .integers = {[REPORT_OUTSIDE] = "outside", [REPORT_TOTAL_OUTSIDE] = "total_outside"}};
