/* Wraps users' OpenCL C for the tracking kernel. Only the attribute `source` can add code:
 * parameters' names are checked identifiers, and an element's name is reduced to plain letters. */
#include "compiler/elements/users.h"
#include "lattice/parameter_names.h"

#include <string.h>

bool sxl_source_mentions(const char *source, const char *identifier) {
  const size_t length = strlen(identifier);
  for (const char *at = strstr(source, identifier); at != NULL; at = strstr(at + 1, identifier)) {
    if ((at == source || !sxl_is_word_letter(at[-1])) && !sxl_is_word_letter(at[length])) {
      return true;
    }
  }
  return false;
}

/* The wrapper's names end in an underscore, which a parameter's may not. */
void sxl_write_user_head(struct sxl_text *source) {
  sxl_text_append(
      source, "INLINE void run_user_source(int source_, double *in_, op_pointer k_,\n"
              "    GLOBAL const double *table, int table_count, struct parent self_) {\n"
              "double x = in_[FIELD_X], px = in_[FIELD_PX], y = in_[FIELD_Y], py = in_[FIELD_PY];\n"
              "double zeta_ = in_[FIELD_ZETA], delta_ = in_[FIELD_DELTA];\n"
              "const double p0c = in_[FIELD_P0C], chi = in_[USER_CHI], beta0 = in_[USER_BETA0];\n"
              "const double mass_ratio = in_[USER_MASS_RATIO], turn = self_.batch->turn;\n"
              "const double mass0 = self_.batch->mass0, q0 = self_.batch->q0;\n"
              "#define random(draw) user_random(self_, draw)\n"
              "#define emit(a, b, c, d, e) (void)(in_[USER_EMITTED] = user_emit(self_, k_, \\\n"
              "    in_[USER_EMITTED], user_secondary(x, y, zeta_, a, b, c, d, e)))\n"
              "int state = 1;\n"
              "#define return goto done_\n"
              "switch (source_) {\n");
}

void sxl_write_user_tail(struct sxl_text *source) {
  sxl_text_append(source,
                  "}\n"
                  "#undef return\n"
                  "done_:\n"
                  "in_[FIELD_X] = x, in_[FIELD_PX] = px, in_[FIELD_Y] = y, in_[FIELD_PY] = py;\n"
                  "in_[FIELD_ZETA] = zeta_, in_[FIELD_DELTA] = delta_, in_[USER_STATE] = state;\n"
                  "}\n");
}

/* An idle lane holds NaN. Plain arithmetic passes that on, but an index or a loop might leave its
 * bounds. */
static bool needs_finite_particle(const char *source) {
  static const char *const words[] = {"table", "for", "while", "goto"};
  bool needs = strchr(source, '[') != NULL;
  for (size_t i = 0; i < sizeof words / sizeof *words; ++i) {
    needs |= sxl_source_mentions(source, words[i]);
  }
  return needs;
}

int32_t sxl_write_user_case(struct sxl_text *source, const struct sxl_element *element,
                            int64_t number) {
  sxl_text_append(source, "case %" PRId64 ": {\n", number);
  if (needs_finite_particle(sxl_text_of(element, ATTR_SOURCE))) {
    sxl_text_append(source, "if (!isfinite(x + px + y + py)) break;\n");
  }
  /* Code that is declared transverse cannot name zeta, nor assign to delta. */
  sxl_text_append(source, "%s",
                  sxl_number(element, ATTR_TRANSVERSE) != 0.0
                      ? "const double delta = delta_;\n"
                      : "#define zeta zeta_\n#define delta delta_\n");
  const char *names = sxl_text_of(element, ATTR_PARAMETER_NAMES);
  struct sxl_parameter_name name;
  for (int i = 0; sxl_next_parameter(&names, &name); ++i) {
    sxl_text_append(source, "const double %.*s = k_[USER_PARAMETERS + %d].number;\n", name.length,
                    name.text, i);
  }
  sxl_text_append(source, "{\n#line 1 \"");
  for (const char *letter = element->name; *letter != '\0'; ++letter) {
    sxl_text_append(source, "%c", sxl_is_word_letter(*letter) || *letter == '.' ? *letter : '_');
  }
  sxl_text_append(source, "\"\n%s\n\n}\n#undef zeta\n#undef delta\n} break;\n",
                  sxl_text_of(element, ATTR_SOURCE));
  return source->status;
}
