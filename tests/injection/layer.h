/* An OpenCL layer, which stands between the library and a real driver and fails when told to. */
#ifndef SXL_TESTS_LAYER_H
#define SXL_TESTS_LAYER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct layer {
  /* The error that a call is to give, or 0. By default, every launch after the third fails. */
  int32_t (*injected_error)(const char *call);
  atomic_long references; /* To OpenCL's objects. */
  bool is_loaded;
};

extern struct layer layer;

/* Whether this thread is inside the driver. */
bool is_in_driver(void);

#endif
