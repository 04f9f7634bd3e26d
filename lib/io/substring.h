/* Parts of a file's text, and how messages point at them. */
#ifndef SXL_IO_SUBSTRING_H
#define SXL_IO_SUBSTRING_H

#include "base/text.h"

struct sxl_substring {
  const char *begin, *end;
};

static inline size_t sxl_length_of(struct sxl_substring part) {
  return (size_t)(part.end - part.begin);
}

struct sxl_excerpt {
  char text[80];
};

/* As much of it as suits a message. */
struct sxl_excerpt sxl_excerpt_of(struct sxl_substring part);

/* Of the LF, CR or CRLF that stands there, or 0. */
static inline size_t sxl_line_break_length(const char *at) {
  return *at == '\r' ? 1 + (at[1] == '\n') : *at == '\n';
}

/* Adds to the error message the line and the column of the byte at `offset`. */
void sxl_blame_position(const char *text, size_t offset);

#endif
