/* Programs that are saved and loaded. */
#include "support/programs.h"

static void expect_rebuilt(const char *path, const char *options, const char *value,
                           const char *reason) {
  sxl_program *program = unbuilt(answer, options, value);
  int32_t rebuilt = 0;
  OK(sxl_program_load(program, path, &rebuilt));
  EXPECT_EQUAL(rebuilt, 1);
  EXPECT_CONTAINS(log_of(program), reason);
  EXPECT_EQUAL(answer_of(program), strtol(value, NULL, 10));
}

static void expect_refused(const char *path, int32_t status, const char *reason) {
  EXPECT_ERROR(sxl_program_load(unbuilt(NULL, NULL, NULL), path, NULL), status, path, reason);
  expect_rebuilt(path, NULL, "42", reason);
}

/* Changes one character of a saved program, and gives it the right checksum again. */
static const char *with_new_checksum(const char *path, const char *key) {
  char *body = strstr(read_file(path), "device ");
  char *value = strstr(body, key) + strlen(key);
  *value = *value == 'f' ? 'e' : 'f';
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0, length = strlen(body); i <= length; ++i) {
    hash = (hash ^ (unsigned char)body[i]) * 0x100000001b3;
  }
  return write_file("resealed",
                    text_of("sixlane-program 1\nchecksum %016" PRIx64 "\n%s", hash, body));
}

OPENCL_TEST(a_binary_serves_until_it_is_stale_foreign_or_damaged) {
  const char *path = path_for("answer.bin");
  OK(sxl_program_save(built(answer, NULL, "42"), path));
  sxl_program *loaded = unbuilt(NULL, NULL, NULL);
  OK(sxl_program_load(loaded, path, NULL));
  EXPECT_EQUAL(answer_of(loaded), 42);
  EXPECT_ERROR(sxl_kernel_set_buffer(kernel_of(loaded, "answer"), "out", buffer_of("int", 1)),
               SXL_ERROR_ARGUMENT, "global long*");
  OK(sxl_program_save(loaded, path));
  int32_t rebuilt = 1;
  OK(sxl_program_load(unbuilt(answer, NULL, "42"), path, &rebuilt));
  EXPECT_EQUAL(rebuilt, 0);

  expect_rebuilt(path, NULL, "43", "stale");
  expect_rebuilt(path, "-w", "42", "stale");
  expect_refused(with_new_checksum(path, "device "), SXL_ERROR_UNSUPPORTED, "was built for");
  expect_refused(path_for("absent"), SXL_ERROR_FILE, "cannot open");
  expect_refused(write_file("other", answer), SXL_ERROR_FORMAT, "not a program");
  expect_refused(write_file("newer", "sixlane-program 2\n"), SXL_ERROR_UNSUPPORTED, "version 2");
  char *text = read_file(path);
  text[strlen(text) / 2] ^= 1;
  expect_refused(write_file("flipped", text), SXL_ERROR_FORMAT, "checksum");
  text[strlen(text) / 2] = '\0';
  expect_refused(write_file("cut", text), SXL_ERROR_FORMAT, "checksum");
}

OPENCL_TEST(a_binary_cannot_vouch_for_included_files) {
  const char *path = path_for("answer.bin");
  const char *text =
      text_of("#include \"%s\"\n%s", write_file("a.h", "#define ANSWER 1\n"), answer);
  OK(sxl_program_save(built(text, NULL, NULL), path));
  sxl_program *program = unbuilt(text, NULL, NULL);
  int32_t rebuilt = 0;
  OK(sxl_program_load(program, path, &rebuilt));
  EXPECT_EQUAL(rebuilt, 1);
  EXPECT_CONTAINS(log_of(program), "includes files");
}
