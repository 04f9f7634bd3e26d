/* ElectronCloud and its map. thick.c has the test of equal bits, and the Python tests compare it
 * with Xfields. */
#include "support/support.h"

enum { NX = 6, NY = 5, NZ = 7, NODES = NX * NY * NZ };

static const double origin[3] = {-0.0125, -0.0078125, -0.25};
static const double steps[3] = {0.00625, 0.00625, 0.125};
static const int counts[3] = {NX, NY, NZ};

static sxl_elements *cloud_with(const char *map_settings, const char *settings) {
  return line_of("TriCubicInterpolatedFieldMap map nx=%d ny=%d nz=%d x_min=%a y_min=%a z_min=%a "
                 "dx=%a dy=%a dz=%a %s; ElectronCloud cloud fieldmap=map %s",
                 NX, NY, NZ, origin[0], origin[1], origin[2], steps[0], steps[1], steps[2],
                 map_settings, settings);
}

static void set_noise(sxl_elements *line, const char *attribute, int count, uint64_t key) {
  double *values = scratch(count, sizeof *values);
  for (int i = 0; i < count; ++i) {
    values[i] = 1e-6 * noise(key + (uint64_t)i);
  }
  OK(sxl_elements_set_array(line, "map", attribute, count, values));
}

/* A product of cubics in the cells from the origin, differentiated along the axes that are bits of
 * `along`. An even one has no odd powers. */
static double cubics(const double *cells, int along, bool is_even) {
  double product = 1e-8;
  for (int a = 0; a < 3; ++a) {
    const double t = cells[a];
    const double odd = is_even ? 0 : 0.25 * (a + 1);
    product *= along >> a & 1 ? odd * (0.75 * t * t - 3) + t
                              : odd * (0.25 * t * t - 3) * t + 0.5 * t * t + a;
  }
  return product;
}

static void set_cubics(sxl_elements *line, bool with_derivatives, bool is_even) {
  static const int along[8] = {0, 1, 2, 4, 1 | 2, 1 | 4, 2 | 4, 1 | 2 | 4};
  const int terms = with_derivatives ? 8 : 1;
  double *values = scratch((int64_t)NODES * terms, sizeof *values);
  for (int i = 0; i < NODES * terms; ++i) {
    const int node[3] = {i / terms % NX, i / terms / NX % NY, i / terms / NX / NY};
    values[i] = cubics((const double[]){node[0], node[1], node[2]}, along[i % terms], is_even);
  }
  OK(sxl_elements_set_array(line, "map", with_derivatives ? "phi_taylor" : "phi",
                            (int64_t)NODES * terms, values));
}

static void expect_cubics(sxl_elements *line, bool is_mirrored) {
  static const double shifts[3] = {1e-3, -2e-3, 0.1};
  static const double dipolar[3] = {1e-6, 2e-6, -3e-6};
  change(line,
         "cloud length=0.5 x_shift=%a y_shift=%a zeta_shift=%a dipolar_px_kick=%a "
         "dipolar_py_kick=%a dipolar_pzeta_kick=%a",
         shifts[0], shifts[1], shifts[2], dipolar[0], dipolar[1], dipolar[2]);
  uint64_t key = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const struct species *species = &all_species[trial % SPECIES];
    point in = generic_point;
    double cells[3];
    for (int64_t a = 0; a < 3; ++a) {
      cells[a] = (counts[a] - 1) * (is_mirrored ? noise(++key) : fabs(noise(++key)));
      in.axis[2 * a] = origin[a] + shifts[a] + cells[a] * steps[a];
    }
    long double kicks[3];
    for (int a = 0; a < 3; ++a) {
      kicks[a] =
          -chi_of(species) * (0.5 * cubics(cells, 1 << a, is_mirrored) / steps[a] + dipolar[a]);
    }
    point expected = in;
    expected.px += (double)kicks[0];
    expected.py += (double)kicks[1];
    expected.delta = (double)delta_from_ptau(species, ptau_from_delta(species, in.delta) +
                                                          beta_of(species, 0) * kicks[2]);
    context("%s, trial %d", species->name, trial);
    EXPECT_POINT(map(line, species, in), expected, 1e-16);
  }
}

HOST_TEST(a_tricubic_potential_gives_its_exact_gradient) {
  for (int with_derivatives = 0; with_derivatives < 2; ++with_derivatives) {
    sxl_elements *line = cloud_with("", "");
    set_cubics(line, with_derivatives, false);
    expect_cubics(line, false);
  }
}

HOST_TEST(a_mirrored_map_is_even_about_its_first_nodes) {
  for (int with_derivatives = 0; with_derivatives < 2; ++with_derivatives) {
    sxl_elements *line = cloud_with("mirror_x=1 mirror_y=1 mirror_z=1", "");
    set_cubics(line, with_derivatives, true);
    expect_cubics(line, true);
  }
}

HOST_TEST(the_kick_of_any_table_is_symplectic_and_continuous) {
  sxl_elements *line = cloud_with("", "length=1");
  set_noise(line, "phi_taylor", 8 * NODES, 0);
  EXPECT_SYMPLECTIC(line);
  point corner = {{0}};
  point beside = {{0}};
  for (int64_t a = 0; a < 3; ++a) {
    corner.axis[2 * a] = origin[a] + 2 * steps[a] + 1e-14;
    beside.axis[2 * a] = corner.axis[2 * a] - 2e-14;
  }
  const point kicked = map(line, PROTONS, corner);
  ck_assert(fabs(kicked.px) > 1e-6);
  EXPECT_POINT(map(line, PROTONS, beside), kicked, 1e-13);
}

HOST_TEST(a_particle_off_the_grid_is_lost_unchanged) {
  sxl_elements *line = cloud_with("mirror_y=1", "length=1 dipolar_px_kick=1e-3");
  set_noise(line, "phi", NODES, 0);
  const point points[] = {{.zeta = -0.25},   {.zeta = 0.5},    {.y = -0.032},
                          {.zeta = -0.2501}, {.zeta = 0.5001}, {.y = -0.033},
                          {.x = -0.0126},    {.x = 0.019},     {.zeta = 1e30}};
  sxl_particles *beam = track(line, beam_of(PROTONS, COUNT_OF(points), points), 1);
  for (int i = 0; i < COUNT_OF(points); ++i) {
    context("particle %d", i);
    if (i < 3) {
      EXPECT_FATE(beam, i, SXL_STATE_ALIVE, 1, 0);
    } else {
      EXPECT_FATE(beam, i, SXL_STATE_OUTSIDE_MAP, 0, 1);
      EXPECT_POINT(point_of(beam, i), points[i], 0);
    }
  }
}

HOST_TEST(a_shared_map_can_change_between_turns_and_is_saved_with_the_line) {
  sxl_elements *line = cloud_with("mirror_x=1", "length=1; Drift length=0.1");
  add(line, "ElectronCloud fieldmap=map length=-2 x_shift=1e-3");
  OK(sxl_elements_remove(line, 0, 1));
  set_noise(line, "phi", NODES, 0);
  sxl_particles *beam = BEAM(PROTONS, generic_point);
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(job, 1));
  set_noise(line, "phi", NODES, 1000);
  sxl_elements *loaded = NULL;
  OK(sxl_elements_save(line, path_for("line.json")));
  OK(sxl_elements_load(path_for("line.json"), NULL, &loaded));
  sxl_particles *expected = track(KEEP(loaded), copy_of_beam(beam), 1);
  OK(sxl_job_track(job, 1));
  EXPECT_FATE(beam, 0, SXL_STATE_ALIVE, 2, 0);
  EXPECT_SAME_BEAM(beam, expected);
}

HOST_TEST(a_bad_map_is_named) {
  sxl_elements *line = cloud_with("phi=1,2,3", "");
  sxl_table *summary = NULL;
  EXPECT_ERROR(sxl_elements_set_number(line, "map", "dx", 0), SXL_ERROR_ARGUMENT, "dx is 0");
  EXPECT_ERROR(sxl_elements_set_number(line, "map", "nz", 1), SXL_ERROR_ARGUMENT, "at least 2");
  EXPECT_ERROR(sxl_elements_summarize(line, &summary), SXL_ERROR_ARGUMENT, "'map'",
               "phi has 3 entries, but nx ny nz is 210");
  change(line, "map phi_taylor=1,2");
  EXPECT_ERROR(sxl_elements_summarize(line, &summary), SXL_ERROR_ARGUMENT, "both set");
  change(line, "map phi=");
  EXPECT_ERROR(sxl_elements_summarize(line, &summary), SXL_ERROR_ARGUMENT, "phi_taylor has 2");
  EXPECT_ERROR(sxl_elements_summarize(line_of("Marker m; ElectronCloud fieldmap=m"), &summary),
               SXL_ERROR_ARGUMENT, "fieldmap does not name");
}
