#include "base/object.h"

#include "base/memory.h"

void *sxl_object_create(const struct sxl_class *class, size_t bytes) {
  struct sxl_object *object = sxl_allocate(1, bytes);
  if (object != NULL) {
    object->class = class;
    atomic_init(&object->references, 1);
  }
  return object;
}

void *sxl_object_retain(void *handle, const struct sxl_class *class) {
  if (sxl_object_is(handle, class)) {
    atomic_fetch_add(&((struct sxl_object *)handle)->references, 1);
  }
  return handle;
}

void sxl_object_release(void *handle, const struct sxl_class *class) {
  struct sxl_object *object = handle;
  if (sxl_object_is(handle, class) && atomic_fetch_sub(&object->references, 1) == 1) {
    class->finalize(object);
    object->class = NULL;
    free(object);
  }
}
