export Kernel, LocalMemory, set_arguments!

"""
    LocalMemory(bytes)

The argument for a kernel's `local` pointer: so many bytes for each work-group.
"""
struct LocalMemory
    bytes::Int64
end

"""
    Kernel(program, name)

A kernel of a program, with arguments of its own. `kernel(grid, arguments...; arguments...)` sets
any of them as [`set_arguments!`](@ref) does, and runs on a grid of one to three sizes until it is
done.

The properties are `name`, `parameters` (a [`Table`](@ref) with `name`, `type`, `space` and
`read_only`), `largest_work_group`, `work_group_multiple`, and `work_group`, which may be set to one
to three sizes, or to `nothing` for the driver's choice.
"""
struct Kernel <: Object
    handle::Handle{C.sxl_kernel}
    name::String
    parameters::Table
    calling::ReentrantLock
end

function Kernel(program::Program, name::Union{AbstractString,Symbol})
    kernel = Handle{C.sxl_kernel}(C.sxl_kernel_release, C.sxl_kernel_create, program, name)
    return Kernel(kernel, String(name), Table(C.sxl_kernel_describe, kernel), ReentrantLock())
end

function work_group_limits(kernel::Kernel)
    sizes = zeros(Int64, 3)
    largest, multiple = results((Int64, Int64), C.sxl_kernel_get_work_group, kernel, sizes)
    work_group = iszero(sizes) ? nothing : Tuple(sizes)
    return (; work_group, largest_work_group = largest, work_group_multiple = multiple)
end

const WORK_GROUP_PROPERTIES = (:work_group, :largest_work_group, :work_group_multiple)

function Base.getproperty(kernel::Kernel, name::Symbol)
    return name in WORK_GROUP_PROPERTIES ? work_group_limits(kernel)[name] : getfield(kernel, name)
end

function Base.setproperty!(kernel::Kernel, name::Symbol, value)
    name === :work_group || throw(ArgumentError("of a kernel, only work_group can be set"))
    sizes = Int64[something(value, ())...]
    @lock kernel.calling C.sxl_kernel_set_work_group(kernel, length(sizes), sizes)
    return value
end

Base.propertynames(::Kernel) = (:name, :parameters, WORK_GROUP_PROPERTIES...)

"""
    set_arguments!(kernel, arguments...; arguments...)

Set any of a kernel's arguments, by position or by name. Each holds until it is set again, and is:

- a number, or a tuple of numbers for a vector type;
- a [`Buffer`](@ref), or a [`LocalMemory`](@ref);
- `particles => :field`, or `particles` alone for the field that has the parameter's name;
- any `isbits` value, for a struct or a typedef. Its size is yours to get right.
"""
function set_arguments!(kernel::Kernel, by_position...; by_name...)
    names, types = kernel.parameters.name, kernel.parameters.type
    if length(by_position) > length(names)
        throw(ArgumentError("$kernel takes $(length(names)) arguments, not $(length(by_position))"))
    end
    arguments = Pair{Int,Any}[pairs(by_position)...]
    for (name, value) in by_name
        position = findfirst(==(String(name)), names)
        position === nothing && throw(SixlaneError(:not_found, "$kernel has no parameter '$name'"))
        position > length(by_position) || throw(ArgumentError("$kernel got two values for $name"))
        push!(arguments, position => value)
    end
    @lock kernel.calling for (position, value) in arguments
        set_argument(kernel, names[position], types[position], value)
    end
    return kernel
end

set_argument(kernel, name, _, buffer::Buffer) = C.sxl_kernel_set_buffer(kernel, name, buffer)
set_argument(kernel, name, _, memory::LocalMemory) =
    C.sxl_kernel_set_local(kernel, name, memory.bytes)
set_argument(kernel, name, type, set::Particles) = set_argument(kernel, name, type, set => name)

function set_argument(kernel, name, _, (particles, field)::Pair{Particles})
    C.sxl_kernel_set_field(kernel, name, particles, field)
    keep!(handle(kernel), name, particles) # It holds the arrays that the set wraps.
end

function set_argument(kernel, name, type, value)
    scalar, width = match(r"^(.*?)(2|3|4|8|16)?$", type)
    T = findfirst(==(scalar), OPENCL_TYPES)
    if T === nothing && !endswith(type, '*') && isbits(value)
        set_bytes(kernel, name, [value])
    elseif T !== nothing && width !== nothing
        check_length(name, value, parse(Int, width))
        # OpenCL pads a vector of three numbers to four.
        set_bytes(kernel, name, width == "3" ? T[value..., 0] : T[value...])
    elseif type == "ulong" && value isa Integer && value > typemax(Int64)
        set_bytes(kernel, name, UInt64[value])
    elseif value isa Integer
        C.sxl_kernel_set_integer(kernel, name, value)
    elseif value isa Real
        C.sxl_kernel_set_real(kernel, name, value)
    else
        throw(ArgumentError("$name is $type, and cannot take a $(typeof(value))"))
    end
end

set_bytes(kernel, name, values) = C.sxl_kernel_set_bytes(kernel, name, sizeof(values), values)

function (kernel::Kernel)(grid, by_position...; by_name...)
    sizes = Int64[grid...]
    # The library locks each call, but setting the arguments and launching are several calls.
    @lock kernel.calling begin
        set_arguments!(kernel, by_position...; by_name...)
        C.sxl_kernel_launch(kernel, length(sizes), sizes)
    end
end

profile(kernel::Kernel) = Table(C.sxl_kernel_get_profile, kernel)

function Base.show(io::IO, kernel::Kernel)
    (; name, type) = kernel.parameters
    print(io, kernel.name, '(', join(type .* ' ' .* name, ", "), ')')
end
