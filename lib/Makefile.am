@EXACT_ARITHMETIC@

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir) $(DEPENDENCIES_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden $(WARNINGS)

lib_LTLIBRARIES = libsixlane.la
libsixlane_la_LDFLAGS = -version-info $(LIBTOOL_VERSION) -no-undefined -Wl,--no-undefined \
  -Wl,--version-script=$(srcdir)/sixlane.map
libsixlane_la_LIBADD = $(noinst_LTLIBRARIES) $(DEPENDENCIES_LIBS)
EXTRA_libsixlane_la_DEPENDENCIES = sixlane.map
EXTRA_DIST = sixlane.abi sixlane.map backends/gpu/embed.awk

libsixlane_la_SOURCES =
include base/sources.am
include expressions/sources.am
include lattice/sources.am
include particles/sources.am
include compiler/sources.am
include derivatives/sources.am
include backends/sources.am
include tracking/sources.am
include fourier/sources.am
include electrostatics/sources.am
include collective/sources.am
include optics/sources.am
include taylor/sources.am
include response/sources.am
include matching/sources.am
include model/sources.am
include geometry/sources.am
include beams/sources.am
include io/sources.am
include studies/sources.am
include programs/sources.am

# The kernels are compiled once for each instruction set, with that set's flags.
kernel_sources = backends/cpu/instance.h backends/cpu/narrow.c backends/cpu/passes.c \
  backends/cpu/wide.c
backends/cpu/lib%.lo: late_cflags = $(KERNEL_CFLAGS)
noinst_LTLIBRARIES = libportable.la
libportable_la_SOURCES = $(kernel_sources) taylor/series/loops.c
libportable_la_CFLAGS = $(AM_CFLAGS)
if X86_KERNELS
noinst_LTLIBRARIES += libavx2.la libavx512.la
libavx2_la_SOURCES = $(kernel_sources) taylor/series/loops.c
libavx2_la_CFLAGS = $(AM_CFLAGS) $(AVX2_CFLAGS)
libavx512_la_SOURCES = $(kernel_sources)
libavx512_la_CFLAGS = $(AM_CFLAGS) $(AVX512_CFLAGS)
endif
if NEON_KERNELS
noinst_LTLIBRARIES += libneon.la
libneon_la_SOURCES = $(kernel_sources)
libneon_la_CFLAGS = $(AM_CFLAGS) -DSXL_NEON
endif

# The maps are compiled once for each kind of number with derivatives. AVX-512 runs the jets of AVX2.
# The C compiler links the library, so no C++ runtime can come in.
AM_CXXFLAGS = -std=gnu++17 -nostdinc++ -fno-exceptions -fno-rtti -fvisibility=hidden \
  $(filter-out %-prototypes -Wshadow,$(WARNINGS))
derivatives/lib%.lo: late_cflags = $(KERNEL_CFLAGS)
noinst_LTLIBRARIES += librecorder.la libjets1.la libjets3.la
librecorder_la_SOURCES = derivatives/compiled_maps.cpp
librecorder_la_CXXFLAGS = $(AM_CXXFLAGS)
libjets1_la_SOURCES = derivatives/compiled_maps.cpp
libjets1_la_CXXFLAGS = $(AM_CXXFLAGS) -DSXL_TERMS=1
libjets3_la_SOURCES = derivatives/compiled_maps.cpp
libjets3_la_CXXFLAGS = $(AM_CXXFLAGS) -DSXL_TERMS=3
if VECTOR_KERNELS
noinst_LTLIBRARIES += libvectorjets1.la libvectorjets3.la
libvectorjets1_la_SOURCES = derivatives/compiled_maps.cpp
libvectorjets1_la_CXXFLAGS = $(libjets1_la_CXXFLAGS) $(JET_VECTOR_CFLAGS)
libvectorjets3_la_SOURCES = derivatives/compiled_maps.cpp
libvectorjets3_la_CXXFLAGS = $(libjets3_la_CXXFLAGS) $(JET_VECTOR_CFLAGS)
endif

# The tangents of tracking, with fixed operands and with operands that follow a knob.
noinst_LTLIBRARIES += libtangents.la libvaried.la
libtangents_la_SOURCES = derivatives/compiled_maps.cpp
libtangents_la_CXXFLAGS = $(libjets1_la_CXXFLAGS) -DSXL_FIXED_OPERANDS
libvaried_la_SOURCES = derivatives/compiled_maps.cpp
libvaried_la_CXXFLAGS = $(libjets1_la_CXXFLAGS) -DSXL_VARIED_OPERANDS
if VECTOR_KERNELS
noinst_LTLIBRARIES += libvectortangents.la libvectorvaried.la
libvectortangents_la_SOURCES = derivatives/compiled_maps.cpp
libvectortangents_la_CXXFLAGS = $(libtangents_la_CXXFLAGS) $(JET_VECTOR_CFLAGS) -DSXL_WAYS=2
libvectorvaried_la_SOURCES = derivatives/compiled_maps.cpp
libvectorvaried_la_CXXFLAGS = $(libvaried_la_CXXFLAGS) $(JET_VECTOR_CFLAGS)
endif
if X86_KERNELS
noinst_LTLIBRARIES += libwidetangents.la
libwidetangents_la_SOURCES = derivatives/compiled_maps.cpp
# The header of GCC 12 initialises a vector with itself, to leave it undefined.
libwidetangents_la_CXXFLAGS = $(libtangents_la_CXXFLAGS) $(AVX512_CFLAGS) -DSXL_WAYS=2 \
  -Wno-init-self
endif

# The same objects, for tests of what the library does not export.
check_LTLIBRARIES = libinternals.la
libinternals_la_SOURCES =
libinternals_la_LIBADD = $(libsixlane_la_OBJECTS) $(libsixlane_la_LIBADD)
EXTRA_libinternals_la_DEPENDENCIES = libsixlane.la

nodist_libsixlane_la_SOURCES = kernel_source.c
CLEANFILES = kernel_source.c
kernel_source.c: backends/gpu/embed.awk $(top_srcdir)/kernels/entry.cl \
  $(top_srcdir)/kernels/*.h $(top_srcdir)/kernels/*/*.h $(top_srcdir)/kernels/dialect/cuda.cu
	$(AM_V_GEN)$(AWK) -v folder=$(top_srcdir) -v file=kernels/entry.cl \
	  -v cuda_dialect=kernels/dialect/cuda.cu \
	  -f $(srcdir)/backends/gpu/embed.awk >$@.part && mv $@.part $@
