/* Collective elements emit no op. Their lowering copies their attributes, for a job to act on when
 * the particles meet behind them (job/collectives.h). */
#ifndef SXL_COMPILE_COLLECTIVES_H
#define SXL_COMPILE_COLLECTIVES_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
/* X(kind, name): the job calls sxl_NAME_kind, with the member NAME of struct sxl_collective. */
#define SXL_COLLECTIVES(X) \
  /* End of the list. */

#define SXL_COLLECTIVE_ID(kind, name) COLLECTIVE_##kind,
enum sxl_collective_id { NOT_COLLECTIVE, SXL_COLLECTIVES(SXL_COLLECTIVE_ID) COLLECTIVE_KINDS };
/* clang-format on */

struct sxl_collective {
  enum sxl_collective_id kind;
  double length; /* Of the stretch of line whose force it stands for. */
  union {
    char none;
  };
};

#endif
