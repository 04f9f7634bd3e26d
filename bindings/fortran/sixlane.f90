! The module that users use. sixlane.h documents each call, and docs/reference/fortran.md what
! differs here.
module sixlane
  use sixlane_arrays
  use sixlane_buffer
  use sixlane_charges
  use sixlane_constants
  use sixlane_controller
  use sixlane_elements
  use sixlane_job, only: sxl_job, sxl_progress
  use sixlane_kernel
  use sixlane_library
  use sixlane_match
  use sixlane_optics
  use sixlane_particles
  use sixlane_poisson
  use sixlane_program
  use sixlane_source
  use sixlane_study
  use sixlane_table
  use sixlane_taylor_map
  use sixlane_user_elements, only: sxl_block, sxl_map, sxl_visitor
  use sixlane_views, only: sxl_end_view
  implicit none
end module sixlane
