/* Changes the lines of a match, and undoes or keeps that. */
#ifndef SXL_MATCHING_CHANGES_H
#define SXL_MATCHING_CHANGES_H

#include "lattice/variables.h"

/* Gives each variable a number in place of any expression. The first call saves the lines. */
int32_t sxl_set_variables(struct sxl_variables *variables, const double *x);

/* Puts the lines back as they were before the first change. It cannot fail. */
void sxl_restore_lines(struct sxl_variables *variables);

/* Makes sxl_restore_lines() do nothing. */
void sxl_keep_changes(struct sxl_variables *variables);

/* Gives the variables their expressions back, each plus the number that keeps its value. */
int32_t sxl_trim_expressions(struct sxl_variables *variables);

/* A knob at whose `start` the lines are as they were, and at whose `end` as they are now. */
struct sxl_new_knob {
  const char *name;
  double start, end;
};

int32_t sxl_check_new_knob(const struct sxl_variables *variables, struct sxl_new_knob knob);

/* Defines the knob at its start, and adds a term that is linear in it to each variable. */
int32_t sxl_make_knob(struct sxl_variables *variables, struct sxl_new_knob knob);

#endif
