/* The code of each pass that pass_list.h names. */
#ifndef SXL_KERNELS_PASSES_H
#define SXL_KERNELS_PASSES_H

#include "adaptive.h"
#include "coulomb.h"
#include "direct_kick.h"
#include "green.h"
#include "grid.h"
#include "line_tracer.h"
#include "moments.h"
#include "naff.h"
#include "pic.h"
#include "pic_window.h"
#include "primaries.h"
#include "slots.h"
#include "totals.h"

#endif
