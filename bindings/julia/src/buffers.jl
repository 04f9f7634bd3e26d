export Buffer
public opencl_memory

const OPENCL_TYPES = Dict{DataType,String}(
    Int8 => "char",
    UInt8 => "uchar",
    Int16 => "short",
    UInt16 => "ushort",
    Int32 => "int",
    UInt32 => "uint",
    Int64 => "long",
    UInt64 => "ulong",
    Float16 => "half",
    Float32 => "float",
    Float64 => "double",
)

"""
    Buffer(controller, values)
    Buffer{T}(controller, dims...)

An array of numbers on a controller's OpenCL device: a copy of `values`, or zeros. Its first index
runs fastest, as in Julia.

`Array(buffer)` reads it. `fill!(buffer, value[, range])` sets it, and `copyto!` copies all or part
of it from or to an `Array` or another buffer.
"""
struct Buffer{T,N} <: Object
    handle::Handle{C.sxl_buffer}
    size::Dims{N}
end

function Buffer{T}(controller::Controller, dims::Vararg{Integer,N}) where {T,N}
    type = get(OPENCL_TYPES, T) do
        throw(ArgumentError("a buffer holds integers or reals of up to 64 bits, not $T"))
    end
    any(<(0), dims) && throw(ArgumentError("the size $dims is negative"))
    count = foldl(Base.checked_mul, Int64.(dims); init = 1)
    release, create = C.sxl_buffer_release, C.sxl_buffer_create
    return Buffer{T,N}(Handle{C.sxl_buffer}(release, create, controller, type, count), dims)
end

function Buffer(controller::Controller, values::AbstractArray{T}) where {T}
    return copyto!(Buffer{T}(controller, size(values)...), values)
end

Base.size(buffer::Buffer) = buffer.size
Base.length(buffer::Buffer) = prod(buffer.size)
Base.eltype(::Type{<:Buffer{T}}) where {T} = T
Base.Array(buffer::Buffer{T}) where {T} = copyto!(Array{T}(undef, size(buffer)), buffer)

# The `count` items from `start` on, as a half-open range from 0.
function c_range(array, start::Integer, count::Integer)
    items = start:start+count-1
    count >= 0 && checkindex(Bool, 1:length(array), items) || throw(BoundsError(array, items))
    return count == 0 ? (0, 0) : (start - 1, start - 1 + count)
end

function Base.copyto!(
    target::Buffer{T}, at::Integer, from::AbstractArray, start::Integer, count::Integer
) where {T}
    offset, _ = c_range(from, start, count)
    values = convert(Array{T}, from)
    GC.@preserve values begin
        C.sxl_buffer_write(target, c_range(target, at, count)..., pointer(values, offset + 1))
    end
    return target
end

function Base.copyto!(
    target::Array{T}, at::Integer, from::Buffer{T}, start::Integer, count::Integer
) where {T}
    offset, _ = c_range(target, at, count)
    GC.@preserve target begin
        C.sxl_buffer_read(from, c_range(from, start, count)..., pointer(target, offset + 1))
    end
    return target
end

function Base.copyto!(target::Buffer, at::Integer, from::Buffer, start::Integer, count::Integer)
    offset, _ = c_range(target, at, count)
    C.sxl_buffer_copy(from, c_range(from, start, count)..., target, offset)
    return target
end

function Base.copyto!(target::Buffer, from::Union{AbstractArray,Buffer})
    return copyto!(target, 1, from, 1, length(from))
end

Base.copyto!(target::Array, from::Buffer) = copyto!(target, 1, from, 1, length(from))

function Base.fill!(buffer::Buffer{T}, value, items::AbstractUnitRange = 1:length(buffer)) where {T}
    C.sxl_buffer_fill(buffer, c_range(buffer, first(items), length(items))..., Ref{T}(value))
    return buffer
end

"A buffer's `cl_mem`, for other OpenCL code. It lasts as long as the buffer."
opencl_memory(buffer::Buffer) = result(Ptr{Cvoid}, C.sxl_buffer_get_opencl, buffer)

profile(buffer::Buffer) = Table(C.sxl_buffer_get_profile, buffer)

function Base.show(io::IO, buffer::Buffer)
    show_object(io, buffer) do
        type, _ = results((String, Int64), C.sxl_buffer_identify, buffer)
        "$(join(size(buffer), '×')) $type"
    end
end
