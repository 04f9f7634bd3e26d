/* Growing strings, and numbers as text whatever the locale. */
#ifndef SXL_BASE_TEXT_H
#define SXL_BASE_TEXT_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed; its owner frees `data`. After a failure, appending does nothing. */
struct sxl_text {
  char *data;
  int64_t length, capacity;
  int32_t status;
};

void sxl_text_append_bytes(struct sxl_text *text, const char *bytes, size_t count);
void sxl_text_append(struct sxl_text *text, const char *format, ...) SXL_PRINTF(2);

/* Appends `item`, after ", " unless the text is empty. */
void sxl_text_list(struct sxl_text *text, const char *item);

static inline const char *sxl_text_string(const struct sxl_text *text) {
  return text->data != NULL ? text->data : "";
}

/* Appends `text` to this thread's error message, and frees it. */
void sxl_text_finish_error(struct sxl_text *text);

/* As SXL_FAIL, with the message followed by `text`, which it frees. */
#define SXL_FAIL_WITH(text, status, ...) \
  (sxl_error_set(__VA_ARGS__), sxl_text_finish_error(text), (int32_t)(status))

struct sxl_digits {
  char text[32];
};

/* The fewest digits, from 15 up, that read back as exactly `value`. */
struct sxl_digits sxl_format_real(double value);

/* As sxl_format_real(), but by the C library, which is several times slower. */
struct sxl_digits sxl_print_real(double value);

/* Rounds to a number of significant digits, for people to read. */
struct sxl_digits sxl_round_real(double value, int precision);

struct sxl_digits sxl_format_integer(int64_t value);

/* As strtod() in the C locale. */
double sxl_parse_real(const char *text, char **end);

/* Compares ASCII letters without regard to case. */
bool sxl_text_contains(const char *text, const char *part);

#endif
