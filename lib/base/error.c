#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The buffers have fixed sizes, so that reporting a failure cannot itself fail. The message is long
 * enough for a build log. */
enum { MESSAGE_BYTES = 32768, PREFIX_BYTES = 4608 };

static _Thread_local char message[MESSAGE_BYTES];

/* Marks a cut, taking care to leave no half of a UTF-8 character. */
static void mark_cut(char *text, size_t capacity) {
  static const char ellipsis[] = "...";
  size_t end = capacity - sizeof ellipsis;
  while (end > 0 && (text[end] & 0xc0) == 0x80) {
    --end;
  }
  memcpy(text + end, ellipsis, sizeof ellipsis);
}

static void format_into(char *text, size_t capacity, const char *format, va_list arguments) {
  const int length = vsnprintf(text, capacity, format, arguments);
  if (length < 0 || (size_t)length >= capacity) {
    mark_cut(text, capacity);
  }
}

void sxl_error_set(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  format_into(message, sizeof message, format, arguments);
  va_end(arguments);
}

void sxl_error_prefix(const char *format, ...) {
  char prefix[PREFIX_BYTES];
  va_list arguments;
  va_start(arguments, format);
  format_into(prefix, sizeof prefix, format, arguments);
  va_end(arguments);

  const size_t length = strlen(prefix);
  if (length + strlen(message) >= sizeof message) {
    mark_cut(message, sizeof message - length);
  }
  memmove(message + length, message, strlen(message) + 1);
  for (size_t i = 0; i < length; ++i) {
    message[i] = prefix[i];
  }
}

void sxl_error_append(const char *text) {
  const size_t length = strlen(message);
  const size_t capacity = sizeof message - length;
  if ((size_t)snprintf(message + length, capacity, "%s", text) >= capacity) {
    mark_cut(message, sizeof message);
  }
}

SXL_EXPORT const char *sxl_error_message(void) {
  return message;
}

SXL_EXPORT const char *sxl_status_name(int32_t status) {
#define NAMED(status) [status] = #status
  static const char *const names[] = {
      NAMED(SXL_OK),           NAMED(SXL_ERROR_ARGUMENT),    NAMED(SXL_ERROR_NOT_FOUND),
      NAMED(SXL_ERROR_MEMORY), NAMED(SXL_ERROR_FILE),        NAMED(SXL_ERROR_FORMAT),
      NAMED(SXL_ERROR_DEVICE), NAMED(SXL_ERROR_UNSUPPORTED), NAMED(SXL_ERROR_BUSY),
      NAMED(SXL_CANCELLED),    NAMED(SXL_ERROR_NO_SOLUTION)};
  const int32_t count = (int32_t)(sizeof names / sizeof *names);
  return status >= 0 && status < count ? names[status] : "unknown status";
}
