/* Includes the code of each pass that kernels/interface/pass_list.h names. */
#ifndef SXL_KERNELS_PASSES_H
#define SXL_KERNELS_PASSES_H

#include "kernels/auxiliary/cohorts.h"
#include "kernels/auxiliary/naff.h"
#include "kernels/auxiliary/pack.h"
#include "kernels/auxiliary/primaries.h"
#include "kernels/auxiliary/slots.h"
#include "kernels/collective/adaptive.h"
#include "kernels/collective/bins.h"
#include "kernels/collective/centroid.h"
#include "kernels/collective/direct_kick.h"
#include "kernels/collective/moments.h"
#include "kernels/collective/pic.h"
#include "kernels/collective/pic_average.h"
#include "kernels/collective/pic_window.h"
#include "kernels/collective/scattering.h"
#include "kernels/collective/totals.h"
#include "kernels/electrostatics/coulomb.h"
#include "kernels/electrostatics/green.h"
#include "kernels/electrostatics/grid.h"
#include "kernels/electrostatics/line_tracer.h"
#include "kernels/fourier/lines.h"
#include "kernels/wakes/field.h"

#endif
