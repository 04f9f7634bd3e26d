export expression, drives, define_function!
public Knobs

"""
    line.vars <: AbstractDict{String,Float64}

The knobs of a line. Assigning a number, or an expression such as `"kqf0 + trim"`, changes all that
follows from the knob, and makes the knob if it is new. A key may also name a number of an element,
as `"qf.k1"` and `"mq.knl[1]"` do, where entries count from 0; those are not listed.
"""
struct Knobs <: AbstractDict{String,Float64}
    line::Line
end

Base.getindex(knobs::Knobs, name::AbstractString) =
    result(Float64, C.sxl_elements_get_knob, knobs.line, name)

Base.get(knobs::Knobs, name, default) =
    name isa AbstractString ? something(if_found(() -> knobs[name]), Some(default)) : default

function Base.setindex!(knobs::Knobs, value, name::AbstractString)
    text = value isa AbstractString ? value : repr(as_real(name, value))
    if text in ("NaN", "Inf", "-Inf")
        throw(SixlaneError(:argument, "knob '$name': its value must be finite, not $text"))
    end
    C.sxl_elements_define_knob(knobs.line, name, text)
    return knobs
end

function Base.delete!(knobs::Knobs, name::AbstractString)
    C.sxl_elements_remove_knob(knobs.line, name)
    return knobs
end

"""
    copy!(line.vars, source.vars)

Replace the knobs, functions and expressions by those of a line with the same names. Nothing is
evaluated, so a number that has another value than in `source` stays, and follows nothing.
"""
function Base.copy!(knobs::Knobs, source::Knobs)
    C.sxl_elements_copy_knobs(knobs.line, source.line)
    return knobs
end

knob_table(knobs::Knobs, name = C_NULL) = Table(C.sxl_elements_describe_knobs, knobs.line, name)

Base.length(knobs::Knobs) = length(knob_table(knobs).name)

function Base.iterate(knobs::Knobs, state = nothing)
    if state === nothing
        table = knob_table(knobs)
        state = (collect(table.name .=> table.value), 1)
    end
    pairs, row = state
    return row > length(pairs) ? nothing : (pairs[row], (pairs, row + 1))
end

"""
    expression(line.vars, name)

The expression of a knob or of an element's number, or `nothing` if it has none.
"""
function expression(knobs::Knobs, name::AbstractString)
    text = knob_table(knobs, name).expression[1]
    return isempty(text) ? nothing : text
end

"""
    drives(line.vars, name)

A [`Table`](@ref) of all that follows from a knob: `name`, `value`, `expression`, the count of its
`readers`, and its `derivative` by the knob.
"""
drives(knobs::Knobs, name::AbstractString) = Table(C.sxl_elements_trace_knob, knobs.line, name)

"""
    define_function!(line.vars, name, x, y)

Define a function for expressions, which is linear between the points, and constant beyond them.
"""
function define_function!(knobs::Knobs, name::AbstractString, x, y)
    xs, ys = flat_reals("x", x), flat_reals("y", y)
    length(xs) == length(ys) || throw(DimensionMismatch("x and y must have one length"))
    C.sxl_elements_define_function(knobs.line, name, length(xs), xs, ys)
    return knobs
end
