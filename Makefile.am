ACLOCAL_AMFLAGS = -I m4
SUBDIRS = lib tests

include_HEADERS = include/sixlane.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = sixlane.pc

EXTRA_DIST = LICENSE bench bindings dev docs examples kernels pyproject.toml tests/python

dist-hook:
	find $(distdir) -depth \( -name __pycache__ -o -name '*.egg-info' \) -exec rm -rf {} +
