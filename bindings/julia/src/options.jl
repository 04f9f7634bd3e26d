# Options are properties. `options(object)` gives the C calls that get and set them, and the Julia
# type of each. An option that it does not list still works, as a Float64.
function options end

function get_option(object, name::Symbol)
    (; get, types) = options(object)
    return convert(Base.get(types, name, Float64), result(Float64, get, object, name))
end

function set_option!(object, name::Symbol, value)
    options(object).set(object, name, as_real(name, value))
    return value
end

function set_options!(object, settings)
    for (name, value) in settings
        set_option!(object, name, value)
    end
    return object
end

option_names(object) = keys(options(object).types)

# An object whose properties are its options, and nothing else.
abstract type Configurable <: Object end

Base.getproperty(object::Configurable, name::Symbol) = get_option(object, name)
Base.setproperty!(object::Configurable, name::Symbol, value) = set_option!(object, name, value)
Base.propertynames(object::Configurable) = option_names(object)
