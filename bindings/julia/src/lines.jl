export Elements, define!, load_kick_map!, places, summarize

"""
    Elements([elements]; reference, options...) <: AbstractVector{Element}

A line of named elements, indexed by place, from 1, or by name.

One element may stand at several places, and a change to it shows at all of them. `push!`,
`insert!`, `append!` and `deleteat!` edit the line, and jobs take up all changes at their next track
call. A free element that is put in joins the line, one of this line takes one more place, and any
other is copied. `name => element` gives it a new name.

The properties are `reference`, which is `nothing` where the line has none, the knobs `vars`, and
the options:

- `global_limit`: the |x| or |y| past which a particle is lost, in metres.
- `exact_drifts`: makes every `Drift` exact, whatever its model.
- `radiation`: lets elements radiate by their `radiation_flag`, and applies their tapers.
- `speed_of_light`: moves every particle at that speed, as pyAT does.
- `converged_optics`: computes the optics with converged steps, as elegant does with matrices.
- `freeze_zeta`, `freeze_energy`: keep `zeta`, or `delta`, at its value.
- `freeze_time`: makes `t_turn_s` a plain knob, which does not follow the turn.
- `trust_source`: lets each `UserElement` run source code that came from a file.
- `ignore_unsupported`: goes on without the settings of its file that are refused by name.
"""
struct Elements <: AbstractVector{Element}
    handle::Line

    Elements(handle::Line) = new(handle)
end

function Elements(elements = (); reference::Union{Reference,Nothing} = nothing, settings...)
    line = Elements(new_line(C.sxl_elements_create))
    reference === nothing || (line.reference = reference)
    return append!(set_options!(line, settings), elements)
end

# A line is a vector, so it cannot also be an `Object`.
Base.cconvert(::Type{<:Ptr}, line::Elements) = handle(line)
Base.close(line::Elements) = finalize(handle(line))
Base.isopen(line::Elements) = handle(line).pointer != C_NULL

"""
    read(path, Elements; line)

Read Xsuite's JSON, plain or gzipped. `line` picks one line of an Environment.
"""
function Base.read(path::AbstractString, ::Type{Elements}; line = nothing)
    return Elements(note_loaded!(new_line(C.sxl_elements_load, path, or_null(line))))
end

"""
    parse(Elements, json; line)

Read Xsuite's JSON from a string. `line` picks one line of an Environment.
"""
function Base.parse(::Type{Elements}, json::AbstractString; line = nothing)
    return Elements(note_loaded!(new_line(C.sxl_elements_parse, json, or_null(line))))
end

"""
    write(path, line::Elements)

Write Xsuite's JSON, gzipped for a ".gz" path. It holds the knobs, and all else that a loaded file
held.
"""
Base.write(path::AbstractString, line::Elements) = write_file(C.sxl_elements_save, path, line)

function Base.copy(line::Elements)
    return Elements(copy_user_code!(new_line(C.sxl_elements_copy, line), handle(line)))
end

Base.deepcopy_internal(line::Elements, seen::IdDict) = get!(() -> copy(line), seen, line)

"""
    places(line)

A [`Table`](@ref) of the line's places: `name`, `type`, `s` at the entrance, and `length`.
"""
places(line::Elements) = Table(C.sxl_elements_describe, line)

"""
    summarize(line)

Compile the line, and give a [`Table`](@ref) of its `length`, and of the `segments`, `ops`, `bytes`
and `instructions` of a turn.
"""
summarize(line::Elements) = Table(C.sxl_elements_summarize, line)

options(::Elements) = (
    get = C.sxl_elements_get_option,
    set = C.sxl_elements_set_option,
    types = (
        global_limit = Float64,
        exact_drifts = Bool,
        radiation = Bool,
        speed_of_light = Bool,
        converged_optics = Bool,
        freeze_zeta = Bool,
        freeze_energy = Bool,
        freeze_time = Bool,
        trust_source = Bool,
        ignore_unsupported = Bool,
    ),
)

function reference_of(line::Elements)
    return Reference(results((Float64, Float64, Float64), C.sxl_elements_get_reference, line)...)
end

function Base.getproperty(line::Elements, name::Symbol)
    name === :vars && return Knobs(handle(line))
    return name === :reference ? if_found(() -> reference_of(line)) : get_option(line, name)
end

function Base.setproperty!(line::Elements, name::Symbol, value)
    name === :reference || return set_option!(line, name, value)
    C.sxl_elements_set_reference(line, unpack(value)...)
    return value
end

Base.propertynames(line::Elements) = (:reference, :vars, option_names(line)...)

Base.size(line::Elements) = (result(Int64, C.sxl_elements_count, line),)
Base.getindex(line::Elements, place::Int) = element_at(handle(line), c_index(line, place))
Base.getindex(line::Elements, name::AbstractString) = element_named(handle(line), name)
Base.haskey(line::Elements, name::AbstractString) = if_found(() -> line[name]) !== nothing
Base.findfirst(name::AbstractString, line::Elements) = findnext(name, line, 1)

function Base.findnext(name::AbstractString, line::Elements, start::Integer)
    start > length(line) && return nothing
    return if_found(() -> c_index(line, name; from = c_index(line, start)) + 1)
end

# A place counts from 1; a name stands for its first place.
const Place = Union{Integer,AbstractString}

function c_index(line::Elements, place::Integer; from = 0, past_end = false)
    1 <= place <= length(line) + past_end || throw(BoundsError(line, place))
    return Int64(place) - 1
end

function c_index(line::Elements, name::AbstractString; from = 0, past_end = false)
    return result(Int64, C.sxl_elements_find, line, name, from)
end

function Base.insert!(line::Elements, place::Place, @nospecialize(item))
    name, element = item isa Pair ? item : (nothing, item)
    if !(element isa Element)
        throw(ArgumentError("expected an element, such as Drift(length = 1), not $(repr(item))"))
    end
    name = name === nothing ? element.name : String(name)
    insert_element!(handle(line), c_index(line, place; past_end = true), element, name)
    return line
end

function insert_element!(line::Line, index::Int64, @nospecialize(element::Element), name)
    address(element) === (line, name) && return C.sxl_elements_repeat(line, index, name)
    settings = settings_of(element)
    C.sxl_elements_insert(line, index, type_of(element), or_null(name))
    inserted = try
        made = configure!(element_at(line, index), settings)
        owner, key = address(element)
        owner === line && C.sxl_elements_copy_expressions(line, made.name, key)
        made
    catch
        C.sxl_elements_remove(line, index, index + 1)
        rethrow()
    end
    if getfield(element, :free)
        foreach(field -> setfield!(element, field, getfield(inserted, field)), fieldnames(Element))
    end
end

Base.push!(line::Elements, @nospecialize(item)) = insert!(line, length(line) + 1, item)
Base.pushfirst!(line::Elements, @nospecialize(item)) = insert!(line, 1, item)

function Base.deleteat!(line::Elements, place::Place)
    index = c_index(line, place)
    C.sxl_elements_remove(line, index, index + 1)
    return line
end

function Base.deleteat!(line::Elements, chosen::AbstractVector{<:Integer})
    checkbounds(line, chosen)
    foreach(place -> deleteat!(line, place), sort!(unique(eachindex(line)[chosen]); rev = true))
    return line
end

"""
    define!(line, type, name; attributes...)

Make an element that belongs to a line, and has no place until it is put in. Unlike a free element,
it can name the line's other elements, as the `parent_name` of a slice does.
"""
function define!(line::Elements, type::Type{<:Element}, name::AbstractString; settings...)
    C.sxl_elements_define(line, type.parameters[1]::Symbol, name)
    return configure!(line[name], Pair{Symbol,Any}[settings...])
end

"""
    load_kick_map!(line, path, name)

Define a `KickMapTable` from a text file in Radia's format, and return it.
"""
function load_kick_map!(line::Elements, path::AbstractString, name::AbstractString)
    C.sxl_elements_load_kick_map(line, path, name)
    return line[name]
end

Base.show(io::IO, line::Elements) = show_object(() -> "$(length(line)) places", io, line)

function Base.show(io::IO, mime::MIME"text/plain", line::Elements)
    isopen(line) || return show(io, line)
    return @invoke show(io::IO, mime::MIME"text/plain", line::AbstractVector)
end
