#include "io/xsuite/json_syntax.h"

#include "base/locks.h"
#include "base/memory.h"
#include "base/memory_limit.h"
#include "io/substring.h"

#include <json-c/json_visit.h>
#include <string.h>

enum { MOST_NESTING = 128 };

/* What json-c allocates for an object, and at most for any other value. */
enum { OBJECT_BYTES = 800, VALUE_BYTES = 160 };

/* A string stands in the tree, and in the tokener's buffer, which grows by doubling. */
enum { TEXT_COPIES = 3, TOKENER_BYTES = 1 << 16 };

/* An element takes 30 bytes of text or more, so a text that is denser than this is no lattice. */
enum { FREE_OBJECTS = 100000, TEXT_PER_OBJECT = 16 };

static json_object *run_tokener(json_tokener *tokener, const char *text, size_t length) {
  sxl_delay_forks(); /* json-c takes the C library's lock of locales. */
  json_object *value = json_tokener_parse_ex(tokener, text, (int)length);
  sxl_allow_forks();
  return value;
}

/* ---- A walk over the text, outside its strings ---------------------------------------------- */

struct walk {
  const char *at;
  /* The last string passed, with its quotes. At a colon it is the key. */
  struct sxl_substring string;
};

static const char *after_string(const char *at) {
  const char quote = *at++;
  while (*at != quote && *at != '\0') {
    at += *at == '\\' && at[1] != '\0' ? 2 : 1;
  }
  return at + (*at == quote);
}

static const char *after_comment(const char *at) {
  if (at[1] != '*') {
    return at + strcspn(at, "\n");
  }
  const char *end = strstr(at + 2, "*/");
  return end != NULL ? end + 2 : at + strlen(at);
}

/* These characters begin a string or a comment. Like json-c, the walk allows comments and single
 * quotes. */
#define OPENERS "\"'/"

/* Passes the next of the `marks` that is no opener and gives it, or 0 at the end. */
static char next_of(struct walk *walk, const char *marks) {
  for (;;) {
    walk->at += strcspn(walk->at, marks);
    if (*walk->at == '/') {
      walk->at = after_comment(walk->at);
    } else if (*walk->at == '"' || *walk->at == '\'') {
      walk->string = (struct sxl_substring){walk->at, after_string(walk->at)};
      walk->at = walk->string.end;
    } else {
      return (char)(*walk->at != '\0' ? *walk->at++ : '\0');
    }
  }
}

static char next_mark(struct walk *walk) {
  return next_of(walk, "{}:" OPENERS);
}

void sxl_json_blame_members(const char *text, size_t length) {
  struct sxl_substring keys[MOST_NESTING + 1] = {{0}};
  int depth = 0;
  struct walk walk = {text, {text, text}};
  for (char mark = next_mark(&walk); mark != 0 && walk.at <= text + length;
       mark = next_mark(&walk)) {
    if (mark == '{' && depth < MOST_NESTING) {
      keys[++depth] = (struct sxl_substring){0};
    } else if (mark == '}' && depth > 0) {
      --depth;
    } else if (mark == ':' && sxl_length_of(walk.string) >= 2) {
      keys[depth] = (struct sxl_substring){walk.string.begin + 1, walk.string.end - 1};
    }
  }
  for (int level = 1; level <= depth && keys[level].begin != NULL; ++level) {
    sxl_error_append(level == 1 ? ", in " : " > ");
    sxl_error_append(sxl_excerpt_of(keys[level]).text);
  }
}

/* Adds the line and the members to the error message, and passes `status` on. */
static int32_t blame_place(const char *text, size_t offset, int32_t status) {
  sxl_blame_position(text, offset);
  sxl_json_blame_members(text, offset);
  return status;
}

/* ---- Keys that stand twice, of which json-c silently keeps the last ------------------------- */

static int add_members(json_object *value, int flags, json_object *parent, const char *key,
                       size_t *index, void *count) {
  (void)value, (void)parent, (void)index;
  *(int64_t *)count += key != NULL && flags != JSON_C_VISIT_SECOND;
  return JSON_C_VISIT_RETURN_CONTINUE;
}

static bool has_lost_members(const char *text, json_object *root) {
  int64_t written = 0;
  struct walk walk = {text, {text, text}};
  for (char mark = next_mark(&walk); mark != 0; mark = next_mark(&walk)) {
    written += mark == ':';
  }
  int64_t kept = 0;
  json_c_visit(root, 0, add_members, &kept);
  return kept < written;
}

/* `seen` holds the earlier keys of the same object, with their escapes undone. */
static int32_t note_key(json_tokener *tokener, struct sxl_substring quoted, json_object *seen) {
  json_tokener_reset(tokener);
  json_object *key = run_tokener(tokener, quoted.begin, sxl_length_of(quoted));
  if (key == NULL || seen == NULL) {
    json_object_put(key);
    return sxl_json_fail_memory();
  }
  if (sxl_json_get(seen, json_object_get_string(key)) == NULL) {
    return sxl_json_set(seen, json_object_get_string(key), key);
  }
  json_object_put(key);
  return SXL_FAIL(SXL_ERROR_FORMAT, "it is ambiguous: the key %s stands for a second time",
                  sxl_excerpt_of(quoted).text);
}

static int32_t refuse_repeated_key(json_tokener *tokener, const char *text) {
  json_object *seen[MOST_NESTING + 1] = {NULL};
  int depth = 0;
  int32_t status = SXL_OK;
  struct walk walk = {text, {text, text}};
  for (char mark = ' '; mark != 0 && status == SXL_OK;) {
    mark = next_mark(&walk);
    if (mark == '{' && depth < MOST_NESTING) {
      seen[++depth] = json_object_new_object();
    } else if (mark == '}' && depth > 0) {
      json_object_put(seen[depth--]);
    } else if (mark == ':' && depth > 0) {
      status = note_key(tokener, walk.string, seen[depth]);
    }
  }
  while (depth > 0) {
    json_object_put(seen[depth--]);
  }
  if (status == SXL_ERROR_FORMAT) {
    sxl_blame_position(text, (size_t)(walk.string.begin - text));
    sxl_json_blame_members(text, (size_t)(walk.at - text));
  }
  return status;
}

/* ---- Numerals, which json-c mends or clamps in silence --------------------------------------- */

#define DIGITS "0123456789"

/* A shorter integer always fits in 64 bits. */
enum { LONG_INTEGER_DIGITS = 19 };

/* Passes the next numeral and gives it, without its sign. It is empty at the end of the text. */
static struct sxl_substring next_numeral(struct walk *walk) {
  const bool found = next_of(walk, DIGITS "." OPENERS) != 0;
  const char *begin = walk->at - found;
  walk->at += strspn(walk->at, DIGITS ".eE+-");
  return (struct sxl_substring){begin, walk->at};
}

static bool is_integer(struct sxl_substring numeral) {
  return strspn(numeral.begin, DIGITS) == sxl_length_of(numeral);
}

static bool is_long_integer(struct sxl_substring numeral) {
  return sxl_length_of(numeral) >= LONG_INTEGER_DIGITS && is_integer(numeral);
}

static int32_t check_numeral(const char *text, struct sxl_substring numeral) {
  SXL_CHECK(strchr("eE+-", numeral.end[-1]) == NULL, SXL_ERROR_FORMAT,
            "it is not valid JSON: the exponent of %s has no digits", sxl_excerpt_of(numeral).text);
  /* In a list, 0,05 and 1,000.5 would pass for two numbers. Elsewhere a real such as 01.5 has one
   * meaning, and saving keeps it as it was written. */
  const bool is_padded = *numeral.begin == '0' && strspn(numeral.begin, DIGITS) > 1;
  const bool follows_comma = numeral.begin > text && numeral.begin[-1] == ',';
  SXL_CHECK(!is_padded || !(follows_comma || is_integer(numeral)), SXL_ERROR_FORMAT,
            "it is not valid JSON: %s has a leading zero%s", sxl_excerpt_of(numeral).text,
            follows_comma ? ", and a comma marks neither decimals nor thousands" : "");
  return SXL_OK;
}

/* The tree holds its integers in the order of the text. A long one is given its own digits to be
 * saved with, since it may be a seed or a hash in the metadata. */
static int keep_digits(json_object *value, int flags, json_object *parent, const char *key,
                       size_t *index, void *walk) {
  (void)flags, (void)parent, (void)key, (void)index;
  if (!json_object_is_type(value, json_type_int)) {
    return JSON_C_VISIT_RETURN_CONTINUE;
  }
  struct sxl_substring numeral = next_numeral(walk);
  while (!is_integer(numeral)) {
    numeral = next_numeral(walk);
  }
  if (is_long_integer(numeral)) {
    numeral.begin -= json_object_get_int64(value) < 0;
    char *digits = sxl_allocate((int64_t)sxl_length_of(numeral) + 1, 1);
    if (digits == NULL) {
      return JSON_C_VISIT_RETURN_ERROR;
    }
    memcpy(digits, numeral.begin, sxl_length_of(numeral));
    json_object_set_serializer(value, json_object_userdata_to_json_string, digits,
                               json_object_free_userdata);
  }
  return JSON_C_VISIT_RETURN_CONTINUE;
}

static int32_t check_numerals(const char *text, json_object *root) {
  bool has_long_integer = false;
  struct walk walk = {text, {text, text}};
  for (struct sxl_substring numeral = next_numeral(&walk); numeral.begin < numeral.end;
       numeral = next_numeral(&walk)) {
    if (check_numeral(text, numeral) != SXL_OK) {
      return blame_place(text, (size_t)(numeral.begin - text), SXL_ERROR_FORMAT);
    }
    has_long_integer |= is_long_integer(numeral);
  }
  walk.at = text;
  return has_long_integer && json_c_visit(root, 0, keep_digits, &walk) != 0 ? SXL_ERROR_MEMORY
                                                                            : SXL_OK;
}

/* ---- Parsing -------------------------------------------------------------------------------- */

/* The tree can be hundreds of times the size of its text, so it is measured first. */
static int32_t check_size(const char *text, size_t length) {
  SXL_CHECK(length <= SXL_MOST_JSON_BYTES, SXL_ERROR_UNSUPPORTED,
            "it holds more than 2 GiB of JSON");
  int64_t objects = 0;
  int64_t values = 0;
  for (size_t i = 0; i < length; ++i) {
    objects += text[i] == '{';
    values += text[i] == ',' || text[i] == '[';
  }
  const int64_t most = FREE_OBJECTS + (int64_t)length / TEXT_PER_OBJECT;
  SXL_CHECK(objects <= most, SXL_ERROR_UNSUPPORTED,
            "it holds %" PRId64 " objects, but JSON of its size may hold at most %" PRId64, objects,
            most);
  const int64_t tree = objects * OBJECT_BYTES + values * VALUE_BYTES;
  SXL_TRY(sxl_check_memory("reading its JSON", (double)tree, sxl_host_memory()));
  /* json-c's parser crashes, or drops text, if an allocation fails. */
  return sxl_try_memory(tree + TEXT_COPIES * (int64_t)length + TOKENER_BYTES);
}

static int32_t parse(json_tokener *tokener, const char *text, size_t length, json_object **root) {
  json_tokener_set_flags(tokener, JSON_TOKENER_VALIDATE_UTF8);
  *root = run_tokener(tokener, text, length);
  const enum json_tokener_error error = json_tokener_get_error(tokener);
  const size_t end = json_tokener_get_parse_end(tokener);
  if (error == json_tokener_error_depth) {
    sxl_error_set("it is nested more than %d deep", MOST_NESTING);
    sxl_blame_position(text, end);
    return SXL_ERROR_UNSUPPORTED;
  }
  if (error == json_tokener_continue || (error != json_tokener_success && end == length)) {
    return blame_place(
        text, length,
        SXL_FAIL(SXL_ERROR_FORMAT, "it is not valid JSON: it is truncated, and ends"));
  }
  if (error != json_tokener_success || end < length) {
    const char *problem =
        error != json_tokener_success ? json_tokener_error_desc(error) : "more follows its end";
    return blame_place(text, end, SXL_FAIL(SXL_ERROR_FORMAT, "it is not valid JSON: %s", problem));
  }
  return has_lost_members(text, *root) ? refuse_repeated_key(tokener, text)
                                       : check_numerals(text, *root);
}

int32_t sxl_json_parse(const char *text, json_object **root) {
  *root = NULL;
  const size_t length = strlen(text);
  SXL_CHECK(strspn(text, " \t\r\n") < length, SXL_ERROR_FORMAT, "it is empty");
  SXL_TRY(check_size(text, length));
  json_tokener *tokener = json_tokener_new_ex(MOST_NESTING);
  if (tokener == NULL) {
    return sxl_json_fail_memory();
  }
  const int32_t status = parse(tokener, text, length, root);
  json_tokener_free(tokener);
  return status;
}
