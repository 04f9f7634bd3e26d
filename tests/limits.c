/* The limits of docs/reference/limits.md. Each is passed in a child with little memory and
 * processor time, which a refusal that came too late would run out of. */
#include "support/support.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

enum { MEMORY_CAP = 1 << 30 };

#ifdef __OPTIMIZE__
enum { SECONDS_CAP = 30 };
#else /* As for `./dev coverage`. */
enum { SECONDS_CAP = 300 };
#endif

static void run_capped(void *body) {
  if (setrlimit(RLIMIT_AS, &(struct rlimit){MEMORY_CAP, MEMORY_CAP}) != 0 ||
      setrlimit(RLIMIT_CPU, &(struct rlimit){SECONDS_CAP, SECONDS_CAP}) != 0) {
    FAIL("cannot set the caps");
  }
  (*(void (**)(void))body)();
}

static void run_under_caps(const char *name, void (*body)(void)) {
  /* Sanitizers reserve terabytes of addresses, and cannot live under the cap. */
  if (skips_under_sanitizer(name)) {
    return;
  }
  (void)path_for(""); /* The parent must own the folder, to empty it. */
  run_in_child(run_capped, (void *)&body);
}

#define CAPPED_TEST(name) \
  static void capped_##name(void); \
  HOST_TEST(name) { \
    run_under_caps(#name, capped_##name); \
  } \
  static void capped_##name(void)

static char *repeated(const char *text, int64_t count) {
  const size_t length = strlen(text);
  char *whole = scratch((int64_t)length * count + 1, 1);
  for (size_t i = 0; i < length * (size_t)count; ++i) {
    whole[i] = text[i % length];
  }
  return whole;
}

static const char *packed(const char *head, const char *body, int64_t count) {
  const char *path = path_for("packed.gz");
  const char *block = repeated(body, 1000);
  gzFile file = gzopen(path, "wb");
  bool written = file != NULL && gzputs(file, head) >= 0;
  for (int64_t i = 0; written && i < count / 1000; ++i) {
    written = gzputs(file, block) >= 0;
  }
  if (!written || gzclose(file) != Z_OK) {
    FAIL("cannot write %s", path);
  }
  return path;
}

static const char *sparse(int64_t bytes) {
  const char *path = write_file("sparse", "x\n");
  if (truncate(path, bytes) != 0) {
    FAIL("cannot lengthen %s", path);
  }
  return path;
}

static int32_t load_lattice(const char *path) {
  sxl_elements *line = NULL;
  const int32_t status = sxl_elements_load(path, NULL, &line);
  sxl_elements_release(line);
  return status;
}

static int32_t load_table(const char *path) {
  sxl_particles *beam = NULL;
  const int32_t status = sxl_particles_load(path, 1, 1, 1, &beam);
  sxl_particles_release(beam);
  return status;
}

/* A file whose line has the element e at so many places. json-c takes ' for ". */
static int32_t load_places(int64_t places, const char *element, const char *others) {
  return load_lattice(write_file(
      "line.json", text_of("{'elements': {'e': {'__class__': %s} %s}, 'element_names': [%s 'e']}",
                           element, others, repeated("'e',", places - 1))));
}

static int32_t load_with_metadata(const char *value) {
  return load_lattice(write_file(
      "line.json", text_of("{'elements': {}, 'element_names': [], 'metadata': %s}", value)));
}

static int32_t track_capped(sxl_elements *line, int64_t particles, int sets) {
  sxl_controller *controller = NULL;
  sxl_job *job = NULL;
  OK(sxl_controller_create("cpu", &controller));
  OK(sxl_job_create(KEEP(controller), line, NULL, &job));
  (void)KEEP(job);
  for (int set = 0; set < sets; ++set) {
    sxl_particles *beam = NULL;
    OK(sxl_particles_create(particles, 1e9, 1e9, 1, &beam));
    const int32_t status = sxl_job_add_particles(job, KEEP(beam), NULL);
    if (status != SXL_OK) {
      return status;
    }
  }
  return sxl_job_track(job, 1);
}

CAPPED_TEST(a_file_that_is_too_long_is_refused_unread) {
  EXPECT_ERROR(load_lattice(sparse(INT64_C(1) << 31)), SXL_ERROR_UNSUPPORTED, "2147483646 bytes");
  EXPECT_ERROR(load_table(sparse((INT64_C(1) << 36) + 1)), SXL_ERROR_UNSUPPORTED,
               "68719476736 bytes");
  EXPECT_ERROR(load_table(sparse(MEMORY_CAP / 2 + 1)), SXL_ERROR_MEMORY, "needs 536870913 bytes");
}

CAPPED_TEST(an_archive_may_unpack_to_as_much_as_a_plain_file_may_hold) {
  OK(load_table(packed("x\n", "   \n", 8000000)));
  EXPECT_ERROR(load_table(packed("x\n", "0\n", 12000000)), SXL_ERROR_MEMORY,
               "the particle set needs");
}

CAPPED_TEST(json_may_be_neither_too_deep_nor_too_dense) {
  OK(load_with_metadata(text_of("%s%s", repeated("[", 127), repeated("]", 127))));
  EXPECT_ERROR(load_with_metadata(text_of("%s%s", repeated("[", 128), repeated("]", 128))),
               SXL_ERROR_UNSUPPORTED, "more than 128 deep", "line 1");
  EXPECT_ERROR(load_with_metadata(repeated("{'a':", 100000)), SXL_ERROR_UNSUPPORTED, "128 deep");
  EXPECT_ERROR(load_with_metadata(text_of("[%s0]", repeated("{},", 2000000))),
               SXL_ERROR_UNSUPPORTED, "2000002 objects");
  EXPECT_ERROR(load_with_metadata(text_of("[%s0]", repeated("[],", 5000000))), SXL_ERROR_MEMORY,
               "its JSON needs");
}

static int32_t load_chain(int links) {
  const char *others = text_of(", 'e%d': {'__class__': 'Marker'}", links);
  for (int i = 1; i < links; ++i) {
    others = text_of("%s, 'e%d': {'__class__': 'Replica', 'parent_name': 'e%d'}", others, i, i + 1);
  }
  return load_places(1, "'Replica', 'parent_name': 'e1'", others);
}

CAPPED_TEST(a_chain_of_elements_has_at_most_64_links) {
  OK(load_chain(64));
  EXPECT_ERROR(load_chain(65), SXL_ERROR_FORMAT, "'e'", "more than 64 deep");
}

CAPPED_TEST(a_line_has_at_most_ten_million_places) {
  sxl_elements *line = line_of("Marker m");
  int64_t places = 1;
  while (sxl_elements_repeat(line, places, "m") == SXL_OK) {
    ++places;
  }
  EXPECT_EQUAL(places, 10000000);
  EXPECT_CONTAINS(sxl_error_message(), "at most 10000000");
}

CAPPED_TEST(an_elements_sizes_are_bounded) {
  OK(load_places(1, text_of("'Multipole', 'knl': [%s1]", repeated("0,", 170)), ""));
  const char *const faults[][2] = {
      {text_of("'Multipole', 'knl': [%s1]", repeated("0,", 171)), "0 to 171"},
      {"'Sextupole', 'num_multipole_kicks': 1000001", "at most 1000000"},
      {"'SpaceCharge3D', 'nx': 1025", "at most 1024"},
      {"'ElectronCloud', 'fieldmap': 'map'", "at most 1073741824"}};
  for (int i = 0; i < COUNT_OF(faults); ++i) {
    EXPECT_ERROR(load_places(1, faults[i][0],
                             ", 'map': {'__class__': 'TriCubicInterpolatedFieldMap', 'nx': 1e6, "
                             "'ny': 1e6, 'nz': 1e6}"),
                 SXL_ERROR_FORMAT, "'e'", faults[i][1]);
  }
}

CAPPED_TEST(places_do_not_multiply_the_work_without_bound) {
  const char *idle = "'Sextupole', 'length': 1, 'num_multipole_kicks': 1e6";
  EXPECT_ERROR(load_places(100000, idle, ""), SXL_ERROR_UNSUPPORTED, "100000000000 kicks",
               "at most 10000000");
  EXPECT_ERROR(load_places(1, "'ThickSliceSextupole', 'parent_name': 'p', 'weight': 11",
                           text_of(", 'p': {'__class__': %s}", idle)),
               SXL_ERROR_UNSUPPORTED, "11000000 kicks");
  OK(load_places(100000, "'Monitor'", ""));
  EXPECT_ERROR(load_places(100001, "'Monitor'", ""), SXL_ERROR_UNSUPPORTED, "100001 monitors");
  EXPECT_ERROR(
      load_places(100000, text_of("'UserElement', 'source': '%s'", repeated(";", 1000000)), ""),
      SXL_ERROR_UNSUPPORTED, "64 MiB of source");
}

CAPPED_TEST(a_compiled_line_is_bounded_whether_or_not_it_is_driven) {
  const char *magnet = text_of("'Sextupole', 'length': 1, 'num_multipole_kicks': 1e6, 'knl': [%s1]",
                               repeated("1,", 170));
  EXPECT_ERROR(load_places(1, magnet, ""), SXL_ERROR_UNSUPPORTED, "'e'", "512 MiB");
  sxl_table *summary = NULL;
  sxl_elements *line = line_of("Multipole q knl=0,1; Drive targets=q attribute=knl[1] values=1");
  for (int64_t place = 2; place < 1000000; ++place) {
    OK(sxl_elements_repeat(line, place, "q"));
  }
  EXPECT_ERROR(sxl_elements_summarize(line, &summary), SXL_ERROR_UNSUPPORTED, "512 MiB");
}

CAPPED_TEST(particles_that_the_host_cannot_hold_are_refused_with_their_size) {
  sxl_particles *beam = NULL;
  EXPECT_ERROR(sxl_particles_create(2000000001, 1, 1, 1, &beam), SXL_ERROR_ARGUMENT, "2000000000");
  EXPECT_ERROR(sxl_particles_create(2000000000, 1, 1, 1, &beam), SXL_ERROR_MEMORY,
               "224000000000 bytes");
  EXPECT_ERROR(load_table(write_file("many.csv", text_of("x\n%s", repeated("0\n", 10000000)))),
               SXL_ERROR_MEMORY, "1120000000 bytes");
}

CAPPED_TEST(records_may_take_half_of_the_hosts_memory) {
  EXPECT_ERROR(track_capped(line_of("Monitor m samples=1e15"), 1000, 1), SXL_ERROR_MEMORY, "'m'",
               "needs 64000000000000000000 bytes", "only 536870912");
  EXPECT_ERROR(track_capped(line_of("Monitor m samples=1e9 moments=1"), 1, 1), SXL_ERROR_MEMORY,
               "'m'", "only 536870912");
  EXPECT_ERROR(track_capped(line_of("Monitor samples=4200"), 1000, 2), SXL_ERROR_MEMORY,
               "needs 268800000 bytes", "only 268070912");
}

CAPPED_TEST(grids_that_the_host_cannot_hold_are_refused_with_their_size) {
  const char *grid = "SpaceCharge3D length=1 solver=FFTSolver3D x_range=-1,1 y_range=-1,1";
  EXPECT_ERROR(track_capped(line_of("%s z_range=-1,1 nx=256 ny=256 nz=256", grid), 1, 1),
               SXL_ERROR_MEMORY, "256 by 256 by 256", "bytes");
  /* Each spacing has a Green function of its own, of 2 MB. */
  sxl_elements *line = line_of("Marker");
  for (int i = 1; i <= 600; ++i) {
    add(line, "%s z_range=0,%d", grid, i);
  }
  EXPECT_ERROR(track_capped(line, 1, 1), SXL_ERROR_MEMORY, "the job needs", "only 1073741824");
}

CAPPED_TEST(a_study_whose_results_the_host_cannot_hold_is_refused_with_their_size) {
  sxl_elements *line = line_of("LineSegmentMap qx=0.31 qy=0.32");
  OK(sxl_elements_set_reference(line, 1e9, 1e9, 1));
  EXPECT_ERROR(try_study(study_of(line, "da r_max=1 angles=100000 steps=100000"), NULL),
               SXL_ERROR_MEMORY, "the study's result needs");
}
