! The functions of the C library, as they are.
! Generated from include/sixlane.h by `python3 -m bindings.generate`; do not edit.
module sixlane_c
  use, intrinsic :: iso_c_binding
  use sixlane_constants
  implicit none

  abstract interface
    subroutine sxl_error_callback(user, message) bind(C)
      import
      type(c_ptr), value :: user
      character(kind=c_char), intent(in) :: message(*)
    end subroutine

    function sxl_sum_callback(user, count, values) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(inout) :: values(*)
      integer(c_int32_t) :: sxl_sum_callback
    end function

    subroutine sxl_element_function(user, count, variables, constants, parameter_count, &
        parameters, table_count, table) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int64_t), value :: count
      type(c_ptr), intent(inout) :: variables(*)
      real(c_double), intent(in) :: constants(*)
      integer(c_int64_t), value :: parameter_count
      real(c_double), intent(in) :: parameters(*)
      integer(c_int64_t), value :: table_count
      real(c_double), intent(in) :: table(*)
    end subroutine

    function sxl_element_callback(user, particles, turn) bind(C)
      import
      type(c_ptr), value :: user
      type(c_ptr), value :: particles
      integer(c_int64_t), value :: turn
      integer(c_int32_t) :: sxl_element_callback
    end function

    function sxl_progress_callback(user, turns_done, turns, alive) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int64_t), value :: turns_done
      integer(c_int64_t), value :: turns
      integer(c_int64_t), value :: alive
      integer(c_int32_t) :: sxl_progress_callback
    end function
  end interface

  interface
    function sxl_version() bind(C)
      import
      type(c_ptr) :: sxl_version
    end function

    function sxl_abi_major() bind(C)
      import
      integer(c_int32_t) :: sxl_abi_major
    end function

    function sxl_abi_minor() bind(C)
      import
      integer(c_int32_t) :: sxl_abi_minor
    end function

    function sxl_status_name(status) bind(C)
      import
      integer(c_int32_t), value :: status
      type(c_ptr) :: sxl_status_name
    end function

    function sxl_error_message() bind(C)
      import
      type(c_ptr) :: sxl_error_message
    end function

    subroutine sxl_table_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_table_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_table_count(self, count) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: sxl_table_count
    end function

    function sxl_table_identify(self, column, name, type, rank, shape) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: column
      type(c_ptr), intent(inout) :: name
      integer(c_int32_t), intent(inout) :: type
      integer(c_int32_t), intent(inout) :: rank
      type(c_ptr), intent(inout) :: shape
      integer(c_int32_t) :: sxl_table_identify
    end function

    function sxl_table_get_reals(self, name, values, count) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: values
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: sxl_table_get_reals
    end function

    function sxl_table_get_integers(self, name, values, count) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: values
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: sxl_table_get_integers
    end function

    function sxl_table_get_text(self, name, index, text) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: index
      type(c_ptr), intent(inout) :: text
      integer(c_int32_t) :: sxl_table_get_text
    end function

    function sxl_table_save_tfs(self, path, title) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      character(kind=c_char), intent(in) :: title(*)
      integer(c_int32_t) :: sxl_table_save_tfs
    end function

    function sxl_table_save(self, path) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t) :: sxl_table_save
    end function

    function sxl_table_load(path, table) bind(C)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: table
      integer(c_int32_t) :: sxl_table_load
    end function

    function sxl_table_load_csv(path, columns, optional, table) bind(C)
      import
      character(kind=c_char), intent(in) :: path(*)
      character(kind=c_char), intent(in) :: columns(*)
      character(kind=c_char), intent(in) :: optional(*)
      type(c_ptr), intent(inout) :: table
      integer(c_int32_t) :: sxl_table_load_csv
    end function

    function sxl_devices_list(list) bind(C)
      import
      type(c_ptr), intent(inout) :: list
      integer(c_int32_t) :: sxl_devices_list
    end function

    function sxl_controller_create(selection, controller) bind(C)
      import
      character(kind=c_char), intent(in) :: selection(*)
      type(c_ptr), intent(inout) :: controller
      integer(c_int32_t) :: sxl_controller_create
    end function

    subroutine sxl_controller_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_controller_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_controller_describe(self, devices) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: devices
      integer(c_int32_t) :: sxl_controller_describe
    end function

    function sxl_controller_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_controller_set_option
    end function

    function sxl_controller_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_controller_get_option
    end function

    function sxl_controller_get_opencl(self, context, device, queue) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: context
      type(c_ptr), intent(inout) :: device
      type(c_ptr), intent(inout) :: queue
      integer(c_int32_t) :: sxl_controller_get_opencl
    end function

    function sxl_controller_adopt_opencl(context, queue, controller) bind(C)
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_ptr), intent(inout) :: controller
      integer(c_int32_t) :: sxl_controller_adopt_opencl
    end function

    function sxl_controller_set_error_callback(self, callback, user) bind(C)
      import
      type(c_ptr), value :: self
      type(c_funptr), value :: callback
      type(c_ptr), value :: user
      integer(c_int32_t) :: sxl_controller_set_error_callback
    end function

    function sxl_controller_set_ranks(self, rank, size, sum, user) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t), value :: rank
      integer(c_int32_t), value :: size
      type(c_funptr), value :: sum
      type(c_ptr), value :: user
      integer(c_int32_t) :: sxl_controller_set_ranks
    end function

    function sxl_types_list(list) bind(C)
      import
      type(c_ptr), intent(inout) :: list
      integer(c_int32_t) :: sxl_types_list
    end function

    function sxl_types_describe(type, attributes) bind(C)
      import
      character(kind=c_char), intent(in) :: type(*)
      type(c_ptr), intent(inout) :: attributes
      integer(c_int32_t) :: sxl_types_describe
    end function

    function sxl_elements_create(elements) bind(C)
      import
      type(c_ptr), intent(inout) :: elements
      integer(c_int32_t) :: sxl_elements_create
    end function

    function sxl_elements_load(path, line, elements) bind(C)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: line
      type(c_ptr), intent(inout) :: elements
      integer(c_int32_t) :: sxl_elements_load
    end function

    function sxl_elements_parse(json, line, elements) bind(C)
      import
      character(kind=c_char), intent(in) :: json(*)
      type(c_ptr), value :: line
      type(c_ptr), intent(inout) :: elements
      integer(c_int32_t) :: sxl_elements_parse
    end function

    function sxl_elements_save(self, path) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t) :: sxl_elements_save
    end function

    function sxl_elements_copy(self, copy) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: copy
      integer(c_int32_t) :: sxl_elements_copy
    end function

    subroutine sxl_elements_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_elements_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_elements_count(self, count) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: sxl_elements_count
    end function

    function sxl_elements_define(self, type, name) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: type(*)
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t) :: sxl_elements_define
    end function

    function sxl_elements_load_kick_map(self, path, name) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t) :: sxl_elements_load_kick_map
    end function

    function sxl_elements_insert(self, index, type, name) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: index
      character(kind=c_char), intent(in) :: type(*)
      type(c_ptr), value :: name
      integer(c_int32_t) :: sxl_elements_insert
    end function

    function sxl_elements_append(self, type, name, index) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: type(*)
      type(c_ptr), value :: name
      integer(c_int64_t), intent(inout) :: index
      integer(c_int32_t) :: sxl_elements_append
    end function

    function sxl_elements_repeat(self, index, name) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: index
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t) :: sxl_elements_repeat
    end function

    function sxl_elements_remove(self, begin, end) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      integer(c_int32_t) :: sxl_elements_remove
    end function

    function sxl_elements_find(self, name, begin, index) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: begin
      integer(c_int64_t), intent(inout) :: index
      integer(c_int32_t) :: sxl_elements_find
    end function

    function sxl_elements_identify(self, index, name, type) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: index
      type(c_ptr), intent(inout) :: name
      type(c_ptr), intent(inout) :: type
      integer(c_int32_t) :: sxl_elements_identify
    end function

    function sxl_elements_get_type(self, name, type) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: type
      integer(c_int32_t) :: sxl_elements_get_type
    end function

    function sxl_elements_set_number(self, name, attribute, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: attribute(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_elements_set_number
    end function

    function sxl_elements_get_number(self, name, attribute, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: attribute(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_elements_get_number
    end function

    function sxl_elements_set_array(self, name, attribute, count, values) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: attribute(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: values(*)
      integer(c_int32_t) :: sxl_elements_set_array
    end function

    function sxl_elements_get_array(self, name, attribute, capacity, values, count) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: attribute(*)
      integer(c_int64_t), value :: capacity
      real(c_double), intent(inout) :: values(*)
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: sxl_elements_get_array
    end function

    function sxl_elements_set_text(self, name, attribute, text) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: attribute(*)
      character(kind=c_char), intent(in) :: text(*)
      integer(c_int32_t) :: sxl_elements_set_text
    end function

    function sxl_elements_get_text(self, name, attribute, text) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: attribute(*)
      type(c_ptr), intent(inout) :: text
      integer(c_int32_t) :: sxl_elements_get_text
    end function

    function sxl_elements_define_knob(self, name, expression) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: expression(*)
      integer(c_int32_t) :: sxl_elements_define_knob
    end function

    function sxl_elements_set_expression(self, name, expression) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: expression(*)
      integer(c_int32_t) :: sxl_elements_set_expression
    end function

    function sxl_elements_set_knob(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_elements_set_knob
    end function

    function sxl_elements_get_knob(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_elements_get_knob
    end function

    function sxl_elements_remove_knob(self, name) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t) :: sxl_elements_remove_knob
    end function

    function sxl_elements_copy_knobs(self, source) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: source
      integer(c_int32_t) :: sxl_elements_copy_knobs
    end function

    function sxl_elements_copy_expressions(self, name, source) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: source(*)
      integer(c_int32_t) :: sxl_elements_copy_expressions
    end function

    function sxl_elements_define_function(self, name, count, x, y) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(in) :: y(*)
      integer(c_int32_t) :: sxl_elements_define_function
    end function

    function sxl_elements_describe_knobs(self, name, knobs) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: name
      type(c_ptr), intent(inout) :: knobs
      integer(c_int32_t) :: sxl_elements_describe_knobs
    end function

    function sxl_elements_trace_knob(self, name, reached) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: reached
      integer(c_int32_t) :: sxl_elements_trace_knob
    end function

    function sxl_elements_set_reference(self, p0c, mass0, q0) bind(C)
      import
      type(c_ptr), value :: self
      real(c_double), value :: p0c
      real(c_double), value :: mass0
      real(c_double), value :: q0
      integer(c_int32_t) :: sxl_elements_set_reference
    end function

    function sxl_elements_get_reference(self, p0c, mass0, q0) bind(C)
      import
      type(c_ptr), value :: self
      real(c_double), intent(inout) :: p0c
      real(c_double), intent(inout) :: mass0
      real(c_double), intent(inout) :: q0
      integer(c_int32_t) :: sxl_elements_get_reference
    end function

    function sxl_elements_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_elements_set_option
    end function

    function sxl_elements_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_elements_get_option
    end function

    function sxl_elements_configure_radiation(self, model) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: model(*)
      integer(c_int32_t) :: sxl_elements_configure_radiation
    end function

    function sxl_elements_taper(self) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t) :: sxl_elements_taper
    end function

    function sxl_elements_set_model(self, part, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: part(*)
      character(kind=c_char), intent(in) :: value(*)
      integer(c_int32_t) :: sxl_elements_set_model
    end function

    function sxl_elements_get_model(self, part, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: part(*)
      type(c_ptr), intent(inout) :: value
      integer(c_int32_t) :: sxl_elements_get_model
    end function

    function sxl_elements_describe(self, places) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: places
      integer(c_int32_t) :: sxl_elements_describe
    end function

    function sxl_elements_summarize(self, summary) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: summary
      integer(c_int32_t) :: sxl_elements_summarize
    end function

    function sxl_elements_select(self, name, type, family, selection) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: name
      type(c_ptr), value :: type
      type(c_ptr), value :: family
      type(c_ptr), intent(inout) :: selection
      integer(c_int32_t) :: sxl_elements_select
    end function

    function sxl_elements_get_selected(self, selection, attribute, count, values) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: selection
      character(kind=c_char), intent(in) :: attribute(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(inout) :: values(*)
      integer(c_int32_t) :: sxl_elements_get_selected
    end function

    function sxl_elements_set_selected(self, selection, attribute, count, values) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: selection
      character(kind=c_char), intent(in) :: attribute(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: values(*)
      integer(c_int32_t) :: sxl_elements_set_selected
    end function

    function sxl_elements_set_selected_text(self, selection, attribute, text) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: selection
      character(kind=c_char), intent(in) :: attribute(*)
      character(kind=c_char), intent(in) :: text(*)
      integer(c_int32_t) :: sxl_elements_set_selected_text
    end function

    function sxl_elements_survey(self, place, x0, y0, z0, theta0, phi0, psi0, survey) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: place
      real(c_double), value :: x0
      real(c_double), value :: y0
      real(c_double), value :: z0
      real(c_double), value :: theta0
      real(c_double), value :: phi0
      real(c_double), value :: psi0
      type(c_ptr), intent(inout) :: survey
      integer(c_int32_t) :: sxl_elements_survey
    end function

    function sxl_elements_cycle(self, place, cycled) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: place
      type(c_ptr), intent(inout) :: cycled
      integer(c_int32_t) :: sxl_elements_cycle
    end function

    function sxl_elements_reverse(self, retrace, reversed) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t), value :: retrace
      type(c_ptr), intent(inout) :: reversed
      integer(c_int32_t) :: sxl_elements_reverse
    end function

    function sxl_elements_slice(self, selection, style, count, max_length) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: selection
      character(kind=c_char), intent(in) :: style(*)
      integer(c_int64_t), value :: count
      real(c_double), value :: max_length
      integer(c_int32_t) :: sxl_elements_slice
    end function

    function sxl_elements_cut(self, count, s) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: s(*)
      integer(c_int32_t) :: sxl_elements_cut
    end function

    function sxl_elements_place_at(self, s, name, index) bind(C)
      import
      type(c_ptr), value :: self
      real(c_double), value :: s
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(inout) :: index
      integer(c_int32_t) :: sxl_elements_place_at
    end function

    function sxl_fields_list(list) bind(C)
      import
      type(c_ptr), intent(inout) :: list
      integer(c_int32_t) :: sxl_fields_list
    end function

    function sxl_particles_create(count, p0c, mass0, q0, particles) bind(C)
      import
      integer(c_int64_t), value :: count
      real(c_double), value :: p0c
      real(c_double), value :: mass0
      real(c_double), value :: q0
      type(c_ptr), intent(inout) :: particles
      integer(c_int32_t) :: sxl_particles_create
    end function

    function sxl_particles_load(path, p0c, mass0, q0, particles) bind(C)
      import
      character(kind=c_char), intent(in) :: path(*)
      real(c_double), value :: p0c
      real(c_double), value :: mass0
      real(c_double), value :: q0
      type(c_ptr), intent(inout) :: particles
      integer(c_int32_t) :: sxl_particles_load
    end function

    function sxl_particles_save(self, path) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t) :: sxl_particles_save
    end function

    function sxl_particles_copy(self, copy) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: copy
      integer(c_int32_t) :: sxl_particles_copy
    end function

    subroutine sxl_particles_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_particles_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_particles_count(self, count) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: sxl_particles_count
    end function

    function sxl_particles_get_species(self, mass0, q0) bind(C)
      import
      type(c_ptr), value :: self
      real(c_double), intent(inout) :: mass0
      real(c_double), intent(inout) :: q0
      integer(c_int32_t) :: sxl_particles_get_species
    end function

    function sxl_particles_view_reals(self, field, access, values) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int32_t), value :: access
      type(c_ptr), intent(inout) :: values
      integer(c_int32_t) :: sxl_particles_view_reals
    end function

    function sxl_particles_view_integers(self, field, access, values) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int32_t), value :: access
      type(c_ptr), intent(inout) :: values
      integer(c_int32_t) :: sxl_particles_view_integers
    end function

    function sxl_particles_end_view(self, field, access) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int32_t), value :: access
      integer(c_int32_t) :: sxl_particles_end_view
    end function

    function sxl_particles_derive(self, field, count, values) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(inout) :: values(*)
      integer(c_int32_t) :: sxl_particles_derive
    end function

    function sxl_particles_view_device(self, controller, field, access, memory, offset) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: controller
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int32_t), value :: access
      type(c_ptr), intent(inout) :: memory
      integer(c_int64_t), intent(inout) :: offset
      integer(c_int32_t) :: sxl_particles_view_device
    end function

    function sxl_particles_map(self, access, capacity, addresses) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t), value :: access
      integer(c_int64_t), value :: capacity
      type(c_ptr), intent(inout) :: addresses(*)
      integer(c_int32_t) :: sxl_particles_map
    end function

    function sxl_particles_unmap(self) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t) :: sxl_particles_unmap
    end function

    function sxl_particles_wrap(self, field, values) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: field(*)
      type(c_ptr), value :: values
      integer(c_int32_t) :: sxl_particles_wrap
    end function

    function sxl_particles_wrap_device(self, field, address) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: field(*)
      type(c_ptr), value :: address
      integer(c_int32_t) :: sxl_particles_wrap_device
    end function

    function sxl_array_allocate(bytes, array) bind(C)
      import
      integer(c_int64_t), value :: bytes
      type(c_ptr), intent(inout) :: array
      integer(c_int32_t) :: sxl_array_allocate
    end function

    subroutine sxl_array_free(array) bind(C)
      import
      type(c_ptr), value :: array
    end subroutine

    function sxl_particles_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_particles_set_option
    end function

    function sxl_particles_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_particles_get_option
    end function

    function sxl_particles_push(self, field) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: field
      integer(c_int32_t) :: sxl_particles_push
    end function

    function sxl_particles_collect(self, field) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: field
      integer(c_int32_t) :: sxl_particles_collect
    end function

    function sxl_element_random(variables, index, draw) bind(C)
      import
      type(c_ptr), intent(inout) :: variables(*)
      integer(c_int64_t), value :: index
      integer(c_int64_t), value :: draw
      real(c_double) :: sxl_element_random
    end function

    subroutine sxl_element_emit(variables, index, px, py, delta, mass_ratio, charge_ratio) bind(C)
      import
      type(c_ptr), intent(inout) :: variables(*)
      integer(c_int64_t), value :: index
      real(c_double), value :: px
      real(c_double), value :: py
      real(c_double), value :: delta
      real(c_double), value :: mass_ratio
      real(c_double), value :: charge_ratio
    end subroutine

    function sxl_elements_set_function(self, name, function, user) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      type(c_funptr), value :: function
      type(c_ptr), value :: user
      integer(c_int32_t) :: sxl_elements_set_function
    end function

    function sxl_elements_set_callback(self, name, callback, user) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      type(c_funptr), value :: callback
      type(c_ptr), value :: user
      integer(c_int32_t) :: sxl_elements_set_callback
    end function

    pure function sxl_math_sin(x) bind(C)
      import
      real(c_double), value :: x
      real(c_double) :: sxl_math_sin
    end function

    pure function sxl_math_cos(x) bind(C)
      import
      real(c_double), value :: x
      real(c_double) :: sxl_math_cos
    end function

    pure function sxl_math_exp(x) bind(C)
      import
      real(c_double), value :: x
      real(c_double) :: sxl_math_exp
    end function

    pure function sxl_math_log(x) bind(C)
      import
      real(c_double), value :: x
      real(c_double) :: sxl_math_log
    end function

    pure function sxl_math_atan2(y, x) bind(C)
      import
      real(c_double), value :: y
      real(c_double), value :: x
      real(c_double) :: sxl_math_atan2
    end function

    function sxl_job_create(controller, elements, particles, job) bind(C)
      import
      type(c_ptr), value :: controller
      type(c_ptr), value :: elements
      type(c_ptr), value :: particles
      type(c_ptr), intent(inout) :: job
      integer(c_int32_t) :: sxl_job_create
    end function

    subroutine sxl_job_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_job_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_job_add_particles(self, particles, set) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: particles
      integer(c_int64_t), intent(inout) :: set
      integer(c_int32_t) :: sxl_job_add_particles
    end function

    function sxl_job_add_variant(self, elements, variant) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: elements
      integer(c_int64_t), intent(inout) :: variant
      integer(c_int32_t) :: sxl_job_add_variant
    end function

    function sxl_job_get_elements(self, variant, elements) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: variant
      type(c_ptr), intent(inout) :: elements
      integer(c_int32_t) :: sxl_job_get_elements
    end function

    function sxl_job_get_particles(self, set, particles) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      type(c_ptr), intent(inout) :: particles
      integer(c_int32_t) :: sxl_job_get_particles
    end function

    function sxl_job_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_job_set_option
    end function

    function sxl_job_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_job_get_option
    end function

    function sxl_job_track(self, turns) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: turns
      integer(c_int32_t) :: sxl_job_track
    end function

    function sxl_job_track_until(self, turn) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: turn
      integer(c_int32_t) :: sxl_job_track_until
    end function

    function sxl_job_track_range(self, begin, end, finish_turn) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      integer(c_int32_t), value :: finish_turn
      integer(c_int32_t) :: sxl_job_track_range
    end function

    function sxl_job_trace(self, begin, end, finish_turn) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      integer(c_int32_t), value :: finish_turn
      integer(c_int32_t) :: sxl_job_trace
    end function

    function sxl_job_track_tangents(self, set, turns, knobs, tangents) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      integer(c_int64_t), value :: turns
      character(kind=c_char), intent(in) :: knobs(*)
      type(c_ptr), intent(inout) :: tangents
      integer(c_int32_t) :: sxl_job_track_tangents
    end function

    function sxl_job_set_progress_callback(self, callback, user) bind(C)
      import
      type(c_ptr), value :: self
      type(c_funptr), value :: callback
      type(c_ptr), value :: user
      integer(c_int32_t) :: sxl_job_set_progress_callback
    end function

    function sxl_job_cancel(self) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t) :: sxl_job_cancel
    end function

    function sxl_job_get_trace(self, set, trace) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      type(c_ptr), intent(inout) :: trace
      integer(c_int32_t) :: sxl_job_get_trace
    end function

    function sxl_job_get_record(self, set, index, record) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      integer(c_int64_t), value :: index
      type(c_ptr), intent(inout) :: record
      integer(c_int32_t) :: sxl_job_get_record
    end function

    function sxl_job_get_samples(self, set, count, places, begin, end, samples) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(in) :: places(*)
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      type(c_ptr), intent(inout) :: samples
      integer(c_int32_t) :: sxl_job_get_samples
    end function

    function sxl_job_clear_records(self) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t) :: sxl_job_clear_records
    end function

    function sxl_job_get_profile(self, profile) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: profile
      integer(c_int32_t) :: sxl_job_get_profile
    end function

    function sxl_job_clear_profile(self) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t) :: sxl_job_clear_profile
    end function

    function sxl_job_save(self, path, note) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: note
      integer(c_int32_t) :: sxl_job_save
    end function

    function sxl_job_load(controller, path, job, contents) bind(C)
      import
      type(c_ptr), value :: controller
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: job
      type(c_ptr), intent(inout) :: contents
      integer(c_int32_t) :: sxl_job_load
    end function

    function sxl_optics_create(elements, optics) bind(C)
      import
      type(c_ptr), value :: elements
      type(c_ptr), intent(inout) :: optics
      integer(c_int32_t) :: sxl_optics_create
    end function

    subroutine sxl_optics_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_optics_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_optics_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_optics_set_option
    end function

    function sxl_optics_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_optics_get_option
    end function

    function sxl_optics_set_initial(self, twiss, row) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: twiss
      integer(c_int64_t), value :: row
      integer(c_int32_t) :: sxl_optics_set_initial
    end function

    function sxl_optics_set_positions(self, count, s) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: s(*)
      integer(c_int32_t) :: sxl_optics_set_positions
    end function

    function sxl_optics_compute(self, twiss) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: twiss
      integer(c_int32_t) :: sxl_optics_compute
    end function

    function sxl_particles_normalize(self, twiss, emittances, count, values) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: twiss
      real(c_double), intent(in) :: emittances(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(inout) :: values(*)
      integer(c_int32_t) :: sxl_particles_normalize
    end function

    function sxl_particles_denormalize(self, twiss, emittances, count, values) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: twiss
      real(c_double), intent(in) :: emittances(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: values(*)
      integer(c_int32_t) :: sxl_particles_denormalize
    end function

    function sxl_elements_check(self, findings) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: findings
      integer(c_int32_t) :: sxl_elements_check
    end function

    function sxl_elements_place_space_charge(self, model, count, nemitt_x, nemitt_y, sigma_delta) &
        bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: model(*)
      integer(c_int64_t), value :: count
      real(c_double), value :: nemitt_x
      real(c_double), value :: nemitt_y
      real(c_double), value :: sigma_delta
      integer(c_int32_t) :: sxl_elements_place_space_charge
    end function

    function sxl_elements_take_optics(self, name, optics) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: optics
      integer(c_int32_t) :: sxl_elements_take_optics
    end function

    function sxl_optics_compute_response(self, values, parameters, response) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: values(*)
      character(kind=c_char), intent(in) :: parameters(*)
      type(c_ptr), intent(inout) :: response
      integer(c_int32_t) :: sxl_optics_compute_response
    end function

    function sxl_match_create(match) bind(C)
      import
      type(c_ptr), intent(inout) :: match
      integer(c_int32_t) :: sxl_match_create
    end function

    subroutine sxl_match_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_match_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_match_add_line(self, optics, name) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: optics
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t) :: sxl_match_add_line
    end function

    function sxl_match_add_variable(self, variable) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: variable(*)
      integer(c_int32_t) :: sxl_match_add_variable
    end function

    function sxl_match_add_target(self, target) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: target(*)
      integer(c_int32_t) :: sxl_match_add_target
    end function

    function sxl_match_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_match_set_option
    end function

    function sxl_match_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_match_get_option
    end function

    function sxl_match_solve(self, progress, user, result) bind(C)
      import
      type(c_ptr), value :: self
      type(c_funptr), value :: progress
      type(c_ptr), value :: user
      type(c_ptr), intent(inout) :: result
      integer(c_int32_t) :: sxl_match_solve
    end function

    function sxl_match_make_knob(self, name, before, after, progress, user, result) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: before
      real(c_double), value :: after
      type(c_funptr), value :: progress
      type(c_ptr), value :: user
      type(c_ptr), intent(inout) :: result
      integer(c_int32_t) :: sxl_match_make_knob
    end function

    function sxl_match_evaluate(self, count, values, with_jacobian, result) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: values(*)
      integer(c_int32_t), value :: with_jacobian
      type(c_ptr), intent(inout) :: result
      integer(c_int32_t) :: sxl_match_evaluate
    end function

    function sxl_match_apply(self, count, values) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: values(*)
      integer(c_int32_t) :: sxl_match_apply
    end function

    function sxl_taylor_map_compute(optics, order, knobs, knob_order, progress, user, map) bind(C)
      import
      type(c_ptr), value :: optics
      integer(c_int32_t), value :: order
      character(kind=c_char), intent(in) :: knobs(*)
      integer(c_int32_t), value :: knob_order
      type(c_funptr), value :: progress
      type(c_ptr), value :: user
      type(c_ptr), intent(inout) :: map
      integer(c_int32_t) :: sxl_taylor_map_compute
    end function

    subroutine sxl_taylor_map_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_taylor_map_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_taylor_map_describe(self, description) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: description
      integer(c_int32_t) :: sxl_taylor_map_describe
    end function

    function sxl_taylor_map_list_terms(self, terms) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: terms
      integer(c_int32_t) :: sxl_taylor_map_list_terms
    end function

    function sxl_taylor_map_get_coefficient(self, coordinate, count, powers, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: coordinate(*)
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(in) :: powers(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_taylor_map_get_coefficient
    end function

    function sxl_taylor_map_evaluate(self, knob_count, knob_values, count, points, images) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: knob_count
      real(c_double), intent(in) :: knob_values(*)
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: points(*)
      real(c_double), intent(inout) :: images(*)
      integer(c_int32_t) :: sxl_taylor_map_evaluate
    end function

    function sxl_taylor_map_track(self, knob_count, knob_values, particles) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: knob_count
      real(c_double), intent(in) :: knob_values(*)
      type(c_ptr), value :: particles
      integer(c_int32_t) :: sxl_taylor_map_track
    end function

    function sxl_taylor_map_compose(self, second, progress, user, map) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: second
      type(c_funptr), value :: progress
      type(c_ptr), value :: user
      type(c_ptr), intent(inout) :: map
      integer(c_int32_t) :: sxl_taylor_map_compose
    end function

    function sxl_taylor_map_invert(self, progress, user, inverse) bind(C)
      import
      type(c_ptr), value :: self
      type(c_funptr), value :: progress
      type(c_ptr), value :: user
      type(c_ptr), intent(inout) :: inverse
      integer(c_int32_t) :: sxl_taylor_map_invert
    end function

    function sxl_taylor_map_save(self, path) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t) :: sxl_taylor_map_save
    end function

    function sxl_taylor_map_load(path, map) bind(C)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: map
      integer(c_int32_t) :: sxl_taylor_map_load
    end function

    function sxl_taylor_map_compute_normal_form(self, normal_form) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: normal_form
      integer(c_int32_t) :: sxl_taylor_map_compute_normal_form
    end function

    function sxl_optics_compute_driving_terms(self, names, terms) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: names(*)
      type(c_ptr), intent(inout) :: terms
      integer(c_int32_t) :: sxl_optics_compute_driving_terms
    end function

    function sxl_source_create(shape, p0c, mass0, q0, source) bind(C)
      import
      character(kind=c_char), intent(in) :: shape(*)
      real(c_double), value :: p0c
      real(c_double), value :: mass0
      real(c_double), value :: q0
      type(c_ptr), intent(inout) :: source
      integer(c_int32_t) :: sxl_source_create
    end function

    subroutine sxl_source_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_source_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_source_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_source_set_option
    end function

    function sxl_source_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_source_get_option
    end function

    function sxl_source_match(self, optics, index) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: optics
      integer(c_int64_t), value :: index
      integer(c_int32_t) :: sxl_source_match
    end function

    function sxl_source_generate(self, controller, begin, end, particles) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: controller
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      type(c_ptr), intent(inout) :: particles
      integer(c_int32_t) :: sxl_source_generate
    end function

    function sxl_particles_create_slots(self, capacity, slots) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: capacity
      type(c_ptr), intent(inout) :: slots
      integer(c_int32_t) :: sxl_particles_create_slots
    end function

    function sxl_job_inject(self, set, source, begin, end, turn) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      type(c_ptr), value :: source
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      integer(c_int64_t), value :: turn
      integer(c_int32_t) :: sxl_job_inject
    end function

    function sxl_job_inject_particles(self, set, particles, first_id, index, turn) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      type(c_ptr), value :: particles
      integer(c_int64_t), value :: first_id
      integer(c_int64_t), value :: index
      integer(c_int64_t), value :: turn
      integer(c_int32_t) :: sxl_job_inject_particles
    end function

    function sxl_job_finish(self, turn) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: turn
      integer(c_int32_t) :: sxl_job_finish
    end function

    function sxl_job_get_census(self, set, census) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      type(c_ptr), intent(inout) :: census
      integer(c_int32_t) :: sxl_job_get_census
    end function

    function sxl_job_get_finished(self, set, particles) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      type(c_ptr), intent(inout) :: particles
      integer(c_int32_t) :: sxl_job_get_finished
    end function

    function sxl_job_add_histogram_axis(self, set, field, low, high, bins) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      character(kind=c_char), intent(in) :: field(*)
      real(c_double), value :: low
      real(c_double), value :: high
      integer(c_int64_t), value :: bins
      integer(c_int32_t) :: sxl_job_add_histogram_axis
    end function

    function sxl_job_get_histogram(self, set, histogram) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: set
      type(c_ptr), intent(inout) :: histogram
      integer(c_int32_t) :: sxl_job_get_histogram
    end function

    function sxl_study_create(kind, elements, study) bind(C)
      import
      character(kind=c_char), intent(in) :: kind(*)
      type(c_ptr), value :: elements
      type(c_ptr), intent(inout) :: study
      integer(c_int32_t) :: sxl_study_create
    end function

    subroutine sxl_study_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_study_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_study_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_study_set_option
    end function

    function sxl_study_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_study_get_option
    end function

    function sxl_study_add_variant(self, elements, variant) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: elements
      integer(c_int64_t), intent(inout) :: variant
      integer(c_int32_t) :: sxl_study_add_variant
    end function

    function sxl_study_set_particles(self, particles) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: particles
      integer(c_int32_t) :: sxl_study_set_particles
    end function

    function sxl_study_set_source(self, source, begin, end) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: source
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      integer(c_int32_t) :: sxl_study_set_source
    end function

    function sxl_study_run(self, controller, checkpoint, progress, user, result) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), value :: controller
      type(c_ptr), value :: checkpoint
      type(c_funptr), value :: progress
      type(c_ptr), value :: user
      type(c_ptr), intent(inout) :: result
      integer(c_int32_t) :: sxl_study_run
    end function

    function sxl_charges_create(controller, count, positions, values, charges) bind(C)
      import
      type(c_ptr), value :: controller
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: positions(*)
      real(c_double), intent(in) :: values(*)
      type(c_ptr), intent(inout) :: charges
      integer(c_int32_t) :: sxl_charges_create
    end function

    subroutine sxl_charges_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_charges_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_charges_set_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_charges_set_option
    end function

    function sxl_charges_get_option(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout) :: value
      integer(c_int32_t) :: sxl_charges_get_option
    end function

    function sxl_charges_compute_field(self, count, places, field) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: places(*)
      type(c_ptr), intent(inout) :: field
      integer(c_int32_t) :: sxl_charges_compute_field
    end function

    function sxl_charges_trace_lines(self, count, seeds, bounds, lines) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: seeds(*)
      real(c_double), intent(in) :: bounds(*)
      type(c_ptr), intent(inout) :: lines
      integer(c_int32_t) :: sxl_charges_trace_lines
    end function

    function sxl_poisson_create(controller, dimensions, nx, ny, nz, poisson) bind(C)
      import
      type(c_ptr), value :: controller
      integer(c_int32_t), value :: dimensions
      integer(c_int64_t), value :: nx
      integer(c_int64_t), value :: ny
      integer(c_int64_t), value :: nz
      type(c_ptr), intent(inout) :: poisson
      integer(c_int32_t) :: sxl_poisson_create
    end function

    subroutine sxl_poisson_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_poisson_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_poisson_solve(self, dx, dy, dz, count, charges, solution) bind(C)
      import
      type(c_ptr), value :: self
      real(c_double), value :: dx
      real(c_double), value :: dy
      real(c_double), value :: dz
      integer(c_int64_t), value :: count
      real(c_double), intent(in) :: charges(*)
      type(c_ptr), intent(inout) :: solution
      integer(c_int32_t) :: sxl_poisson_solve
    end function

    function sxl_program_create(controller, source, options, program) bind(C)
      import
      type(c_ptr), value :: controller
      type(c_ptr), value :: source
      type(c_ptr), value :: options
      type(c_ptr), intent(inout) :: program
      integer(c_int32_t) :: sxl_program_create
    end function

    subroutine sxl_program_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_program_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_program_define(self, name, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: value(*)
      integer(c_int32_t) :: sxl_program_define
    end function

    function sxl_program_build(self) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t) :: sxl_program_build
    end function

    function sxl_program_get_log(self, log) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: log
      integer(c_int32_t) :: sxl_program_get_log
    end function

    function sxl_program_save(self, path) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t) :: sxl_program_save
    end function

    function sxl_program_load(self, path, rebuilt) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int32_t), intent(inout) :: rebuilt
      integer(c_int32_t) :: sxl_program_load
    end function

    function sxl_program_describe(self, kernels) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: kernels
      integer(c_int32_t) :: sxl_program_describe
    end function

    function sxl_buffer_create(controller, type, count, buffer) bind(C)
      import
      type(c_ptr), value :: controller
      character(kind=c_char), intent(in) :: type(*)
      integer(c_int64_t), value :: count
      type(c_ptr), intent(inout) :: buffer
      integer(c_int32_t) :: sxl_buffer_create
    end function

    subroutine sxl_buffer_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_buffer_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_buffer_identify(self, type, count) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: type
      integer(c_int64_t), intent(inout) :: count
      integer(c_int32_t) :: sxl_buffer_identify
    end function

    function sxl_buffer_get_opencl(self, memory) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: memory
      integer(c_int32_t) :: sxl_buffer_get_opencl
    end function

    function sxl_buffer_write(self, begin, end, values) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      type(c_ptr), value :: values
      integer(c_int32_t) :: sxl_buffer_write
    end function

    function sxl_buffer_read(self, begin, end, values) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      type(c_ptr), value :: values
      integer(c_int32_t) :: sxl_buffer_read
    end function

    function sxl_buffer_fill(self, begin, end, value) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      type(c_ptr), value :: value
      integer(c_int32_t) :: sxl_buffer_fill
    end function

    function sxl_buffer_copy(self, begin, end, target, at) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), value :: begin
      integer(c_int64_t), value :: end
      type(c_ptr), value :: target
      integer(c_int64_t), value :: at
      integer(c_int32_t) :: sxl_buffer_copy
    end function

    function sxl_buffer_get_profile(self, profile) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: profile
      integer(c_int32_t) :: sxl_buffer_get_profile
    end function

    function sxl_kernel_create(program, name, kernel) bind(C)
      import
      type(c_ptr), value :: program
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: kernel
      integer(c_int32_t) :: sxl_kernel_create
    end function

    subroutine sxl_kernel_retain(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    subroutine sxl_kernel_release(self) bind(C)
      import
      type(c_ptr), value :: self
    end subroutine

    function sxl_kernel_describe(self, parameters) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: parameters
      integer(c_int32_t) :: sxl_kernel_describe
    end function

    function sxl_kernel_set_integer(self, parameter, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: parameter(*)
      integer(c_int64_t), value :: value
      integer(c_int32_t) :: sxl_kernel_set_integer
    end function

    function sxl_kernel_set_real(self, parameter, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: parameter(*)
      real(c_double), value :: value
      integer(c_int32_t) :: sxl_kernel_set_real
    end function

    function sxl_kernel_set_bytes(self, parameter, bytes, value) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: parameter(*)
      integer(c_int64_t), value :: bytes
      type(c_ptr), value :: value
      integer(c_int32_t) :: sxl_kernel_set_bytes
    end function

    function sxl_kernel_set_buffer(self, parameter, buffer) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: parameter(*)
      type(c_ptr), value :: buffer
      integer(c_int32_t) :: sxl_kernel_set_buffer
    end function

    function sxl_kernel_set_local(self, parameter, bytes) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: parameter(*)
      integer(c_int64_t), value :: bytes
      integer(c_int32_t) :: sxl_kernel_set_local
    end function

    function sxl_kernel_set_field(self, parameter, particles, field) bind(C)
      import
      type(c_ptr), value :: self
      character(kind=c_char), intent(in) :: parameter(*)
      type(c_ptr), value :: particles
      character(kind=c_char), intent(in) :: field(*)
      integer(c_int32_t) :: sxl_kernel_set_field
    end function

    function sxl_kernel_set_work_group(self, dimensions, sizes) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t), value :: dimensions
      integer(c_int64_t), intent(in) :: sizes(*)
      integer(c_int32_t) :: sxl_kernel_set_work_group
    end function

    function sxl_kernel_get_work_group(self, sizes, largest, multiple) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int64_t), intent(inout) :: sizes(*)
      integer(c_int64_t), intent(inout) :: largest
      integer(c_int64_t), intent(inout) :: multiple
      integer(c_int32_t) :: sxl_kernel_get_work_group
    end function

    function sxl_kernel_launch(self, dimensions, sizes) bind(C)
      import
      type(c_ptr), value :: self
      integer(c_int32_t), value :: dimensions
      integer(c_int64_t), intent(in) :: sizes(*)
      integer(c_int32_t) :: sxl_kernel_launch
    end function

    function sxl_kernel_get_profile(self, profile) bind(C)
      import
      type(c_ptr), value :: self
      type(c_ptr), intent(inout) :: profile
      integer(c_int32_t) :: sxl_kernel_get_profile
    end function
  end interface
end module sixlane_c
