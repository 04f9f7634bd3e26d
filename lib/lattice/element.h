/* One element: a name, a type, and the attributes that differ from their defaults. */
#ifndef SXL_LATTICE_ELEMENT_H
#define SXL_LATTICE_ELEMENT_H

#include "lattice/catalogue.h"

struct sxl_array {
  const double *values;
  int64_t count;
};

struct sxl_value {
  enum sxl_attribute_id id;
  bool edited;   /* Set since it was read from a file. */
  bool restored; /* Not set since it was read from a checkpoint. */
  double number;
  struct sxl_array array;
  struct sxl_element *element;
  char *text;
};

enum { SXL_STORED_WORDS = 4 };

struct sxl_element {
  char *name;
  const struct sxl_type *type;
  int64_t revision; /* The buffer's revision when it last changed. */
  /* Each value sets a bit, which several attributes share. Most attributes that are read have no
   * value, and a clear bit says so without a search. */
  uint64_t stored[SXL_STORED_WORDS];
  struct sxl_value *values;
  int64_t value_count, value_capacity;
  int64_t number;         /* Its index among the buffer's definitions. */
  int64_t uses;           /* Its places in the line, and the elements that refer to it. */
  int64_t table_revision; /* As `revision`, for what kernels look up in it. */
  bool from_file;

  /* The function of a UserElement or of a Callback. Neither is saved. */
  sxl_element_function function;
  sxl_element_callback callback;
  void *user;
};

/* An attribute that was never set, or that the type lacks, has the default of files. */
double sxl_number(const struct sxl_element *element, enum sxl_attribute_id id);
struct sxl_array sxl_array(const struct sxl_element *element, enum sxl_attribute_id id);
struct sxl_element *sxl_linked(const struct sxl_element *element, enum sxl_attribute_id id);

const char *sxl_text_of(const struct sxl_element *element, enum sxl_attribute_id id);

bool sxl_is_set(const struct sxl_element *element, enum sxl_attribute_id id);

/* Whether the value is one that a file gave. */
bool sxl_is_as_loaded(const struct sxl_element *element, enum sxl_attribute_id id);

/* Whether the attribute was set since a file gave the element; with ATTR_END, whether any was. */
bool sxl_is_edited(const struct sxl_element *element, enum sxl_attribute_id id);

static inline int sxl_choice(const struct sxl_element *element, enum sxl_attribute_id id) {
  return (int)sxl_number(element, id);
}

/* Arrays of strengths and phases are padded with zeros. */
static inline double sxl_entry(struct sxl_array array, int64_t index) {
  return index < array.count ? array.values[index] : 0.0;
}

/* Each setter checks the value against the attribute's range, and marks the value as edited. */
int32_t sxl_element_set_number(struct sxl_element *element, enum sxl_attribute_id id, double value);
int32_t sxl_element_set_array(struct sxl_element *element, enum sxl_attribute_id id,
                              struct sxl_array array);
/* Lengthens the array with zeros, if need be. */
int32_t sxl_element_set_entry(struct sxl_element *element, enum sxl_attribute_id id, int64_t index,
                              double value);
int32_t sxl_element_set_text(struct sxl_element *element, enum sxl_attribute_id id,
                             const char *text);
int32_t sxl_element_set_link(struct sxl_element *element, enum sxl_attribute_id id,
                             struct sxl_element *target);

/* Where an attribute that has been set holds its number or its array, until the next is set. */
double *sxl_element_storage(struct sxl_element *element, enum sxl_attribute_id id);

/* Reserves memory for `count` more numbers, so that setting them cannot run out of memory. */
int32_t sxl_element_reserve(struct sxl_element *element, int count);

/* Copies into a new element, in order, leaving the links empty. */
int32_t sxl_element_copy(const struct sxl_element *from, struct sxl_element *to);

/* Gives an element the values of another, leaving the links empty. It reuses the memory if both
 * have values of the same attributes. */
int32_t sxl_element_overwrite(const struct sxl_element *from, struct sxl_element *to);

/* Clears an element, and moves the values of `from` into it. */
void sxl_element_take_values(struct sxl_element *element, const struct sxl_element *from);

/* Returns every attribute to its default. */
void sxl_element_clear(struct sxl_element *element);

/* Makes an element of a private line a Marker, which keeps its name and its places. */
void sxl_element_make_marker(struct sxl_element *element);

/* Puts the element's name and type before the current error message, and passes `status` on. */
static inline int32_t sxl_element_prefix_error(const struct sxl_element *element, int32_t status) {
  if (status != SXL_OK) {
    sxl_error_prefix("element '%s' (%s): ", element->name, element->type->name);
  }
  return status;
}

#endif
