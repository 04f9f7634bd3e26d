#include "expressions/references.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"

const char *sxl_skip_blanks(const char *text) {
  return text + strspn(text, " \t\r\n");
}

static size_t word_length(const char *text) {
  return *text != '\0' && strchr(LETTERS, *text) != NULL ? strspn(text, LETTERS DIGITS ".$:") : 0;
}

bool sxl_is_plain_name(const char *name) {
  return *name != '\0' && name[word_length(name)] == '\0';
}

static int hex_digit(char letter) {
  static const char digits[] = DIGITS "abcdef";
  const char *found = letter != '\0' ? strchr(digits, letter) : NULL;
  return found != NULL ? (int)(found - digits) : -1;
}

/* Reads what follows a backslash, as Python's repr() writes ASCII. Gives 0 for anything else. */
static char read_escape(const char **text) {
  static const char written[] = "\\'\"ntr";
  static const char meant[] = "\\'\"\n\t\r";
  const char *at = *text;
  const char *found = *at != '\0' ? strchr(written, *at) : NULL;
  if (found != NULL) {
    ++*text;
    return meant[found - written];
  }
  if (*at != 'x' || hex_digit(at[1]) < 0 || hex_digit(at[1]) > 7 || hex_digit(at[2]) < 0) {
    return '\0';
  }
  *text += 3;
  return (char)(16 * hex_digit(at[1]) + hex_digit(at[2]));
}

/* Reads ['key']. */
static bool read_key(const char **text, struct sxl_text *key) {
  if (**text != '[' || ((*text)[1] != '\'' && (*text)[1] != '"')) {
    return false;
  }
  const char quote = (*text)[1];
  key->length = 0;
  sxl_text_append_bytes(key, "", 0);
  for (*text += 2; **text != quote && **text != '\0';) {
    char letter = *(*text)++;
    if (letter == '\\' && (letter = read_escape(text)) == '\0') {
      return false;
    }
    sxl_text_append_bytes(key, &letter, 1);
  }
  const bool is_closed = **text == quote && (*text)[1] == ']';
  *text += is_closed ? 2 : 0;
  return is_closed;
}

/* The length of any indices, such as [1] or [(0, 1)]. */
static size_t index_length(const char *text) {
  size_t length = 0;
  while (text[length] == '[') {
    const size_t inside = strspn(text + length + 1, DIGITS "(), -");
    if (text[length + 1 + inside] != ']') {
      break;
    }
    length += inside + 2;
  }
  return length;
}

static void take(const char **text, size_t length, struct sxl_text *into) {
  sxl_text_append_bytes(into, *text, length);
  *text += length;
}

static bool read_member(const char **text, struct sxl_text *member) {
  if (**text != '.' || word_length(*text + 1) == 0) {
    return false;
  }
  ++*text;
  do {
    take(text, strspn(*text, LETTERS DIGITS "."), member);
    take(text, index_length(*text), member);
  } while (**text == '.');
  return true;
}

static enum sxl_referent read_keyed(const char **text, struct sxl_reference_text *reference) {
  const char *word = sxl_text_string(&reference->name);
  const enum sxl_referent referent = strcmp(word, "vars") == 0           ? REFERS_TO_KNOB
                                     : strcmp(word, "element_refs") == 0 ? REFERS_TO_MEMBER
                                     : strcmp(word, "f") == 0            ? REFERS_TO_FUNCTION
                                                                         : REFERS_TO_NOTHING;
  const bool is_whole = read_key(text, &reference->name) &&
                        (referent != REFERS_TO_MEMBER || read_member(text, &reference->member)) &&
                        (referent != REFERS_TO_FUNCTION || *sxl_skip_blanks(*text) == '(');
  return is_whole ? referent : REFERS_TO_NOTHING;
}

static enum sxl_referent read_any(const char **text, enum sxl_syntax syntax,
                                  struct sxl_reference_text *reference) {
  const size_t length = word_length(*text);
  if (length == 0) {
    return REFERS_TO_NOTHING;
  }
  const char *end = *text + length;
  if (*sxl_skip_blanks(end) == '(') {
    *text += strncmp(*text, "f.", 2) == 0 ? 2 : 0;
    take(text, (size_t)(end - *text), &reference->name);
    return REFERS_TO_FUNCTION;
  }
  take(text, length, &reference->name);
  if (end[0] == '[' && (end[1] == '\'' || end[1] == '"')) {
    return read_keyed(text, reference);
  }
  if (syntax == SYNTAX_OF_XSUITE) {
    return REFERS_TO_NOTHING;
  }
  if (strncmp(end, "->", 2) == 0) {
    take(text, 2 + word_length(end + 2), &reference->name);
  }
  take(text, index_length(*text), &reference->name);
  return REFERS_TO_PARAMETER;
}

int32_t sxl_read_reference(const char **text, enum sxl_syntax syntax,
                           struct sxl_reference_text *reference) {
  reference->name.length = reference->member.length = 0;
  sxl_text_append_bytes(&reference->name, "", 0);
  sxl_text_append_bytes(&reference->member, "", 0);
  reference->referent = read_any(text, syntax, reference);
  SXL_TRY(reference->name.status);
  return reference->member.status;
}

void sxl_reference_text_free(struct sxl_reference_text *reference) {
  free(reference->name.data);
  free(reference->member.data);
}
