/* The knobs and attributes that are varied. One name in several lines is one variable. So is a
 * family's attribute: its value is the members' mean, and they all change by the same amount. */
#ifndef SXL_LATTICE_VARIABLES_H
#define SXL_LATTICE_VARIABLES_H

#include "lattice/knobs.h"
#include "lattice/named_lines.h"

enum { SXL_MAX_VARIABLES = 10000 };

struct sxl_variation {
  char *text; /* Holds `name`. */
  const char *name;
  double minimum, maximum;
  double scale; /* 0 stands for the default. */
};

struct sxl_variable {
  char *name;
  double start, minimum, maximum, scale;
};

/* What a variable is in one line. */
struct sxl_parameter {
  char *name;
  int32_t node;
  int64_t variable;
  double sign; /* The parameter changes by this times the variable's change. */
  double start;
  char *expression; /* The one that it had at the start, or NULL. */
};

struct sxl_parameter_array {
  int64_t count;
  const struct sxl_parameter *items;
};

struct sxl_varied_line {
  sxl_elements *line;
  struct sxl_parameter *parameters;
  int64_t count, capacity;

  /* These are set once the line is saved. */
  int32_t *nodes;
  double *numbers; /* Room for a number for each parameter. */
  struct sxl_knob_state saved;
  bool is_saved;
};

/* It starts zeroed. */
struct sxl_variables {
  struct sxl_variable *items;
  int64_t count, capacity;
  struct sxl_varied_line *lines; /* Each buffer once. */
  int64_t line_count;
};

int32_t sxl_variables_open(struct sxl_variables *variables, struct sxl_lines lines);
void sxl_variables_free(struct sxl_variables *variables);

/* Appends all that a name or a pattern stands for. It changes no line. */
int32_t sxl_variables_add(struct sxl_variables *variables, struct sxl_lines lines,
                          const struct sxl_variation *variation);

struct sxl_varied_line *sxl_varied_in(const struct sxl_variables *variables,
                                      const sxl_elements *line);

#endif
