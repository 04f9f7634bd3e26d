#include "taylor/normal_form/names.h"

#include <stdio.h>
#include <string.h>

static const char digits[] = "0123456789";
static const char planes[] = "xyz";
static const char *const slips[SXL_SLIPS] = {"slip_factor_", "momentum_compaction_"};

/* Gives the text after a prefix, or NULL. */
static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Such as h21000 and f3000_re. */
static bool parse_driving_term(const char *name, struct sxl_result *result) {
  static const char *const suffixes[] = {"", "_re", "_im", "_abs"};
  const size_t count = strspn(name + 1, digits);
  if (count < SXL_DELTA_VARIABLE || count > SXL_PHASE_SPACE) {
    return false;
  }
  result->kind = *name == 'f' ? RESULT_F : RESULT_H;
  for (size_t i = 0; i < count; ++i) {
    const bool is_delta = i == SXL_DELTA_VARIABLE && count < SXL_PHASE_SPACE;
    *(is_delta ? &result->delta : &result->powers[i]) = name[1 + i] - '0';
  }
  const int order = sxl_order_of_result(result);
  for (result->part = PART_WHOLE; result->part <= PART_MODULUS; ++result->part) {
    if (strcmp(name + 1 + count, suffixes[result->part]) == 0) {
      return order >= 2 && result->delta <= order;
    }
  }
  return false;
}

/* What follows det_: the plane of the tune, and a letter for each derivative. */
static bool parse_detuning(const char *letters, struct sxl_result *result) {
  if (strspn(letters, planes) == 0 || letters[strspn(letters, "xyzd")] != '\0' ||
      letters[1] == '\0') {
    return false;
  }
  result->which = *letters - 'x';
  for (const char *letter = letters + 1; *letter != '\0'; ++letter) {
    if (*letter == 'd') {
      ++result->delta;
    } else {
      int *powers = result->powers + (ptrdiff_t)2 * (*letter - 'x');
      powers[1] = ++powers[0];
    }
  }
  return true;
}

bool sxl_parse_result(const char *name, struct sxl_result *result) {
  *result = (struct sxl_result){.kind = RESULT_TUNE, .is_derivative = true};
  if (strlen(name) >= sizeof(struct sxl_result_name)) {
    return false;
  }
  if (*name == 'f' || *name == 'h') {
    return parse_driving_term(name, result);
  }
  if (after(name, "det_") != NULL) {
    return parse_detuning(after(name, "det_"), result);
  }
  for (int slip = 0; slip < SXL_SLIPS; ++slip) {
    const char *power = after(name, slips[slip]);
    if (power != NULL && strspn(power, digits) == strlen(power) && strlen(power) <= 2) {
      *result = (struct sxl_result){.kind = RESULT_SLIP, .which = slip};
      for (; *power != '\0'; ++power) {
        result->delta = 10 * result->delta + (*power - '0');
      }
      return result->delta > 0;
    }
  }
  const char *tune = name + strspn(name, "d");
  result->delta = (int)(tune - name);
  result->which = strcmp(tune, "qy") == 0 ? PLANE_Y : PLANE_X;
  return result->delta > 0 && (result->which == PLANE_Y || strcmp(tune, "qx") == 0);
}

static char *repeat(char *at, char letter, int count) {
  memset(at, letter, (size_t)count);
  return at + count;
}

struct sxl_result_name sxl_name_result(const struct sxl_result *result) {
  struct sxl_result_name name = {""};
  if (result->kind == RESULT_SLIP) {
    (void)snprintf(name.text, sizeof name.text, "%s%d", slips[result->which], result->delta);
  } else if (sxl_order_of_result(result) == 1 + result->delta) {
    char *at = repeat(name.text, 'd', result->delta);
    at[0] = 'q';
    at[1] = "xys"[result->which];
  } else {
    char *at = name.text + snprintf(name.text, sizeof name.text, "det_%c", planes[result->which]);
    for (int i = 0; i < SXL_PHASE_SPACE; i += 2) {
      at = repeat(at, planes[i / 2], result->powers[i]);
    }
    repeat(at, 'd', result->delta);
  }
  return name;
}
