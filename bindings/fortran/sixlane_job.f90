! Track jobs. Sets and places count from 1, and an absent set is the first.
module sixlane_job
  use sixlane_arguments
  use sixlane_c
  use sixlane_closures
  use sixlane_controller
  use sixlane_elements
  use sixlane_errors
  use sixlane_handles
  use sixlane_options
  use sixlane_particles
  use sixlane_source
  use sixlane_strings
  use sixlane_table
  implicit none
  private
  public :: sxl_job, sxl_progress, progress_callback

  type, extends(sxl_configurable) :: sxl_job
  contains
    procedure :: adopt, create, add_particles, get_particles, track_range, trace, get_trace
    procedure :: get_samples, track_tangents
    procedure :: get_record, clear_records, get_profile, clear_profile, set_progress, cancel
    procedure :: add_variant
    procedure :: save, load, get_elements
    procedure :: inject, inject_particles
    procedure :: get_census, get_finished, add_histogram_axis, get_histogram
    procedure, private :: finish_long, finish_default
    generic :: finish => finish_long, finish_default
    procedure, private :: track_long, track_default, until_long, until_default
    generic :: track => track_long, track_default
    generic :: track_until => until_long, until_default
    procedure, nopass :: c_set_option => sxl_job_set_option
    procedure, nopass :: c_get_option => sxl_job_get_option
  end type

  ! Receives a run's progress between launches. `cancel` starts false, and true ends the run.
  type, abstract, extends(sxl_closure) :: sxl_progress
  contains
    procedure(report), deferred :: report
  end type

  abstract interface
    subroutine report(self, turns_done, turns, alive, cancel)
      import
      class(sxl_progress), intent(inout) :: self
      integer(c_int64_t), intent(in) :: turns_done, turns, alive
      logical, intent(inout) :: cancel
    end subroutine
  end interface

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_job), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_job_retain, sxl_job_release)
  end subroutine

  subroutine create(self, controller, elements, particles, stat, errmsg)
    class(sxl_job), intent(inout) :: self
    type(sxl_controller), intent(in) :: controller
    type(sxl_elements), intent(in) :: elements
    type(sxl_particles), intent(in), optional :: particles
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: set, made

    set = c_null_ptr
    if (present(particles)) then
      if (.not. particles%is_valid()) then
        call refuse('the particle set was not created, or has been released', stat, errmsg)
        return
      end if
      set = particles%raw()
    end if
    if (ok(sxl_job_create(controller%raw(), elements%raw(), set, made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine save(self, path, note, stat, errmsg)
    class(sxl_job), intent(in) :: self
    character(*), intent(in) :: path
    character(*), intent(in), optional :: note
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: text(:)
    call check(sxl_job_save(self%raw(), to_c(path), to_c_or_null(note, text)), stat, errmsg)
  end subroutine

  subroutine load(self, controller, path, contents, stat, errmsg)
    class(sxl_job), intent(inout) :: self
    type(sxl_controller), intent(in) :: controller
    character(*), intent(in) :: path
    type(sxl_table), intent(inout), optional :: contents
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made, table
    if (.not. ok(sxl_job_load(controller%raw(), to_c(path), made, table), stat, errmsg)) return
    call self%adopt(made)
    if (present(contents)) then
      call contents%adopt(table)
    else
      call sxl_table_release(table)
    end if
  end subroutine

  ! `variant` is as the particles' field holds it: 0, the default, is the job's own line.
  subroutine get_elements(self, elements, variant, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_elements), intent(inout) :: elements
    integer, intent(in), optional :: variant
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: number
    type(c_ptr) :: made
    number = 0
    if (present(variant)) number = variant
    if (ok(sxl_job_get_elements(self%raw(), number, made), stat, errmsg)) call elements%adopt(made)
  end subroutine

  subroutine add_particles(self, particles, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_particles), intent(in) :: particles
    integer, intent(inout), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: index
    if (.not. ok(sxl_job_add_particles(self%raw(), particles%raw(), index), stat, errmsg)) return
    if (present(set)) set = int(index) + 1
  end subroutine

  ! `variant` is the value for its particles' field of that name: the job's own line is 0.
  subroutine add_variant(self, elements, variant, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_elements), intent(in) :: elements
    integer, intent(inout), optional :: variant
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: number
    if (.not. ok(sxl_job_add_variant(self%raw(), elements%raw(), number), stat, errmsg)) return
    if (present(variant)) variant = int(number)
  end subroutine

  subroutine get_particles(self, particles, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_particles), intent(inout) :: particles
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_job_get_particles(self%raw(), offset(set), made), stat, errmsg)) &
      call particles%adopt(made)
  end subroutine

  recursive subroutine track_long(self, turns, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer(c_int64_t), intent(in) :: turns
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_job_track(self%raw(), turns), stat, errmsg)
  end subroutine

  recursive subroutine track_default(self, turns, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: turns
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call track_long(self, long(turns), stat, errmsg)
  end subroutine

  recursive subroutine until_long(self, turn, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer(c_int64_t), intent(in) :: turn
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_job_track_until(self%raw(), turn), stat, errmsg)
  end subroutine

  recursive subroutine until_default(self, turn, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: turn
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call until_long(self, long(turn), stat, errmsg)
  end subroutine

  ! `first` is a place, or SXL_OWN_ELEMENT.
  recursive subroutine track_range(self, first, last, finish_turn, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: first, last
    logical, intent(in), optional :: finish_turn
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call run_range(sxl_job_track_range, self, first, last, finish_turn, stat, errmsg)
  end subroutine

  recursive subroutine trace(self, first, last, finish_turn, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: first, last
    logical, intent(in), optional :: finish_turn
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call run_range(sxl_job_trace, self, first, last, finish_turn, stat, errmsg)
  end subroutine

  recursive subroutine run_range(run, self, first, last, finish_turn, stat, errmsg)
    procedure(sxl_job_track_range) :: run
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: first, last
    logical, intent(in), optional :: finish_turn
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: begin
    if (first < 1 .and. first /= SXL_OWN_ELEMENT) then
      call refuse('places count from 1, but the range starts at '//decimal(first), stat, errmsg)
    else
      begin = merge(long(first), offset(first), first == SXL_OWN_ELEMENT)
      call check(run(self%raw(), begin, long(last), flag(finish_turn)), stat, errmsg)
    end if
  end subroutine

  subroutine get_trace(self, table, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_table), intent(inout) :: table
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_job_get_trace(self%raw(), offset(set), made), stat, errmsg)) call table%adopt(made)
  end subroutine

  ! `knobs` is a list such as 'ko,qf.k1'.
  recursive subroutine track_tangents(self, turns, tangents, knobs, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: turns
    type(sxl_table), intent(inout) :: tangents
    character(*), intent(in), optional :: knobs
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: listed
    type(c_ptr) :: made
    listed = ''
    if (present(knobs)) listed = knobs
    if (ok(sxl_job_track_tangents(self%raw(), offset(set), long(turns), to_c(listed), made), &
           stat, errmsg)) call tangents%adopt(made)
  end subroutine

  subroutine get_record(self, place, record, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: place
    type(sxl_table), intent(inout) :: record
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_job_get_record(self%raw(), offset(set), offset(place), made), stat, errmsg)) &
      call record%adopt(made)
  end subroutine

  ! The range of turns includes its last.
  subroutine get_samples(self, places, first_turn, last_turn, samples, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: places(:), first_turn, last_turn
    type(sxl_table), intent(inout) :: samples
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: indices(size(places))
    type(c_ptr) :: made
    indices = places - 1_c_int64_t
    if (ok(sxl_job_get_samples(self%raw(), offset(set), long(size(places)), indices, &
                               long(first_turn), long(last_turn) + 1, made), stat, errmsg)) &
      call samples%adopt(made)
  end subroutine

  ! The range of ids includes its last. An absent turn is 0.
  subroutine inject(self, source, first_id, last_id, turn, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_source), intent(in) :: source
    integer(c_int64_t), intent(in) :: first_id, last_id
    integer, intent(in), optional :: turn, set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: start
    start = 0
    if (present(turn)) start = turn
    call check(sxl_job_inject(self%raw(), offset(set), source%raw(), first_id, last_id + 1, &
                              start), stat, errmsg)
  end subroutine

  ! Queues copies of the live particles, to start at the place `at`, which is the first by default.
  subroutine inject_particles(self, particles, first_id, turn, at, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_particles), intent(in) :: particles
    integer(c_int64_t), intent(in) :: first_id
    integer, intent(in), optional :: turn, at, set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: start
    start = 0
    if (present(turn)) start = turn
    call check(sxl_job_inject_particles(self%raw(), offset(set), particles%raw(), first_id, &
                                        offset(at), start), stat, errmsg)
  end subroutine

  recursive subroutine finish_long(self, turn, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer(c_int64_t), intent(in) :: turn
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_job_finish(self%raw(), turn), stat, errmsg)
  end subroutine

  recursive subroutine finish_default(self, turn, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(in) :: turn
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish_long(self, long(turn), stat, errmsg)
  end subroutine

  subroutine get_census(self, census, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_table), intent(inout) :: census
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_job_get_census(self%raw(), offset(set), made), stat, errmsg)) &
      call census%adopt(made)
  end subroutine

  subroutine get_finished(self, particles, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_particles), intent(inout) :: particles
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_job_get_finished(self%raw(), offset(set), made), stat, errmsg)) &
      call particles%adopt(made)
  end subroutine

  subroutine add_histogram_axis(self, field, low, high, bins, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    character(*), intent(in) :: field
    real(c_double), intent(in) :: low, high
    integer, intent(in) :: bins
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_job_add_histogram_axis(self%raw(), offset(set), to_c(field), low, high, &
                                          long(bins)), stat, errmsg)
  end subroutine

  subroutine get_histogram(self, histogram, set, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_table), intent(inout) :: histogram
    integer, intent(in), optional :: set
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_job_get_histogram(self%raw(), offset(set), made), stat, errmsg)) &
      call histogram%adopt(made)
  end subroutine

  subroutine clear_records(self, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_job_clear_records(self%raw()), stat, errmsg)
  end subroutine

  subroutine get_profile(self, profile, stat, errmsg)
    class(sxl_job), intent(in) :: self
    type(sxl_table), intent(inout) :: profile
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_job_get_profile(self%raw(), made), stat, errmsg)) call profile%adopt(made)
  end subroutine

  subroutine clear_profile(self, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_job_clear_profile(self%raw()), stat, errmsg)
  end subroutine

  subroutine cancel(self, stat, errmsg)
    class(sxl_job), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_job_cancel(self%raw()), stat, errmsg)
  end subroutine

  ! Without `progress`, removes it.
  subroutine set_progress(self, progress, stat, errmsg)
    class(sxl_job), intent(in) :: self
    class(sxl_progress), target, intent(inout), optional :: progress
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_callback) :: to
    to = progress_callback(progress)
    call check(sxl_job_set_progress_callback(self%raw(), to%function, to%user), stat, errmsg)
  end subroutine

  type(c_callback) function progress_callback(progress) result(to)
    class(sxl_progress), target, intent(inout), optional :: progress
    to = c_callback()
    if (present(progress)) to = c_callback(c_funloc(call_progress), user_of(progress))
  end function

  recursive integer(c_int32_t) function call_progress(user, done, turns, alive) bind(C, name='')
    type(c_ptr), value :: user
    integer(c_int64_t), value :: done, turns, alive
    class(sxl_closure), pointer :: progress
    logical :: cancelled
    cancelled = .false.
    progress => closure_of(user)
    select type (progress)
    class is (sxl_progress)
      call progress%report(done, turns, alive, cancelled)
    end select
    call_progress = flag(cancelled)
  end function
end module sixlane_job
