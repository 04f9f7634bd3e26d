# Generated from include/sixlane.h by `python3 -m bindings.generate`; do not edit.

abstract type sxl_table end
abstract type sxl_controller end
abstract type sxl_elements end
abstract type sxl_particles end
abstract type sxl_job end
abstract type sxl_optics end
abstract type sxl_match end
abstract type sxl_taylor_map end
abstract type sxl_source end
abstract type sxl_study end
abstract type sxl_charges end
abstract type sxl_poisson end
abstract type sxl_program end
abstract type sxl_buffer end
abstract type sxl_kernel end

const SXL_OK = Int32(0)
const SXL_ERROR_ARGUMENT = Int32(1)
const SXL_ERROR_NOT_FOUND = Int32(2)
const SXL_ERROR_MEMORY = Int32(3)
const SXL_ERROR_FILE = Int32(4)
const SXL_ERROR_FORMAT = Int32(5)
const SXL_ERROR_UNSUPPORTED = Int32(6)
const SXL_ERROR_DEVICE = Int32(7)
const SXL_ERROR_BUSY = Int32(8)
const SXL_CANCELLED = Int32(9)
const SXL_ERROR_NO_SOLUTION = Int32(10)
const SXL_REAL = Int32(1)
const SXL_INTEGER = Int32(2)
const SXL_TEXT = Int32(3)
const SXL_STATE_ALIVE = Int32(1)
const SXL_STATE_APERTURE = Int32(0)
const SXL_STATE_GLOBAL_LIMIT = Int32(-1)
const SXL_STATE_LONGITUDINAL_LIMIT = Int32(-2)
const SXL_STATE_UNPHYSICAL = Int32(-3)
const SXL_STATE_DECAYED = Int32(-4)
const SXL_STATE_STRIPPED = Int32(-5)
const SXL_STATE_MASSLESS = Int32(-6)
const SXL_STATE_BACKWARD = Int32(-7)
const SXL_STATE_OUTSIDE_MAP = Int32(-11)
const SXL_STATE_EMITTING = Int32(-63)
const SXL_STATE_ABSENT = Int32(-999999999)
const SXL_READ = Int32(1)
const SXL_WRITE = Int32(2)
const SXL_DEVICE_READ = Int32(3)
const SXL_DEVICE_WRITE = Int32(4)
const SXL_VARIABLE_X = Int32(0)
const SXL_VARIABLE_PX = Int32(1)
const SXL_VARIABLE_Y = Int32(2)
const SXL_VARIABLE_PY = Int32(3)
const SXL_VARIABLE_ZETA = Int32(4)
const SXL_VARIABLE_DELTA = Int32(5)
const SXL_VARIABLE_P0C = Int32(6)
const SXL_VARIABLE_CHI = Int32(7)
const SXL_VARIABLE_BETA0 = Int32(8)
const SXL_VARIABLE_STATE = Int32(9)
const SXL_VARIABLE_MASS_RATIO = Int32(10)
const SXL_CONSTANT_MASS0 = Int32(0)
const SXL_CONSTANT_Q0 = Int32(1)
const SXL_CONSTANT_TURN = Int32(2)
const SXL_OWN_ELEMENT = Int32(-1)

macro sxl_error_callback(f)
    return c_function(
        f,
        Cvoid,
        Ptr{Cvoid},
        Cstring,
    )
end

macro sxl_sum_callback(f)
    return c_function(
        f,
        Int32,
        Ptr{Cvoid},
        Int64,
        Ptr{Int64},
    )
end

macro sxl_element_function(f)
    return c_function(
        f,
        Cvoid,
        Ptr{Cvoid},
        Int64,
        Ptr{Ptr{Float64}},
        Ptr{Float64},
        Int64,
        Ptr{Float64},
        Int64,
        Ptr{Float64},
    )
end

macro sxl_element_callback(f)
    return c_function(
        f,
        Int32,
        Ptr{Cvoid},
        Ptr{sxl_particles},
        Int64,
    )
end

macro sxl_progress_callback(f)
    return c_function(
        f,
        Int32,
        Ptr{Cvoid},
        Int64,
        Int64,
        Int64,
    )
end

function sxl_version()
    @ccall gc_safe = true library.sxl_version()::Cstring
end

function sxl_abi_major()
    @ccall gc_safe = true library.sxl_abi_major()::Int32
end

function sxl_abi_minor()
    @ccall gc_safe = true library.sxl_abi_minor()::Int32
end

function sxl_status_name(status)
    @ccall gc_safe = true library.sxl_status_name(
        status::Int32,
    )::Cstring
end

function sxl_error_message()
    @ccall gc_safe = true library.sxl_error_message()::Cstring
end

function sxl_table_retain(table)
    @ccall gc_safe = true library.sxl_table_retain(
        table::Ptr{sxl_table},
    )::Cvoid
end

function sxl_table_release(table)
    @ccall gc_safe = true library.sxl_table_release(
        table::Ptr{sxl_table},
    )::Cvoid
end

function sxl_table_count(table, count)
    status = @ccall gc_safe = true library.sxl_table_count(
        table::Ptr{sxl_table},
        count::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_table_identify(table, column, name, type, rank, shape)
    status = @ccall gc_safe = true library.sxl_table_identify(
        table::Ptr{sxl_table},
        column::Int64,
        name::Ptr{Cstring},
        type::Ptr{Int32},
        rank::Ptr{Int32},
        shape::Ptr{Ptr{Int64}},
    )::Int32
    return check(status)
end

function sxl_table_get_reals(table, name, values, count)
    status = @ccall gc_safe = true library.sxl_table_get_reals(
        table::Ptr{sxl_table},
        name::Cstring,
        values::Ptr{Ptr{Float64}},
        count::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_table_get_integers(table, name, values, count)
    status = @ccall gc_safe = true library.sxl_table_get_integers(
        table::Ptr{sxl_table},
        name::Cstring,
        values::Ptr{Ptr{Int64}},
        count::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_table_get_text(table, name, index, text)
    status = @ccall gc_safe = true library.sxl_table_get_text(
        table::Ptr{sxl_table},
        name::Cstring,
        index::Int64,
        text::Ptr{Cstring},
    )::Int32
    return check(status)
end

function sxl_table_save_tfs(table, path, title)
    status = @ccall gc_safe = true library.sxl_table_save_tfs(
        table::Ptr{sxl_table},
        path::Cstring,
        title::Cstring,
    )::Int32
    return check(status)
end

function sxl_table_save(table, path)
    status = @ccall gc_safe = true library.sxl_table_save(
        table::Ptr{sxl_table},
        path::Cstring,
    )::Int32
    return check(status)
end

function sxl_table_load(path, table)
    status = @ccall gc_safe = true library.sxl_table_load(
        path::Cstring,
        table::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_table_load_csv(path, columns, optional, table)
    status = @ccall gc_safe = true library.sxl_table_load_csv(
        path::Cstring,
        columns::Cstring,
        optional::Cstring,
        table::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_devices_list(list)
    status = @ccall gc_safe = true library.sxl_devices_list(
        list::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_controller_create(selection, controller)
    status = @ccall gc_safe = true library.sxl_controller_create(
        selection::Cstring,
        controller::Ptr{Ptr{sxl_controller}},
    )::Int32
    return check(status)
end

function sxl_controller_retain(controller)
    @ccall gc_safe = true library.sxl_controller_retain(
        controller::Ptr{sxl_controller},
    )::Cvoid
end

function sxl_controller_release(controller)
    @ccall gc_safe = true library.sxl_controller_release(
        controller::Ptr{sxl_controller},
    )::Cvoid
end

function sxl_controller_describe(controller, devices)
    status = @ccall gc_safe = true library.sxl_controller_describe(
        controller::Ptr{sxl_controller},
        devices::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_controller_set_option(controller, name, value)
    status = @ccall gc_safe = true library.sxl_controller_set_option(
        controller::Ptr{sxl_controller},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_controller_get_option(controller, name, value)
    status = @ccall gc_safe = true library.sxl_controller_get_option(
        controller::Ptr{sxl_controller},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_controller_get_opencl(controller, context, device, queue)
    status = @ccall gc_safe = true library.sxl_controller_get_opencl(
        controller::Ptr{sxl_controller},
        context::Ptr{Ptr{Cvoid}},
        device::Ptr{Ptr{Cvoid}},
        queue::Ptr{Ptr{Cvoid}},
    )::Int32
    return check(status)
end

function sxl_controller_adopt_opencl(context, queue, controller)
    status = @ccall gc_safe = true library.sxl_controller_adopt_opencl(
        context::Ptr{Cvoid},
        queue::Ptr{Cvoid},
        controller::Ptr{Ptr{sxl_controller}},
    )::Int32
    return check(status)
end

function sxl_controller_set_error_callback(controller, callback, user)
    status = @ccall gc_safe = true library.sxl_controller_set_error_callback(
        controller::Ptr{sxl_controller},
        callback::Ptr{Cvoid},
        user::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_controller_set_ranks(controller, rank, size, sum, user)
    status = @ccall gc_safe = true library.sxl_controller_set_ranks(
        controller::Ptr{sxl_controller},
        rank::Int32,
        size::Int32,
        sum::Ptr{Cvoid},
        user::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_types_list(list)
    status = @ccall gc_safe = true library.sxl_types_list(
        list::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_types_describe(type, attributes)
    status = @ccall gc_safe = true library.sxl_types_describe(
        type::Cstring,
        attributes::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_elements_create(elements)
    status = @ccall gc_safe = true library.sxl_elements_create(
        elements::Ptr{Ptr{sxl_elements}},
    )::Int32
    return check(status)
end

function sxl_elements_load(path, line, elements)
    status = @ccall gc_safe = true library.sxl_elements_load(
        path::Cstring,
        line::Cstring,
        elements::Ptr{Ptr{sxl_elements}},
    )::Int32
    return check(status)
end

function sxl_elements_parse(json, line, elements)
    status = @ccall gc_safe = true library.sxl_elements_parse(
        json::Cstring,
        line::Cstring,
        elements::Ptr{Ptr{sxl_elements}},
    )::Int32
    return check(status)
end

function sxl_elements_save(elements, path)
    status = @ccall gc_safe = true library.sxl_elements_save(
        elements::Ptr{sxl_elements},
        path::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_copy(elements, copy)
    status = @ccall gc_safe = true library.sxl_elements_copy(
        elements::Ptr{sxl_elements},
        copy::Ptr{Ptr{sxl_elements}},
    )::Int32
    return check(status)
end

function sxl_elements_retain(elements)
    @ccall gc_safe = true library.sxl_elements_retain(
        elements::Ptr{sxl_elements},
    )::Cvoid
end

function sxl_elements_release(elements)
    @ccall gc_safe = true library.sxl_elements_release(
        elements::Ptr{sxl_elements},
    )::Cvoid
end

function sxl_elements_count(elements, count)
    status = @ccall gc_safe = true library.sxl_elements_count(
        elements::Ptr{sxl_elements},
        count::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_elements_define(elements, type, name)
    status = @ccall gc_safe = true library.sxl_elements_define(
        elements::Ptr{sxl_elements},
        type::Cstring,
        name::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_load_kick_map(elements, path, name)
    status = @ccall gc_safe = true library.sxl_elements_load_kick_map(
        elements::Ptr{sxl_elements},
        path::Cstring,
        name::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_insert(elements, index, type, name)
    status = @ccall gc_safe = true library.sxl_elements_insert(
        elements::Ptr{sxl_elements},
        index::Int64,
        type::Cstring,
        name::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_append(elements, type, name, index)
    status = @ccall gc_safe = true library.sxl_elements_append(
        elements::Ptr{sxl_elements},
        type::Cstring,
        name::Cstring,
        index::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_elements_repeat(elements, index, name)
    status = @ccall gc_safe = true library.sxl_elements_repeat(
        elements::Ptr{sxl_elements},
        index::Int64,
        name::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_remove(elements, begin_, end_)
    status = @ccall gc_safe = true library.sxl_elements_remove(
        elements::Ptr{sxl_elements},
        begin_::Int64,
        end_::Int64,
    )::Int32
    return check(status)
end

function sxl_elements_find(elements, name, begin_, index)
    status = @ccall gc_safe = true library.sxl_elements_find(
        elements::Ptr{sxl_elements},
        name::Cstring,
        begin_::Int64,
        index::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_elements_identify(elements, index, name, type)
    status = @ccall gc_safe = true library.sxl_elements_identify(
        elements::Ptr{sxl_elements},
        index::Int64,
        name::Ptr{Cstring},
        type::Ptr{Cstring},
    )::Int32
    return check(status)
end

function sxl_elements_get_type(elements, name, type)
    status = @ccall gc_safe = true library.sxl_elements_get_type(
        elements::Ptr{sxl_elements},
        name::Cstring,
        type::Ptr{Cstring},
    )::Int32
    return check(status)
end

function sxl_elements_set_number(elements, name, attribute, value)
    status = @ccall gc_safe = true library.sxl_elements_set_number(
        elements::Ptr{sxl_elements},
        name::Cstring,
        attribute::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_elements_get_number(elements, name, attribute, value)
    status = @ccall gc_safe = true library.sxl_elements_get_number(
        elements::Ptr{sxl_elements},
        name::Cstring,
        attribute::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_set_array(elements, name, attribute, count, values)
    status = @ccall gc_safe = true library.sxl_elements_set_array(
        elements::Ptr{sxl_elements},
        name::Cstring,
        attribute::Cstring,
        count::Int64,
        values::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_get_array(elements, name, attribute, capacity, values, count)
    status = @ccall gc_safe = true library.sxl_elements_get_array(
        elements::Ptr{sxl_elements},
        name::Cstring,
        attribute::Cstring,
        capacity::Int64,
        values::Ptr{Float64},
        count::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_elements_set_text(elements, name, attribute, text)
    status = @ccall gc_safe = true library.sxl_elements_set_text(
        elements::Ptr{sxl_elements},
        name::Cstring,
        attribute::Cstring,
        text::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_get_text(elements, name, attribute, text)
    status = @ccall gc_safe = true library.sxl_elements_get_text(
        elements::Ptr{sxl_elements},
        name::Cstring,
        attribute::Cstring,
        text::Ptr{Cstring},
    )::Int32
    return check(status)
end

function sxl_elements_define_knob(elements, name, expression)
    status = @ccall gc_safe = true library.sxl_elements_define_knob(
        elements::Ptr{sxl_elements},
        name::Cstring,
        expression::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_set_expression(elements, name, expression)
    status = @ccall gc_safe = true library.sxl_elements_set_expression(
        elements::Ptr{sxl_elements},
        name::Cstring,
        expression::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_set_knob(elements, name, value)
    status = @ccall gc_safe = true library.sxl_elements_set_knob(
        elements::Ptr{sxl_elements},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_elements_get_knob(elements, name, value)
    status = @ccall gc_safe = true library.sxl_elements_get_knob(
        elements::Ptr{sxl_elements},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_remove_knob(elements, name)
    status = @ccall gc_safe = true library.sxl_elements_remove_knob(
        elements::Ptr{sxl_elements},
        name::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_copy_knobs(elements, source)
    status = @ccall gc_safe = true library.sxl_elements_copy_knobs(
        elements::Ptr{sxl_elements},
        source::Ptr{sxl_elements},
    )::Int32
    return check(status)
end

function sxl_elements_copy_expressions(elements, name, source)
    status = @ccall gc_safe = true library.sxl_elements_copy_expressions(
        elements::Ptr{sxl_elements},
        name::Cstring,
        source::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_define_function(elements, name, count, x, y)
    status = @ccall gc_safe = true library.sxl_elements_define_function(
        elements::Ptr{sxl_elements},
        name::Cstring,
        count::Int64,
        x::Ptr{Float64},
        y::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_describe_knobs(elements, name, knobs)
    status = @ccall gc_safe = true library.sxl_elements_describe_knobs(
        elements::Ptr{sxl_elements},
        name::Cstring,
        knobs::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_elements_trace_knob(elements, name, reached)
    status = @ccall gc_safe = true library.sxl_elements_trace_knob(
        elements::Ptr{sxl_elements},
        name::Cstring,
        reached::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_elements_set_reference(elements, p0c, mass0, q0)
    status = @ccall gc_safe = true library.sxl_elements_set_reference(
        elements::Ptr{sxl_elements},
        p0c::Float64,
        mass0::Float64,
        q0::Float64,
    )::Int32
    return check(status)
end

function sxl_elements_get_reference(elements, p0c, mass0, q0)
    status = @ccall gc_safe = true library.sxl_elements_get_reference(
        elements::Ptr{sxl_elements},
        p0c::Ptr{Float64},
        mass0::Ptr{Float64},
        q0::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_set_option(elements, name, value)
    status = @ccall gc_safe = true library.sxl_elements_set_option(
        elements::Ptr{sxl_elements},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_elements_get_option(elements, name, value)
    status = @ccall gc_safe = true library.sxl_elements_get_option(
        elements::Ptr{sxl_elements},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_configure_radiation(elements, model)
    status = @ccall gc_safe = true library.sxl_elements_configure_radiation(
        elements::Ptr{sxl_elements},
        model::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_taper(elements)
    status = @ccall gc_safe = true library.sxl_elements_taper(
        elements::Ptr{sxl_elements},
    )::Int32
    return check(status)
end

function sxl_elements_set_model(elements, part, value)
    status = @ccall gc_safe = true library.sxl_elements_set_model(
        elements::Ptr{sxl_elements},
        part::Cstring,
        value::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_get_model(elements, part, value)
    status = @ccall gc_safe = true library.sxl_elements_get_model(
        elements::Ptr{sxl_elements},
        part::Cstring,
        value::Ptr{Cstring},
    )::Int32
    return check(status)
end

function sxl_elements_describe(elements, places)
    status = @ccall gc_safe = true library.sxl_elements_describe(
        elements::Ptr{sxl_elements},
        places::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_elements_summarize(elements, summary)
    status = @ccall gc_safe = true library.sxl_elements_summarize(
        elements::Ptr{sxl_elements},
        summary::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_elements_select(elements, name, type, family, selection)
    status = @ccall gc_safe = true library.sxl_elements_select(
        elements::Ptr{sxl_elements},
        name::Cstring,
        type::Cstring,
        family::Cstring,
        selection::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_elements_get_selected(elements, selection, attribute, count, values)
    status = @ccall gc_safe = true library.sxl_elements_get_selected(
        elements::Ptr{sxl_elements},
        selection::Ptr{sxl_table},
        attribute::Cstring,
        count::Int64,
        values::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_set_selected(elements, selection, attribute, count, values)
    status = @ccall gc_safe = true library.sxl_elements_set_selected(
        elements::Ptr{sxl_elements},
        selection::Ptr{sxl_table},
        attribute::Cstring,
        count::Int64,
        values::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_set_selected_text(elements, selection, attribute, text)
    status = @ccall gc_safe = true library.sxl_elements_set_selected_text(
        elements::Ptr{sxl_elements},
        selection::Ptr{sxl_table},
        attribute::Cstring,
        text::Cstring,
    )::Int32
    return check(status)
end

function sxl_elements_survey(elements, place, x0, y0, z0, theta0, phi0, psi0, survey)
    status = @ccall gc_safe = true library.sxl_elements_survey(
        elements::Ptr{sxl_elements},
        place::Int64,
        x0::Float64,
        y0::Float64,
        z0::Float64,
        theta0::Float64,
        phi0::Float64,
        psi0::Float64,
        survey::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_elements_cycle(elements, place, cycled)
    status = @ccall gc_safe = true library.sxl_elements_cycle(
        elements::Ptr{sxl_elements},
        place::Int64,
        cycled::Ptr{Ptr{sxl_elements}},
    )::Int32
    return check(status)
end

function sxl_elements_reverse(elements, retrace, reversed)
    status = @ccall gc_safe = true library.sxl_elements_reverse(
        elements::Ptr{sxl_elements},
        retrace::Int32,
        reversed::Ptr{Ptr{sxl_elements}},
    )::Int32
    return check(status)
end

function sxl_elements_slice(elements, selection, style, count, max_length)
    status = @ccall gc_safe = true library.sxl_elements_slice(
        elements::Ptr{sxl_elements},
        selection::Ptr{sxl_table},
        style::Cstring,
        count::Int64,
        max_length::Float64,
    )::Int32
    return check(status)
end

function sxl_elements_cut(elements, count, s)
    status = @ccall gc_safe = true library.sxl_elements_cut(
        elements::Ptr{sxl_elements},
        count::Int64,
        s::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_place_at(elements, s, name, index)
    status = @ccall gc_safe = true library.sxl_elements_place_at(
        elements::Ptr{sxl_elements},
        s::Float64,
        name::Cstring,
        index::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_fields_list(list)
    status = @ccall gc_safe = true library.sxl_fields_list(
        list::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_particles_create(count, p0c, mass0, q0, particles)
    status = @ccall gc_safe = true library.sxl_particles_create(
        count::Int64,
        p0c::Float64,
        mass0::Float64,
        q0::Float64,
        particles::Ptr{Ptr{sxl_particles}},
    )::Int32
    return check(status)
end

function sxl_particles_load(path, p0c, mass0, q0, particles)
    status = @ccall gc_safe = true library.sxl_particles_load(
        path::Cstring,
        p0c::Float64,
        mass0::Float64,
        q0::Float64,
        particles::Ptr{Ptr{sxl_particles}},
    )::Int32
    return check(status)
end

function sxl_particles_save(particles, path)
    status = @ccall gc_safe = true library.sxl_particles_save(
        particles::Ptr{sxl_particles},
        path::Cstring,
    )::Int32
    return check(status)
end

function sxl_particles_copy(particles, copy)
    status = @ccall gc_safe = true library.sxl_particles_copy(
        particles::Ptr{sxl_particles},
        copy::Ptr{Ptr{sxl_particles}},
    )::Int32
    return check(status)
end

function sxl_particles_retain(particles)
    @ccall gc_safe = true library.sxl_particles_retain(
        particles::Ptr{sxl_particles},
    )::Cvoid
end

function sxl_particles_release(particles)
    @ccall gc_safe = true library.sxl_particles_release(
        particles::Ptr{sxl_particles},
    )::Cvoid
end

function sxl_particles_count(particles, count)
    status = @ccall gc_safe = true library.sxl_particles_count(
        particles::Ptr{sxl_particles},
        count::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_particles_get_species(particles, mass0, q0)
    status = @ccall gc_safe = true library.sxl_particles_get_species(
        particles::Ptr{sxl_particles},
        mass0::Ptr{Float64},
        q0::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_particles_view_reals(particles, field, access, values)
    status = @ccall gc_safe = true library.sxl_particles_view_reals(
        particles::Ptr{sxl_particles},
        field::Cstring,
        access::Int32,
        values::Ptr{Ptr{Float64}},
    )::Int32
    return check(status)
end

function sxl_particles_view_integers(particles, field, access, values)
    status = @ccall gc_safe = true library.sxl_particles_view_integers(
        particles::Ptr{sxl_particles},
        field::Cstring,
        access::Int32,
        values::Ptr{Ptr{Int64}},
    )::Int32
    return check(status)
end

function sxl_particles_end_view(particles, field, access)
    status = @ccall gc_safe = true library.sxl_particles_end_view(
        particles::Ptr{sxl_particles},
        field::Cstring,
        access::Int32,
    )::Int32
    return check(status)
end

function sxl_particles_derive(particles, field, count, values)
    status = @ccall gc_safe = true library.sxl_particles_derive(
        particles::Ptr{sxl_particles},
        field::Cstring,
        count::Int64,
        values::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_particles_view_device(particles, controller, field, access, memory, offset)
    status = @ccall gc_safe = true library.sxl_particles_view_device(
        particles::Ptr{sxl_particles},
        controller::Ptr{sxl_controller},
        field::Cstring,
        access::Int32,
        memory::Ptr{Ptr{Cvoid}},
        offset::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_particles_map(particles, access, capacity, addresses)
    status = @ccall gc_safe = true library.sxl_particles_map(
        particles::Ptr{sxl_particles},
        access::Int32,
        capacity::Int64,
        addresses::Ptr{Ptr{Cvoid}},
    )::Int32
    return check(status)
end

function sxl_particles_unmap(particles)
    status = @ccall gc_safe = true library.sxl_particles_unmap(
        particles::Ptr{sxl_particles},
    )::Int32
    return check(status)
end

function sxl_particles_wrap(particles, field, values)
    status = @ccall gc_safe = true library.sxl_particles_wrap(
        particles::Ptr{sxl_particles},
        field::Cstring,
        values::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_particles_wrap_device(particles, field, address)
    status = @ccall gc_safe = true library.sxl_particles_wrap_device(
        particles::Ptr{sxl_particles},
        field::Cstring,
        address::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_array_allocate(bytes, array)
    status = @ccall gc_safe = true library.sxl_array_allocate(
        bytes::Int64,
        array::Ptr{Ptr{Cvoid}},
    )::Int32
    return check(status)
end

function sxl_array_free(array)
    @ccall gc_safe = true library.sxl_array_free(
        array::Ptr{Cvoid},
    )::Cvoid
end

function sxl_particles_set_option(particles, name, value)
    status = @ccall gc_safe = true library.sxl_particles_set_option(
        particles::Ptr{sxl_particles},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_particles_get_option(particles, name, value)
    status = @ccall gc_safe = true library.sxl_particles_get_option(
        particles::Ptr{sxl_particles},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_particles_push(particles, field)
    status = @ccall gc_safe = true library.sxl_particles_push(
        particles::Ptr{sxl_particles},
        field::Cstring,
    )::Int32
    return check(status)
end

function sxl_particles_collect(particles, field)
    status = @ccall gc_safe = true library.sxl_particles_collect(
        particles::Ptr{sxl_particles},
        field::Cstring,
    )::Int32
    return check(status)
end

function sxl_element_random(variables, index, draw)
    @ccall gc_safe = true library.sxl_element_random(
        variables::Ptr{Ptr{Float64}},
        index::Int64,
        draw::Int64,
    )::Float64
end

function sxl_element_emit(variables, index, px, py, delta, mass_ratio, charge_ratio)
    @ccall gc_safe = true library.sxl_element_emit(
        variables::Ptr{Ptr{Float64}},
        index::Int64,
        px::Float64,
        py::Float64,
        delta::Float64,
        mass_ratio::Float64,
        charge_ratio::Float64,
    )::Cvoid
end

function sxl_elements_set_function(elements, name, function_, user)
    status = @ccall gc_safe = true library.sxl_elements_set_function(
        elements::Ptr{sxl_elements},
        name::Cstring,
        function_::Ptr{Cvoid},
        user::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_elements_set_callback(elements, name, callback, user)
    status = @ccall gc_safe = true library.sxl_elements_set_callback(
        elements::Ptr{sxl_elements},
        name::Cstring,
        callback::Ptr{Cvoid},
        user::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_math_sin(x)
    @ccall gc_safe = true library.sxl_math_sin(
        x::Float64,
    )::Float64
end

function sxl_math_cos(x)
    @ccall gc_safe = true library.sxl_math_cos(
        x::Float64,
    )::Float64
end

function sxl_math_exp(x)
    @ccall gc_safe = true library.sxl_math_exp(
        x::Float64,
    )::Float64
end

function sxl_math_log(x)
    @ccall gc_safe = true library.sxl_math_log(
        x::Float64,
    )::Float64
end

function sxl_math_atan2(y, x)
    @ccall gc_safe = true library.sxl_math_atan2(
        y::Float64,
        x::Float64,
    )::Float64
end

function sxl_job_create(controller, elements, particles, job)
    status = @ccall gc_safe = true library.sxl_job_create(
        controller::Ptr{sxl_controller},
        elements::Ptr{sxl_elements},
        particles::Ptr{sxl_particles},
        job::Ptr{Ptr{sxl_job}},
    )::Int32
    return check(status)
end

function sxl_job_retain(job)
    @ccall gc_safe = true library.sxl_job_retain(
        job::Ptr{sxl_job},
    )::Cvoid
end

function sxl_job_release(job)
    @ccall gc_safe = true library.sxl_job_release(
        job::Ptr{sxl_job},
    )::Cvoid
end

function sxl_job_add_particles(job, particles, set)
    status = @ccall gc_safe = true library.sxl_job_add_particles(
        job::Ptr{sxl_job},
        particles::Ptr{sxl_particles},
        set::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_job_add_variant(job, elements, variant)
    status = @ccall gc_safe = true library.sxl_job_add_variant(
        job::Ptr{sxl_job},
        elements::Ptr{sxl_elements},
        variant::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_job_get_elements(job, variant, elements)
    status = @ccall gc_safe = true library.sxl_job_get_elements(
        job::Ptr{sxl_job},
        variant::Int64,
        elements::Ptr{Ptr{sxl_elements}},
    )::Int32
    return check(status)
end

function sxl_job_get_particles(job, set, particles)
    status = @ccall gc_safe = true library.sxl_job_get_particles(
        job::Ptr{sxl_job},
        set::Int64,
        particles::Ptr{Ptr{sxl_particles}},
    )::Int32
    return check(status)
end

function sxl_job_set_option(job, name, value)
    status = @ccall gc_safe = true library.sxl_job_set_option(
        job::Ptr{sxl_job},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_job_get_option(job, name, value)
    status = @ccall gc_safe = true library.sxl_job_get_option(
        job::Ptr{sxl_job},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_job_track(job, turns)
    status = @ccall gc_safe = true library.sxl_job_track(
        job::Ptr{sxl_job},
        turns::Int64,
    )::Int32
    return check(status)
end

function sxl_job_track_until(job, turn)
    status = @ccall gc_safe = true library.sxl_job_track_until(
        job::Ptr{sxl_job},
        turn::Int64,
    )::Int32
    return check(status)
end

function sxl_job_track_range(job, begin_, end_, finish_turn)
    status = @ccall gc_safe = true library.sxl_job_track_range(
        job::Ptr{sxl_job},
        begin_::Int64,
        end_::Int64,
        finish_turn::Int32,
    )::Int32
    return check(status)
end

function sxl_job_trace(job, begin_, end_, finish_turn)
    status = @ccall gc_safe = true library.sxl_job_trace(
        job::Ptr{sxl_job},
        begin_::Int64,
        end_::Int64,
        finish_turn::Int32,
    )::Int32
    return check(status)
end

function sxl_job_track_tangents(job, set, turns, knobs, tangents)
    status = @ccall gc_safe = true library.sxl_job_track_tangents(
        job::Ptr{sxl_job},
        set::Int64,
        turns::Int64,
        knobs::Cstring,
        tangents::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_job_set_progress_callback(job, callback, user)
    status = @ccall gc_safe = true library.sxl_job_set_progress_callback(
        job::Ptr{sxl_job},
        callback::Ptr{Cvoid},
        user::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_job_cancel(job)
    status = @ccall gc_safe = true library.sxl_job_cancel(
        job::Ptr{sxl_job},
    )::Int32
    return check(status)
end

function sxl_job_get_trace(job, set, trace)
    status = @ccall gc_safe = true library.sxl_job_get_trace(
        job::Ptr{sxl_job},
        set::Int64,
        trace::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_job_get_record(job, set, index, record)
    status = @ccall gc_safe = true library.sxl_job_get_record(
        job::Ptr{sxl_job},
        set::Int64,
        index::Int64,
        record::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_job_get_samples(job, set, count, places, begin_, end_, samples)
    status = @ccall gc_safe = true library.sxl_job_get_samples(
        job::Ptr{sxl_job},
        set::Int64,
        count::Int64,
        places::Ptr{Int64},
        begin_::Int64,
        end_::Int64,
        samples::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_job_clear_records(job)
    status = @ccall gc_safe = true library.sxl_job_clear_records(
        job::Ptr{sxl_job},
    )::Int32
    return check(status)
end

function sxl_job_get_profile(job, profile)
    status = @ccall gc_safe = true library.sxl_job_get_profile(
        job::Ptr{sxl_job},
        profile::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_job_clear_profile(job)
    status = @ccall gc_safe = true library.sxl_job_clear_profile(
        job::Ptr{sxl_job},
    )::Int32
    return check(status)
end

function sxl_job_save(job, path, note)
    status = @ccall gc_safe = true library.sxl_job_save(
        job::Ptr{sxl_job},
        path::Cstring,
        note::Cstring,
    )::Int32
    return check(status)
end

function sxl_job_load(controller, path, job, contents)
    status = @ccall gc_safe = true library.sxl_job_load(
        controller::Ptr{sxl_controller},
        path::Cstring,
        job::Ptr{Ptr{sxl_job}},
        contents::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_optics_create(elements, optics)
    status = @ccall gc_safe = true library.sxl_optics_create(
        elements::Ptr{sxl_elements},
        optics::Ptr{Ptr{sxl_optics}},
    )::Int32
    return check(status)
end

function sxl_optics_retain(optics)
    @ccall gc_safe = true library.sxl_optics_retain(
        optics::Ptr{sxl_optics},
    )::Cvoid
end

function sxl_optics_release(optics)
    @ccall gc_safe = true library.sxl_optics_release(
        optics::Ptr{sxl_optics},
    )::Cvoid
end

function sxl_optics_set_option(optics, name, value)
    status = @ccall gc_safe = true library.sxl_optics_set_option(
        optics::Ptr{sxl_optics},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_optics_get_option(optics, name, value)
    status = @ccall gc_safe = true library.sxl_optics_get_option(
        optics::Ptr{sxl_optics},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_optics_set_initial(optics, twiss, row)
    status = @ccall gc_safe = true library.sxl_optics_set_initial(
        optics::Ptr{sxl_optics},
        twiss::Ptr{sxl_table},
        row::Int64,
    )::Int32
    return check(status)
end

function sxl_optics_set_positions(optics, count, s)
    status = @ccall gc_safe = true library.sxl_optics_set_positions(
        optics::Ptr{sxl_optics},
        count::Int64,
        s::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_optics_compute(optics, twiss)
    status = @ccall gc_safe = true library.sxl_optics_compute(
        optics::Ptr{sxl_optics},
        twiss::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_particles_normalize(particles, twiss, emittances, count, values)
    status = @ccall gc_safe = true library.sxl_particles_normalize(
        particles::Ptr{sxl_particles},
        twiss::Ptr{sxl_table},
        emittances::Ptr{Float64},
        count::Int64,
        values::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_particles_denormalize(particles, twiss, emittances, count, values)
    status = @ccall gc_safe = true library.sxl_particles_denormalize(
        particles::Ptr{sxl_particles},
        twiss::Ptr{sxl_table},
        emittances::Ptr{Float64},
        count::Int64,
        values::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_elements_check(elements, findings)
    status = @ccall gc_safe = true library.sxl_elements_check(
        elements::Ptr{sxl_elements},
        findings::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_elements_place_space_charge(elements, model, count, nemitt_x, nemitt_y, sigma_delta)
    status = @ccall gc_safe = true library.sxl_elements_place_space_charge(
        elements::Ptr{sxl_elements},
        model::Cstring,
        count::Int64,
        nemitt_x::Float64,
        nemitt_y::Float64,
        sigma_delta::Float64,
    )::Int32
    return check(status)
end

function sxl_elements_take_optics(elements, name, optics)
    status = @ccall gc_safe = true library.sxl_elements_take_optics(
        elements::Ptr{sxl_elements},
        name::Cstring,
        optics::Ptr{sxl_optics},
    )::Int32
    return check(status)
end

function sxl_optics_compute_response(optics, values, parameters, response)
    status = @ccall gc_safe = true library.sxl_optics_compute_response(
        optics::Ptr{sxl_optics},
        values::Cstring,
        parameters::Cstring,
        response::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_match_create(match)
    status = @ccall gc_safe = true library.sxl_match_create(
        match::Ptr{Ptr{sxl_match}},
    )::Int32
    return check(status)
end

function sxl_match_retain(match)
    @ccall gc_safe = true library.sxl_match_retain(
        match::Ptr{sxl_match},
    )::Cvoid
end

function sxl_match_release(match)
    @ccall gc_safe = true library.sxl_match_release(
        match::Ptr{sxl_match},
    )::Cvoid
end

function sxl_match_add_line(match, optics, name)
    status = @ccall gc_safe = true library.sxl_match_add_line(
        match::Ptr{sxl_match},
        optics::Ptr{sxl_optics},
        name::Cstring,
    )::Int32
    return check(status)
end

function sxl_match_add_variable(match, variable)
    status = @ccall gc_safe = true library.sxl_match_add_variable(
        match::Ptr{sxl_match},
        variable::Cstring,
    )::Int32
    return check(status)
end

function sxl_match_add_target(match, target)
    status = @ccall gc_safe = true library.sxl_match_add_target(
        match::Ptr{sxl_match},
        target::Cstring,
    )::Int32
    return check(status)
end

function sxl_match_set_option(match, name, value)
    status = @ccall gc_safe = true library.sxl_match_set_option(
        match::Ptr{sxl_match},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_match_get_option(match, name, value)
    status = @ccall gc_safe = true library.sxl_match_get_option(
        match::Ptr{sxl_match},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_match_solve(match, progress, user, result)
    status = @ccall gc_safe = true library.sxl_match_solve(
        match::Ptr{sxl_match},
        progress::Ptr{Cvoid},
        user::Ptr{Cvoid},
        result::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_match_make_knob(match, name, before, after, progress, user, result)
    status = @ccall gc_safe = true library.sxl_match_make_knob(
        match::Ptr{sxl_match},
        name::Cstring,
        before::Float64,
        after::Float64,
        progress::Ptr{Cvoid},
        user::Ptr{Cvoid},
        result::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_match_evaluate(match, count, values, with_jacobian, result)
    status = @ccall gc_safe = true library.sxl_match_evaluate(
        match::Ptr{sxl_match},
        count::Int64,
        values::Ptr{Float64},
        with_jacobian::Int32,
        result::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_match_apply(match, count, values)
    status = @ccall gc_safe = true library.sxl_match_apply(
        match::Ptr{sxl_match},
        count::Int64,
        values::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_taylor_map_compute(optics, order, knobs, knob_order, progress, user, map)
    status = @ccall gc_safe = true library.sxl_taylor_map_compute(
        optics::Ptr{sxl_optics},
        order::Int32,
        knobs::Cstring,
        knob_order::Int32,
        progress::Ptr{Cvoid},
        user::Ptr{Cvoid},
        map::Ptr{Ptr{sxl_taylor_map}},
    )::Int32
    return check(status)
end

function sxl_taylor_map_retain(map)
    @ccall gc_safe = true library.sxl_taylor_map_retain(
        map::Ptr{sxl_taylor_map},
    )::Cvoid
end

function sxl_taylor_map_release(map)
    @ccall gc_safe = true library.sxl_taylor_map_release(
        map::Ptr{sxl_taylor_map},
    )::Cvoid
end

function sxl_taylor_map_describe(map, description)
    status = @ccall gc_safe = true library.sxl_taylor_map_describe(
        map::Ptr{sxl_taylor_map},
        description::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_taylor_map_list_terms(map, terms)
    status = @ccall gc_safe = true library.sxl_taylor_map_list_terms(
        map::Ptr{sxl_taylor_map},
        terms::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_taylor_map_get_coefficient(map, coordinate, count, powers, value)
    status = @ccall gc_safe = true library.sxl_taylor_map_get_coefficient(
        map::Ptr{sxl_taylor_map},
        coordinate::Cstring,
        count::Int64,
        powers::Ptr{Int64},
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_taylor_map_evaluate(map, knob_count, knob_values, count, points, images)
    status = @ccall gc_safe = true library.sxl_taylor_map_evaluate(
        map::Ptr{sxl_taylor_map},
        knob_count::Int64,
        knob_values::Ptr{Float64},
        count::Int64,
        points::Ptr{Float64},
        images::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_taylor_map_track(map, knob_count, knob_values, particles)
    status = @ccall gc_safe = true library.sxl_taylor_map_track(
        map::Ptr{sxl_taylor_map},
        knob_count::Int64,
        knob_values::Ptr{Float64},
        particles::Ptr{sxl_particles},
    )::Int32
    return check(status)
end

function sxl_taylor_map_compose(first, second, progress, user, map)
    status = @ccall gc_safe = true library.sxl_taylor_map_compose(
        first::Ptr{sxl_taylor_map},
        second::Ptr{sxl_taylor_map},
        progress::Ptr{Cvoid},
        user::Ptr{Cvoid},
        map::Ptr{Ptr{sxl_taylor_map}},
    )::Int32
    return check(status)
end

function sxl_taylor_map_invert(map, progress, user, inverse)
    status = @ccall gc_safe = true library.sxl_taylor_map_invert(
        map::Ptr{sxl_taylor_map},
        progress::Ptr{Cvoid},
        user::Ptr{Cvoid},
        inverse::Ptr{Ptr{sxl_taylor_map}},
    )::Int32
    return check(status)
end

function sxl_taylor_map_save(map, path)
    status = @ccall gc_safe = true library.sxl_taylor_map_save(
        map::Ptr{sxl_taylor_map},
        path::Cstring,
    )::Int32
    return check(status)
end

function sxl_taylor_map_load(path, map)
    status = @ccall gc_safe = true library.sxl_taylor_map_load(
        path::Cstring,
        map::Ptr{Ptr{sxl_taylor_map}},
    )::Int32
    return check(status)
end

function sxl_taylor_map_compute_normal_form(map, normal_form)
    status = @ccall gc_safe = true library.sxl_taylor_map_compute_normal_form(
        map::Ptr{sxl_taylor_map},
        normal_form::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_optics_compute_driving_terms(optics, names, terms)
    status = @ccall gc_safe = true library.sxl_optics_compute_driving_terms(
        optics::Ptr{sxl_optics},
        names::Cstring,
        terms::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_source_create(shape, p0c, mass0, q0, source)
    status = @ccall gc_safe = true library.sxl_source_create(
        shape::Cstring,
        p0c::Float64,
        mass0::Float64,
        q0::Float64,
        source::Ptr{Ptr{sxl_source}},
    )::Int32
    return check(status)
end

function sxl_source_retain(source)
    @ccall gc_safe = true library.sxl_source_retain(
        source::Ptr{sxl_source},
    )::Cvoid
end

function sxl_source_release(source)
    @ccall gc_safe = true library.sxl_source_release(
        source::Ptr{sxl_source},
    )::Cvoid
end

function sxl_source_set_option(source, name, value)
    status = @ccall gc_safe = true library.sxl_source_set_option(
        source::Ptr{sxl_source},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_source_get_option(source, name, value)
    status = @ccall gc_safe = true library.sxl_source_get_option(
        source::Ptr{sxl_source},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_source_match(source, optics, index)
    status = @ccall gc_safe = true library.sxl_source_match(
        source::Ptr{sxl_source},
        optics::Ptr{sxl_optics},
        index::Int64,
    )::Int32
    return check(status)
end

function sxl_source_generate(source, controller, begin_, end_, particles)
    status = @ccall gc_safe = true library.sxl_source_generate(
        source::Ptr{sxl_source},
        controller::Ptr{sxl_controller},
        begin_::Int64,
        end_::Int64,
        particles::Ptr{Ptr{sxl_particles}},
    )::Int32
    return check(status)
end

function sxl_particles_create_slots(first, capacity, slots)
    status = @ccall gc_safe = true library.sxl_particles_create_slots(
        first::Ptr{sxl_particles},
        capacity::Int64,
        slots::Ptr{Ptr{sxl_particles}},
    )::Int32
    return check(status)
end

function sxl_job_inject(job, set, source, begin_, end_, turn)
    status = @ccall gc_safe = true library.sxl_job_inject(
        job::Ptr{sxl_job},
        set::Int64,
        source::Ptr{sxl_source},
        begin_::Int64,
        end_::Int64,
        turn::Int64,
    )::Int32
    return check(status)
end

function sxl_job_inject_particles(job, set, particles, first_id, index, turn)
    status = @ccall gc_safe = true library.sxl_job_inject_particles(
        job::Ptr{sxl_job},
        set::Int64,
        particles::Ptr{sxl_particles},
        first_id::Int64,
        index::Int64,
        turn::Int64,
    )::Int32
    return check(status)
end

function sxl_job_finish(job, turn)
    status = @ccall gc_safe = true library.sxl_job_finish(
        job::Ptr{sxl_job},
        turn::Int64,
    )::Int32
    return check(status)
end

function sxl_job_get_census(job, set, census)
    status = @ccall gc_safe = true library.sxl_job_get_census(
        job::Ptr{sxl_job},
        set::Int64,
        census::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_job_get_finished(job, set, particles)
    status = @ccall gc_safe = true library.sxl_job_get_finished(
        job::Ptr{sxl_job},
        set::Int64,
        particles::Ptr{Ptr{sxl_particles}},
    )::Int32
    return check(status)
end

function sxl_job_add_histogram_axis(job, set, field, low, high, bins)
    status = @ccall gc_safe = true library.sxl_job_add_histogram_axis(
        job::Ptr{sxl_job},
        set::Int64,
        field::Cstring,
        low::Float64,
        high::Float64,
        bins::Int64,
    )::Int32
    return check(status)
end

function sxl_job_get_histogram(job, set, histogram)
    status = @ccall gc_safe = true library.sxl_job_get_histogram(
        job::Ptr{sxl_job},
        set::Int64,
        histogram::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_study_create(kind, elements, study)
    status = @ccall gc_safe = true library.sxl_study_create(
        kind::Cstring,
        elements::Ptr{sxl_elements},
        study::Ptr{Ptr{sxl_study}},
    )::Int32
    return check(status)
end

function sxl_study_retain(study)
    @ccall gc_safe = true library.sxl_study_retain(
        study::Ptr{sxl_study},
    )::Cvoid
end

function sxl_study_release(study)
    @ccall gc_safe = true library.sxl_study_release(
        study::Ptr{sxl_study},
    )::Cvoid
end

function sxl_study_set_option(study, name, value)
    status = @ccall gc_safe = true library.sxl_study_set_option(
        study::Ptr{sxl_study},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_study_get_option(study, name, value)
    status = @ccall gc_safe = true library.sxl_study_get_option(
        study::Ptr{sxl_study},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_study_add_variant(study, elements, variant)
    status = @ccall gc_safe = true library.sxl_study_add_variant(
        study::Ptr{sxl_study},
        elements::Ptr{sxl_elements},
        variant::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_study_set_particles(study, particles)
    status = @ccall gc_safe = true library.sxl_study_set_particles(
        study::Ptr{sxl_study},
        particles::Ptr{sxl_particles},
    )::Int32
    return check(status)
end

function sxl_study_set_source(study, source, begin_, end_)
    status = @ccall gc_safe = true library.sxl_study_set_source(
        study::Ptr{sxl_study},
        source::Ptr{sxl_source},
        begin_::Int64,
        end_::Int64,
    )::Int32
    return check(status)
end

function sxl_study_run(study, controller, checkpoint, progress, user, result)
    status = @ccall gc_safe = true library.sxl_study_run(
        study::Ptr{sxl_study},
        controller::Ptr{sxl_controller},
        checkpoint::Cstring,
        progress::Ptr{Cvoid},
        user::Ptr{Cvoid},
        result::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_charges_create(controller, count, positions, values, charges)
    status = @ccall gc_safe = true library.sxl_charges_create(
        controller::Ptr{sxl_controller},
        count::Int64,
        positions::Ptr{Float64},
        values::Ptr{Float64},
        charges::Ptr{Ptr{sxl_charges}},
    )::Int32
    return check(status)
end

function sxl_charges_retain(charges)
    @ccall gc_safe = true library.sxl_charges_retain(
        charges::Ptr{sxl_charges},
    )::Cvoid
end

function sxl_charges_release(charges)
    @ccall gc_safe = true library.sxl_charges_release(
        charges::Ptr{sxl_charges},
    )::Cvoid
end

function sxl_charges_set_option(charges, name, value)
    status = @ccall gc_safe = true library.sxl_charges_set_option(
        charges::Ptr{sxl_charges},
        name::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_charges_get_option(charges, name, value)
    status = @ccall gc_safe = true library.sxl_charges_get_option(
        charges::Ptr{sxl_charges},
        name::Cstring,
        value::Ptr{Float64},
    )::Int32
    return check(status)
end

function sxl_charges_compute_field(charges, count, places, field)
    status = @ccall gc_safe = true library.sxl_charges_compute_field(
        charges::Ptr{sxl_charges},
        count::Int64,
        places::Ptr{Float64},
        field::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_charges_trace_lines(charges, count, seeds, bounds, lines)
    status = @ccall gc_safe = true library.sxl_charges_trace_lines(
        charges::Ptr{sxl_charges},
        count::Int64,
        seeds::Ptr{Float64},
        bounds::Ptr{Float64},
        lines::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_poisson_create(controller, dimensions, nx, ny, nz, poisson)
    status = @ccall gc_safe = true library.sxl_poisson_create(
        controller::Ptr{sxl_controller},
        dimensions::Int32,
        nx::Int64,
        ny::Int64,
        nz::Int64,
        poisson::Ptr{Ptr{sxl_poisson}},
    )::Int32
    return check(status)
end

function sxl_poisson_retain(poisson)
    @ccall gc_safe = true library.sxl_poisson_retain(
        poisson::Ptr{sxl_poisson},
    )::Cvoid
end

function sxl_poisson_release(poisson)
    @ccall gc_safe = true library.sxl_poisson_release(
        poisson::Ptr{sxl_poisson},
    )::Cvoid
end

function sxl_poisson_solve(poisson, dx, dy, dz, count, charges, solution)
    status = @ccall gc_safe = true library.sxl_poisson_solve(
        poisson::Ptr{sxl_poisson},
        dx::Float64,
        dy::Float64,
        dz::Float64,
        count::Int64,
        charges::Ptr{Float64},
        solution::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_program_create(controller, source, options, program)
    status = @ccall gc_safe = true library.sxl_program_create(
        controller::Ptr{sxl_controller},
        source::Cstring,
        options::Cstring,
        program::Ptr{Ptr{sxl_program}},
    )::Int32
    return check(status)
end

function sxl_program_retain(program)
    @ccall gc_safe = true library.sxl_program_retain(
        program::Ptr{sxl_program},
    )::Cvoid
end

function sxl_program_release(program)
    @ccall gc_safe = true library.sxl_program_release(
        program::Ptr{sxl_program},
    )::Cvoid
end

function sxl_program_define(program, name, value)
    status = @ccall gc_safe = true library.sxl_program_define(
        program::Ptr{sxl_program},
        name::Cstring,
        value::Cstring,
    )::Int32
    return check(status)
end

function sxl_program_build(program)
    status = @ccall gc_safe = true library.sxl_program_build(
        program::Ptr{sxl_program},
    )::Int32
    return check(status)
end

function sxl_program_get_log(program, log)
    status = @ccall gc_safe = true library.sxl_program_get_log(
        program::Ptr{sxl_program},
        log::Ptr{Cstring},
    )::Int32
    return check(status)
end

function sxl_program_save(program, path)
    status = @ccall gc_safe = true library.sxl_program_save(
        program::Ptr{sxl_program},
        path::Cstring,
    )::Int32
    return check(status)
end

function sxl_program_load(program, path, rebuilt)
    status = @ccall gc_safe = true library.sxl_program_load(
        program::Ptr{sxl_program},
        path::Cstring,
        rebuilt::Ptr{Int32},
    )::Int32
    return check(status)
end

function sxl_program_describe(program, kernels)
    status = @ccall gc_safe = true library.sxl_program_describe(
        program::Ptr{sxl_program},
        kernels::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_buffer_create(controller, type, count, buffer)
    status = @ccall gc_safe = true library.sxl_buffer_create(
        controller::Ptr{sxl_controller},
        type::Cstring,
        count::Int64,
        buffer::Ptr{Ptr{sxl_buffer}},
    )::Int32
    return check(status)
end

function sxl_buffer_retain(buffer)
    @ccall gc_safe = true library.sxl_buffer_retain(
        buffer::Ptr{sxl_buffer},
    )::Cvoid
end

function sxl_buffer_release(buffer)
    @ccall gc_safe = true library.sxl_buffer_release(
        buffer::Ptr{sxl_buffer},
    )::Cvoid
end

function sxl_buffer_identify(buffer, type, count)
    status = @ccall gc_safe = true library.sxl_buffer_identify(
        buffer::Ptr{sxl_buffer},
        type::Ptr{Cstring},
        count::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_buffer_get_opencl(buffer, memory)
    status = @ccall gc_safe = true library.sxl_buffer_get_opencl(
        buffer::Ptr{sxl_buffer},
        memory::Ptr{Ptr{Cvoid}},
    )::Int32
    return check(status)
end

function sxl_buffer_write(buffer, begin_, end_, values)
    status = @ccall gc_safe = true library.sxl_buffer_write(
        buffer::Ptr{sxl_buffer},
        begin_::Int64,
        end_::Int64,
        values::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_buffer_read(buffer, begin_, end_, values)
    status = @ccall gc_safe = true library.sxl_buffer_read(
        buffer::Ptr{sxl_buffer},
        begin_::Int64,
        end_::Int64,
        values::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_buffer_fill(buffer, begin_, end_, value)
    status = @ccall gc_safe = true library.sxl_buffer_fill(
        buffer::Ptr{sxl_buffer},
        begin_::Int64,
        end_::Int64,
        value::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_buffer_copy(source, begin_, end_, target, at)
    status = @ccall gc_safe = true library.sxl_buffer_copy(
        source::Ptr{sxl_buffer},
        begin_::Int64,
        end_::Int64,
        target::Ptr{sxl_buffer},
        at::Int64,
    )::Int32
    return check(status)
end

function sxl_buffer_get_profile(buffer, profile)
    status = @ccall gc_safe = true library.sxl_buffer_get_profile(
        buffer::Ptr{sxl_buffer},
        profile::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_kernel_create(program, name, kernel)
    status = @ccall gc_safe = true library.sxl_kernel_create(
        program::Ptr{sxl_program},
        name::Cstring,
        kernel::Ptr{Ptr{sxl_kernel}},
    )::Int32
    return check(status)
end

function sxl_kernel_retain(kernel)
    @ccall gc_safe = true library.sxl_kernel_retain(
        kernel::Ptr{sxl_kernel},
    )::Cvoid
end

function sxl_kernel_release(kernel)
    @ccall gc_safe = true library.sxl_kernel_release(
        kernel::Ptr{sxl_kernel},
    )::Cvoid
end

function sxl_kernel_describe(kernel, parameters)
    status = @ccall gc_safe = true library.sxl_kernel_describe(
        kernel::Ptr{sxl_kernel},
        parameters::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end

function sxl_kernel_set_integer(kernel, parameter, value)
    status = @ccall gc_safe = true library.sxl_kernel_set_integer(
        kernel::Ptr{sxl_kernel},
        parameter::Cstring,
        value::Int64,
    )::Int32
    return check(status)
end

function sxl_kernel_set_real(kernel, parameter, value)
    status = @ccall gc_safe = true library.sxl_kernel_set_real(
        kernel::Ptr{sxl_kernel},
        parameter::Cstring,
        value::Float64,
    )::Int32
    return check(status)
end

function sxl_kernel_set_bytes(kernel, parameter, bytes, value)
    status = @ccall gc_safe = true library.sxl_kernel_set_bytes(
        kernel::Ptr{sxl_kernel},
        parameter::Cstring,
        bytes::Int64,
        value::Ptr{Cvoid},
    )::Int32
    return check(status)
end

function sxl_kernel_set_buffer(kernel, parameter, buffer)
    status = @ccall gc_safe = true library.sxl_kernel_set_buffer(
        kernel::Ptr{sxl_kernel},
        parameter::Cstring,
        buffer::Ptr{sxl_buffer},
    )::Int32
    return check(status)
end

function sxl_kernel_set_local(kernel, parameter, bytes)
    status = @ccall gc_safe = true library.sxl_kernel_set_local(
        kernel::Ptr{sxl_kernel},
        parameter::Cstring,
        bytes::Int64,
    )::Int32
    return check(status)
end

function sxl_kernel_set_field(kernel, parameter, particles, field)
    status = @ccall gc_safe = true library.sxl_kernel_set_field(
        kernel::Ptr{sxl_kernel},
        parameter::Cstring,
        particles::Ptr{sxl_particles},
        field::Cstring,
    )::Int32
    return check(status)
end

function sxl_kernel_set_work_group(kernel, dimensions, sizes)
    status = @ccall gc_safe = true library.sxl_kernel_set_work_group(
        kernel::Ptr{sxl_kernel},
        dimensions::Int32,
        sizes::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_kernel_get_work_group(kernel, sizes, largest, multiple)
    status = @ccall gc_safe = true library.sxl_kernel_get_work_group(
        kernel::Ptr{sxl_kernel},
        sizes::Ptr{Int64},
        largest::Ptr{Int64},
        multiple::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_kernel_launch(kernel, dimensions, sizes)
    status = @ccall gc_safe = true library.sxl_kernel_launch(
        kernel::Ptr{sxl_kernel},
        dimensions::Int32,
        sizes::Ptr{Int64},
    )::Int32
    return check(status)
end

function sxl_kernel_get_profile(kernel, profile)
    status = @ccall gc_safe = true library.sxl_kernel_get_profile(
        kernel::Ptr{sxl_kernel},
        profile::Ptr{Ptr{sxl_table}},
    )::Int32
    return check(status)
end
