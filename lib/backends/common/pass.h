/* Runs the passes of kernels/auxiliary/pass.h on a device. */
#ifndef SXL_BACKENDS_COMMON_PASS_H
#define SXL_BACKENDS_COMMON_PASS_H

#include "backends/common/backend.h"
#include "particles/particles.h"

#define SXL_SETTINGS(object) .settings = &(object), .settings_bytes = sizeof(object)
#define ARRAY_BIT(array) (1U << (array))

/* Makes the arrays current on the device, runs the pass to its end, and sets pass->workers. The
 * engine comes from the device's back end. */
int32_t sxl_run_pass(struct sxl_device *device, struct sxl_engine *engine, struct sxl_pass *pass);

/* Queues a pass that sets the first `words` of an array, of eight bytes each, to zero. */
int32_t sxl_clear_words(struct sxl_device *device, struct sxl_engine *engine,
                        struct sxl_mirror *array, int64_t words);

/* Makes some fields of a claimed set, given as bits, current on the device, and puts them among the
 * first arrays of a pass. */
int32_t sxl_pass_fields(const struct sxl_device *device, sxl_particles *particles, unsigned fields,
                        struct sxl_pass *pass);

#endif
