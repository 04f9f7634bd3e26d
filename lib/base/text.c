#include "config.h"

#include "base/text.h"

#include "base/memory.h"

#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char *extend(struct sxl_text *text, size_t count) {
  if (text->status != SXL_OK) {
    return NULL;
  }
  char *data = sxl_grow(text->data, &text->capacity, text->length + (int64_t)count + 1, 1);
  if (data == NULL) {
    text->status = SXL_ERROR_MEMORY;
    return NULL;
  }
  text->data = data;
  text->length += (int64_t)count;
  data[text->length] = '\0';
  return data + text->length - count;
}

void sxl_text_append_bytes(struct sxl_text *text, const char *bytes, size_t count) {
  char *tail = extend(text, count);
  if (tail != NULL) {
    memcpy(tail, bytes, count);
  }
}

void sxl_text_append(struct sxl_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *tail = count > 0 ? extend(text, (size_t)count) : NULL;
  if (tail != NULL) {
    va_start(arguments, format);
    (void)vsnprintf(tail, (size_t)count + 1, format, arguments);
    va_end(arguments);
  }
}

void sxl_text_list(struct sxl_text *text, const char *item) {
  sxl_text_append(text, "%s%s", text->length > 0 ? ", " : "", item);
}

void sxl_text_finish_error(struct sxl_text *text) {
  sxl_error_append(sxl_text_string(text));
  free(text->data);
  *text = (struct sxl_text){0};
}

static locale_t c_locale;

static void create_c_locale(void) {
  c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* The change of locale affects only this thread. */
static locale_t enter_c_locale(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_c_locale);
  return uselocale(c_locale);
}

struct sxl_digits sxl_print_real(double value) {
  struct sxl_digits digits;
  const locale_t callers = enter_c_locale();
  for (int precision = 15; precision <= 17; ++precision) {
    (void)snprintf(digits.text, sizeof digits.text, "%.*g", precision, value);
    if (precision == 17 || strtod(digits.text, NULL) == value) {
      break;
    }
  }
  uselocale(callers);
  return digits;
}

struct sxl_digits sxl_round_real(double value, int precision) {
  struct sxl_digits digits;
  const locale_t callers = enter_c_locale();
  (void)snprintf(digits.text, sizeof digits.text, "%.*g", precision, value);
  uselocale(callers);
  return digits;
}

double sxl_parse_real(const char *text, char **end) {
  const locale_t callers = enter_c_locale();
  const double value = strtod(text, end);
  uselocale(callers);
  return value;
}

static int lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool sxl_text_contains(const char *text, const char *part) {
  for (;; ++text) {
    size_t matched = 0;
    while (part[matched] != '\0' && lower(text[matched]) == lower(part[matched])) {
      ++matched;
    }
    if (part[matched] == '\0' || *text == '\0') {
      return part[matched] == '\0';
    }
  }
}
