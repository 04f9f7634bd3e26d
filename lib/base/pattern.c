/* The pattern becomes an automaton, whose states are all followed at once: K. Thompson, Comm. ACM
 * 11 (1968) 419. */
#include "base/pattern.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_STATES = 10000, DEEPEST = 32, ASCII = 128, UNBOUNDED = -1 };

/* A state that takes a character leads to the next. A fork takes none, and leads to two states,
 * which are given relative to it so that a part of the automaton can be moved or copied. */
struct sxl_pattern_state {
  int64_t fork[2];
  uint64_t ascii[2];
  uint32_t character; /* Outside ASCII: its bytes in UTF-8. */
  bool is_fork, takes_others;
};

struct parser {
  struct sxl_pattern *pattern;
  const char *at;
};

static uint32_t take_character(const char **at) {
  uint32_t character = (unsigned char)*(*at)++;
  while (character >= ASCII && ((unsigned char)**at & 0xC0U) == 0x80U) {
    character = character << 8U | (unsigned char)*(*at)++;
  }
  return character;
}

static bool is_letter(uint32_t character) {
  return (character | 0x20U) >= 'a' && (character | 0x20U) <= 'z';
}

static bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

static void admit(struct sxl_pattern_state *state, uint32_t first, uint32_t last) {
  for (uint32_t each = first; each <= last; ++each) {
    const uint32_t other_case = is_letter(each) ? each ^ 0x20U : each;
    state->ascii[each / 64] |= UINT64_C(1) << each % 64;
    state->ascii[other_case / 64] |= UINT64_C(1) << other_case % 64;
  }
}

static struct sxl_pattern_state complement(struct sxl_pattern_state state) {
  return (struct sxl_pattern_state){.ascii = {~state.ascii[0], ~state.ascii[1]},
                                    .takes_others = true};
}

static struct sxl_pattern_state fork_to(int64_t first, int64_t second) {
  return (struct sxl_pattern_state){.is_fork = true, .fork = {first, second}};
}

static int32_t insert(struct sxl_pattern *pattern, int64_t index, struct sxl_pattern_state state) {
  SXL_CHECK(pattern->count < MOST_STATES, SXL_ERROR_ARGUMENT,
            "it is longer than %d characters, with its repetitions written out", MOST_STATES);
  SXL_RESERVE(pattern->states, pattern->capacity, pattern->count + 1);
  memmove(pattern->states + index + 1, pattern->states + index,
          (size_t)(pattern->count++ - index) * sizeof state);
  pattern->states[index] = state;
  return SXL_OK;
}

static int32_t append(struct sxl_pattern *pattern, struct sxl_pattern_state state) {
  return insert(pattern, pattern->count, state);
}

/* Reads one character, or an escape. `character` is 0 after \d or \w. */
static int32_t read_member(struct parser *parser, struct sxl_pattern_state *state,
                           uint32_t *character) {
  const bool escaped = *parser->at == '\\';
  parser->at += escaped;
  SXL_CHECK(*parser->at != '\0', SXL_ERROR_ARGUMENT, "%s",
            escaped ? "it ends in a backslash" : "a [ is not closed");
  const bool is_class = escaped && (is_letter((unsigned char)*parser->at) || is_digit(*parser->at));
  *character = take_character(&parser->at);
  if (is_class) {
    SXL_CHECK(*character == 'd' || *character == 'w', SXL_ERROR_ARGUMENT,
              "\\%c is not supported, but \\d and \\w are", (char)*character);
    admit(state, '0', '9');
    if (*character == 'w') {
      admit(state, 'a', 'z');
      admit(state, '_', '_');
    }
    *character = 0;
  } else if (*character < ASCII) {
    admit(state, *character, *character);
  } else {
    state->character = *character;
  }
  return SXL_OK;
}

static int32_t read_set(struct parser *parser, struct sxl_pattern_state *state) {
  const bool negated = *parser->at == '^';
  parser->at += negated;
  do {
    uint32_t first = 0;
    SXL_TRY(read_member(parser, state, &first));
    uint32_t last = first;
    if (first != 0 && parser->at[0] == '-' && parser->at[1] != ']') {
      ++parser->at;
      SXL_TRY(read_member(parser, state, &last));
    }
    SXL_CHECK(first <= last && last < ASCII, SXL_ERROR_ARGUMENT,
              "a set in [] must hold ASCII characters, and ranges that rise");
    admit(state, first, last);
  } while (*parser->at != ']');
  ++parser->at;
  *state = negated ? complement(*state) : *state;
  return SXL_OK;
}

static int64_t read_count(struct parser *parser, int64_t absent) {
  int64_t count = is_digit(*parser->at) ? 0 : absent;
  for (; is_digit(*parser->at); ++parser->at) {
    count = count > MOST_STATES ? count : 10 * count + (*parser->at - '0');
  }
  return count;
}

/* Repeats the states from `begin` on. */
static int32_t repeat(struct sxl_pattern *pattern, int64_t begin, int64_t least, int64_t most) {
  const int64_t size = pattern->count - begin;
  const int64_t copies = most != UNBOUNDED ? most : least > 0 ? least : 1;
  for (int64_t copy = 1; size > 0 && copy < copies; ++copy) {
    if (copy >= least) {
      SXL_TRY(append(pattern, fork_to(1, size + 1)));
    }
    for (int64_t i = 0; i < size; ++i) {
      SXL_TRY(append(pattern, pattern->states[begin + i]));
    }
  }
  SXL_TRY(most == UNBOUNDED ? append(pattern, fork_to(-size, 1)) : SXL_OK);
  return least == 0 ? insert(pattern, begin, fork_to(1, pattern->count - begin + 1)) : SXL_OK;
}

static int32_t read_repetition(struct parser *parser, int64_t begin) {
  const char sign = *parser->at;
  if (sign == '\0' || strchr("*+?{", sign) == NULL) {
    return SXL_OK;
  }
  ++parser->at;
  if (sign != '{') {
    return repeat(parser->pattern, begin, sign == '+', sign == '?' ? 1 : UNBOUNDED);
  }
  const int64_t least = read_count(parser, 0);
  int64_t most = least;
  if (*parser->at == ',') {
    ++parser->at;
    most = read_count(parser, UNBOUNDED);
  }
  SXL_CHECK(*parser->at == '}' && (most == UNBOUNDED || (most >= least && most > 0)),
            SXL_ERROR_ARGUMENT, "a count is written as {2}, {2,} or {2,4}");
  ++parser->at;
  return repeat(parser->pattern, begin, least, most);
}

static int32_t read_choices(struct parser *parser, int depth);

/* NOLINTNEXTLINE(misc-no-recursion) */
static int32_t read_atom(struct parser *parser, int depth) {
  struct sxl_pattern_state state = {0};
  const char first = *parser->at;
  SXL_CHECK(strchr("*+?{", first) == NULL, SXL_ERROR_ARGUMENT,
            "its %c has nothing to repeat; in a regular expression .* stands for any text", first);
  if (first == '(') {
    SXL_CHECK(depth < DEEPEST, SXL_ERROR_ARGUMENT, "it nests more than %d groups", DEEPEST);
    parser->at += strncmp(parser->at, "(?:", 3) == 0 ? 3 : 1;
    SXL_TRY(read_choices(parser, depth + 1));
    SXL_CHECK(*parser->at == ')', SXL_ERROR_ARGUMENT, "a ( is not closed");
    ++parser->at;
    return SXL_OK;
  }
  if (first == '.' || first == '[') {
    ++parser->at;
    SXL_TRY(first == '[' ? read_set(parser, &state) : SXL_OK);
    return append(parser->pattern, first == '[' ? state : complement(state));
  }
  uint32_t character = 0;
  SXL_TRY(read_member(parser, &state, &character));
  /* Users of pyAT and elegant write QF* for QF.*, which would select too few in silence. */
  const bool is_wildcard = *parser->at == '*' || strcmp(parser->at, "?") == 0;
  SXL_CHECK(character == 0 || !is_wildcard, SXL_ERROR_ARGUMENT,
            "it is a regular expression, in which .* stands for any text and . for any character; "
            "to repeat one character, put it in []");
  return append(parser->pattern, state);
}

static bool ends_choice(const char *at) {
  return *at == '\0' || *at == '|' || *at == ')';
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int32_t read_choices(struct parser *parser, int depth) {
  struct sxl_pattern *pattern = parser->pattern;
  for (int64_t jump = -1;; ++parser->at) {
    const int64_t begin = pattern->count;
    /* The whole name must match, so anchors add nothing. A $ elsewhere is part of a name. */
    parser->at += *parser->at == '^';
    while (!ends_choice(parser->at += *parser->at == '$' && ends_choice(parser->at + 1))) {
      const int64_t atom = pattern->count;
      SXL_TRY(read_atom(parser, depth));
      SXL_TRY(read_repetition(parser, atom));
    }
    const bool is_last = *parser->at != '|';
    SXL_TRY(is_last ? SXL_OK : insert(pattern, begin, fork_to(1, pattern->count - begin + 2)));
    /* The end of each choice jumps to the end of the next. */
    if (jump >= 0) {
      pattern->states[jump] = fork_to(pattern->count - jump, pattern->count - jump);
    }
    if (is_last) {
      return SXL_OK;
    }
    jump = pattern->count;
    SXL_TRY(append(pattern, fork_to(1, 1)));
  }
}

static int32_t compile(struct sxl_pattern *pattern, const char *text) {
  struct parser parser = {pattern, text};
  SXL_TRY(read_choices(&parser, 0));
  SXL_CHECK(*parser.at == '\0', SXL_ERROR_ARGUMENT, "a ) has no (");
  SXL_TRY(append(pattern, (struct sxl_pattern_state){0}));
  SXL_NEW(pattern->work, 4 * pattern->count);
  return SXL_OK;
}

int32_t sxl_pattern_compile(struct sxl_pattern *pattern, const char *text) {
  const int32_t status = compile(pattern, text);
  if (status == SXL_ERROR_ARGUMENT) {
    sxl_error_prefix("the pattern '%.100s': ", text);
  }
  return status;
}

/* Lists a state, or those that it forks to, unless this step has already. Gives the new count. */
static int64_t reach(struct sxl_pattern *pattern, int64_t index, int64_t *list, int64_t count) {
  int64_t *stack = pattern->work + 2 * pattern->count;
  int64_t *reached = stack + pattern->count;
  int64_t height = reached[index] != pattern->step;
  reached[index] = pattern->step;
  for (stack[0] = index; height > 0;) {
    index = stack[--height];
    const struct sxl_pattern_state *state = &pattern->states[index];
    if (!state->is_fork) {
      list[count++] = index;
    }
    for (int way = 0; state->is_fork && way < 2; ++way) {
      const int64_t next = index + state->fork[way];
      if (reached[next] != pattern->step) {
        reached[next] = pattern->step;
        stack[height++] = next;
      }
    }
  }
  return count;
}

static bool takes(const struct sxl_pattern_state *state, uint32_t character) {
  return character < ASCII ? (state->ascii[character / 64] >> character % 64 & 1U) != 0
                           : state->takes_others || state->character == character;
}

bool sxl_pattern_matches(struct sxl_pattern *pattern, const char *name, int64_t length) {
  int64_t *lists[] = {pattern->work, pattern->work + pattern->count};
  ++pattern->step;
  int64_t count = reach(pattern, 0, lists[pattern->step % 2], 0);
  for (const char *at = name; at < name + length;) {
    const uint32_t character = take_character(&at);
    const int64_t *from = lists[pattern->step % 2];
    int64_t *to = lists[++pattern->step % 2];
    int64_t found = 0;
    for (int64_t i = 0; i < count; ++i) {
      found = takes(&pattern->states[from[i]], character) ? reach(pattern, from[i] + 1, to, found)
                                                          : found;
    }
    count = found;
  }
  return pattern->work[4 * pattern->count - 1] == pattern->step;
}

void sxl_pattern_free(struct sxl_pattern *pattern) {
  free(pattern->states);
  free(pattern->work);
}
