export select
public Selection

"""
    Selection

What [`select`](@ref) gives: distinct elements, in the order of the line. Iterating gives them.

An attribute, such as `selection.k1`, reads as a vector with a value for each element. It is set for
all of them or for none: from one number or expression, from a vector of either, or by broadcasting,
as in `selection.k1 .*= 1.01`. The expression `"+= trim"` adds to what each has.
An entry of an array is `selection["knl[1]"]`, counted from 0 as in files.
"""
struct Selection
    line::Elements
    table::Table
end

line_of(chosen::Selection) = getfield(chosen, :line)
table_of(chosen::Selection) = getfield(chosen, :table)

"""
    select(line, [name]; type, family)

The [`Selection`](@ref) of the elements that match all the patterns. Each is a string that holds a
regular expression, and must match the whole word, in either case. Selecting nothing is an error.
"""
function select(line::Elements, name = nothing; type = nothing, family = nothing)
    patterns = map(or_null, (name, type, family))
    return Selection(line, Table(C.sxl_elements_select, line, patterns...))
end

Base.length(chosen::Selection) = length(table_of(chosen).name)
Base.eltype(::Type{Selection}) = Element
Base.getindex(chosen::Selection, row::Integer) = line_of(chosen)[table_of(chosen).name[row]]
Base.iterate(chosen::Selection, row = 1) = row > length(chosen) ? nothing : (chosen[row], row + 1)
Base.show(io::IO, chosen::Selection) = print(io, "Selection(", length(chosen), " elements)")

# The values of one attribute. Writing to them sets the elements, so that no write is lost.
struct SelectedValues <: AbstractVector{Float64}
    chosen::Selection
    attribute::String
    values::Vector{Float64}
end

function Base.getindex(chosen::Selection, attribute::AbstractString)
    values = zeros(length(chosen))
    C.sxl_elements_get_selected(line_of(chosen), table_of(chosen), attribute, length(values), values)
    return SelectedValues(chosen, attribute, values)
end

function Base.setindex!(chosen::Selection, value, attribute::AbstractString)
    target = (line_of(chosen), table_of(chosen), attribute)
    if value isa Union{AbstractString,Symbol}
        C.sxl_elements_set_selected_text(target..., value)
    elseif value isa AbstractVector{<:AbstractString} && length(value) == length(chosen)
        # A trial on a copy keeps a refusal from leaving some elements set.
        for line in (copy(line_of(chosen)), line_of(chosen))
            for (name, text) in zip(table_of(chosen).name, value)
                C.sxl_elements_set_expression(line, "$name->$attribute", text)
            end
        end
    else
        if !(value isa Real) && size(value) != (length(chosen),)
            throw(DimensionMismatch("$attribute needs one value, or a vector of $(length(chosen))"))
        end
        values = value isa Real ? Float64[value] : collect(Float64, value)
        C.sxl_elements_set_selected(target..., length(values), values)
    end
    return chosen
end

Base.getproperty(chosen::Selection, name::Symbol) = chosen[String(name)]
Base.setproperty!(chosen::Selection, name::Symbol, value) = (chosen[String(name)] = value)
Base.propertynames(::Selection) = ()
Base.dotview(chosen::Selection, attribute::AbstractString) = chosen[attribute]

Base.size(selected::SelectedValues) = size(selected.values)
Base.getindex(selected::SelectedValues, row::Int) = selected.values[row]

function assign!(selected::SelectedValues, values::Vector{Float64})
    selected.chosen[selected.attribute] = values
    copyto!(selected.values, values)
    return selected
end

function Base.setindex!(selected::SelectedValues, value, row::Int)
    # The other elements keep their expressions.
    table = table_of(selected.chosen)
    alone = select(line_of(selected.chosen), table.name[row]; type = table.type[row])
    alone[selected.attribute] = value
    selected.values[row] = alone[selected.attribute][1]
    return selected
end

function Base.Broadcast.materialize!(selected::SelectedValues, values::Base.Broadcast.Broadcasted)
    return assign!(selected, Base.Broadcast.materialize!(similar(selected.values), values))
end
