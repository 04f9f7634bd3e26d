/* The text of values, targets and variables. docs/reference/matching.md gives the notation. Names
 * are looked up later, in the lines. */
#ifndef SXL_MATCHING_NOTATION_H
#define SXL_MATCHING_NOTATION_H

#include "base/error.h"
#include "lattice/variables.h"

#include <stdbool.h>

/* LINE:COLUMN@PLACE, or LINE:MATRIX[I,J]. A part that is left out is NULL. */
struct sxl_value_name {
  const char *line, *column, *place;
  bool is_entry;
  int indices[2];
};

enum sxl_relation { RELATION_EQUAL, RELATION_AT_MOST, RELATION_AT_LEAST };

struct sxl_target {
  char *text; /* Holds the parts of `value`. */
  struct sxl_value_name value;
  enum sxl_relation relation;
  bool is_change; /* The goal counts from the present value. */
  double goal, weight;
  double tolerance; /* 0 stands for the default. */
};

/* Cuts `text` into the parts. */
int32_t sxl_parse_value_name(char *text, struct sxl_value_name *name);

/* After a success, the caller frees the result's `text`. */
int32_t sxl_parse_target(const char *text, struct sxl_target *target);
int32_t sxl_parse_variation(const char *text, struct sxl_variation *variation);

#endif
