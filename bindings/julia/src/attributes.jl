export element_types
public attributes

"A [`Table`](@ref) of the types of element, with the columns `name` and `summary`."
element_types() = Table(C.sxl_types_list)

"""
    attributes(type)

A [`Table`](@ref) of the attributes of a type of element, such as `Drift`, with the columns `name`,
`unit`, `summary`, `kind`, `choices`, `default`, `minimum` and `maximum`.
"""
attributes(type::Symbol) = Table(C.sxl_types_describe, type)

struct Attribute
    name::Symbol
    kind::String
    default::Any
    is_alias::Bool
end

Attribute(name, kind, default) = Attribute(name, kind, default, false)

const NUMBER_KINDS = Dict("real" => Float64, "integer" => Int64, "flag" => Bool)
const attributes_by_type = Dict{Symbol,Vector{Attribute}}()

function attributes_of(type::Symbol)
    return @lock keeping get!(() -> list_attributes(attributes(type)), attributes_by_type, type)
end

function list_attributes(table::Table)
    return map(eachindex(table.name)) do row
        kind = table.kind[row]
        default = if haskey(NUMBER_KINDS, kind)
            convert(NUMBER_KINDS[kind], table.default[row])
        else
            kind == "array" ? Float64[] : String(first(eachsplit(table.choices[row], ',')))
        end
        Attribute(Symbol(table.name[row]), kind, default, !isempty(table.alias_of[row]))
    end
end

const Line = Handle{C.sxl_elements}

function get_attribute(line::Line, name::String, attribute::Attribute)
    target = (line, name, attribute.name)
    if haskey(NUMBER_KINDS, attribute.kind)
        number = result(Float64, C.sxl_elements_get_number, target...)
        return convert(NUMBER_KINDS[attribute.kind], number)
    end
    attribute.kind == "array" || return result(String, C.sxl_elements_get_text, target...)
    values = zeros(result(Int64, C.sxl_elements_get_array, target..., 0, C_NULL))
    result(Int64, C.sxl_elements_get_array, target..., length(values), values)
    return values
end

function set_attribute!(line::Line, name::String, attribute::Attribute, @nospecialize(value))
    target = (line, name, attribute.name)
    if haskey(NUMBER_KINDS, attribute.kind)
        C.sxl_elements_set_number(target..., as_real(attribute.name, value))
    elseif attribute.kind == "array"
        values = flat_reals(attribute.name, value)
        C.sxl_elements_set_array(target..., length(values), values)
    elseif value isa Union{AbstractString,Symbol}
        C.sxl_elements_set_text(target..., String(value))
    else
        throw(ArgumentError("$(attribute.name) must be a string, not $(repr(value))"))
    end
end

# The library keeps every array flat, with its last index running fastest.
function flat_reals(name, @nospecialize(values))
    if !(values isa Union{AbstractArray,Tuple,Real})
        throw(ArgumentError("$name must be an array of real numbers, not $(repr(values))"))
    end
    if values isa AbstractArray && ndims(values) > 1
        values = vec(permutedims(values, ndims(values):-1:1))
    end
    return Float64[as_real(name, value) for value in values]
end

# The value of an array attribute as it was when asked for. Writing to it changes the element.
struct AttributeVector <: AbstractVector{Float64}
    values::Vector{Float64}
    line::Line
    name::String
    attribute::Attribute
end

Base.size(vector::AttributeVector) = size(vector.values)
Base.getindex(vector::AttributeVector, index::Int) = vector.values[index]
Base.showarg(io::IO, ::AttributeVector, _) = print(io, "array attribute")

function store!(vector::AttributeVector, values::Vector{Float64})
    set_attribute!(vector.line, vector.name, vector.attribute, values)
    copy!(vector.values, values)
    return vector
end

const LONGEST_DRIVEN_ARRAY = 1000

function Base.setindex!(vector::AttributeVector, value, index::Int)
    current = get_attribute(vector.line, vector.name, vector.attribute)
    checkbounds(current, index)
    entry = "$(vector.name)->$(vector.attribute.name)[$(index - 1)]"
    if value isa AbstractString
        C.sxl_elements_set_expression(vector.line, entry, value)
    elseif length(current) <= LONGEST_DRIVEN_ARRAY # The other entries keep their expressions.
        C.sxl_elements_set_knob(vector.line, entry, as_real(vector.attribute.name, value))
    else
        return store!(vector, setindex!(current, value, index))
    end
    copy!(vector.values, get_attribute(vector.line, vector.name, vector.attribute))
    return vector
end

function Base.copyto!(vector::AttributeVector, values::Broadcast.Broadcasted{Nothing})
    return store!(vector, copyto!(similar(vector.values), values))
end
