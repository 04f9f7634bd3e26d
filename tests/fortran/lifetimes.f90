! However a handle is copied, and in whatever order copies go, its object is freed exactly once.
module lifetimes
  use, intrinsic :: iso_c_binding
  use checks
  use sixlane_handles
  implicit none
  private
  public :: test_lifetimes

  type :: holder
    type(sxl_table) :: table
  end type

  ! Stands in for an object of the library, so that its count can be seen.
  integer(c_int), target :: references

  interface
    integer(c_int) function pthread_create(thread, attributes, start, argument) bind(C)
      import
      integer(c_intptr_t), intent(out) :: thread
      type(c_ptr), value :: attributes, argument
      type(c_funptr), value :: start
    end function

    integer(c_int) function pthread_join(thread, result) bind(C)
      import
      integer(c_intptr_t), value :: thread
      type(c_ptr), value :: result
    end function
  end interface

contains

  subroutine test_lifetimes()
    call release_any_copy()
    call retain_a_copy()
    call release_in_every_order()
    call use_invalid_handles()
    call share_between_threads()
  end subroutine

  subroutine add(self) bind(C, name='')
    type(c_ptr), value :: self
    call expect(c_associated(self, c_loc(references)) .and. references > 0, 'retain a live object')
    references = references + 1
  end subroutine

  subroutine drop(self) bind(C, name='')
    type(c_ptr), value :: self
    call expect(c_associated(self, c_loc(references)) .and. references > 0, 'release a live object')
    references = references - 1
  end subroutine

  function counted() result(table)
    type(sxl_table) :: table
    references = 1
    call hold(table, c_loc(references), add, drop)
  end function

  subroutine release_any_copy()
    type(sxl_table) :: first, pair(2)
    type(sxl_table), allocatable :: sourced, list(:)
    type(holder) :: one
    type(holder), allocatable :: holders(:)

    first = counted()
    first = first
    pair = first
    pair = pair(2:1:-1)
    allocate (sourced, source=first)
    list = [first]
    list = [list, pair]
    one = holder(first)
    holders = [one]
    holders = [holders, one]
    call expect(size(list) == 3 .and. size(holders) == 2, 'lists grow')
    call expect(all([list%is_valid(), holders%table%is_valid(), sourced%is_valid()]), 'copies')
    call holders(2)%table%release()
    call expect(references == 0, 'any copy releases the object')
    call expect(.not. any([first%is_valid(), list%is_valid()]), 'and the others know it')

    call sxl_list_fields(one%table) ! It takes the slot that has just become free.
    call first%release()
    call first%release()
    call sourced%retain()
    call list%release()
    call expect(.not. sourced%is_valid(), "a stale copy does not see its slot's next object")
    call expect(one%table%rows('name') > 6, 'nor can it release it')
    call one%table%release()
  end subroutine

  subroutine retain_a_copy()
    type(sxl_table) :: first, second
    first = counted()
    second = first
    call second%retain()
    call first%release()
    call expect(references == 1 .and. second%is_valid(), 'a retained copy outlives its original')
    first = second
    call sxl_list_fields(second)
    call second%release()
    call expect(first%is_valid(), 'reusing a variable leaves its copies alone')
    call first%release()
    call expect(references == 0, 'no reference is left')
  end subroutine

  subroutine release_in_every_order()
    type(sxl_controller) :: cpu
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_job) :: job
    real(dp), pointer :: px(:)
    integer, allocatable :: left(:)
    integer :: order, digits, next, turns

    do order = 0, 23
      call cpu%create('cpu')
      call make_kicker(line)
      call make_beam(beam)
      call job%create(cpu, line, beam)
      call beam%view('px', px)
      left = [1, 2, 3, 4]
      digits = order
      turns = 0
      do while (size(left) > 0)
        next = left(1 + mod(digits, size(left)))
        digits = digits/size(left)
        left = pack(left, left /= next)
        if (next == 1) call cpu%release()
        if (next == 2) call line%release()
        if (next == 3) call beam%release()
        if (next == 4) call job%release()
        if (.not. job%is_valid()) cycle
        call job%track(1)
        turns = turns + 1
      end do
      call expect(same(px, spread(0.125_dp*turns, 1, 3)), 'a view outlives every handle')
      call sxl_end_view(px)
    end do
  end subroutine

  subroutine use_invalid_handles()
    type(sxl_elements) :: line
    type(sxl_particles) :: beam
    type(sxl_controller) :: cpu
    type(sxl_job) :: job
    call job%track(1, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'sxl_job')
    call make_kicker(line)
    call line%load('absent.json', stat=stat, errmsg=errmsg)
    call expect_error(SXL_ERROR_FILE, 'absent.json')
    call expect(line%count() == 1, 'a failed creation leaves the old object')
    call cpu%create('cpu')
    call job%create(cpu, line, beam, stat, errmsg)
    call expect_error(SXL_ERROR_ARGUMENT, 'was not created')
    call cpu%release()
    call line%release()
  end subroutine

  subroutine share_between_threads()
    type(sxl_particles), target :: beams(4)
    integer(c_intptr_t) :: threads(size(beams))
    integer :: i
    do i = 1, size(beams)
      call beams(i)%create(1, p0c, mass0, q0)
      call expect(pthread_create(threads(i), c_null_ptr, c_funloc(churn), c_loc(beams(i))) == 0, &
                  'a thread starts')
    end do
    do i = 1, size(beams)
      call expect(pthread_join(threads(i), c_null_ptr) == 0, 'a thread ends')
      call expect(same(field_of(beams(i), 'x'), [50000.0_dp]), 'a thread sees only its own set')
    end do
    call beams%release()
  end subroutine

  recursive type(c_ptr) function churn(argument) bind(C, name='')
    type(c_ptr), value :: argument
    type(sxl_particles), pointer :: beam
    type(sxl_particles) :: copy
    real(dp), pointer :: x(:)
    integer :: i
    call c_f_pointer(argument, beam)
    do i = 1, 50000
      copy = beam
      call copy%retain()
      call copy%view('x', x)
      call copy%release()
      x = x + 1
      call sxl_end_view(x)
    end do
    churn = c_null_ptr
  end function
end module lifetimes
