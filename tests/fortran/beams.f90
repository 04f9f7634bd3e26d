! Particle sets, and the ways to reach their fields.
module beams
  use, intrinsic :: iso_c_binding
  use checks
  implicit none
  private
  public :: test_beams

contains

  subroutine test_beams()
    call copy_fields()
    call view_fields()
    call wrap_arrays()
    call copy_explicitly()
  end subroutine

  subroutine copy_fields()
    type(sxl_particles) :: beam, copy
    integer(int64), allocatable :: ids(:)
    real(dp), allocatable :: values(:)
    real(dp) :: species(2)

    call make_beam(beam)
    call beam%set('particle_id', [7_int64, 2_int64**40, 9_int64])
    call beam%set('charge_ratio', [1.0_dp, 2.0_dp, 3.0_dp])
    call copy%copy(beam)
    call beam%set('x', [0.0_dp, 0.0_dp, 0.0_dp])
    call copy%save('beam.csv')
    call beam%release()
    call beam%load('beam.csv', p0c, mass0, q0)
    call delete('beam.csv')
    call beam%get('particle_id', ids)
    call beam%get_species(species(1), species(2))
    call expect(all(ids == [7_int64, 2_int64**40, 9_int64]), 'an integer field')
    call expect(same(field_of(beam, 'x'), [1e-3_dp, 2e-3_dp, 3e-3_dp]), 'a copy is independent')
    call expect(same(field_of(beam, 'chi'), [1.0_dp, 2.0_dp, 3.0_dp]), 'a derived field')
    call expect(same(species, [mass0, q0]), 'the species')

    call beam%set('x', [1.0_dp], stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, '1 values for 3 particles')
    call beam%get('state', values, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'state')
    call beam%release()
    call copy%release()
  end subroutine

  subroutine view_fields()
    type(sxl_particles) :: beam
    type(sxl_elements) :: line
    type(sxl_job) :: job
    type(c_ptr) :: addresses(2)
    real(dp), pointer :: px(:), twin(:), stale(:)
    integer(int64), pointer :: at_turn(:)

    call make_beam(beam)
    call make_kicker(line)
    call make_job(job, line, beam)
    call beam%view('px', twin, SXL_READ)
    call beam%view('px', px)
    call beam%view('at_turn', at_turn)
    call sxl_end_view(twin)
    px(2) = 0.25_dp
    call job%track(2)
    call expect(same(px, [0.25_dp, 0.5_dp, 0.25_dp]) .and. all(at_turn == 2), 'views stay current')
    call beam%map(addresses, SXL_READ)
    call expect(c_associated(addresses(2), c_loc(px(1))), 'a view is the field itself')
    call job%track(1, stat, errmsg)
    call expect_error(SXL_ERROR_BUSY, 'mapped')
    call beam%unmap()

    stale => px
    call sxl_end_view(px)
    call sxl_end_view(px)
    call sxl_end_view(at_turn)
    call expect(.not. (associated(px) .or. associated(at_turn)), 'ending a view nullifies it')
    call sxl_end_view(stale, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'not an open view')

    call beam%release()
    call beam%create(0, p0c, mass0, q0)
    call beam%view('px', px)
    call expect(size(px) == 0, 'the view of an empty set')
    call sxl_end_view(px)
    call beam%release()
    call line%release()
    call job%release()
  end subroutine

  subroutine wrap_arrays()
    type(sxl_particles) :: beam
    type(sxl_elements) :: line
    type(sxl_job) :: job
    real(dp), pointer :: px(:), nowhere(:) => null()
    real(dp), target :: spaced(6)
    integer(int64), target :: at_turn(3)

    call sxl_allocate(px, 3)
    call expect(mod(transfer(c_loc(px(1)), 0_c_intptr_t), 4096_c_intptr_t) == 0, 'alignment')
    px = 0.25_dp
    at_turn = 5
    call make_beam(beam)
    call beam%wrap('px', px)
    call beam%wrap('at_turn', at_turn)
    call make_kicker(line)
    call make_job(job, line, beam)
    call job%track(1)
    call expect(same(px, spread(0.375_dp, 1, 3)) .and. all(at_turn == 6), 'wrapped arrays')

    call beam%wrap('x', nowhere, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'null pointer')
    call beam%wrap('x', spaced, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, '6 values for 3 particles')
    call beam%wrap('x', spaced(::2), stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'gaps')
    call beam%wrap('state', spaced(:3), stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'state')
    call beam%release()
    call job%release()
    call sxl_free(px)
    call line%release()
  end subroutine

  subroutine copy_explicitly()
    type(sxl_particles) :: beam
    call make_beam(beam)
    call beam%set_option('explicit_copies', .true.)
    call beam%push()
    call beam%collect()
    call beam%push('colour', stat, errmsg)
    call expect_error(SXL_ERROR_NOT_FOUND, 'colour')
    call beam%collect('flavour', stat, errmsg)
    call expect_error(SXL_ERROR_NOT_FOUND, 'flavour')
    call beam%release()
  end subroutine
end module beams
