ACLOCAL_AMFLAGS = -I m4
SUBDIRS = lib
if FORTRAN
SUBDIRS += bindings/fortran tests/fortran
endif
SUBDIRS += tests

include_HEADERS = include/sixlane.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = sixlane.pc

# Naming all of bindings would take in what is built in bindings/fortran.
EXTRA_DIST = $(filter-out %/fortran,$(wildcard $(srcdir)/bindings/*))
EXTRA_DIST += LICENSE bench dev docs examples kernels pyproject.toml tools
EXTRA_DIST += tests/corrections tests/languages tests/python tests/releases

dist-hook:
	find $(distdir) -depth \( -name __pycache__ -o -name '*.egg-info' \) -exec rm -rf {} +
