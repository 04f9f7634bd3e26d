/* Keeps a second run from a file that one is using, in this process or in any other. */
#ifndef SXL_IO_CLAIMS_H
#define SXL_IO_CLAIMS_H

#include "base/text.h"

/* Zeroed, it holds nothing. */
struct sxl_claim {
  struct sxl_text lock; /* The name of the file that is locked. */
  int descriptor;
  bool is_held;
};

/* SXL_ERROR_BUSY if another has it. The claim is to be ended even after a failure. */
int32_t sxl_claim_file(const char *path, struct sxl_claim *claim);
void sxl_end_claim(struct sxl_claim *claim);

#endif
