#include "config.h"

#include "base/error.h"

SXL_EXPORT const char *sxl_version(void) {
  return PACKAGE_VERSION;
}

SXL_EXPORT int32_t sxl_abi_major(void) {
  return SXL_ABI_MAJOR;
}

SXL_EXPORT int32_t sxl_abi_minor(void) {
  return SXL_ABI_MINOR;
}
