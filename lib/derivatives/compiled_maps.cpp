/* The only C++ in the library. It is compiled for jets of SXL_TERMS terms, on each instruction set;
 * and without that macro, for tapes. */
#ifdef SXL_TERMS
#include "derivatives/jet_step.hpp"
#else
#include "derivatives/recorded_step.hpp"
#endif
