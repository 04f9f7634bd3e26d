export Element

"""
    Element{type}(; name, attributes...)

An element, free or in a line. Each type has a short name: `Drift` is `Element{:Drift}`.

Its properties are `name` and its attributes. Their values live in the C library, which checks each
as it is set. A free element joins the first line that it is put in; `copy(element)` is free again.
"""
mutable struct Element{T}
    line::Line # A free element stands alone in a buffer of its own.
    key::String
    free::Bool
    named::Bool
end

# There are over a hundred types, and no method here gains from being compiled for each.
@nospecialize

new_line(create, arguments...) = Line(C.sxl_elements_release, create, arguments...)

type_of(element::Element) = typeof(element).parameters[1]::Symbol
address(element::Element) = (getfield(element, :line), getfield(element, :key))

attributes(type::Type{<:Element}) = attributes(type.parameters[1]::Symbol)

function Element{T}(; name = nothing, settings...) where {T}
    return free_element(T, name, Pair{Symbol,Any}[settings...])
end

function free_element(type::Symbol, name, settings::Vector{Pair{Symbol,Any}})
    line, key = new_line(C.sxl_elements_create), String(something(name, type))
    C.sxl_elements_define(line, type, key)
    return configure!(Element{type}(line, key, true, name !== nothing), settings)
end

function configure!(element::Element, settings::Vector{Pair{Symbol,Any}})
    for (name, value) in settings
        setproperty!(element, name, value)
    end
    return element
end

function element_named(line::Line, name::AbstractString)
    type = Symbol(result(String, C.sxl_elements_get_type, line, name))
    return Element{type}(line, name, false, true)
end

function element_at(line::Line, index::Int64)
    name, type = results((String, String), C.sxl_elements_identify, line, index)
    return Element{Symbol(type)}(line, name, false, true)
end

# The attributes that an element has. A type may add some that depend on its values.
own_attributes(element::Element) = attributes_of(type_of(element))

function find_attribute(element::Element, name::Symbol)
    for attribute in own_attributes(element)
        attribute.name === name && return attribute
    end
    known = join(propertynames(element), ", ")
    throw(SixlaneError(:not_found, "$(type_of(element)) has no attribute '$name'; it has $known"))
end

function attribute_value(element::Element, name::Symbol)
    name === :name && return getfield(element, :named) ? getfield(element, :key) : nothing
    attribute = find_attribute(element, name)
    value = get_attribute(address(element)..., attribute)
    return value isa Vector ? AttributeVector(value, address(element)..., attribute) : value
end

function set_attribute!(element::Element, name::Symbol, value)
    name === :name && throw(ArgumentError("an element's name cannot be changed"))
    attribute = find_attribute(element, name)
    line, key = address(element)
    if attribute.kind == "real" && value isa AbstractString && !getfield(element, :free)
        C.sxl_elements_set_expression(line, "$key->$name", value)
    else
        set_attribute!(line, key, attribute, value)
    end
    return value
end

attribute_names(element::Element) = [:name; [each.name for each in own_attributes(element)]]

Base.getproperty(element::Element, name::Symbol) = attribute_value(element, name)
Base.setproperty!(element::Element, name::Symbol, value) = set_attribute!(element, name, value)
Base.propertynames(element::Element) = attribute_names(element)

function changed_attributes(element::Element)
    changed = Pair{Symbol,Any}[]
    for attribute in attributes_of(type_of(element))
        attribute.is_alias && continue
        value = get_attribute(address(element)..., attribute)
        # This k0 follows the curvature, and setting it in a copy would end that.
        follows = attribute.name === :k0 && hasproperty(element, :k0_from_h) && element.k0_from_h
        follows || isequal(value, attribute.default) || push!(changed, attribute.name => value)
    end
    return changed
end

# The attributes from which a copy is made.
settings_of(element::Element) = changed_attributes(element)

Base.copy(element::Element) = free_element(type_of(element), element.name, settings_of(element))
Base.deepcopy_internal(element::Element, seen::IdDict) = get!(() -> copy(element), seen, element)
Base.:(==)(a::Element, b::Element) = address(a) === address(b)
Base.hash(element::Element, seed::UInt) = hash(address(element), seed)
Base.broadcastable(element::Element) = Ref(element)

function Base.show(io::IO, element::Element)
    print(io, type_of(element), '(')
    if address(element)[1].pointer == C_NULL
        print(io, "closed")
    else
        shown = changed_attributes(element)
        element.name === nothing || pushfirst!(shown, :name => element.name)
        context = :limit => get(io, :limit, false)
        join(io, ("$name = $(repr(value; context))" for (name, value) in shown), ", ")
    end
    print(io, ')')
end

@specialize

function document_type(type::Symbol, summary::String)
    table = attributes(type)
    text = "    $type(; name, attributes...)\n\n$summary\n\n"
    for (row, attribute) in enumerate(list_attributes(table))
        unit, choices = table.unit[row], table.choices[row]
        default = attribute.kind == "array" ? "[]" : repr(attribute.default)
        text *= "- `$(attribute.name) = $default`" * (isempty(unit) ? "" : " [$unit]")
        text *= ": $(table.summary[row])"
        text *= isempty(choices) ? "\n" : " One of `$(replace(choices, "," => "`, `"))`.\n"
    end
    # Markdown would take the underscores in a summary for emphasis.
    return replace(text, r"`[^`]*`(*SKIP)(*FAIL)|_" => "\\_")
end

let types = element_types()
    for (name, summary) in zip(Symbol.(types.name), types.summary)
        @eval begin
            export $name
            @doc $(document_type(name, summary)) const $name = Element{$(QuoteNode(name))}
        end
    end
end
