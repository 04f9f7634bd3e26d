/* The maps, on the `real` of this build. Their types differ between builds, and so are private. */
#ifndef SXL_DERIVATIVES_MAPS_HPP
#define SXL_DERIVATIVES_MAPS_HPP

#include "derivatives/dialect.hpp"

extern "C" {
#include "derivatives/compiled_maps.h"
}

namespace {
#include "kernels/state/particle.h"

#if SXL_LANES > 1
/* Optics spend their time here. */
#define FLATTENED static __attribute__((flatten))
FLATTENED op_pointer run_light_ops(struct batch *batch, op_pointer op);
FLATTENED void call_op_matrix(struct batch *batch, op_pointer op);
FLATTENED void call_op_sector(struct batch *batch, op_pointer op);
FLATTENED void call_op_dipole_fringe(struct batch *batch, op_pointer op);
#endif

#include "kernels/tracker/interpreter.h"
} // namespace

#endif
