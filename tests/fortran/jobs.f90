! Tracking, records and optics.
module jobs
  use checks
  implicit none
  private
  public :: test_jobs

contains

  subroutine test_jobs()
    call track_ranges()
    call record_two_sets()
    call track_variants()
    call compute_optics()
    call compute_open_line()
  end subroutine

  subroutine track_variants()
    type(sxl_elements) :: line, stronger
    type(sxl_particles) :: beam
    type(sxl_job) :: job
    integer :: variant

    call make_kicker(line)
    call make_kicker(stronger)
    call stronger%set('kicker', 'knl', [-0.25_dp])
    call make_beam(beam)
    call make_job(job, line, beam)
    call job%add_variant(stronger, variant)
    call stronger%release()
    call beam%set('variant', int([0, variant, 0], int64))
    call job%track(1)
    call expect(same(field_of(beam, 'px'), [0.125_dp, 0.25_dp, 0.125_dp]), 'each has its own line')
    call line%release()
    call beam%release()
    call job%release()
  end subroutine

  subroutine track_ranges()
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_job) :: job
    type(sxl_table) :: table
    real(dp), allocatable :: px(:, :)
    integer(int64), allocatable :: at_turn(:)

    call make_kicker(line)
    call line%repeat(2, 'kicker')
    call line%repeat(3, 'kicker')
    call make_beam(beam)
    call make_job(job, line, beam)
    call job%track_range(2, 2)
    call expect(same(field_of(beam, 'px'), spread(0.125_dp, 1, 3)), 'a range includes its ends')
    call job%track_range(SXL_OWN_ELEMENT, 3, finish_turn=.true.)
    call expect(same(field_of(beam, 'px'), spread(0.25_dp, 1, 3)), 'the rest of the turn')
    call job%trace(1, 3, finish_turn=.true.)
    call job%get_trace(table)
    call table%get('px', px)
    call expect(all(shape(px) == [3, 4]), 'a trace is (particles, samples)')
    call expect(same(px(2, :), [0.25_dp, 0.375_dp, 0.5_dp, 0.625_dp]), 'the trace')
    call job%track_range(0, 1, stat=stat, errmsg=errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'count from 1')

    call line%set('kicker', 'knl', [0.0_dp])
    call beam%set('at_turn', spread(2_int64**33, 1, 3))
    call job%track_until(2_int64**33 + 2)
    call job%track(1_int64)
    call job%track_until(4)
    call beam%get('at_turn', at_turn)
    call expect(all(at_turn == 2_int64**33 + 3), 'turns may need 64 bits')
    call table%release()
    call job%get_profile(table)
    call expect(integer_in(table, 'launches') > 0, 'the profile counts')
    call job%clear_profile()
    call table%release()
    call job%get_profile(table)
    call expect(integer_in(table, 'launches') == 0, 'the profile is cleared')
    call line%release()
    call beam%release()
    call job%release()
    call table%release()
  end subroutine

  subroutine record_two_sets()
    type(sxl_controller) :: cpu
    type(sxl_elements) :: line
    type(sxl_particles) :: beam, single
    type(sxl_job) :: job
    type(sxl_table) :: record
    real(dp), allocatable :: px(:, :), covariance(:, :, :), flat(:)
    integer(int64), allocatable :: at_turn(:, :)
    integer :: set

    call make_kicker(line)
    call line%append('Monitor', 'each')
    call line%append('Monitor', 'all')
    call line%set('each', 'samples', 2)
    call line%set('all', 'moments', .true.)
    call make_beam(beam)
    call single%create(1, p0c, mass0, q0)
    call cpu%create('cpu')
    call job%create(cpu, line)
    call job%add_particles(beam)
    call job%add_particles(single, set)
    call job%track(2)
    call beam%release()
    call job%get_particles(beam, set)
    call expect(all([set, beam%count()] == [2, 1]), 'sets count from 1')

    call job%get_record(line%find('each'), record, set)
    call record%get('px', px)
    call expect(same(px(1, :), [0.125_dp, 0.25_dp]), 'a record')
    call record%release()
    call job%get_samples([line%find('each')], 1, 1, record, set)
    call record%save('samples.table')
    call record%release()
    call record%load('samples.table')
    call delete('samples.table')
    call record%get('px', px)
    call expect(size(px, 1) == 1 .and. same(px(1, :), [0.25_dp]), 'saved samples')
    call record%get('px', flat, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, "'px' has rank 2, but the variable has rank 1")
    call record%release()
    call job%get_record(3, record)
    call record%get('covariance', covariance)
    call expect(all(shape(covariance) == [6, 6, 1]), 'dimensions are reversed')
    call expect(abs(covariance(1, 1, 1) - 2e-6_dp/3) < 1e-15_dp, 'the variance of x')
    call job%clear_records()
    call record%release()
    call job%get_record(2, record)
    call record%get('at_turn', at_turn)
    call expect(size(at_turn) == 6 .and. all(at_turn == -1), 'records are cleared')
    call line%release()
    call beam%release()
    call single%release()
    call cpu%release()
    call job%release()
    call record%release()
  end subroutine

  ! A thin FODO cell, with sin(mu / 2) = L / (2 f) = 1 / 2.
  subroutine compute_open_line()
    type(sxl_elements) :: line
    type(sxl_optics) :: whole, tail
    type(sxl_table) :: twiss
    real(dp), allocatable :: betx(:)

    call line%parse('{"elements": {"d": {"__class__": "Drift", "length": 2}},'// &
                    '"element_names": ["d", "d", "d"]}')
    call line%set_reference(p0c, mass0, q0)
    call whole%create(line)
    call whole%set_option('betx', 1.0_dp)
    call whole%set_option('bety', 1.0_dp)
    call whole%compute(twiss)
    call tail%create(line)
    call tail%set_range(first=2, last=3)
    call tail%set_initial(twiss, 2)
    call tail%set_positions([3.0_dp, 6.0_dp])
    call tail%compute(twiss)
    call twiss%get('betx', betx)
    call expect(all(abs(betx - [10, 37]) < 1e-12_dp), 'a range goes on from a row')
    call line%release()
    call whole%release()
    call tail%release()
    call twiss%release()
  end subroutine

  subroutine compute_optics()
    real(dp), parameter :: emittances(3) = 1e-6_dp
    type(sxl_elements) :: cell
    type(sxl_optics) :: optics
    type(sxl_particles) :: beam
    type(sxl_table) :: twiss
    real(dp), allocatable :: r(:, :), sigmas(:, :)
    real(dp) :: qx, length
    integer :: unit

    call cell%parse('{"elements": {"d": {"__class__": "Drift", "length": 2},'// &
                    '"qf": {"__class__": "Multipole", "knl": [0, 0.5]},'// &
                    '"qd": {"__class__": "Multipole", "knl": [0, -0.5]}},'// &
                    '"element_names": ["qf", "d", "qd", "d"]}')
    call cell%set_reference(p0c, mass0, q0)
    call optics%create(cell)
    call optics%set_option('synchrotron_motion', 0)
    call optics%compute(twiss)
    call twiss%get('qx', qx)
    call twiss%get('R_matrix', r)
    call expect(abs(qx - 1/6.0_dp) < 1e-9_dp, 'the tune')
    call expect(abs(r(2, 1) - 6) < 1e-9_dp, 'R12 is r(2, 1)')
    call twiss%save_tfs('cell.tfs', 'cell')
    call delete('cell.tfs')

    call make_beam(beam)
    call beam%normalize(twiss, emittances, sigmas)
    call expect(all(shape(sigmas) == [3, 6]), 'normalised coordinates are (particles, 6)')
    call beam%denormalize(twiss, emittances, 2*sigmas)
    call expect(all(abs(field_of(beam, 'x') - [2e-3_dp, 4e-3_dp, 6e-3_dp]) < 1e-12_dp), 'and back')
    call beam%denormalize(twiss, emittances, sigmas(:, :4), stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, '6 columns, not 4')

    open (newunit=unit, file='kicks.txt')
    write (unit, '(a)') '1.5D0', '2', '2', 'START', '0 1', '0 1 2', '1 3 4', &
      'START', '0 1', '0 1 2', '1 3 4'
    close (unit)
    call cell%load_kick_map('kicks.txt', 'kicks')
    call delete('kicks.txt')
    call cell%get('kicks', 'length', length)
    call expect(abs(length - 1.5_dp) < 1e-12_dp, 'a kick map is read')

    call cell%define('SpaceChargeBiGaussian', 'sc')
    call cell%place_space_charge('sc', 3, 1e-6_dp, 2e-6_dp, 0.0_dp)
    call cell%get('sc.2', 'length', length)
    call expect(abs(length - 4/3.0_dp) < 1e-12_dp, 'space-charge kicks share the ring')
    call cell%define('LineSegmentMap', 'turn')
    call optics%give_to(cell, 'turn')
    call cell%get('turn', 'length', length)
    call expect(abs(length - 4) < 1e-12_dp, 'a one-turn map takes the optics')
    call cell%release()
    call optics%release()
    call twiss%release()
    call beam%release()
  end subroutine
end module jobs
