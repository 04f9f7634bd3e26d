/* A stand-in for the OpenCL loader. It holds buffers, runs no kernel, and fails when told to.
 *
 *   0.0  Acme Vision     Toy GPU      no double precision
 *   0.1  Acme Vision     Plain CPU
 *   1    Empty Platform
 *   2.0  Zenith Compute  Z100 GPU
 *   2.1  Zenith Compute  Busy Card    not available
 */
#ifndef SXL_TESTS_MOCK_H
#define SXL_TESTS_MOCK_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdbool.h>

#define MOCK_BUILD_LOG "line 7: the compiler is only a mock"

enum { MOCK_LARGEST_BUFFER = 1 << 24 };

struct mock {
  /* What the test asks of the mock. */
  int platforms;                              /* How many of the platforms exist. */
  const char *platform_version, *gpu_version; /* NULL for OpenCL 1.2. */
  const char *failing_name;
  int failing_call; /* Counted from 1. */
  cl_int failing_code;

  /* Observations. Several devices work in a thread each. */
  _Atomic(const char *) failed_name;
  _Atomic int calls, builds, bytes_moved, live_objects;
  _Atomic bool needed_a_file;         /* A program had an #include, or an -I. */
  _Atomic bool has_superinstructions; /* The last build had superinstructions. */
  void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *);
  void *notify_user;
};

extern struct mock mock;

#endif
