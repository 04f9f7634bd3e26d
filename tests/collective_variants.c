/* At a collective element, each variant of a job is a beam of its own. It must end with the
 * particles and the records of its line run alone. */
#include "support/grids.h"
#include "support/rank_group.h"

enum { VARIANTS = 3, COUNT = 240, TURNS = 5, KICK = 5, MONITOR };

#define IDENTITY "1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1,0,0,0,0,0,0,1"

/* The variant's number from 1 on follows each, as the last digit of an attribute. */
static const char *const kinds[] = {
    "WakeThickResistiveWall kick kind=longitudinal,circular resistivity=1e-6 radius=0.0",
    "WakeResonator kick kind=longitudinal,dipolar_x r=1e6 f_r=1e10 q=1e",
    "TransverseDamper kick delay=1 qx=0.1 noise_y=1e-6 gain_x=0.",
    "SpaceChargeBiGaussian kick update_on_track=1 density_name=d profile=tabulated length=",
    "SpaceChargeBiGaussian kick update_on_track=1 update_profile=1 density_name=d "
    "profile=tabulated length=",
    "HaloCut kick x_limit=2.5 y_limit=2.",
    "SpaceCharge3D kick length=1 solver=FFTSolver3D nx=8 ny=8 nz=8 x_range=-9e-3,9e-3 "
    "y_range=-9e-3,9e-3 z_range=-0.01,0.0",
    "SpaceChargeDirect kick softening=1e-5 length=",
    "IntrabeamScattering kick W_matrix=" IDENTITY " ring_optics=1,0,0,0,0,0,1,0,0,0,0,0,0,1,0."};

static sxl_elements *line_with(const char *kick, int variant) {
  sxl_elements *line = line_of("Drift length=2; Multipole knl=0,0.3%d; Drift length=2", variant);
  OK(sxl_elements_define(line, "LineDensity", "d"));
  change(line, "d zeta=-4e-3,0,%de-3 density=0,1,0 interpolation=linear", 3 + variant);
  add(line,
      "Multipole knl=0,-0.3; LimitEllipse a=2.5e-3 b=2.5e-3; %s%d;"
      "Monitor moments=1 by_variant=1 samples=%d",
      kick, variant + 1, TURNS);
  return line;
}

static int variant_of(int64_t id) {
  return (int)(fabs(noise(7777 + (uint64_t)id)) * 2.5);
}

/* The particles from `begin` to `end` of one variant, or with -1 of all. */
static sxl_particles *beam_for(int variant, int64_t begin, int64_t end) {
  int64_t ids[COUNT] = {0};
  int64_t count = 0;
  for (int64_t id = begin; id < end; ++id) {
    ids[count] = id;
    count += variant < 0 || variant_of(id) == variant;
  }
  sxl_particles *beam = cloud_of(count, ids);
  for (int64_t i = 0; i < count; ++i) {
    set_real(beam, "weight", i, 3e5 * (1.5 + noise((uint64_t)ids[i])));
    set_real(beam, "delta", i, 1e-5 * noise(999 + (uint64_t)ids[i]));
    set_integer(beam, "variant", i, variant < 0 ? variant_of(ids[i]) : 0);
  }
  return beam;
}

static sxl_job *job_with(sxl_controller *controller, const char *kick, sxl_particles *beam) {
  sxl_job *job = NULL;
  OK(sxl_job_create(controller, line_with(kick, 0), beam, &job));
  for (int variant = 1; variant < VARIANTS; ++variant) {
    OK(sxl_job_add_variant(job, line_with(kick, variant), NULL));
  }
  return KEEP(job);
}

static sxl_particles *beam_in(sxl_job *job) {
  sxl_particles *particles = NULL;
  OK(sxl_job_get_particles(job, 0, &particles));
  return KEEP(particles);
}

static sxl_elements *line_in(sxl_job *job, int variant) {
  sxl_elements *line = NULL;
  OK(sxl_job_get_elements(job, variant, &line));
  return KEEP(line);
}

static void expect_particles_of(sxl_job *job, int variant, sxl_job *alone) {
  const struct snapshot mixed = snapshot_of(beam_in(job));
  const struct snapshot own = snapshot_of(beam_in(alone));
  int64_t row = 0;
  for (int64_t i = 0; i < mixed.particles; ++i) {
    const int64_t id = integer_of(beam_in(job), "particle_id", i);
    if (variant_of(id) != variant) {
      continue;
    }
    while (integer_of(beam_in(alone), "particle_id", row) != id) {
      ++row;
    }
    for (int field = 0; field < mixed.fields; ++field) {
      if (strcmp(mixed.field[field].name, "variant") != 0 &&
          mixed.field[field].bits[i] != own.field[field].bits[row]) {
        FAIL("%s of particle %" PRId64 " differs from variant %d alone", own.field[field].name, id,
             variant);
      }
    }
  }
}

/* Each column of the record alone is one of the equal parts of the job's. */
static void expect_record_of(sxl_job *job, int variant, sxl_job *alone, int place) {
  const sxl_table *all = record_of(job, 0, place);
  const sxl_table *own = record_of(alone, 0, place);
  int64_t columns = 0;
  OK(sxl_table_count(own, &columns));
  for (int64_t column = 0; column < columns; ++column) {
    const char *name = NULL;
    int32_t type = 0;
    int32_t rank = 0;
    const int64_t *shape = NULL;
    OK(sxl_table_identify(own, column, &name, &type, &rank, &shape));
    int64_t size = 1;
    for (int axis = 0; axis < rank; ++axis) {
      size *= shape[axis];
    }
    EXPECT_EQUAL(extent_of(all, name, 0), VARIANTS * (rank > 0 ? shape[0] : 1));
    const bool is_real = type == SXL_REAL;
    const void *found = is_real ? (const void *)(reals_in(all, name) + variant * size)
                                : integers_in(all, name) + variant * size;
    const void *expected = is_real ? (const void *)reals_in(own, name) : integers_in(own, name);
    if (strcmp(name, "variant") == 0) {
      EXPECT_EQUAL(*(const int64_t *)found, variant);
    } else if (memcmp(found, expected, (size_t)size * sizeof(int64_t)) != 0) {
      FAIL("%s at index %d differs from variant %d alone", name, place, variant);
    }
  }
}

static void expect_as_alone(sxl_job *job, const char *kick) {
  for (int variant = 0; variant < VARIANTS; ++variant) {
    sxl_job *alone =
        job_on(reference_backend(), line_with(kick, variant), beam_for(variant, 0, COUNT));
    OK(sxl_job_track(alone, TURNS));
    EXPECT_EQUAL(*integers_in(record_of(alone, 0, KICK), "kicks"), TURNS);
    expect_particles_of(job, variant, alone);
    expect_record_of(job, variant, alone, KICK);
    expect_record_of(job, variant, alone, MONITOR);
  }
}

/* The run is also cut by a checkpoint, and by an edit that builds one variant anew. */
DEVICE_TEST(each_variant_is_a_beam_of_its_own) {
  for (int i = 0; i < COUNT_OF(kinds); ++i) {
    context("%s", kinds[i]);
    sxl_job *job = job_with(backend->controller, kinds[i], beam_for(-1, 0, COUNT));
    OK(sxl_job_track(job, 2));
    OK(sxl_job_save(job, path_for("job"), NULL));
    OK(sxl_elements_define(line_in(job, i % VARIANTS), "Marker", "unused"));
    OK(sxl_job_track_until(job, TURNS));
    expect_as_alone(job, kinds[i]);
    OK(sxl_job_load(reference_backend()->controller, path_for("job"), &job, NULL));
    OK(sxl_job_track_until(KEEP(job), TURNS));
    expect_as_alone(job, kinds[i]);
  }
}

static int32_t track_job(struct member *member) {
  return sxl_job_track(member->job, TURNS);
}

/* One rank has no particle, and one lacks some variants. */
HOST_TEST(the_beams_of_variants_span_the_ranks) {
  static const int64_t cuts[] = {0, 0, 1, COUNT};
  for (int i = 0; i < COUNT_OF(kinds); ++i) {
    context("%s", kinds[i]);
    struct rank_group *group = group_of(reference_backend(), 3);
    for (int rank = 0; rank + 1 < COUNT_OF(cuts); ++rank) {
      struct member *member = &group->members[rank];
      member->job =
          job_with(member->controller, kinds[i], beam_for(-1, cuts[rank], cuts[rank + 1]));
    }
    run_group(group, track_job);
    EXPECT_OUTCOME(group, SXL_OK, "");
    for (int rank = 0; rank < group->size; ++rank) {
      expect_as_alone(group->members[rank].job, kinds[i]);
    }
  }
}

/* A pass finds the first fault, while later turns are queued. The host finds the second. */
DEVICE_TEST(a_fault_in_one_variant_leaves_the_earlier_ones_kicked_once) {
  static const struct {
    const char *kick, *fault, *repair, *message;
  } cases[] = {{"WakeResonator kick kind=longitudinal r=1e6 q=1e4 zeta_range=-0.01,0.01 "
                "num_slices=20 f_r=1e",
                "kick zeta_range=0,0.01", "kick zeta_range=-0.01,0.01", "has left zeta_range"},
               {"SpaceCharge3D kick solver=FFTSolver3D nx=8 ny=8 nz=8 x_range=-9e-3,9e-3 length=",
                "kick x_range=0,9e-3", "kick x_range=-9e-3,9e-3", "outside the grid"}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    context("%s", cases[i].kick);
    sxl_job *job = job_with(backend->controller, cases[i].kick, beam_for(-1, 0, COUNT));
    change(line_in(job, 1), "%s", cases[i].fault);
    EXPECT_ERROR(sxl_job_track(job, TURNS), SXL_ERROR_ARGUMENT,
                 "tracked on: variant 1: element 'kick'", cases[i].message);
    const int64_t *kicks = integers_in(record_of(job, 0, KICK), "kicks");
    ck_assert(kicks[0] == 1 && kicks[1] == 0 && kicks[2] == 0);
    change(line_in(job, 1), "%s", cases[i].repair);
    OK(sxl_job_track_until(job, TURNS));
    expect_as_alone(job, cases[i].kick);
  }
}

/* Their totals fill the backlog several times at each barrier. */
DEVICE_TEST(hundreds_of_variants_share_each_launch) {
  enum { MANY = 300 };
  sxl_elements *line =
      line_of("Drift length=1; Centring; Monitor moments=1 by_variant=1 samples=2");
  sxl_particles *beam = beam_of(PROTONS, 2 * (int64_t)MANY, NULL);
  sxl_job *job = NULL;
  OK(sxl_job_create(backend->controller, line, beam, &job));
  KEEP(job);
  for (int variant = 1; variant < MANY; ++variant) {
    OK(sxl_job_add_variant(job, line, NULL));
    set_integer(beam, "variant", variant, variant);
    set_integer(beam, "variant", MANY + variant, variant);
    set_real(beam, "x", variant, 0x1p-12 * variant);
  }
  OK(sxl_job_track(job, 2));
  const double *covariances = reals_in(record_of(job, 0, 2), "covariance");
  for (int64_t variant = 0; variant < MANY; ++variant) {
    EXPECT_NEAR(real_of(beam, "x", variant), 0x1p-13 * (double)variant, 0);
    EXPECT_NEAR(covariances[(2 * variant + 1) * 36], 0x1p-26 * (double)(variant * variant), 0);
  }
  sxl_table *profile = NULL;
  OK(sxl_job_get_profile(job, &profile));
  EXPECT_EQUAL(*integers_in(KEEP(profile), "launches"), 6);
}

HOST_TEST(a_variant_that_is_added_later_leaves_the_records_of_the_others) {
  sxl_elements *line = line_of("Centring; Monitor moments=1 by_variant=1 samples=2");
  sxl_particles *beam = beam_of(PROTONS, 3, NULL);
  sxl_job *job = job_for(line, beam);
  OK(sxl_job_track(job, 1));
  EXPECT_EQUAL(extent_of(record_of(job, 0, 1), "count", 0), 2);
  OK(sxl_job_add_variant(job, line, NULL));
  set_integer(beam, "variant", 0, 1);
  OK(sxl_job_track(job, 1));
  const int64_t *counts = integers_in(record_of(job, 0, 1), "count");
  ck_assert(counts[0] == 3 && counts[1] == 2 && counts[2] == 0 && counts[3] == 1);
  const int64_t *kicks = integers_in(record_of(job, 0, 0), "kicks");
  ck_assert(kicks[0] == 2 && kicks[1] == 1);
  EXPECT_ERROR(sxl_job_add_variant(job, line_of("SpaceChargeDirect s; Monitor"), NULL),
               SXL_ERROR_ARGUMENT, "kinds of collective element", "'s' at index 0");
}
