/* Selects elements by name, type and family. */
#ifndef SXL_LATTICE_SELECTION_H
#define SXL_LATTICE_SELECTION_H

#include "lattice/elements.h"

/* Each is a pattern, or NULL for any. An element must meet all. A text that is exactly the name,
 * the type or the family of some element of the line stands for that alone. A name that is no
 * element's also matches families. */
struct sxl_criteria {
  const char *name, *type, *family;
};

/* Distinct elements, in the order of the line. A slice or a replica gives its parent, which holds
 * the attributes, unless the type selects only the slice or the replica itself. */
struct sxl_selection {
  struct sxl_element **elements;
  int64_t *places; /* The first place of each. */
  int64_t count;
};

/* Selects from a locked buffer, and fails if no element is selected. The selection is to be freed
 * even after a failure. */
int32_t sxl_select(const sxl_elements *line, struct sxl_criteria criteria,
                   struct sxl_selection *selection);

/* What a text such as "QF.k1" or "mq.*.knl[1]" stands for. */
struct sxl_selected_numbers {
  /* It is empty if the text has another form, or matches nothing. */
  struct sxl_selection selection;
  const char *attribute;
  struct sxl_element *named; /* The element that has exactly the name in the text, or NULL. */
  bool is_family;            /* The text gives a family's name, in either case. */
};

/* A text that only its dots make a pattern may be a slip of typing, so it is taken for one only
 * with `takes_dots`. The selection has no places, and is to be freed even after a failure. */
int32_t sxl_select_numbers(const sxl_elements *line, const char *text, bool takes_dots,
                           struct sxl_selected_numbers *numbers);

/* Whether a text has any sign of a pattern other than a dot. */
bool sxl_is_pattern(const char *text);

/* The elements that a table names in its column `name`, with no places. Otherwise as above. */
int32_t sxl_read_selection(const sxl_elements *line, const sxl_table *table,
                           struct sxl_selection *selection);

void sxl_selection_free(struct sxl_selection *selection);

#endif
