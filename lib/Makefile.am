@EXACT_ARITHMETIC@

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/kernels $(DEPENDENCIES_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden $(WARNINGS)

lib_LTLIBRARIES = libsixlane.la
libsixlane_la_LDFLAGS = -version-info $(LIBTOOL_VERSION) -no-undefined -Wl,--no-undefined \
  -Wl,--version-script=$(srcdir)/sixlane.map
libsixlane_la_LIBADD = $(noinst_LTLIBRARIES) $(DEPENDENCIES_LIBS)
EXTRA_libsixlane_la_DEPENDENCIES = sixlane.map
EXTRA_DIST = sixlane.abi sixlane.map opencl/embed.awk

libsixlane_la_SOURCES = \
  base/arithmetic.h base/error.c base/error.h base/exact_sum.c base/exact_sum.h base/hash.h \
  base/locks.c base/locks.h base/math_exports.c base/memory.c base/memory.h base/mirror.c \
  base/mirror.h base/name_list.c base/name_list.h base/object.c base/object.h base/options.c \
  base/options.h base/profile.c base/profile.h base/room.c base/room.h base/table.c base/table.h \
  base/text.c base/text.h base/version.c \
  elements/access.c elements/attributes.def elements/catalogue.c elements/catalogue.h \
  elements/drives.c elements/drives.h elements/element.c elements/element.h elements/elements.c \
  elements/elements.h elements/energy_program.c elements/energy_program.h elements/family.c \
  elements/family.h elements/geometry.c elements/geometry.h elements/line.c elements/names.c \
  elements/parameters.c elements/parameters.h elements/radiation.c elements/shadows.c \
  elements/shadows.h elements/signals.c elements/signals.h elements/types.def \
  particles/fields.c particles/particles.c particles/particles.h particles/sharing.c \
  particles/views.c \
  compile/apertures.c compile/at_bodies.c compile/at_cavity.c compile/at_edges.c \
  compile/at_element.c compile/at_maps.c compile/at_parts.h compile/beam_beam.c compile/bodies.c \
  compile/code.c compile/code.h compile/collectives.h compile/cost.c compile/cost.h \
  compile/direct_space_charge.c compile/drifts.c compile/driven.c compile/driven.h \
  compile/edges.c compile/emitter.c compile/emitter.h compile/exciters.c compile/extent.c \
  compile/extent.h compile/field_map.c compile/frames.c compile/frames.h compile/gaussian_beams.h \
  compile/integrators.c compile/integrators.h compile/kicks.c compile/kicks.h compile/lenses.c \
  compile/line_density.c compile/lowering.c compile/lowering.h compile/magnet.c compile/magnet.h \
  compile/matter.c compile/misalignment.c compile/misalignment.h compile/monitors.c \
  compile/particle_in_cell.c compile/parts.h compile/patch.c compile/phrases.c compile/phrases.h \
  compile/radiation.c compile/radiation.h compile/rf.c compile/rf.h compile/schedule.c \
  compile/schedule.h compile/segments.c compile/segments.h compile/shared_tables.c \
  compile/shared_tables.h compile/slices.c compile/space_charge.c compile/transfer.c \
  compile/user_source.c compile/users.c compile/users.h \
  job/backend.h job/callbacks.c job/cohorts.c job/cohorts.h job/collectives.c job/collectives.h \
  job/controller.c job/controller.h job/convolution.h job/device.c job/ensemble.c job/ensemble.h \
  job/exchange.c job/finished.c job/footprint.c job/footprint.h job/generation.c job/generation.h \
  job/histogram.c job/histogram.h job/job.c job/job.h job/launch.c job/meeting.c job/meeting.h \
  job/moments.c job/pass.c job/pass.h job/plan.c job/plan.h job/pools.c job/profile.c job/queue.c \
  job/ranks.c job/ranks.h job/record_tables.c job/records.c job/records.h job/recovery.c \
  job/recovery.h job/results.c job/rounds.c job/slot_sets.c job/slot_sets.h job/track.c \
  cpu/backend.c cpu/binding.h cpu/convolution.c cpu/cpu.h cpu/host.c cpu/kernel.h cpu/threads.c \
  cpu/threads.h cpu/user_calls.c \
  opencl/api.c opencl/api.h opencl/backend.c opencl/convolution.c opencl/device.c opencl/device.h \
  opencl/engine.h opencl/errors.c opencl/interop.c opencl/ledger.c opencl/ledger.h \
  opencl/opencl.h opencl/passes.c opencl/platforms.c opencl/programs.c opencl/signals.c \
  opencl/signals.h opencl/vkfft.c opencl/vkfft.h \
  devices/dealer.c devices/dealer.h devices/fleet.c devices/fleet.h devices/selection.c \
  devices/share.c devices/share.h devices/share_records.c devices/share_records.h \
  fields/adaptive.c fields/charges.c fields/direct_kick.c fields/direct_sum.c fields/direct_sum.h \
  fields/field_lines.c fields/field_lines.h fields/particle_in_cell.c fields/poisson.c \
  fields/solver.c fields/solver.h \
  analysis/bucket.c analysis/bucket.h analysis/closed_orbit.c analysis/closed_orbit.h \
  analysis/equilibrium.c analysis/equilibrium.h analysis/lattice_functions.c \
  analysis/lattice_functions.h analysis/matching.c analysis/matrix.c analysis/matrix.h \
  analysis/normal_form.c analysis/normal_form.h analysis/normalized.c analysis/off_momentum.c \
  analysis/off_momentum.h analysis/optics.c analysis/optics.h analysis/probes.c analysis/probes.h \
  analysis/source.c analysis/source.h analysis/space_charge.c analysis/standstill.c \
  analysis/standstill.h analysis/tapering.c analysis/touschek.c analysis/touschek.h \
  analysis/transparency.c analysis/transparency.h analysis/tunes.c analysis/tunes.h \
  analysis/twiss.c analysis/twiss.h \
  io/beam_fields.c io/beam_fields.h io/cells.c io/cells.h io/checkpoint.c io/checkpoint.h \
  io/checkpoint_line.c io/checkpoint_sets.c io/checkpoint_slots.c io/container.c io/container.h \
  io/document.c io/document.h io/element_reader.c io/element_reader.h io/element_writer.c \
  io/element_writer.h io/energy_program_reader.c io/energy_program_reader.h io/files.c io/files.h \
  io/json.c io/json.h io/json_syntax.c io/json_syntax.h io/lattice_reader.c io/lattice_writer.c \
  io/numerals.c io/numerals.h io/particle_table.c io/refusals.c io/refusals.h io/spellings.c \
  io/spellings.h io/substring.c io/substring.h io/tfs.c \
  studies/acceptance.c studies/checkpoint.c studies/dynamic_aperture.c studies/frequency_map.c \
  studies/kind.h studies/lifetime.c studies/lifetime.h studies/loss_map.c studies/orbit.c \
  studies/orbit.h studies/piece.c studies/run.c studies/run.h studies/shares.c studies/study.c \
  programs/arguments.c programs/binaries.c programs/buffer.c programs/buffer.h \
  programs/exclusion.h programs/kernel.c programs/kernel.h programs/launch.c programs/numbers.c \
  programs/numbers.h programs/program.c programs/program.h programs/signatures.c \
  programs/signatures.h programs/usage.h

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
