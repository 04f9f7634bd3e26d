/* Faults in the optics, and in what is built on them. */
#include "injection/paths.h"

static void optics(sxl_controller *controller) {
  (void)controller;
  sxl_elements *ring = linear_ring();
  add(ring, "Drive targets=m attribute=knl[1] values=1e-3");
  sxl_optics *computer = NULL;
  ATTEMPT(sxl_optics_create(ring, &computer));
  ATTEMPT_TABLE(sxl_optics_compute(computer, &table));
  sxl_optics_release(computer);
}

static void open_line(sxl_controller *controller) {
  (void)controller;
  sxl_elements *line = line_of("Bend b length=1 angle=0.1; Quadrupole q length=1 k1=0.1");
  for_protons(line);
  sxl_optics *computer = NULL;
  OK(sxl_optics_create(line, &computer));
  OK(sxl_optics_set_option(computer, "betx", 2));
  OK(sxl_optics_set_option(computer, "bety", 3));
  OK(sxl_optics_set_option(computer, "radiation_integrals", 1));
  sxl_table *first = NULL;
  ATTEMPT(sxl_optics_compute(computer, &first));
  OK(sxl_elements_set_number(line, "q", "k1", 0.2));
  ATTEMPT(sxl_optics_set_initial(computer, first, 1));
  ATTEMPT(sxl_optics_set_positions(computer, 1, (const double[]){0.5}));
  OK(sxl_optics_set_option(computer, "reverse", 1));
  ATTEMPT_TABLE(sxl_optics_compute(computer, &table));
  sxl_table_release(first);
  sxl_optics_release(computer);
}

static void sources(sxl_controller *controller) {
  sxl_optics *computer = NULL;
  sxl_source *source = NULL;
  sxl_particles *beam = NULL;
  OK(sxl_optics_create(linear_ring(), &computer));
  ATTEMPT(sxl_source_create("gaussian", PROTONS->p0c, PROTONS->mass0, PROTONS->q0, &source));
  OK(sxl_source_set_option(KEEP(source), "nemitt_x", 1e-6));
  ATTEMPT(sxl_source_match(source, computer, 1));
  sxl_optics_release(computer);
  ATTEMPT(sxl_source_generate(source, controller, 0, 3, &beam));
  expect_beam(beam);
}

static void normalized_coordinates(sxl_controller *controller) {
  (void)controller;
  static const double emittances[] = {1e-6, 1e-6, 1e-3};
  double sigmas[6 * 2] = {1, 2, 3};
  sxl_table *twiss = optics_with(linear_ring(), "turn", 0);
  sxl_particles *beam = NULL;
  ATTEMPT(sxl_particles_create(2, PROTONS->p0c, PROTONS->mass0, PROTONS->q0, &beam));
  ATTEMPT(sxl_particles_denormalize(beam, twiss, emittances, 2, sigmas));
  ATTEMPT(sxl_particles_normalize(beam, twiss, emittances, 2, sigmas));
  ATTEMPT(sxl_particles_derive(beam, "chi", 2, sigmas));
  expect_text(list_of(sigmas, 6 * 2));
  expect_beam(beam);
}

static void tapering(sxl_controller *controller) {
  (void)controller;
  sxl_elements *ring = line_of("Cavity voltage=1e6 harmonic=40 lag=180;"
                               "Multipole knl=0.01 hxl=0.01 length=1;"
                               "LineSegmentMap length=100 qx=0.31 qy=0.22");
  OK(sxl_elements_set_reference(ring, 5e9, 510998.95069, -1));
  OK(sxl_elements_configure_radiation(ring, "mean"));
  ATTEMPT(sxl_elements_taper(ring));
  expect_line(ring);
}

static void placing_space_charge(sxl_controller *controller) {
  (void)controller;
  sxl_elements *ring = line_of("LineDensity d zeta=-1,1 density=1,1; Drift length=1;"
                               "SpaceChargeBiGaussian sc number_of_particles=1e6 density_name=d "
                               "profile=tabulated; LineSegmentMap qx=0.31 qy=0.32");
  for_protons(ring);
  ATTEMPT(sxl_elements_place_space_charge(ring, "sc", 2, 1e-6, 1e-6, 0));
  ATTEMPT_TABLE(sxl_elements_describe(ring, &table));
}

static void scattering(sxl_controller *controller) {
  sxl_elements *ring =
      line_of("Quadrupole length=0.1 k1=0.1; Cavity voltage=1e4 harmonic=1;"
              "LineSegmentMap length=9 qx=0.31 qy=0.22 momentum_compaction_factor=0.1 "
              "longitudinal_mode=nonlinear");
  sxl_elements *line = line_of("LineSegmentMap turn; IntrabeamScattering ibs");
  for_protons(ring);
  for_protons(line);
  sxl_optics *computer = NULL;
  OK(sxl_optics_create(ring, &computer));
  OK(sxl_optics_set_option(computer, "population", 1e10));
  OK(sxl_optics_set_option(computer, "nemitt_x", 1e-6));
  OK(sxl_optics_set_option(computer, "nemitt_y", 1e-6));
  OK(sxl_optics_set_option(computer, "sigma_delta", 1e-4));
  ATTEMPT_TABLE(sxl_optics_compute(computer, &table));
  ATTEMPT(sxl_elements_take_optics(line, "turn", computer));
  ATTEMPT(sxl_elements_take_optics(line, "ibs", computer));
  sxl_optics_release(computer);
  expect_line(line);
  (void)controller;
}

MEMORY_TEST(scattering)
MEMORY_TEST(optics)
MEMORY_TEST(open_line)
MEMORY_TEST(sources)
MEMORY_TEST(normalized_coordinates)
MEMORY_TEST(tapering)
MEMORY_TEST(placing_space_charge)
