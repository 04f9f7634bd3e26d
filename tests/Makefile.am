# `make check TESTS=` only builds the programs. They read no file of the project, so a copy runs
# wherever the libraries that ldd lists for it are found:
#
#   LD_LIBRARY_PATH=lib/.libs SIXLANE_TEST_DEVICES=gpu,opencl:pocl+emulate_gpu tests/suite
@EXACT_ARITHMETIC@

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir) -I$(top_srcdir)/lib \
  $(CHECK_CFLAGS) $(MPFR_CFLAGS) $(DEPENDENCIES_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)

# Plain programs instead of libtool's scripts, so that they can be copied to another machine. Their
# own folders come before LD_LIBRARY_PATH, which may hold another sixlane or a real OpenCL.
program_flags = -no-install -Wl,--disable-new-dtags
fixtures = libfixtures.la $(top_builddir)/lib/libsixlane.la
support = libsupport.la $(fixtures) $(CHECK_LIBS)

scripts = abi.sh exports.sh header.sh install.sh layers.sh neon.sh
EXTRA_DIST = $(scripts) install/user.c install/user.cpp maths/entry.cl support/common.sh \
  fuzz/elegant.py fuzz/entry.c fuzz/fuzzer.mk fuzz/run.sh oclgrind/coverage.cl oclgrind/check.sh \
  fuzz/aperture.py oclgrind/keep_buffers.c layers/folders.awk layers/imports.py soak.py
EXTRA_DIST += cuda/sharing.f90 cuda/sharing.jl cuda/sharing.py
TESTS = $(scripts)
AM_TESTS_ENVIRONMENT = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
  CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)' MAKE='$(MAKE)' PKG_CONFIG='$(PKG_CONFIG)' \
  FC='$(FC)' FCFLAGS='$(FCFLAGS)';
TEST_EXTENSIONS = .sh

check_LTLIBRARIES = libfixtures.la libsamples.la
libfixtures_la_SOURCES = support/beams.c support/fixtures.h support/lifetimes.c support/lines.c \
  support/ring.c support/sources.c support/tables.c
libsamples_la_SOURCES = maths/functions.h maths/lanes.c maths/samples.c maths/samples.h

check_PROGRAMS = fingerprint
fingerprint_SOURCES = neon/fingerprint.c
fingerprint_LDFLAGS = $(program_flags)
fingerprint_LDADD = libsamples.la $(fixtures)

if HAVE_TEST_LIBRARIES
programs = suite accuracy controller cuda_backend faults beneath
check_PROGRAMS += $(programs)
TESTS += $(programs)

check_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES = support/backends.c support/expect.c support/grids.c support/grids.h \
  support/laws.c support/main.c support/random_lines.c support/random_lines.h support/recipes.c \
  support/studies.c support/support.h support/system.c support/rank_group.c support/rank_group.h

suite_SOURCES = acceptance.c adaptive.c apertures.c beam_beam.c binaries.c bits.c callbacks.c \
  wakes.c backlog.c cases.c centroid.c \
  charges.c checkpoints.c collectives.c direct_space_charge.c drifts.c dynamic_aperture.c \
  edges.c editing.c elements.c ensembles.c exciters.c field_lines.c field_maps.c files.c frames.c \
  knobs.c \
  frequency_map.c geometry.c interface.c job.c limits.c loss_map.c moments.c monitors.c multipoles.c \
  normalized.c optics.c particle_in_cell.c particles.c poisson.c primaries.c programs.c \
  progress.c properties.c radiation.c random.c ranks.c rf.c secondaries.c several_devices.c \
  sharing.c shortcuts.c slots.c space_charge.c space_charge_placement.c studies.c tables.c tfs.c \
  thick.c threads.c time_dependence.c user_elements.c views.c support/bare_ring.h \
  support/charges.h support/gaussian.h support/optics.h support/programs.h \
  support/study_rings.h
suite_SOURCES += collective_variants.c
suite_SOURCES += matching.c
suite_SOURCES += scattering.c trains.c
suite_SOURCES += tangents.c
suite_LDFLAGS = $(program_flags)
suite_LDADD = $(support) $(DEPENDENCIES_LIBS)

# These tests reach beneath the public header, so they link the library's own objects.
beneath_SOURCES = internals/attributes.c internals/coordinates.c internals/curves.c \
  internals/curves.h internals/orders.c internals/taylor_maps.c internals/walks.c
beneath_SOURCES += internals/convolutions.c internals/packing.c internals/pool.c
beneath_SOURCES += internals/superinstructions.c
beneath_SOURCES += internals/shares.c
beneath_LDFLAGS = $(program_flags)
beneath_LDADD = libsupport.la libfixtures.la $(top_builddir)/lib/libinternals.la $(CHECK_LIBS)

# The OpenCL loader opens the layer too, so it is a shared library.
check_LTLIBRARIES += injection/liblayer.la
injection_liblayer_la_SOURCES = injection/layer.c injection/layer.h
injection_liblayer_la_LDFLAGS = -rpath /nowhere
faults_SOURCES = injection/fields.c injection/files.c injection/injector.c injection/injector.h \
  injection/lines.c injection/optics.c injection/paths.c injection/paths.h injection/programs.c \
  injection/ranks.c injection/studies.c injection/sweep.c injection/sweep.h injection/tracking.c
faults_SOURCES += injection/tangents.c
faults_SOURCES += injection/matching.c injection/normal_forms.c injection/taylor_maps.c
faults_LDFLAGS = $(program_flags)
faults_LDADD = injection/liblayer.la $(support)

# The library's dlopen() finds this libOpenCL.so.1 already loaded. -rpath makes it a shared one.
check_LTLIBRARIES += mock/libOpenCL.la
mock_libOpenCL_la_SOURCES = mock/mock.h mock/opencl.c mock/others.c
mock_libOpenCL_la_LDFLAGS = -rpath /nowhere -version-info 1
controller_SOURCES = mock/controller.c
controller_LDFLAGS = $(program_flags)
controller_LDADD = mock/libOpenCL.la $(support)

# The first file's first test needs a process that has opened no driver.
cuda_backend_SOURCES = cuda/devices.c cuda/backlog.c cuda/cache.c cuda/kernels.c cuda/loader.c cuda/loader.h \
  cuda/mock.c cuda/mock.h cuda/shares.c cuda/solver.c cuda/views.c cuda/wrapping.c
cuda_backend_LDFLAGS = $(program_flags) -Wl,--wrap=dlopen -Wl,--wrap=dlsym
cuda_backend_LDADD = mock/libOpenCL.la libsupport.la libfixtures.la \
  $(top_builddir)/lib/libinternals.la $(CHECK_LIBS)

# oclgrind/check.sh runs this.
check_PROGRAMS += tour
tour_SOURCES = oclgrind/tour.c
tour_LDFLAGS = $(program_flags)
tour_LDADD = $(support)

# fuzz/run.sh builds these with libFuzzer.
check_PROGRAMS += fuzz_seeds
TESTS += fuzz_seeds
fuzz_seeds_SOURCES = fuzz/device.c fuzz/fuzz.h fuzz/job.c fuzz/lattice.c fuzz/mutate_json.c \
  fuzz/mutate_sections.c fuzz/replay.c fuzz/study.c fuzz/table.c fuzz/use.c
fuzz_seeds_SOURCES += fuzz/expression.c fuzz/kick_map.c fuzz/taylor_map.c
fuzz_seeds_CPPFLAGS = $(AM_CPPFLAGS) $(DEPENDENCIES_CFLAGS)
fuzz_seeds_LDFLAGS = $(program_flags)
fuzz_seeds_LDADD = mock/libOpenCL.la $(support) $(DEPENDENCIES_LIBS)

vector_maths =
if X86_KERNELS
vector_maths += libavx2.la libavx512.la
libavx2_la_SOURCES = maths/lanes.c
libavx2_la_CFLAGS = $(AM_CFLAGS) $(AVX2_CFLAGS)
libavx512_la_SOURCES = maths/lanes.c
libavx512_la_CFLAGS = $(AM_CFLAGS) $(AVX512_CFLAGS)
endif
if NEON_KERNELS
vector_maths += libneon.la
libneon_la_SOURCES = maths/lanes.c
libneon_la_CFLAGS = $(AM_CFLAGS) -DSXL_NEON
endif
check_LTLIBRARIES += $(vector_maths)
accuracy_SOURCES = maths/accuracy.c maths/faddeeva.c maths/opencl.c
nodist_accuracy_SOURCES = maths_source.c
accuracy_LDFLAGS = $(program_flags)
accuracy_LDADD = libsamples.la $(vector_maths) $(support) $(MPFR_LIBS)

CLEANFILES = maths_source.c
maths_source.c: maths/entry.cl maths/functions.h $(top_srcdir)/kernels/*/*.h
	$(AM_V_GEN)$(AWK) -v folder=$(top_srcdir) -v file=tests/maths/entry.cl \
	  -f $(top_srcdir)/lib/backends/gpu/embed.awk >$@.part && mv $@.part $@
else
check-local:
	@echo "The C tests need Check 0.15 and MPFR (on Debian: check and libmpfr-dev), which" \
	  "configure did not find. Install them, and run configure again." >&2; exit 1
endif
