export Reference, PROTON_MASS, ELECTRON_MASS

"The proton's mass in eV, from CODATA 2022."
const PROTON_MASS = 938_272_089.43

"The electron's mass in eV, from CODATA 2022."
const ELECTRON_MASS = 510_998.950_69

"""
    Reference(p0c; mass0 = PROTON_MASS, q0 = 1)
    Reference(; energy | kinetic_energy | gamma, mass0 = PROTON_MASS, q0 = 1)

The particle that coordinates are measured against: its momentum and mass in eV, and its charge in
elementary charges. It also has the properties `energy0`, `gamma0` and `beta0`.
"""
struct Reference
    p0c::Float64
    mass0::Float64
    q0::Float64
end

Reference(p0c::Real; mass0::Real = PROTON_MASS, q0::Real = 1) = Reference(p0c, mass0, q0)

function Reference(; mass0::Real = PROTON_MASS, q0::Real = 1, given...)
    if length(given) != 1 || !(keys(given)[1] in (:p0c, :energy, :kinetic_energy, :gamma))
        throw(ArgumentError("give one of p0c, energy, kinetic_energy and gamma"))
    end
    name, value = first(given)
    name === :p0c && return Reference(value, mass0, q0)
    kinetic = name === :energy ? value - mass0 : name === :gamma ? (value - 1) * mass0 : value
    if !(0 < kinetic < Inf && mass0 > 0)
        throw(DomainError(value, "this $name gives no moving particle of the mass $mass0 eV"))
    end
    return Reference(sqrt(kinetic * (kinetic + 2.0 * mass0)), mass0, q0)
end

function Base.getproperty(reference::Reference, name::Symbol)
    name === :energy0 && return hypot(reference.p0c, reference.mass0)
    name === :gamma0 && return reference.energy0 / reference.mass0
    name === :beta0 && return reference.p0c / reference.energy0
    return getfield(reference, name)
end

Base.propertynames(::Reference) = (fieldnames(Reference)..., :energy0, :gamma0, :beta0)

unpack(reference::Reference) = (reference.p0c, reference.mass0, reference.q0)

function Base.show(io::IO, reference::Reference)
    (; p0c, mass0, q0) = reference
    print(io, "Reference($p0c; mass0 = $mass0, q0 = $q0)")
end
