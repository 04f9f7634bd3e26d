/* Expressions of knobs, in users' syntax and in Xsuite's. Each line of the input is NAME=TEXT. */
#include "fuzz/fuzz.h"

#include <json-c/json.h>
#include <string.h>

#define START \
  "{\"element_names\": [\"q\", \"b\", \"m\"], \"elements\": {" \
  "\"q\": {\"__class__\": \"Quadrupole\", \"length\": 1}," \
  "\"b\": {\"__class__\": \"Bend\", \"length\": 1, \"angle\": 0.1}," \
  "\"m\": {\"__class__\": \"Multipole\"}, \"far\": {\"__class__\": \"Multipole\", \"knl\": [0]}}," \
  "\"_var_management_data\": {\"var_values\": {\"a\": 2, \"k.1\": 0.25, \"it's\": -1}," \
  "\"functions\": {\"_funcs\": {\"ramp\": {\"__class__\": \"FunctionPieceWiseLinear\"," \
  "\"x\": [0, 1, 1, 3], \"y\": [0, 1, 2, 0]}}}}}"

enum { MOST_LINES = 16 };

struct pairs {
  const char *names[MOST_LINES], *texts[MOST_LINES];
  int count;
};

static struct pairs pairs_in(struct bytes input) {
  char *text = scratch((int64_t)input.size + 1, 1);
  memcpy(text, input.data, input.size);
  struct pairs pairs = {0};
  char *rest = NULL;
  for (char *row = strtok_r(text, "\n", &rest); row != NULL && pairs.count < MOST_LINES;
       row = strtok_r(NULL, "\n", &rest)) {
    char *sign = strchr(row, '=');
    if (sign != NULL) {
      *sign = '\0';
      pairs.names[pairs.count] = row;
      pairs.texts[pairs.count++] = sign + 1;
    }
  }
  return pairs;
}

/* The pairs become the file's expressions. It is NULL if they are not UTF-8. */
static sxl_elements *load_with(const struct pairs *pairs) {
  json_object *root = json_tokener_parse(START);
  json_object *list = json_object_new_array();
  json_object_object_add(root, "_var_manager", list);
  for (int i = 0; i < pairs->count; ++i) {
    json_object *pair = json_object_new_array();
    json_object_array_add(pair, json_object_new_string(pairs->names[i]));
    json_object_array_add(pair, json_object_new_string(pairs->texts[i]));
    json_object_array_add(list, pair);
  }
  sxl_elements *line = NULL;
  const int32_t status = sxl_elements_parse(json_object_to_json_string(root), NULL, &line);
  json_object_put(root);
  return succeeded(status) ? KEEP(line) : NULL;
}

static sxl_table *knobs_in(const sxl_elements *line, const char *name) {
  sxl_table *table = NULL;
  OK(sxl_elements_describe_knobs(line, name, &table));
  return KEEP(table);
}

/* A refusal changes nothing, and an accepted expression is shown as one of the same value. */
static bool define(sxl_elements *line, const char *name, const char *text) {
  const sxl_table *before = knobs_in(line, NULL);
  sxl_table *defined = NULL;
  if (!succeeded(sxl_elements_define_knob(line, name, text))) {
    EXPECT_SAME_TABLE(knobs_in(line, NULL), before);
    return false;
  }
  if (!succeeded(sxl_elements_describe_knobs(line, name, &defined))) {
    return true; /* The name is a pattern of elements, which has no one expression. */
  }
  KEEP(defined);
  const char *shown = text_in(defined, "expression", 0);
  if (*shown != '\0') {
    OK(sxl_elements_set_expression(line, name, shown));
    EXPECT_SAME_TABLE(knobs_in(line, name), defined);
  }
  return true;
}

static void turn_knobs(sxl_elements *line) {
  sxl_table *reached = NULL;
  (void)succeeded(sxl_elements_set_knob(line, "a", 3));
  (void)succeeded(sxl_elements_set_number(line, "b", "angle", 0.2));
  (void)succeeded(sxl_elements_define_function(line, "ramp", 1, (double[]){0}, (double[]){1}));
  if (succeeded(sxl_elements_trace_knob(line, "k.1", &reached))) {
    KEEP(reached);
  }
  sxl_elements *again = NULL;
  OK(sxl_elements_save(line, path_for("saved.json")));
  OK(sxl_elements_load(path_for("saved.json"), NULL, &again));
  EXPECT_EQUAL(extent_of(knobs_in(KEEP(again), NULL), "name", 0) > 0, true);
}

static bool read_expressions(struct bytes input) {
  const struct pairs pairs = pairs_in(input);
  sxl_elements *typed = load_with(&(struct pairs){0});
  bool is_accepted = pairs.count > 0;
  for (int i = 0; i < pairs.count; ++i) {
    is_accepted &= define(typed, pairs.names[i], pairs.texts[i]);
  }
  turn_knobs(typed);
  sxl_elements *loaded = load_with(&pairs);
  if (loaded != NULL) {
    turn_knobs(loaded);
  }
  return is_accepted || loaded != NULL;
}

static void make_expressions(seed_sink sink) {
  static const char *const seeds[] = {
      "c=a + 2 * k.1\nq.k1=-c ^ 2 / (1 + b->k0)\nm.knl[2]=ramp(t_turn_s) * q.k1",
      "c=atan2(a, vars['it\\'s']) % 2 // 1\nb.angle=(c < 1) * sinc(erf(k.1)) ** -2\na=pi",
      "c=((((-a))) + .5e+1) * 2.\nq.k1=c - k.1\nc=3",
      "q+.k1=-a ^ 2 // k.1",
      "m.knl[0]=sin(t_turn_s * a) + abs(exp(-k.1))\nm.knl[1]=q.k1 * 2",
      "vars['c']=((vars['a'] << 2) ^ (~vars['a']))",
      "element_refs['far'].knl[1]=f['ramp'](f.sqrt(vars['k.1']))",
      "element_refs['q'].k1=(element_refs['b'].h * np.float64(1e-3))"};
  for (int i = 0; i < COUNT_OF(seeds); ++i) {
    sink(bytes_of(seeds[i]));
  }
}

static void list_expression_words(word_sink sink) {
  static const char *const words[] = {
      "vars['", "']",    "element_refs['", "f.",    "f['",    "->",     "**",       "//",
      "<=",     ">>",    "[(0, 1)]",       ".knl[", ".k0",    ".angle", "t_turn_s", "1e308",
      "ramp(",  "log(",  "atan2(",         "erfc(", "round(", "asin(",  "tanh(",    "log10(",
      "frac(",  "sinh(", ".length"};
  for (int i = 0; i < COUNT_OF(words); ++i) {
    sink(words[i]);
  }
}

const struct reader expression_reader = {"expression", read_expressions, make_expressions,
                                         list_expression_words, NULL};
