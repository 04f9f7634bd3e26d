/* Exciters and AC dipoles. */
#include "support/support.h"

HOST_TEST(an_exciter_plays_the_sample_of_each_arrival) {
  /* Ten samples a turn, from turn 2, for 25 samples. */
  static const double samples[] = {1, -2, 3, 5, 7, -4, 6};
  static const double delays[] = {-0.5, 0.5, 3.5, 4.5, 5.5, 12.5};
  EACH_SPECIES (s) {
    const double period = 10 / (double)(beta_of(s, 0) * LIGHT_SPEED);
    for (int absolute = 0; absolute < 2; ++absolute) {
      sxl_elements *line =
          line_of("Exciter knl=1e-6,1e-3 ksl=2e-6 samples=%s sampling_frequency=%a frev=%a "
                  "start_turn=2 nduration=25 absolute_time=%d; LineSegmentMap length=10",
                  list_of(samples, 7), 10 / period, 1 / period, absolute);
      sxl_particles *beam = beam_of(s, 36, NULL);
      for (int i = 0; i < 36; ++i) {
        set_real(beam, "x", i, 2e-3);
        set_real(beam, "zeta", i, -delays[i % 6]);
        set_integer(beam, "at_turn", i, i / 6);
      }
      track_for_reference(line, beam, 1);
      for (int i = 0; i < 36; ++i) {
        context("%s, absolute_time %d, particle %d", s->name, absolute, i);
        const int index = 10 * (i / 6 - 2) + (int)floor(delays[i % 6]);
        const long double kick = chi_of(s) * (index >= 0 && index < 25 ? samples[index % 7] : 0);
        EXPECT_NEAR(real_of(beam, "px", i), -3e-6 * kick, 1e-19);
        EXPECT_NEAR(real_of(beam, "py", i), 2e-6 * kick, 1e-19);
      }
    }
  }
}

/* A slow rise leaves only the forced oscillation. */
HOST_TEST(an_ac_dipole_forces_an_oscillation_and_leaves_none) {
  sxl_elements *ring = line_of("ACDipole volt=1e-5 freq=0.27 lag=0.1 ramp=0,4000,5000,9000 plane=h;"
                               "LineSegmentMap qx=0.3137 betx=20");
  sxl_particles *beam = beam_of(PROTONS, 1, NULL);
  sxl_job *job = job_on(reference_backend(), ring, beam);
  const long double amplitude =
      3e-6L * 20 * sinl(2 * PI * 0.3137) / (2 * (cosl(2 * PI * 0.27) - cosl(2 * PI * 0.3137)));
  for (int turn = 4500; turn < 4504; ++turn) {
    OK(sxl_job_track_until(job, turn));
    EXPECT_NEAR(real_of(beam, "x", 0), amplitude * sinl(2 * PI * (0.27L * turn + 0.1L)),
                3e-3 * amplitude);
  }
  OK(sxl_job_track_until(job, 9100));
  EXPECT_NEAR(hypot(real_of(beam, "x", 0), 20 * real_of(beam, "px", 0)), 0, 5e-3 * amplitude);
}

HOST_TEST(exciting_kicks_are_symplectic_and_follow_the_rigidity) {
  sxl_elements *line = line_of("ACDipole volt=1e-4 lag=0.2 ramp=0,0,5,5 plane=v;"
                               "Exciter knl=0,0.1,3 ksl=0,0.2 samples=0.7 sampling_frequency=1 "
                               "frev=2 start_turn=-1");
  backend = reference_backend();
  EXPECT_SYMPLECTIC(line);
  EXPECT_RIGIDITY_DECIDES(line);
  backend = NULL;
}
