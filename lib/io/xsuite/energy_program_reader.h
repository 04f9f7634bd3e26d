/* Reads the energy program of an Xsuite line with time-dependent knobs. */
#ifndef SXL_IO_XSUITE_ENERGY_PROGRAM_READER_H
#define SXL_IO_XSUITE_ENERGY_PROGRAM_READER_H

#include "io/xsuite/element_reader.h"

/* Reads the line's EnergyProgram, and refuses everything else that depends on time. The reference
 * particle must have been read. */
int32_t sxl_read_energy_program(struct sxl_reader *reader);

#endif
