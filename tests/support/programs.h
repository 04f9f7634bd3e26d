/* Short ways to build a user's program, and to run it. */
#ifndef SXL_TESTS_PROGRAMS_H
#define SXL_TESTS_PROGRAMS_H

#include "support/support.h"

#define SIZES(...) COUNT_OF(((const int64_t[]){__VA_ARGS__})), ((const int64_t[]){__VA_ARGS__})

static const char answer[] = "kernel void answer(global long *out) { *out = ANSWER; }";

static inline sxl_program *unbuilt(const char *text, const char *options, const char *value) {
  sxl_program *program = NULL;
  OK(sxl_program_create(backend->controller, text, options, &program));
  if (value != NULL) {
    OK(sxl_program_define(program, "ANSWER", value));
  }
  return KEEP(program);
}

static inline sxl_program *built(const char *text, const char *options, const char *value) {
  sxl_program *program = unbuilt(text, options, value);
  OK(sxl_program_build(program));
  return program;
}

static inline sxl_kernel *kernel_of(sxl_program *program, const char *name) {
  sxl_kernel *kernel = NULL;
  OK(sxl_kernel_create(program, name, &kernel));
  return KEEP(kernel);
}

static inline sxl_buffer *buffer_of(const char *type, int64_t count) {
  sxl_buffer *buffer = NULL;
  OK(sxl_buffer_create(backend->controller, type, count, &buffer));
  return KEEP(buffer);
}

static inline int64_t long_at(sxl_buffer *buffer, int64_t index) {
  int64_t value = 0;
  OK(sxl_buffer_read(buffer, index, index + 1, &value));
  return value;
}

static inline int64_t answer_of(sxl_program *program) {
  sxl_kernel *kernel = kernel_of(program, "answer");
  sxl_buffer *out = buffer_of("long", 1);
  OK(sxl_kernel_set_buffer(kernel, "out", out));
  OK(sxl_kernel_launch(kernel, SIZES(1)));
  return long_at(out, 0);
}

static inline const char *log_of(sxl_program *program) {
  const char *log = NULL;
  OK(sxl_program_get_log(program, &log));
  return log;
}

#endif
