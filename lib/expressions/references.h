/* The names in an expression, as users type them and as Xsuite writes them. */
#ifndef SXL_EXPRESSIONS_REFERENCES_H
#define SXL_EXPRESSIONS_REFERENCES_H

#include "base/text.h"

/* Xsuite's syntax is Python's. Users' syntax adds plain names, has ^ for a power, and lacks the
 * operators on bits. */
enum sxl_syntax { SYNTAX_OF_USERS, SYNTAX_OF_XSUITE };

enum sxl_referent {
  REFERS_TO_NOTHING,
  REFERS_TO_KNOB,      /* vars['kqf'] */
  REFERS_TO_MEMBER,    /* element_refs['mq'].knl[1] */
  REFERS_TO_PARAMETER, /* kqf, mq.knl[1] or mq->knl[1] */
  REFERS_TO_FUNCTION   /* sin, f.sin or f['sin'], before a parenthesis */
};

/* It starts zeroed, and can be read into many times. */
struct sxl_reference_text {
  enum sxl_referent referent;
  struct sxl_text name, member;
};

/* Reads what `text` starts with, and moves it past the letters that were looked at. It fails only
 * for lack of memory. */
int32_t sxl_read_reference(const char **text, enum sxl_syntax syntax,
                           struct sxl_reference_text *reference);

void sxl_reference_text_free(struct sxl_reference_text *reference);

/* Whether users can write a name without quotes. */
bool sxl_is_plain_name(const char *name);

const char *sxl_skip_blanks(const char *text);

#endif
