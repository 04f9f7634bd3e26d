/* The header of every reference-counted object. */
#ifndef SXL_BASE_OBJECT_H
#define SXL_BASE_OBJECT_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct sxl_object;

struct sxl_class {
  const char *name;
  /* Frees what the object holds, even if it was only partly built, but not the object itself. */
  void (*finalize)(struct sxl_object *object);
};

struct sxl_object {
  const struct sxl_class *class;
  atomic_long references;
};

/* A zeroed object of `bytes`, with one reference; or NULL. */
void *sxl_object_create(const struct sxl_class *class, size_t bytes);

/* Both functions ignore NULL, and a handle of another class. Retaining returns its argument. */
void *sxl_object_retain(void *handle, const struct sxl_class *class);
void sxl_object_release(void *handle, const struct sxl_class *class);

/* Releases a new object if setting it up has failed, and passes `status` on. */
static inline int32_t sxl_release_if_failed(void *handle, int32_t status) {
  if (status != SXL_OK) {
    sxl_object_release(handle, ((struct sxl_object *)handle)->class);
  }
  return status;
}

/* Foreign-function interfaces pass handles untyped, so every entry point checks the class. */
static inline bool sxl_object_is(const void *handle, const struct sxl_class *class) {
  return handle != NULL && ((const struct sxl_object *)handle)->class == class;
}

#define SXL_CHECK_HANDLE(handle, class_object) \
  SXL_CHECK(sxl_object_is(handle, &(class_object)), SXL_ERROR_ARGUMENT, \
            "%s: `%s` is NULL or is not an %s", __func__, #handle, (class_object).name)

#endif
