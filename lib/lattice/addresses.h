/* One number of an element, read and set as users do: aliases count. */
#ifndef SXL_LATTICE_ADDRESSES_H
#define SXL_LATTICE_ADDRESSES_H

#include "lattice/elements.h"

/* Longer arrays are tables, whose entries have no address. */
enum { SXL_LONGEST_ADDRESSED_ARRAY = 1000 };

struct sxl_address {
  struct sxl_element *element;
  enum sxl_attribute_id id; /* It may be an alias, such as k1 of an ATElement. */
  int64_t entry;            /* 0 unless the attribute is an array. */
};

/* Reads "k1", "knl[1]" or the name of a UserElement's parameter. */
int32_t sxl_address_parse(const sxl_elements *line, struct sxl_element *element, const char *text,
                          struct sxl_address *address);

/* Fails unless the attribute is a number and `entry` is -1, or it is an array with that entry. */
int32_t sxl_address_make(struct sxl_element *element, enum sxl_attribute_id id, int64_t entry,
                         struct sxl_address *address);

/* Reads "[1]", or "[0, 1]" for a matrix. An empty text gives -1. */
int32_t sxl_parse_entry(const char *text, enum sxl_attribute_id id, int64_t *entry);

struct sxl_member {
  char text[96];
};

/* What sxl_address_parse() reads. Python reads it too. */
struct sxl_member sxl_address_member(struct sxl_address address);

double sxl_address_get(struct sxl_address address);

/* Like the two setters below, it leaves revisions and knobs to the caller. */
int32_t sxl_address_set(struct sxl_address address, double value);

int32_t sxl_set_visible_number(struct sxl_element *element, enum sxl_attribute_id id, double value);
int32_t sxl_set_visible_array(struct sxl_element *element, enum sxl_attribute_id id,
                              struct sxl_array array);

/* `computed` has room for SXL_MAX_TERMS entries. */
struct sxl_array sxl_visible_array(const struct sxl_element *element, enum sxl_attribute_id id,
                                   double *computed);

/* The number that an alias stands for, or else the address itself. */
struct sxl_address sxl_address_stored(struct sxl_address address);

/* Whether `computed` is worked out from `source`, which is another number of its element. */
bool sxl_address_follows(struct sxl_address computed, struct sxl_address source);

/* Tells jobs that an attribute has changed. */
void sxl_note_change(sxl_elements *line, struct sxl_element *element, enum sxl_attribute_id id,
                     bool keeps_shape);

#endif
