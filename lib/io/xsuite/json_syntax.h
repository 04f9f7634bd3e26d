/* From JSON text to json-c's tree, with the checks and the messages that json-c lacks. */
#ifndef SXL_IO_XSUITE_JSON_SYNTAX_H
#define SXL_IO_XSUITE_JSON_SYNTAX_H

#include "io/xsuite/json.h"

/* json-c counts bytes in an int. */
enum { SXL_MOST_JSON_BYTES = INT32_MAX - 1 };

/* The caller releases the root with json_object_put(), even after a failure. */
int32_t sxl_json_parse(const char *text, json_object **root);

/* Adds to the error message the members that are open after `length` bytes of the text, such as an
 * element and its attribute. */
void sxl_json_blame_members(const char *text, size_t length);

#endif
