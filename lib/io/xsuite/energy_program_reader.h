/* Reads what an Xsuite line with time-dependent knobs follows. */
#ifndef SXL_IO_XSUITE_ENERGY_PROGRAM_READER_H
#define SXL_IO_XSUITE_ENERGY_PROGRAM_READER_H

#include "io/xsuite/element_reader.h"

/* Takes the line's EnergyProgram, and refuses all else that would follow the time. The reference
 * particle has been read. */
int32_t sxl_read_energy_program(struct sxl_reader *reader);

#endif
