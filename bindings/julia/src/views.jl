public View

"""
    View{T} <: DenseVector{T}

A vector over the library's own memory, which keeps its owner alive. It ends when it is collected,
or at `close(view)`. `copy(view)` gives a plain `Vector`.
"""
mutable struct View{T} <: DenseVector{T}
    const pointer::Ptr{T}
    const length::Int
    const writable::Bool
    const owner::Any
    ended::Bool
end

function View{T}(pointer, length, writable, owner) where {T}
    return View{T}(pointer, length, writable, owner, false)
end

function Base.size(view::View)
    # Serialization keeps no pointer.
    if view.ended || (view.pointer == C_NULL && view.length > 0)
        throw(ArgumentError("this view has ended; copy what you need to keep"))
    end
    return (view.length,)
end

Base.@propagate_inbounds function Base.getindex(view::View, index::Int)
    @boundscheck checkbounds(view, index)
    return GC.@preserve view unsafe_load(view.pointer, index)
end

Base.@propagate_inbounds function Base.setindex!(view::View, value, index::Int)
    @boundscheck checkbounds(view, index)
    view.writable || throw(ArgumentError("this view is read-only"))
    GC.@preserve view unsafe_store!(view.pointer, value, index)
    return view
end

function Base.close(view::View)
    view.ended = true
    finalize(view)
    return nothing
end

Base.IndexStyle(::Type{<:View}) = IndexLinear()
Base.elsize(::Type{View{T}}) where {T} = sizeof(T)
Base.unsafe_convert(::Type{Ptr{T}}, view::View{T}) where {T} = (size(view); view.pointer)

# Two views of one field are the same memory, which broadcasting must know.
Base.dataids(view::View) = (UInt(view.pointer),)

function Base.unaliascopy(view::View{T}) where {T}
    values = copyto!(Vector{T}(undef, length(view)), Iterators.map(identity, view))
    return View{T}(pointer(values), length(values), true, values)
end

Base.deepcopy_internal(view::View, seen::IdDict) = get!(() -> Base.unaliascopy(view), seen, view)
