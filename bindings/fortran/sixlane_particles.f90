! Particle sets.
module sixlane_particles
  use sixlane_arguments
  use sixlane_c
  use sixlane_controller
  use sixlane_errors
  use sixlane_handles
  use sixlane_library, only: sxl_list_fields
  use sixlane_options
  use sixlane_strings
  use sixlane_table
  use sixlane_views
  implicit none
  private
  public :: sxl_particles

  type, extends(sxl_configurable) :: sxl_particles
  contains
    procedure :: adopt, create, load, save, copy, get_species, normalize, denormalize
    procedure :: create_slots
    procedure :: count => count_of
    procedure :: wrap_device, view_device, end_device_view, map, unmap, push, collect
    procedure, private :: view_reals, view_integers, get_reals, get_integers
    procedure, private :: set_reals, set_integers, wrap_reals, wrap_integers
    ! Points an array at a stored field until sxl_end_view(). `access` is SXL_WRITE by default.
    generic :: view => view_reals, view_integers
    ! Copies any field out, or a stored one in, and leaves no view behind.
    generic :: get => get_reals, get_integers
    generic :: set => set_reals, set_integers
    ! Makes the caller's array the field itself. It must last as long as the set.
    generic :: wrap => wrap_reals, wrap_integers
    procedure, nopass :: c_set_option => sxl_particles_set_option
    procedure, nopass :: c_get_option => sxl_particles_get_option
  end type

contains

  ! Takes over one reference to a C handle.
  subroutine adopt(self, object)
    class(sxl_particles), intent(inout) :: self
    type(c_ptr), intent(in) :: object
    call hold(self, object, sxl_particles_retain, sxl_particles_release)
  end subroutine

  subroutine create(self, count, p0c, mass0, q0, stat, errmsg)
    class(sxl_particles), intent(inout) :: self
    integer, intent(in) :: count
    real(c_double), intent(in) :: p0c, mass0, q0
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_particles_create(long(count), p0c, mass0, q0, made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine load(self, path, p0c, mass0, q0, stat, errmsg)
    class(sxl_particles), intent(inout) :: self
    character(*), intent(in) :: path
    real(c_double), intent(in) :: p0c, mass0, q0
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_particles_load(to_c(path), p0c, mass0, q0, made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  subroutine save(self, path, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_particles_save(self%raw(), to_c(path)), stat, errmsg)
  end subroutine

  ! Becomes an independent copy of `original`, whereas assignment shares one object.
  subroutine copy(self, original, stat, errmsg)
    class(sxl_particles), intent(inout) :: self
    type(sxl_particles), intent(in) :: original
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_particles_copy(original%raw(), made), stat, errmsg)) call self%adopt(made)
  end subroutine

  subroutine create_slots(self, first, capacity, stat, errmsg)
    class(sxl_particles), intent(inout) :: self
    type(sxl_particles), intent(in) :: first
    integer, intent(in) :: capacity
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    if (ok(sxl_particles_create_slots(first%raw(), long(capacity), made), stat, errmsg)) &
      call self%adopt(made)
  end subroutine

  integer function count_of(self, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: found
    count_of = 0
    if (ok(sxl_particles_count(self%raw(), found), stat, errmsg)) count_of = int(found)
  end function

  subroutine get_species(self, mass0, q0, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    real(c_double), intent(inout) :: mass0, q0
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_particles_get_species(self%raw(), mass0, q0), stat, errmsg)
  end subroutine

  subroutine view_reals(self, field, values, access, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    real(c_double), pointer, intent(inout) :: values(:)
    integer, intent(in), optional :: access
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call begin_view(self%raw(), field, or_write(access), values, stat, errmsg)
  end subroutine

  subroutine view_integers(self, field, values, access, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    integer(c_int64_t), pointer, intent(inout) :: values(:)
    integer, intent(in), optional :: access
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call begin_view(self%raw(), field, or_write(access), values, stat, errmsg)
  end subroutine

  subroutine get_reals(self, field, values, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    real(c_double), allocatable, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), pointer :: stored(:)
    real(c_double), allocatable :: derived(:)

    if (is_derived(field)) then
      allocate (derived(self%count(stat, errmsg)))
      if (ok(sxl_particles_derive(self%raw(), to_c(field), long(size(derived)), derived), &
             stat, errmsg)) call move_alloc(derived, values)
    else
      nullify (stored)
      call self%view(field, stored, SXL_READ, stat, errmsg)
      if (.not. associated(stored)) return
      values = stored
      call sxl_end_view(stored, stat, errmsg)
    end if
  end subroutine

  subroutine get_integers(self, field, values, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    integer(c_int64_t), allocatable, intent(inout) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), pointer :: stored(:)
    nullify (stored)
    call self%view(field, stored, SXL_READ, stat, errmsg)
    if (.not. associated(stored)) return
    values = stored
    call sxl_end_view(stored, stat, errmsg)
  end subroutine

  subroutine set_reals(self, field, values, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    real(c_double), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), pointer :: stored(:)
    nullify (stored)
    if (.not. fits(self, size(values), stat, errmsg)) return
    call self%view(field, stored, SXL_WRITE, stat, errmsg)
    if (.not. associated(stored)) return
    stored(:) = values
    call self%push(field, stat, errmsg)
    call sxl_end_view(stored)
  end subroutine

  subroutine set_integers(self, field, values, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    integer(c_int64_t), intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), pointer :: stored(:)
    nullify (stored)
    if (.not. fits(self, size(values), stat, errmsg)) return
    call self%view(field, stored, SXL_WRITE, stat, errmsg)
    if (.not. associated(stored)) return
    stored(:) = values
    call self%push(field, stat, errmsg)
    call sxl_end_view(stored)
  end subroutine

  subroutine wrap_reals(self, field, values, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    real(c_double), pointer, intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), pointer :: stored(:)

    nullify (stored)
    if (.not. associated(values)) then
      call refuse('a null pointer cannot be wrapped', stat, errmsg)
      return
    end if
    if (.not. fits(self, size(values), stat, errmsg)) return
    ! The library takes an address with no type, so a view checks the type.
    call self%view(field, stored, SXL_READ, stat, errmsg)
    if (.not. associated(stored)) return
    call sxl_end_view(stored)
    if (.not. is_contiguous(values)) then
      call refuse('an array with gaps cannot be wrapped', stat, errmsg)
    else if (size(values) > 0) then
      call check(sxl_particles_wrap(self%raw(), to_c(field), c_loc(values(lbound(values, 1)))), &
                 stat, errmsg)
    end if
  end subroutine

  subroutine wrap_integers(self, field, values, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    integer(c_int64_t), pointer, intent(in) :: values(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t), pointer :: stored(:)

    nullify (stored)
    if (.not. associated(values)) then
      call refuse('a null pointer cannot be wrapped', stat, errmsg)
      return
    end if
    if (.not. fits(self, size(values), stat, errmsg)) return
    ! The library takes an address with no type, so a view checks the type.
    call self%view(field, stored, SXL_READ, stat, errmsg)
    if (.not. associated(stored)) return
    call sxl_end_view(stored)
    if (.not. is_contiguous(values)) then
      call refuse('an array with gaps cannot be wrapped', stat, errmsg)
    else if (size(values) > 0) then
      call check(sxl_particles_wrap(self%raw(), to_c(field), c_loc(values(lbound(values, 1)))), &
                 stat, errmsg)
    end if
  end subroutine

  ! `memory` is a cl_mem or a CUDA address, in which the field starts at `byte_offset`.
  ! Makes an array on a CUDA device the field itself. It must last as long as the set.
  subroutine wrap_device(self, field, address, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    type(c_ptr), intent(in) :: address
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_particles_wrap_device(self%raw(), to_c(field), address), stat, errmsg)
  end subroutine

  subroutine view_device(self, controller, field, access, memory, byte_offset, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    type(sxl_controller), intent(in) :: controller
    character(*), intent(in) :: field
    integer, intent(in) :: access
    type(c_ptr), intent(inout) :: memory
    integer(c_int64_t), intent(inout) :: byte_offset
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_particles_view_device(self%raw(), controller%raw(), to_c(field), access, &
                                         memory, byte_offset), stat, errmsg)
  end subroutine

  subroutine end_device_view(self, field, access, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in) :: field
    integer, intent(in) :: access
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (access == SXL_READ .or. access == SXL_WRITE) then
      call refuse('a view on the host is ended by sxl_end_view', stat, errmsg)
    else
      call check(sxl_particles_end_view(self%raw(), to_c(field), access), stat, errmsg)
    end if
  end subroutine

  ! Gives the addresses of the first stored fields. `access` is SXL_WRITE by default.
  subroutine map(self, addresses, access, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    type(c_ptr), intent(inout) :: addresses(:)
    integer, intent(in), optional :: access
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_particles_map(self%raw(), or_write(access), long(size(addresses)), addresses), &
               stat, errmsg)
  end subroutine

  subroutine unmap(self, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(sxl_particles_unmap(self%raw()), stat, errmsg)
  end subroutine

  subroutine push(self, field, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in), optional :: field
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: text(:)
    call check(sxl_particles_push(self%raw(), to_c_or_null(field, text)), stat, errmsg)
  end subroutine

  subroutine collect(self, field, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    character(*), intent(in), optional :: field
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: text(:)
    call check(sxl_particles_collect(self%raw(), to_c_or_null(field, text)), stat, errmsg)
  end subroutine

  ! `values` gets the shape (particles, 6).
  subroutine normalize(self, twiss, emittances, values, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    type(sxl_table), intent(in) :: twiss
    real(c_double), intent(in) :: emittances(3)
    real(c_double), allocatable, intent(inout) :: values(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), allocatable :: found(:, :)
    allocate (found(self%count(stat, errmsg), 6))
    if (ok(sxl_particles_normalize(self%raw(), twiss%raw(), emittances, long(size(found, 1)), &
                                   found), stat, errmsg)) call move_alloc(found, values)
  end subroutine

  subroutine denormalize(self, twiss, emittances, values, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    type(sxl_table), intent(in) :: twiss
    real(c_double), intent(in) :: emittances(3), values(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (size(values, 2) /= 6) then
      call refuse('normalised coordinates have 6 columns, not '//decimal(size(values, 2)), &
                  stat, errmsg)
    else
      call check(sxl_particles_denormalize(self%raw(), twiss%raw(), emittances, &
                                           long(size(values, 1)), values), stat, errmsg)
    end if
  end subroutine

  pure integer function or_write(access)
    integer, intent(in), optional :: access
    or_write = SXL_WRITE
    if (present(access)) or_write = access
  end function

  ! Whether an array of `length` has one value for each particle.
  logical function fits(self, length, stat, errmsg)
    class(sxl_particles), intent(in) :: self
    integer, intent(in) :: length
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int64_t) :: particles
    fits = ok(sxl_particles_count(self%raw(), particles), stat, errmsg)
    if (.not. fits) return
    fits = particles == length
    if (.not. fits) call refuse('the array has '//trim(decimal(length))//' values for '// &
                                trim(decimal(int(particles)))//' particles', stat, errmsg)
  end function

  logical function is_derived(field)
    character(*), intent(in) :: field
    type(sxl_table) :: fields
    character(:), allocatable :: text
    integer :: row

    is_derived = .false.
    call sxl_list_fields(fields)
    do row = 1, fields%rows('name')
      call fields%get('name', text, row)
      if (text /= field) cycle
      call fields%get('kind', text, row)
      is_derived = text == 'derived'
    end do
    call fields%release()
  end function
end module sixlane_particles
