module = $(top_builddir)/bindings/fortran
AM_FCFLAGS = -I$(module) $(FORTRAN_FLAGS)

scripts = examples.sh
TESTS = suite $(scripts)
TEST_EXTENSIONS = .sh
EXTRA_DIST = $(scripts)
AM_TESTS_ENVIRONMENT = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
  CC='$(CC)' FC='$(FC)' FCFLAGS='$(FORTRAN_FLAGS) $(FCFLAGS)' LDFLAGS='$(LDFLAGS)' \
  VERSION='$(VERSION)';

# Each subject is a module with one public subroutine, which suite.f90 calls.
subjects = beams.f90 callbacks.f90 charges.f90 checkpoints.f90 devices.f90 geometry.f90 jobs.f90 lifetimes.f90 \
  lines.f90 poisson.f90 sources.f90 studies.f90
subjects += matching.f90 normal_forms.f90 taylor_maps.f90
subjects += tangents.f90
check_PROGRAMS = suite
suite_SOURCES = checks.f90 $(subjects) suite.f90
suite_LDFLAGS = -no-install -Wl,--disable-new-dtags -pthread
suite_LDADD = $(module)/libsixlane-fortran.la $(top_builddir)/lib/libsixlane.la
CLEANFILES = *.mod

checks.$(OBJEXT): $(module)/libsixlane-fortran.la
$(subjects:.f90=.$(OBJEXT)): checks.$(OBJEXT)
suite.$(OBJEXT): $(subjects:.f90=.$(OBJEXT))
