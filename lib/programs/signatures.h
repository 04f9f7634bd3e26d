/* The kernels of a program, and their parameters. */
#ifndef SXL_PROGRAMS_SIGNATURES_H
#define SXL_PROGRAMS_SIGNATURES_H

#include "backends/opencl/api.h"
#include "programs/numbers.h"

enum sxl_address_space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, ADDRESS_SPACES };

extern const char *const sxl_address_space_names[ADDRESS_SPACES];

struct sxl_parameter {
  char *name, *type_name;
  enum sxl_address_space space;
  bool read_only;
  bool is_resource; /* An image, a sampler or the like, which we cannot make. */
  /* The type of the value or the pointee; NULL for a struct or a typedef. */
  const struct sxl_number_type *type;
  size_t lanes; /* The size of a vector, in numbers; or 1. */
};

struct sxl_signature {
  char *symbol;     /* The driver's name for the kernel. */
  const char *name; /* The name in the source code, a suffix of `symbol`. */
  struct sxl_parameter *parameters;
  int64_t count, capacity;
};

/* Starts zeroed. */
struct sxl_signatures {
  struct sxl_signature *kernels;
  int64_t count, capacity;
};

int32_t sxl_signatures_add_kernel(struct sxl_signatures *signatures, const char *symbol);

/* Adds a parameter to the last kernel. */
int32_t sxl_signatures_add_parameter(struct sxl_signatures *signatures, const char *name,
                                     const char *type_name, enum sxl_address_space space,
                                     bool read_only);

/* Asks the driver for the signatures. It need only know those of a program built from source
 * code. */
int32_t sxl_signatures_query(struct sxl_signatures *signatures, cl_program program);
void sxl_signatures_free(struct sxl_signatures *signatures);

/* If the name is not found, the error lists the names. A parameter is a name, or a position in
 * digits. */
int32_t sxl_signatures_find(const struct sxl_signatures *signatures, const char *name,
                            const struct sxl_signature **signature);
int32_t sxl_signature_find_parameter(const struct sxl_signature *signature, const char *parameter,
                                     int64_t *index);

#endif
