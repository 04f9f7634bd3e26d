# A library of its own, so that libsixlane needs no Fortran run-time. Compiled types change with
# each binding that is added, so its name carries the release.
AM_FCFLAGS = $(FORTRAN_FLAGS)

lib_LTLIBRARIES = libsixlane-fortran.la
libsixlane_fortran_la_LDFLAGS = -release $(PACKAGE_VERSION) -no-undefined
libsixlane_fortran_la_LIBADD = $(top_builddir)/lib/libsixlane.la

# Each file holds the one module of its name.
libsixlane_fortran_la_SOURCES = sixlane.f90 sixlane_arguments.f90 sixlane_arrays.f90 \
  sixlane_buffer.f90 sixlane_c.f90 sixlane_charges.f90 sixlane_closures.f90 sixlane_constants.f90 \
  sixlane_controller.f90 sixlane_elements.f90 sixlane_errors.f90 sixlane_handles.f90 \
  sixlane_job.f90 sixlane_kernel.f90 sixlane_library.f90 sixlane_lock.f90 sixlane_optics.f90 \
  sixlane_options.f90 sixlane_particles.f90 sixlane_poisson.f90 sixlane_program.f90 \
  sixlane_source.f90 sixlane_study.f90 \
  sixlane_strings.f90 sixlane_table.f90 sixlane_taylor_map.f90 sixlane_user_elements.f90 \
  sixlane_views.f90
libsixlane_fortran_la_SOURCES += sixlane_match.f90

modules = $(libsixlane_fortran_la_SOURCES:.f90=.mod)
nodist_fortranmodule_DATA = $(modules)
%.mod: %.lo ;

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = sixlane-fortran.pc

EXTRA_DIST = dependencies.awk
CLEANFILES = $(modules)
DISTCLEANFILES = dependencies.mk

# Automake leaves this spelling to make.
-include dependencies.mk
dependencies.mk: dependencies.awk $(libsixlane_fortran_la_SOURCES) Makefile
	$(AM_V_GEN)$(AWK) -f $(filter-out Makefile,$^) >$@.part && mv $@.part $@
