export TaylorMap, taylor_map, coefficient, terms

"""
    TaylorMap

The coordinates at the exit of a range, as power series, from [`taylor_map`](@ref). They are x, px,
y, py, zeta and pzeta, and the series are in their offsets from `map.origin` and in those of the knobs.

Its other properties are `order`, `knob_order`, `knobs`, `knob_values`, `image`, `R_matrix` and
`length`. `map(points; knobs)` evaluates it on a point, or on a matrix with a row for each, and
`track!(particles, map; knobs)` on particles; `knobs` pairs some names with new values.
`second ∘ first` composes maps, and `inv` inverts one. `write` and `read` take a path.
"""
struct TaylorMap <: Object
    handle::Handle{C.sxl_taylor_map}
    description::Table

    # Calls `create(arguments..., &map)`.
    function TaylorMap(create, @nospecialize(arguments...))
        made = Handle{C.sxl_taylor_map}(C.sxl_taylor_map_release, create, arguments...)
        return new(made, Table(C.sxl_taylor_map_describe, made))
    end
end

const MAP_COORDINATES = ("x", "px", "y", "py", "zeta", "pzeta")

Base.getproperty(map::TaylorMap, name::Symbol) = getproperty(getfield(map, :description), name)
Base.propertynames(map::TaylorMap) = propertynames(getfield(map, :description))

function Base.show(io::IO, map::TaylorMap)
    return show_object(() -> "order $(map.order), $(length(map.knobs)) knobs", io, map)
end

# The callback lets Ctrl-C cancel the work.
function interruptible_map(create, arguments...)
    callback = C.@sxl_progress_callback(between_launches)
    made = Ref{TaylorMap}()
    perform(TrackCall(Particles[], nothing, nothing)) do
        made[] = TaylorMap(create, arguments..., callback, C_NULL)
    end
    return made[]
end

"""
    taylor_map(line, order; knobs = (), knob_order = 1, about, settings...)

The [`TaylorMap`](@ref) of a line, with `knobs` such as `["ko", "qf.k1"]` as further variables. It is
about the closed orbit, or about a point at the start such as `about = (x = 1e-3,)`. The `settings`
are those of [`twiss`](@ref), such as `start`, `stop` and `synchrotron_motion`.
"""
function taylor_map(
    line::Elements, order::Integer; knobs = (), knob_order::Integer = 1, about = nothing, settings...,
)
    # Initial values are what makes a line an open one. The map does not depend on these two.
    initial = isnothing(about) ? (;) : (; betx = 1, bety = 1, about...)
    optics = optics_of(line; initial..., settings...)
    listed = knobs isa Union{AbstractString,Symbol} ? String(knobs) : join(knobs, ',')
    return interruptible_map(C.sxl_taylor_map_compute, optics, order, listed, knob_order)
end

"""
    coefficient(map, coordinate, powers)
    coefficient(map, coordinate; x = 0, px = 0, ...)

The coefficient of one monomial, as in `coefficient(map, :px; x = 2, ko = 1)`. `powers` has those of
the six coordinates, and then perhaps of all knobs.
"""
function coefficient(map::TaylorMap, coordinate, powers)
    given = Int64[power for power in powers]
    return result(Float64, C.sxl_taylor_map_get_coefficient, map, coordinate, length(given), given)
end

function coefficient(map::TaylorMap, coordinate; named...)
    variables = [MAP_COORDINATES..., map.knobs...]
    return coefficient(map, coordinate, with_values(zeros(Int64, length(variables)), variables, named))
end

function with_values(values::Vector, names, changes)
    for (name, value) in changes
        found = findall(==(String(name)), names)
        length(found) == 1 || throw(ArgumentError("$name is not just one of $(join(names, ", "))"))
        values[found[1]] = value
    end
    return values
end

"""
    terms(map)

A [`Table`](@ref) of the terms that are not 0: their `powers`, and a column for each coordinate.
"""
terms(map::TaylorMap) = Table(C.sxl_taylor_map_list_terms, map)

function knob_arguments(map::TaylorMap, knobs)
    changes = knobs isa NamedTuple ? pairs(knobs) : knobs isa Pair ? (knobs,) : knobs
    return length(map.knobs), with_values(collect(Float64, map.knob_values), map.knobs, changes)
end

function (map::TaylorMap)(points::AbstractMatrix; knobs = ())
    size(points, 2) == 6 || throw(DimensionMismatch("a point has 6 coordinates"))
    images = Matrix{Float64}(points)
    C.sxl_taylor_map_evaluate(map, knob_arguments(map, knobs)..., size(images, 1), images, images)
    return images
end

(map::TaylorMap)(point::AbstractVector; knobs = ()) = vec(map(permutedims(point); knobs))

function track!(particles::Particles, map::TaylorMap; knobs = ())
    C.sxl_taylor_map_track(map, knob_arguments(map, knobs)..., particles)
    return particles
end

function Base.:∘(second::TaylorMap, first::TaylorMap)
    return interruptible_map(C.sxl_taylor_map_compose, first, second)
end

Base.inv(map::TaylorMap) = interruptible_map(C.sxl_taylor_map_invert, map)

Base.write(path::AbstractString, map::TaylorMap) = write_file(C.sxl_taylor_map_save, path, map)
Base.read(path::AbstractString, ::Type{TaylorMap}) = TaylorMap(C.sxl_taylor_map_load, path)
