! Tests what the Fortran module adds to the library: lifetimes, indices, arrays, strings and errors.
program suite
  use beams
  use callbacks
  use charges
  use checkpoints
  use checks
  use devices
  use geometry
  use jobs
  use lifetimes
  use lines
  use matching
  use normal_forms
  use poisson
  use sources
  use studies
  use tangents
  use taylor_maps
  implicit none

  call test_lifetimes()
  call test_lines()
  call test_geometry()
  call test_beams()
  call test_jobs()
  call test_callbacks()
  call test_charges()
  call test_checkpoints()
  call test_matching()
  call test_normal_forms()
  call test_poisson()
  call test_sources()
  call test_studies()
  call test_tangents()
  call test_taylor_maps()
  call test_devices()
  if (failures > 0) error stop 'some checks failed'
end program suite
