/* The parts of an Xsuite file, in any of its forms. */
#ifndef SXL_IO_XSUITE_DOCUMENT_H
#define SXL_IO_XSUITE_DOCUMENT_H

#include "io/xsuite/json.h"

struct sxl_document {
  json_object *root;        /* Owned; the rest point into it. */
  json_object *line;        /* Holds the names and the settings. */
  json_object *environment; /* Holds the elements and the knobs. It may be the line. */
  json_object *names, *elements;
  json_object *wrapped_particle; /* The particle of {"line": ..., "particle": ...}, or NULL. */
};

#define SXL_BLANK_DOCUMENT "{\"__class__\": \"Line\", \"elements\": {}, \"element_names\": []}"

/* `line` may be NULL. The caller releases the root with json_object_put(), even after a failure. */
int32_t sxl_document_open(const char *text, const char *line, struct sxl_document *document);

/* The reference particle's description, or NULL. */
json_object *sxl_document_reference(const struct sxl_document *document);

/* The keys of the line's settings in its "config". */
#define GLOBAL_LIMIT_KEY "XTRACK_GLOBAL_XY_LIMIT"
#define EXACT_DRIFTS_KEY "XTRACK_USE_EXACT_DRIFTS"
#define NO_RADIATION_KEY "XTRACK_MULTIPOLE_NO_SYNRAD"

/* A key in the line's "_extra_config". */
#define RADIATION_MODEL_KEY "_radiation_model"

/* What only sixlane has is saved under this key, in an element's "extra" or the line's "metadata",
 * which Xsuite keeps and does not read. An element of a type that Xsuite lacks is a Marker. */
#define OUR_KEY "sixlane"
#define SPEED_OF_LIGHT_KEY "speed_of_light"
#define CONVERGED_OPTICS_KEY "converged_optics"

#endif
