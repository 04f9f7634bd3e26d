/* What a line's UserElements need besides their ops: functions, and OpenCL source. */
#ifndef SXL_COMPILER_ELEMENTS_USERS_H
#define SXL_COMPILER_ELEMENTS_USERS_H

#include "base/text.h"
#include "compiler/ops/emitter.h"
#include "kernels/interface/launch.h"
#include "lattice/elements.h"

struct sxl_user {
  const struct sxl_element *element;
  int64_t source, function; /* The operands USER_SOURCE and USER_FUNCTION. */
};

/* A zeroed list is empty. */
struct sxl_users {
  struct sxl_user *items; /* Sorted by the number of the element. */
  int64_t count;
  struct sxl_user_function *functions;
  struct sxl_text source;          /* Defines run_user_source(). Empty if no element has source. */
  struct sxl_text source_elements; /* The first element with each distinct source, as a list. */
  const char *lacks_source, *lacks_function; /* The name of one such element, or NULL. */
  const char *untrusted;                     /* Likewise, for source that may not be run yet. */
};

/* Collects from a locked buffer. `users` must be empty, and is to be freed even after a failure. */
int32_t sxl_users_collect(struct sxl_users *users, const sxl_elements *elements);

/* Whether the ops of elements that did not change are right for both lists. */
bool sxl_users_match(const struct sxl_users *a, const struct sxl_users *b);

void sxl_users_free(struct sxl_users *users);

/* Emits the code of one of the line's UserElements, with these parameters in place of its own. */
int32_t sxl_emit_user_code(struct sxl_emitter *out, const struct sxl_element *element,
                           struct sxl_array parameters);

/* Appends one `case` of run_user_source(). */
int32_t sxl_write_user_case(struct sxl_text *source, const struct sxl_element *element,
                            int64_t number);
void sxl_write_user_head(struct sxl_text *source);
void sxl_write_user_tail(struct sxl_text *source);

/* Whether OpenCL C source contains an identifier. */
bool sxl_source_mentions(const char *source, const char *identifier);

#endif
