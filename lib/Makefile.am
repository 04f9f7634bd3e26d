@EXACT_ARITHMETIC@

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/kernels $(DEPENDENCIES_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden $(WARNINGS)

lib_LTLIBRARIES = libsixlane.la
libsixlane_la_LDFLAGS = -version-info $(LIBTOOL_VERSION) -no-undefined -Wl,--no-undefined \
  -Wl,--version-script=$(srcdir)/sixlane.map
libsixlane_la_LIBADD = $(noinst_LTLIBRARIES) $(DEPENDENCIES_LIBS)
EXTRA_libsixlane_la_DEPENDENCIES = sixlane.map
EXTRA_DIST = sixlane.abi sixlane.map opencl/embed.awk

libsixlane_la_SOURCES =
include base/sources.am
include elements/sources.am
include particles/sources.am
include compile/sources.am
include job/sources.am
include cpu/sources.am
include opencl/sources.am
include devices/sources.am
include fields/sources.am
include analysis/sources.am
include io/sources.am
include studies/sources.am
include programs/sources.am

# The kernels are compiled once for each instruction set, with that set's flags.
kernel_sources = cpu/instance.h cpu/narrow.c cpu/passes.c cpu/wide.c
cpu/lib%.lo: late_cflags = $(KERNEL_CFLAGS)
noinst_LTLIBRARIES = libportable.la
libportable_la_SOURCES = $(kernel_sources)
libportable_la_CFLAGS = $(AM_CFLAGS)
if X86_KERNELS
noinst_LTLIBRARIES += libavx2.la libavx512.la
libavx2_la_SOURCES = $(kernel_sources)
libavx2_la_CFLAGS = $(AM_CFLAGS) $(AVX2_CFLAGS)
libavx512_la_SOURCES = $(kernel_sources)
libavx512_la_CFLAGS = $(AM_CFLAGS) $(AVX512_CFLAGS)
endif
if NEON_KERNELS
noinst_LTLIBRARIES += libneon.la
libneon_la_SOURCES = $(kernel_sources)
libneon_la_CFLAGS = $(AM_CFLAGS) -DSXL_NEON
endif

nodist_libsixlane_la_SOURCES = kernel_source.c
CLEANFILES = kernel_source.c
kernel_source.c: opencl/embed.awk $(top_srcdir)/kernels/entry.cl $(top_srcdir)/kernels/*.h
	$(AM_V_GEN)$(AWK) -v folder=$(top_srcdir)/kernels -v file=entry.cl \
	  -f $(srcdir)/opencl/embed.awk >$@.part && mv $@.part $@
