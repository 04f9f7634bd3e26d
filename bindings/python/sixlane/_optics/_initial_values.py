"""The names of an open line's initial values. The command reads them before it loads NumPy."""

COORDINATES = ("x", "px", "y", "py", "zeta", "delta")
LATTICE_FUNCTIONS = (
    *("betx", "alfx", "dx", "dpx", "bety", "alfy", "dy", "dpy", "mux", "muy", "muzeta", "bets"),
    *("ax_chrom", "bx_chrom", "ay_chrom", "by_chrom", "ddx", "ddpx", "ddy", "ddpy"),
)
INITIAL_VALUES = (*LATTICE_FUNCTIONS, *COORDINATES)
