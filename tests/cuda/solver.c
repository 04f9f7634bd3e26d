/* What the Poisson solver asks of a GPU's driver. */
#include "electrostatics/solver.h"
#include "backends/common/controller.h"
#include "cuda/loader.h"

HOST_TEST(a_solve_only_queues_passes_even_for_a_new_green_function) {
  reset_cuda();
  struct sxl_device *device = controller_for("cuda")->devices[0];
  struct sxl_engine *engine = NULL;
  OK(device->backend->create_engine(device, &engine));
  struct sxl_solver solver = {0};
  struct sxl_mirror charges = {0};
  OK(sxl_solver_open(&solver, device, engine, (const int32_t[]){4, 5, 6}, 3));
  OK(sxl_mirror_reserve(&charges, volume_of(solver.mesh.nodes), sizeof(double)));
  const int waits = cuda_mock.stream_waits + cuda_mock.context_waits;
  for (int solve = 0; solve < 3; ++solve) {
    const struct sxl_charge_grid grid = {
        .charges = &charges, .unit = 1, .spacing = {1, 1, solve < 2 ? 1 : 2}, .gamma = 1};
    const int launches = cuda_mock.launches;
    OK(sxl_solver_solve(&solver, &grid));
    EXPECT_EQUAL(cuda_mock.launches - launches, solve == 1 ? 6 : 11);
  }
  EXPECT_EQUAL(cuda_mock.stream_waits + cuda_mock.context_waits, waits);
  sxl_solver_close(&solver);
  sxl_mirror_free(&charges);
  device->backend->destroy_engine(engine);
}
