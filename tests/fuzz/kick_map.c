/* Kick maps in Radia's text format. */
#include "fuzz/fuzz.h"

#define HEADER "# Length [m]\n1.5\n# Points\n3\n2\n"
#define BLOCK "START\n -0.1 0.02 0.1\n0.1 1e-3 0 -2e-3\n-0.1 3e-3 1e-4 0\n"

static bool read_kick_map(struct bytes input) {
  sxl_elements *line = line_of("Drift length=1");
  if (!succeeded(sxl_elements_load_kick_map(line, file_of(input), "t"))) {
    return false;
  }
  add(line, "KickMap table=t length=1 rigidity=10 num_slices=3");
  OK(sxl_elements_save(line, path_for("saved.json")));
  sxl_elements *again = NULL;
  OK(sxl_elements_load(path_for("saved.json"), NULL, &again));
  use_job(job_for(KEEP(again), busy_beam(3, NULL)), 1);
  return true;
}

static void make_kick_maps(seed_sink sink) {
  static const char *const seeds[] = {
      HEADER BLOCK BLOCK, HEADER BLOCK BLOCK BLOCK BLOCK,
      HEADER "# Horizontal Kick [T2m2]\n" BLOCK "# Vertical\n" BLOCK "# Squared field\n" BLOCK,
      "\xef\xbb\xbf"
      "2\r\n2\r\n2\r\nstart\r\n1\t-1\r\n-1 0,5 2\r\n1 3 4\r\n\r\nSTART\r\n-1 1\r\n1 1 2\r\n-1 3 4",
      "1.0D0 # m\n2\n2\nSTART\n0 1\n0 0 0\n1 0 0\nSTART\n0 1\n0 0 0\n1 0 0\n"};
  for (int i = 0; i < COUNT_OF(seeds); ++i) {
    sink(bytes_of(seeds[i]));
  }
}

static void list_kick_map_words(word_sink sink) {
  static const char *const words[] = {
      "START",     "#",    "\r\n", "\t",  "squared", "horizontal", "vertical",  "1st order",
      "micro-rad", "[mm]", "1,5",  "nan", "1e308",   "-1e308",     "0x1p-1074", "1000000"};
  for (int i = 0; i < COUNT_OF(words); ++i) {
    sink(words[i]);
  }
}

const struct reader kick_map_reader = {"kick_map", read_kick_map, make_kick_maps,
                                       list_kick_map_words, NULL};
