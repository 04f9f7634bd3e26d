#include "io/tables/field_units.h"

#include "base/memory.h"

#include <string.h>

enum dimension { FIELD, LENGTH, DIMENSIONS };

/* A symbol comes before those that it begins with. */
static const struct symbol {
  const char *name;
  enum dimension dimension;
  bool is_si;
} symbols[] = {
    {"tesla", FIELD, true},       {"t", FIELD, true},          {"kgauss", FIELD, false},
    {"kgs", FIELD, false},        {"kg", FIELD, false},        {"gauss", FIELD, false},
    {"gs", FIELD, false},         {"g", FIELD, false},         {"mt", FIELD, false},
    {"ut", FIELD, false},         {"\xc2\xb5t", FIELD, false}, {"\xce\xbct", FIELD, false},
    {"meter", LENGTH, true},      {"metre", LENGTH, true},     {"mm", LENGTH, false},
    {"cm", LENGTH, false},        {"um", LENGTH, false},       {"\xc2\xb5m", LENGTH, false},
    {"\xce\xbcm", LENGTH, false}, {"m", LENGTH, true}};

/* A longer product is no unit, and the limit keeps the search linear. */
enum { MOST_FACTORS = 6 };

struct unit {
  const char *end;
  int powers[DIMENSIONS];
  bool is_si;
};

static bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

static bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

/* `word` is in lower case, and the text may be in any. */
static bool take(const char **at, const char *word) {
  size_t same = 0;
  while (word[same] != '\0' &&
         word[same] == (is_letter((*at)[same]) ? (*at)[same] | ('a' - 'A') : (*at)[same])) {
    ++same;
  }
  *at += word[same] == '\0' ? same : 0;
  return word[same] == '\0';
}

static int take_power(const char **at) {
  const char *digit = *at + strspn(*at, "^*{");
  if (is_digit(*digit)) {
    *at = digit + 1 + (digit[1] == '}');
    return *digit - '0';
  }
  return take(at, "\xc2\xb2") ? 2 : 1;
}

/* Reads the longest product that ends where a word does. */
static struct unit read_unit(const char *at) {
  struct unit whole = {at, {0, 0}, true};
  struct unit unit = whole;
  for (int factor = 0; factor < MOST_FACTORS; ++factor) {
    int i = 0;
    while (i < SXL_COUNT_OF(symbols) && !take(&at, symbols[i].name)) {
      ++i;
    }
    if (i == SXL_COUNT_OF(symbols)) {
      break;
    }
    unit.powers[symbols[i].dimension] += take_power(&at);
    unit.is_si &= symbols[i].is_si;
    unit.end = at;
    whole = is_letter(*at) ? whole : unit;
    at += strspn(at, " \t*.-");
    (void)take(&at, "\xc2\xb7");
  }
  if (*whole.end == ')' || *whole.end == ']') {
    const char *after = whole.end + 1;
    const int power = take_power(&after);
    whole.powers[FIELD] *= power;
    whole.powers[LENGTH] *= power;
  }
  return whole;
}

struct sxl_substring sxl_find_other_field_unit(struct sxl_substring text, int power) {
  const char *bracket = NULL;
  bool has_factor = false; /* The last word since the open bracket is a number. */
  for (const char *at = text.begin; at < text.end; ++at) {
    if (strchr("[]()\r\n", *at) != NULL) {
      bracket = *at == '[' || *at == '(' ? at : NULL;
      has_factor = false;
    }
    has_factor = bracket != NULL && (is_digit(*at) || (has_factor && !is_letter(at[-1])));
    if (at > text.begin && is_letter(at[-1])) {
      continue;
    }
    const struct unit unit = read_unit(at);
    if (unit.powers[FIELD] == 0 || unit.powers[LENGTH] == 0) {
      continue;
    }
    const bool is_divided = unit.end[strspn(unit.end, " ")] == '/';
    if (!unit.is_si || unit.powers[FIELD] != power || unit.powers[LENGTH] != power || has_factor ||
        is_divided) {
      return (struct sxl_substring){has_factor ? bracket + 1 : at,
                                    is_divided ? at + strcspn(at, "])\r\n") : unit.end};
    }
    at = unit.end - 1;
  }
  return (struct sxl_substring){text.end, text.end};
}
