export survey, cycle, slice!, cut!, insert_at!

"""
    survey(line; X0 = 0, Y0 = 0, Z0 = 0, theta0 = 0, phi0 = 0, psi0 = 0, element0 = 1)

A [`Table`](@ref) of the geometry, with Xsuite's names, from the position and the angles at the
entrance of `element0`. There is a row for the entrance of each element, and one for the end.
"""
function survey(
    line::Elements;
    X0::Real = 0,
    Y0::Real = 0,
    Z0::Real = 0,
    theta0::Real = 0,
    phi0::Real = 0,
    psi0::Real = 0,
    element0::Place = 1,
)
    place = c_index(line, element0; past_end = true)
    return Table(C.sxl_elements_survey, line, place, X0, Y0, Z0, theta0, phi0, psi0)
end

function derived_line(create, line::Elements, argument)
    return Elements(copy_user_code!(new_line(create, line, argument), handle(line)))
end

"""
    cycle(ring, start)

A copy of the ring that starts at another place, or at the element of that name.
"""
cycle(ring::Elements, start::Place) = derived_line(C.sxl_elements_cycle, ring, c_index(ring, start))

"""
    reverse(line::Elements; retrace = false)

The mirror image: the elements in the opposite order, with their ends exchanged. With `retrace`,
solenoids and RF are reversed too, so that a particle whose `px`, `py` and `zeta` are negated goes
back along its path.
"""
function Base.reverse(line::Elements; retrace::Bool = false)
    return derived_line(C.sxl_elements_reverse, line, retrace)
end

function slice_elements!(line::Elements, chosen, count, max_length, style)
    if isnothing(count) && isnothing(max_length)
        throw(ArgumentError("slice! needs a count or a max_length"))
    end
    C.sxl_elements_slice(line, chosen, style, something(count, 1), something(max_length, Inf))
    return line
end

"""
    slice!(line, [count]; max_length, style = :thick)
    slice!(selection, [count]; max_length, style = :thick)

Replace thick elements by `count` slices each, which follow them; or by more, if those would be
longer than `max_length`. The style `:teapot` gives thin kicks between drifts in all but bends, and
`:teapot_all` in those too. Of a whole line it
takes the elements that can be sliced; in a [`select`](@ref)ion, one that cannot is an error.
"""
function slice!(line::Elements, count = nothing; max_length = nothing, style = :thick)
    return slice_elements!(line, C_NULL, count, max_length, style)
end

function slice!(chosen::Selection, count = nothing; max_length = nothing, style = :thick)
    return slice_elements!(line_of(chosen), table_of(chosen), count, max_length, style)
end

"""
    cut!(line, s)

Make thick slices, so that an element begins or ends at each of the positions `s`.
"""
function cut!(line::Elements, s)
    positions = Float64[position for position in s]
    C.sxl_elements_cut(line, length(positions), positions)
    return line
end

"""
    insert_at!(line, s, element)

Put an element, or `name => element`, with its centre at `s`, and cut what is there. No other element
moves: one that has a length takes that of the drifts, and must meet nothing else.
"""
function insert_at!(line::Elements, s::Real, @nospecialize(item))
    element = item isa Pair ? last(item) : item
    before = element isa Element ? [getfield(element, f) for f in fieldnames(Element)] : []
    # It gets its name and its attributes at the end of the line, which changes no position.
    name = push!(line, item)[end].name
    deleteat!(line, length(line))
    try
        result(Int64, C.sxl_elements_place_at, line, s, name)
    catch
        foreach((field, old) -> setfield!(element, field, old), fieldnames(Element), before)
        rethrow()
    end
    return line
end
