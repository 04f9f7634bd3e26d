# The two types of element that run users' code. Each has the extra property `func`.

const FunctionElement = Union{Callback,UserElement}

# One element's function. A track call may be using it, so it lasts as long as the line.
mutable struct KeptFunction
    func::Any
end

function kept_function(element::FunctionElement)
    line, name = address(element)
    key = (type_of(element), name)
    return @lock keeping get!(() -> KeptFunction(nothing), line.kept, key)::KeptFunction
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

function run_callback(holder::Ptr{Cvoid}, set::Ptr{C.sxl_particles}, turn::Int64)
    call = current_track_call()
    return deferring_errors(call) do
        func = (unsafe_pointer_to_objref(holder)::KeptFunction).func
        func === nothing || invokelatest(func, particles_at(set, call), turn)
    end
end

function bind!(element::Callback, holder::KeptFunction, func)
    callback = func === nothing ? C_NULL : C.@sxl_element_callback(run_callback)
    C.sxl_elements_set_callback(address(element)..., callback, pointer_from_objref(holder))
end

function bind!(element::UserElement, ::KeptFunction, func)
    if !(func isa Union{Ptr,Nothing})
        throw(ArgumentError("func must be a pointer to a C function; for Julia code, use Callback"))
    end
    C.sxl_elements_set_function(address(element)..., or_null(func), C_NULL)
end

"In an element function: a number in (0, 1) for its particle `index`, another for each `draw`."
random(variables::Ptr, index::Integer, draw::Integer) =
    C.sxl_element_random(variables, index - 1, draw)

"In an element function: emit a secondary where its particle `index` is."
function emit(variables::Ptr, index::Integer; px = 0, py = 0, delta, mass_ratio, charge_ratio = 0)
    return C.sxl_element_emit(variables, index - 1, px, py, delta, mass_ratio, charge_ratio)
end

function Base.getproperty(element::FunctionElement, name::Symbol)
    return name === :func ? kept_function(element).func : attribute_value(element, name)
end

function Base.setproperty!(element::FunctionElement, name::Symbol, @nospecialize(value))
    if name === :func
        holder = kept_function(element)
        bind!(element, holder, value)
        holder.func = value
    elseif name === :parameters && value isa NamedTuple
        name_parameters!(element, value)
    else
        set_attribute!(element, name, value)
        line, key = address(element)
        name === :source && keep!(line, (:own_source_code, key), true)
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

# Source code that is set counts as the user's own, so a copy would bypass trust_source.
function check_code_is_trusted(element::UserElement)
    line, name = address(element)
    from_file = kept(line, :loaded) === true && kept(line, (:own_source_code, name)) === nothing
    if from_file && !isempty(element.source) && !Elements(line).trust_source
        message = "element '$name' (UserElement): its source is code from a file; to copy it, \
                   set its line's trust_source, if you trust the file"
        throw(SixlaneError(:unsupported, message))
    end
end

function settings_of(element::FunctionElement)
    element isa UserElement && check_code_is_trusted(element)
    return push!(changed_attributes(element), :func => element.func)
end

# Gives a new copy of a line the functions, and the record of whose source code it has.
function copy_user_code!(copy::Line, original::Line)
    for (key, value) in @lock keeping collect(original.kept)
        if value isa KeptFunction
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
