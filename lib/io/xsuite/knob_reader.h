/* Reads the variables, functions and expressions of Xsuite's xdeps. It evaluates none of them. */
#ifndef SXL_IO_XSUITE_KNOB_READER_H
#define SXL_IO_XSUITE_KNOB_READER_H

#include "io/xsuite/document.h"
#include "lattice/elements.h"

#define EXPRESSIONS_KEY "_var_manager"
#define KNOB_DATA_KEY "_var_management_data"
#define FUNCTION_CLASS "FunctionPieceWiseLinear"

/* These are in the line's "_extra_config". */
#define TIME_SWITCH_KEY "enable_time_dependent_vars"
#define TIME_STEP_KEY "dt_update_time_dependent_vars"

/* Our importers add these, and Xsuite ignores them. The first lists pairs of an expression that
 * must keep its value and of what it decided. The second lets users write names in any case, and
 * the third demands each attribute in its own. */
#define FIXED_KEY "_var_fixed"
#define IGNORE_CASE_KEY "_var_ignore_case"
#define MATCH_CASE_KEY "_var_match_case"

/* The line must have its elements and its energy program, and no knobs yet. With `skips_edited`,
 * attributes that were set since the document was read get no expression. */
int32_t sxl_read_knobs(const struct sxl_document *document, sxl_elements *line, bool skips_edited);

/* As sxl_read_knobs(), from the text of a document. */
int32_t sxl_parse_knobs(const char *json, const char *json_line, sxl_elements *line,
                        bool skips_edited);

/* The text of one half of a pair, or NULL. */
const char *sxl_text_in_pair(json_object *pair, size_t index);

/* Whether the pair is the one by which an energy program follows the time. */
bool sxl_is_program_link(json_object *pair);

/* Whether an entry of the list of expressions gets no node, and so is saved as it is. */
bool sxl_is_skipped_pair(const sxl_elements *line, json_object *pair);

/* Splits "k1" or "knl[1]". Gives false for any other form, or for a key that is too long. */
enum { SXL_LONGEST_KEY = 64 };
bool sxl_split_member(const char *member, char key[SXL_LONGEST_KEY], int64_t *entry);

/* What an element's description gives for such a member, or else its default; or NaN. */
double sxl_outside_value(json_object *description, const char *key, int64_t entry);

#endif
