/* The only C++ in the library. With SXL_TERMS it is compiled on each instruction set: for jets of
 * that many terms, or for the tangents of tracking. Without that macro it is compiled for tapes. */
#if defined(SXL_FIXED_OPERANDS) || defined(SXL_VARIED_OPERANDS)
#include "derivatives/tangent_step.hpp"
#elif defined(SXL_TERMS)
#include "derivatives/jet_step.hpp"
#else
#include "derivatives/recorded_step.hpp"
#endif
