/* Physical constants. Masses are in eV, and all else is in SI units unless stated. */
#ifndef SXL_KERNELS_MATH_CONSTANTS_H
#define SXL_KERNELS_MATH_CONSTANTS_H

/* CODATA 2022. The last two are hbar c in eV m, and e / (4 pi epsilon_0) in volt metres. */
#define SPEED_OF_LIGHT 299792458.0
#define ELECTRON_MASS 510998.95069
#define HBAR_C 197.3269804593025e-9
#define COULOMB_CONSTANT (1.602176634e-19 / (4.0 * 3.141592653589793 * 8.8541878188e-12))

/* Xsuite's older values, which are off by up to 5e-8. Its lenses and Gaussian fields use them, so
 * that ours agree with its results to rounding, and so do its files that state no mass. */
#define XSUITE_PERMITTIVITY 8.854187817620e-12
#define XSUITE_ELEMENTARY_CHARGE 1.60217662e-19
#define XSUITE_ELECTRON_MASS 510998.928
#define XSUITE_PROTON_MASS 938272088.16

/* mu_0 c / (4 pi), in ohms, with the former exact mu_0. */
#define XSUITE_IMPEDANCE (1e-7 * SPEED_OF_LIGHT)

#endif
