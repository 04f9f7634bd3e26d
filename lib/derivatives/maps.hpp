/* The maps, on the `real` of this build. Their types differ between builds, and so are private. */
#ifndef SXL_DERIVATIVES_MAPS_HPP
#define SXL_DERIVATIVES_MAPS_HPP

#include "derivatives/dialect.hpp"

extern "C" {
#include "derivatives/compiled_maps.h"
}

namespace {
#include "kernels/tracker/interpreter.h"
}

#endif
