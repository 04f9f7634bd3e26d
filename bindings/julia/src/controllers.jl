export Controller, devices, set_ranks!
public opencl_handles

"""
    devices()
    devices(controller)

A [`Table`](@ref) of every device, or of a controller's own. The columns are `id` (the string that
selects it), `kind`, `name`, `platform`, `version`, `compute_units`, `memory` in bytes, and
`problem`: why it cannot be used, or "".
"""
devices() = without_collections(() -> Table(C.sxl_devices_list))

# A driver that starts up may replace the handler of SIGSEGV, by which Julia stops its threads for
# a collection. The library puts the handler back before it returns.
function without_collections(f)
    enabled = GC.enable(false)
    try
        return f()
    finally
        GC.enable(enabled)
    end
end

"""
    Controller(device = "cpu"; on_error, options...)
    Controller(context::Ptr, queue::Ptr; on_error, options...)

The devices to work on: those that a string such as "cpu:avx2", "gpu" or "opencl:0.1" selects, or
that of your own `cl_context` and in-order `cl_command_queue`.

The options are also properties, and none changes a bit of any result:

- `threads`: CPU threads; 0 is one for each CPU that the process may use.
- `launch_seconds`: the time that a launch aims at, and so the delay of progress and Ctrl-C.
- `particles_per_thread`: 1 to 4 (on a CPU, 4 is several vectors); 0 follows the job's size.
- `emulate_gpu`: drives an OpenCL CPU as a discrete GPU; set it before tracking.

`on_error(message)` receives what an OpenCL driver reports. It may be called on any thread, and must
not call sixlane.
"""
struct Controller <: Configurable
    handle::Handle{C.sxl_controller}
end

function Controller(device::AbstractString = "cpu"; settings...)
    return open_controller(C.sxl_controller_create, device; settings...)
end

function Controller(context::Ptr, queue::Ptr; settings...)
    return open_controller(C.sxl_controller_adopt_opencl, context, queue; settings...)
end

function report_error(receiver::Ptr{Cvoid}, message::Cstring)
    try
        invokelatest(unsafe_pointer_to_objref(receiver)[], unsafe_string(message))
    catch error
        # An exception must not unwind through the driver.
        Base.display_error(error, catch_backtrace())
    end
    return nothing
end

function open_controller(create, arguments...; on_error = nothing, settings...)
    controller = without_collections() do
        Controller(Handle{C.sxl_controller}(release_controller, create, arguments...))
    end
    if on_error !== nothing
        receiver = keep!(handle(controller), :on_error, Ref{Any}(on_error))
        callback = C.@sxl_error_callback(report_error)
        C.sxl_controller_set_error_callback(controller, callback, pointer_from_objref(receiver))
    end
    return set_options!(controller, settings)
end

# The C controller may outlive ours, and must not call what has been collected.
function release_controller(controller::Ptr)
    C.sxl_controller_set_error_callback(controller, C_NULL, C_NULL)
    C.sxl_controller_release(controller)
end

# An exception must not unwind through the library.
function sum_over_ranks(adder::Ptr{Cvoid}, count::Int64, values::Ptr{Int64})
    try
        invokelatest(unsafe_pointer_to_objref(adder)[], unsafe_wrap(Array, values, count))
        return Int32(0)
    catch error
        Base.display_error(error, catch_backtrace())
        return Int32(1)
    end
end

"""
    set_ranks!(sum!, controller, rank, size) -> controller

Make the controller one of `size`, whose track calls and studies span them all. `rank` counts from
0, as MPI does. `sum!(values)` replaces each entry of a `Vector{Int64}` by its sum over the ranks,
and must not keep the vector.
"""
function set_ranks!(sum!, controller::Controller, rank::Integer, size::Integer)
    adder = Ref{Any}(sum!)
    callback = C.@sxl_sum_callback(sum_over_ranks)
    C.sxl_controller_set_ranks(controller, rank, size, callback, pointer_from_objref(adder))
    keep!(handle(controller), :sum, adder)
    return controller
end

as_controller(controller::Controller) = controller
as_controller(device::AbstractString) = Controller(device)

options(::Controller) = (
    get = C.sxl_controller_get_option,
    set = C.sxl_controller_set_option,
    types = (
        threads = Int,
        launch_seconds = Float64,
        particles_per_thread = Int,
        emulate_gpu = Bool,
    ),
)

devices(controller::Controller) = Table(C.sxl_controller_describe, controller)

"""
    opencl_handles(controller) -> (; context, device, queue)

The `cl_context`, `cl_device_id` and `cl_command_queue` of a controller of one OpenCL device. They
last as long as it does. Work on that queue needs no other synchronisation with tracking.
"""
function opencl_handles(controller::Controller)
    types = (Ptr{Cvoid}, Ptr{Cvoid}, Ptr{Cvoid})
    context, device, queue = results(types, C.sxl_controller_get_opencl, controller)
    return (; context, device, queue)
end

selection(controller::Controller) = join(devices(controller).id, ',')

function Base.show(io::IO, controller::Controller)
    show_object(() -> repr(selection(controller)), io, controller)
end
