/* Physical constants, in SI units. They have Xsuite's values, so that results agree with its. */
#ifndef SXL_COMPILE_CONSTANTS_H
#define SXL_COMPILE_CONSTANTS_H

#define PERMITTIVITY 8.854187817620e-12
#define ELEMENTARY_CHARGE 1.60217662e-19

#endif
