/* Failures: a status for the caller, and a message kept for its thread. */
#ifndef SXL_BASE_ERROR_H
#define SXL_BASE_ERROR_H

#include "sixlane.h"

#include <inttypes.h>

/* Marks the definition of a function that sixlane.h declares. All others are hidden. */
#define SXL_EXPORT __attribute__((visibility("default")))

#define SXL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void sxl_error_set(const char *format, ...) SXL_PRINTF(1);

/* Puts text before the current message, to say where the failure happened. */
void sxl_error_prefix(const char *format, ...) SXL_PRINTF(1);

void sxl_error_append(const char *text);

/* Records a message, and has the value `status`. */
#define SXL_FAIL(status, ...) (sxl_error_set(__VA_ARGS__), (int32_t)(status))

#define SXL_CHECK(condition, status, ...) \
  do { \
    if (!(condition)) { \
      return SXL_FAIL(status, __VA_ARGS__); \
    } \
  } while (0)

#define SXL_TRY(call) \
  do { \
    const int32_t tried = (call); \
    if (tried != SXL_OK) { \
      return tried; \
    } \
  } while (0)

#define SXL_CHECK_POINTER(pointer) \
  SXL_CHECK((pointer) != NULL, SXL_ERROR_ARGUMENT, "%s: `%s` is NULL", __func__, #pointer)

#endif
