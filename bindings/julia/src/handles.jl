# Julia runs every finalizer at exit, when other threads may still be using the objects.
const exiting = Ref(false)

# One reference to a C object. `kept` holds what the C object points to, which must outlast it.
mutable struct Handle{T}
    pointer::Ptr{T}
    const kept::Dict{Any,Any}

    # Calls `create(arguments..., &pointer)`, and owns the result until `release(pointer)`.
    function Handle{T}(release, create, @nospecialize(arguments...)) where {T}
        handle = new{T}(result(Ptr{T}, create, arguments...), Dict{Any,Any}())
        return when_collected(handle) do dead
            address, dead.pointer = dead.pointer, C_NULL
            release(address)
        end
    end
end

when_collected(f, owner) = finalizer(dead -> exiting[] || f(dead), owner)

const keeping = ReentrantLock()

keep!(handle::Handle, key, @nospecialize(value)) = @lock keeping handle.kept[key] = value
kept(handle::Handle, key) = @lock keeping get(handle.kept, key, nothing)

function Base.unsafe_convert(::Type{Ptr{T}}, handle::Handle{T}) where {T}
    handle.pointer == C_NULL && throw(ArgumentError("this object has been closed"))
    return handle.pointer
end

function Base.deepcopy_internal(::Handle, ::IdDict)
    throw(ArgumentError("this object lives in the C library, and cannot be copied"))
end

# A struct with a field `handle`, which the functions of `C` take in place of the pointer.
abstract type Object end

handle(object) = getfield(object, :handle)

Base.cconvert(::Type{<:Ptr}, object::Object) = handle(object)
Base.broadcastable(object::Object) = Ref(object)

"""
    close(object)

Release a controller, line, particle set, job, program, kernel or buffer now, without waiting for
the garbage collector. Other objects keep what they need of it.
"""
Base.close(object::Object) = finalize(handle(object))
Base.isopen(object::Object) = handle(object).pointer != C_NULL

# Shows `Name(text)`, where only an open object is asked for its `text`.
function show_object(describe, io::IO, object)
    print(io, nameof(typeof(object)), '(', isopen(object) ? describe() : "closed", ')')
end

# Calls `f(arguments..., &a, &b, ...)` with a place for each of `types`, and returns (a, b, ...).
# A String is copied while the arguments, which own its memory, still live.
function results(types::Tuple, f, @nospecialize(arguments...))
    places = map(T -> T === String ? Ref{Cstring}() : Ref{T}(), types)
    GC.@preserve arguments begin
        f(arguments..., places...)
        return map(place -> place[] isa Cstring ? unsafe_string(place[]) : place[], places)
    end
end

result(::Type{T}, f, @nospecialize(arguments...)) where {T} = results((T,), f, arguments...)[1]::T

or_null(value) = something(value, C_NULL)

function as_real(name, value)
    value isa Real || throw(ArgumentError("$name must be a real number, not $(repr(value))"))
    if value isa Integer && Float64(value) != value
        throw(ArgumentError("$name is $value, which a Float64 cannot hold"))
    end
    return Float64(value)
end

# Returns what `f` does, or `nothing` where the library finds no such thing.
function if_found(f)
    try
        return f()
    catch error
        has_status(error, :not_found) || rethrow()
        return nothing
    end
end

# Calls `save(arguments..., path)`, and returns the number of bytes, as `write` does.
function write_file(save, path::AbstractString, arguments...)
    save(arguments..., path)
    return filesize(path)
end
