#include "support/fixtures.h"

#include <stdlib.h>
#include <string.h>

sxl_source *source_of(const struct species *species, const char *format, ...) {
  char *text = NULL;
  FORMAT_INTO(text, format);
  sxl_source *source = NULL;
  OK(sxl_source_create(strtok(text, " "), species->p0c, species->mass0, species->q0, &source));
  for (char *name = strtok(NULL, "= "); name != NULL; name = strtok(NULL, "= ")) {
    OK(sxl_source_set_option(source, name, strtod(strtok(NULL, " "), NULL)));
  }
  return KEEP(source);
}

sxl_particles *slots_of(const struct species *species, int64_t capacity) {
  sxl_particles *slots = NULL;
  OK(sxl_particles_create_slots(beam_of(species, 0, NULL), capacity, &slots));
  return KEEP(slots);
}
