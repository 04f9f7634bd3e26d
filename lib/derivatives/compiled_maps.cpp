/* The only C++ in the library. It is compiled for jets of SXL_TERMS terms, on each instruction set;
 * and without that macro, for tapes. One term also serves the tangents of tracking. Only those need
 * AVX-512, and SXL_VARIED_OPERANDS. */
#ifndef SXL_TERMS
#include "derivatives/recorded_step.hpp"
#else
#if !defined(SXL_AVX512) && !defined(SXL_VARIED_OPERANDS)
#include "derivatives/jet_step.hpp"
#endif
#if SXL_TERMS == 1
#include "derivatives/tangent_step.hpp"
#endif
#endif
