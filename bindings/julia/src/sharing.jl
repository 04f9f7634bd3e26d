export mapped
public aligned_array, device_view, download!, upload!, wrap!, wrap_device!

"""
    mapped(f, particles; writable = true)

Call `f` with a named tuple of every stored field. Meanwhile the set cannot be tracked; afterwards
the views have ended. Nothing is copied, unless the set is on a device with memory of its own.
"""
function mapped(f, particles::Particles; writable::Bool = true)
    fields, count = stored_fields(), length(particles)
    addresses = fill(C_NULL, length(fields))
    C.sxl_particles_map(particles, writable ? C.SXL_WRITE : C.SXL_READ, length(fields), addresses)
    set = handle(particles).pointer # The mapping keeps it alive.
    views = View[
        View{stored_type(field)}(address, count, writable, handle(particles)) for
        (field, address) in zip(fields, addresses)
    ]
    try
        return f(NamedTuple{Tuple(fields)}(views))
    finally
        foreach(close, views)
        C.sxl_particles_unmap(set)
    end
end

"""
    wrap!(particles; fields...)

Make your own vectors the fields themselves, with the values that they hold. Each is contiguous, of
`Float64` or `Int64` as its field is, and counts as a writable view. The set keeps it alive.
"""
function wrap!(particles::Particles; fields...)
    for (field, values) in fields
        check_wrappable(field, values, length(particles))
    end
    for (field, values) in fields
        # This is a Vector's memory, which stays ours if the Vector is resized.
        memory = Base.cconvert(Ptr{eltype(values)}, values)
        retrying_after_collection(() -> C.sxl_particles_wrap(particles, field, pointer(values)))
        keep!(handle(particles), field, memory)
    end
    return particles
end

"""
    wrap_device!(particles; fields...)

As [`wrap!`](@ref), for vectors in a CUDA device's memory, such as CUDA.jl's. Each counts as a
writable view on that device, and work on any stream needs no synchronisation. The set keeps the
vector alive; do not resize or free it. `read(particles, field)` gives a copy on the host.
"""
function wrap_device!(particles::Particles; fields...)
    for (field, values) in fields
        check_wrappable(field, values, length(particles))
    end
    for (field, values) in fields
        # A device's pointer is no Ptr, but converts to an integer.
        address = Ptr{Cvoid}(UInt(pointer(values)))
        isempty(values) && continue
        retrying_after_collection(() -> C.sxl_particles_wrap_device(particles, field, address))
        keep!(handle(particles), field, values)
    end
    return particles
end

function check_wrappable(field, values, count)
    T = stored_type(field)
    if !(values isa StridedVector{T}) || stride(values, 1) != 1
        throw(ArgumentError("$field must be a contiguous vector of $T, not $(typeof(values))"))
    end
    if values isa View && !values.writable
        throw(ArgumentError("$field is read-only, so it cannot be wrapped"))
    end
    return check_length(field, values, count)
end

function check_length(name, values, count)
    length(values) == count && return
    throw(DimensionMismatch("$name has $(length(values)) values, but must have $count"))
end

# A view that is no longer used still counts until it has been collected.
function retrying_after_collection(f)
    try
        return f()
    catch error
        has_status(error, :busy) || rethrow()
    end
    GC.gc()
    return f()
end

"""
    aligned_array(T, count)

A vector of zeros for [`wrap!`](@ref), aligned so that any device that can share host memory does.
"""
function aligned_array(::Type{T}, count::Integer) where {T<:Union{Float64,Int64}}
    bytes = Base.checked_mul(Int64(count), sizeof(T))
    memory = Handle{Cvoid}(C.sxl_array_free, C.sxl_array_allocate, bytes)
    return fill!(View{T}(memory.pointer, count, true, memory), 0)
end

"""
    device_view(f, particles, controller, field; writable = true)

Call `f(memory, offset)` with the `cl_mem` that holds a stored field on a controller's OpenCL
device, from `offset` bytes on. Track calls within `f` leave it current, and take up what was
written through the controller's queue, with no copy. On a CUDA device, `memory` is the field's
address, and work on any stream needs no synchronisation.
"""
function device_view(
    f, particles::Particles, controller::Controller, field::Symbol; writable::Bool = true
)
    access = writable ? C.SXL_DEVICE_WRITE : C.SXL_DEVICE_READ
    memory, offset = retrying_after_collection() do
        start = C.sxl_particles_view_device
        results((Ptr{Cvoid}, Int64), start, particles, controller, field, access)
    end
    set = handle(particles).pointer # The view keeps it alive.
    GC.@preserve particles try
        return f(memory, offset)
    finally
        C.sxl_particles_end_view(set, field, access)
    end
end

"""
    upload!(particles[, field])

Send what was written on the host to the set's device: one field, or all that have a writable view.
Track calls do so themselves, and [`download!`](@ref) too, unless `particles.explicit_copies` is
set.
"""
function upload!(particles::Particles, field::Union{Symbol,Nothing} = nothing)
    C.sxl_particles_push(particles, or_null(field))
    return particles
end

"""
    download!(particles[, field])

Bring one field, or all, up to date on the host.
"""
function download!(particles::Particles, field::Union{Symbol,Nothing} = nothing)
    C.sxl_particles_collect(particles, or_null(field))
    return particles
end
