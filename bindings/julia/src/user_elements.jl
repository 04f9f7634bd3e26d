# The two types of element that run users' code. Each has the extra property `func`.

const FunctionElement = Union{Callback,UserElement}

# One element's function. A track call may be using the slot, so it lasts as long as the line.
mutable struct Slot
    func::Any
end

function slot_of(element::FunctionElement)
    line, name = address(element)
    return @lock keeping get!(() -> Slot(nothing), line.kept, (type_of(element), name))::Slot
end

"""
    Callback(func; name, start, stride)

Calls `func(particles, turn)` when a set stands just behind the element. An exception in it stops
tracking there, and the track call throws it. `func` is also a property; files do not hold it.
"""
Callback(func; settings...) = Callback(; func, settings...)

# The job's own set, or a new handle to it where the user has closed theirs.
function particles_at(set::Ptr{C.sxl_particles}, call::TrackCall)
    index = findfirst(particles -> handle(particles).pointer == set, call.sets)
    index === nothing || return call.sets[index]
    return adopt_particles(place -> (C.sxl_particles_retain(set); place[] = set))
end

function lend_particles(slot::Ptr{Cvoid}, set::Ptr{C.sxl_particles}, turn::Int64)
    call = current_track_call()
    return guarded(call) do
        func = (unsafe_pointer_to_objref(slot)::Slot).func
        func === nothing || invokelatest(func, particles_at(set, call), turn)
    end
end

function bind!(element::Callback, slot::Slot, func)
    callback = func === nothing ? C_NULL : C.@sxl_element_callback(lend_particles)
    C.sxl_elements_set_callback(address(element)..., callback, pointer_from_objref(slot))
end

function bind!(element::UserElement, ::Slot, func)
    if !(func isa Union{Ptr,Nothing})
        throw(ArgumentError("func must be a pointer to a C function; for Julia code, use Callback"))
    end
    C.sxl_elements_set_function(address(element)..., or_null(func), C_NULL)
end

"In an element function: a number in (0, 1) for its particle `index`, another for each `draw`."
random(variables::Ptr, index::Integer, draw::Integer) = C.sxl_element_random(variables, index - 1, draw)

"In an element function: bear a secondary where its particle `index` is."
function emit(variables::Ptr, index::Integer; px = 0, py = 0, delta, mass_ratio, charge_ratio = 0)
    return C.sxl_element_emit(variables, index - 1, px, py, delta, mass_ratio, charge_ratio)
end

function Base.getproperty(element::FunctionElement, name::Symbol)
    return name === :func ? slot_of(element).func : attribute_value(element, name)
end

function Base.setproperty!(element::FunctionElement, name::Symbol, @nospecialize(value))
    if name === :func
        slot = slot_of(element)
        bind!(element, slot, value)
        slot.func = value
    elseif name === :parameters && value isa NamedTuple
        name_parameters!(element, value)
    else
        set_attribute!(element, name, value)
        line, key = address(element)
        name === :source && keep!(line, (:own_source, key), true)
    end
    return value
end

Base.propertynames(element::FunctionElement) = push!(attribute_names(element), :func)

# Each of `parameter_names` is a real attribute too.
function own_attributes(element::UserElement)
    names = result(String, C.sxl_elements_get_text, address(element)..., :parameter_names)
    parameters = [Attribute(Symbol(name.match), "real", 0.0) for name in eachmatch(r"\w+", names)]
    return [attributes_of(:UserElement); parameters]
end

function name_parameters!(element::FunctionElement, parameters::NamedTuple)
    haskey(parameters, :func) && throw(ArgumentError("the parameter's name func is taken"))
    old_names = element.parameter_names
    element.parameter_names = join(keys(parameters), ',')
    try
        element.parameters = Tuple(parameters)
    catch
        element.parameter_names = old_names
        rethrow()
    end
end

note_loaded!(line::Line) = (keep!(line, :loaded, true); line)

# A source that is set counts as the user's own, so copying would get round the line's rule.
function check_source_is_trusted(element::UserElement)
    line, name = address(element)
    from_file = kept(line, :loaded) === true && kept(line, (:own_source, name)) === nothing
    if from_file && !isempty(element.source) && !Elements(line).trust_source
        message = "element '$name' (UserElement): its source is code from a file; to copy it, \
                   set its line's trust_source, if you trust the file"
        throw(SixlaneError(:unsupported, message))
    end
end

function settings_of(element::FunctionElement)
    element isa UserElement && check_source_is_trusted(element)
    return push!(changed_attributes(element), :func => element.func)
end

# Gives a new copy of a line slots of its own, and the notes on its sources.
function copy_user_code!(copy::Line, original::Line)
    for (key, value) in @lock keeping collect(original.kept)
        if value isa Slot
            type, name = key
            element = if_found(() -> element_named(copy, name))
            # The name may since have gone to another type.
            element isa Element{type} && (element.func = value.func)
        else
            keep!(copy, key, value)
        end
    end
    return copy
end
