export Particles, State, particle_fields

"""
The values of the field `state`: `ALIVE`, as is any positive value, a cause of loss such as
`APERTURE` or `GLOBAL_LIMIT`, and `ABSENT`, for a vacant slot or a missing sample.
"""
module State

using ..Sixlane: C

for name in String.(names(C; all = true))
    if startswith(name, "SXL_STATE_")
        @eval const $(Symbol(chopprefix(name, "SXL_STATE_"))) = Int64(C.$(Symbol(name)))
    end
end

end

"A [`Table`](@ref) of a particle's fields, with the columns `name`, `unit`, `summary` and `kind`."
particle_fields() = Table(C.sxl_fields_list)

const field_kinds = OncePerProcess{Vector{Pair{Symbol,String}}}() do
    fields = particle_fields()
    Pair{Symbol,String}[Symbol(name) => kind for (name, kind) in zip(fields.name, fields.kind)]
end

stored_fields() = Symbol[name for (name, kind) in field_kinds() if kind != "derived"]

function field_kind(field::Symbol)
    for (name, kind) in field_kinds()
        name === field && return kind
    end
    known = join(first.(field_kinds()), ", ")
    throw(SixlaneError(:not_found, "particles have no field '$field'; they have $known"))
end

function stored_type(field::Symbol)
    kind = field_kind(field)
    kind == "derived" && throw(ArgumentError("$field is derived, and cannot be set or shared"))
    return kind == "real" ? Float64 : Int64
end

"""
    Particles(reference[, count]; fields...)

A set of particles. The values of the `fields` are broadcast together and then flattened; the other
fields are those of a live particle on the reference orbit.

A stored field, such as `beam.x`, is a writable [`View`](@ref) in input order, which stays current
for as long as it lives. Touch none while the set is being tracked. A derived field is a read-only
copy. [`particle_fields`](@ref) lists both kinds. The other properties are `mass0`, `q0` and the
option `explicit_copies`, for which see [`upload!`](@ref).
"""
struct Particles <: Object
    handle::Handle{C.sxl_particles}
end

function adopt_particles(create, arguments...)
    return Particles(Handle{C.sxl_particles}(C.sxl_particles_release, create, arguments...))
end

function Particles(reference::Reference, count::Union{Integer,Nothing} = nothing; fields...)
    shape = map(length, Broadcast.combine_axes(0, values(fields)...))
    size = something(count, prod(shape))
    particles = adopt_particles(C.sxl_particles_create, size, unpack(reference)...)
    for (field, value) in fields
        spread = Array{stored_type(field)}(undef, shape) .= value
        setproperty!(particles, field, vec(spread))
    end
    return particles
end

"""
    read(path, Particles, reference)

Read comma-separated values, plain or gzipped, whose header names any of the stored fields.
"""
function Base.read(path::AbstractString, ::Type{Particles}, reference::Reference)
    return adopt_particles(C.sxl_particles_load, path, unpack(reference)...)
end

"""
    write(path, particles)

Write the stored fields in digits that read back exactly, gzipped for a ".gz" path.
"""
function Base.write(path::AbstractString, particles::Particles)
    return write_file(C.sxl_particles_save, path, particles)
end

Base.length(particles::Particles) = result(Int64, C.sxl_particles_count, particles)
Base.copy(particles::Particles) = adopt_particles(C.sxl_particles_copy, particles)

function Base.deepcopy_internal(particles::Particles, seen::IdDict)
    return get!(() -> copy(particles), seen, particles)
end

function begin_view(particles::Particles, field::Symbol, access::Int32)
    T = stored_type(field)
    start = T === Float64 ? C.sxl_particles_view_reals : C.sxl_particles_view_integers
    values = result(Ptr{T}, start, particles, field, access)
    view = View{T}(values, length(particles), access == C.SXL_WRITE, handle(particles))
    # The C view keeps the set alive, even once its handle is closed.
    set = handle(particles).pointer
    return when_collected(_ -> C.sxl_particles_end_view(set, field, access), view)
end

function with_view(f, particles::Particles, field::Symbol, access::Int32)
    view = begin_view(particles, field, access)
    try
        return f(view)
    finally
        close(view)
    end
end

"""
    read(particles, field::Symbol)

A copy of a field, as a `Vector`. Unlike a view, it causes no later copy to a GPU.
"""
function Base.read(particles::Particles, field::Symbol)
    field_kind(field) == "derived" || return with_view(copy, particles, field, C.SXL_READ)
    values = Vector{Float64}(undef, length(particles))
    C.sxl_particles_derive(particles, field, length(values), values)
    return values
end

options(::Particles) = (
    get = C.sxl_particles_get_option,
    set = C.sxl_particles_set_option,
    types = (explicit_copies = Bool,),
)

species(particles::Particles) = results((Float64, Float64), C.sxl_particles_get_species, particles)

function Base.getproperty(particles::Particles, name::Symbol)
    name === :mass0 && return species(particles)[1]
    name === :q0 && return species(particles)[2]
    name in option_names(particles) && return get_option(particles, name)
    field_kind(name) == "derived" || return begin_view(particles, name, C.SXL_WRITE)
    values = read(particles, name)
    return View{Float64}(pointer(values), length(values), false, values)
end

function Base.setproperty!(particles::Particles, name::Symbol, value)
    name in option_names(particles) && return set_option!(particles, name, value)
    # Converting first leaves the field as it was if any value is unfit.
    values = Vector{stored_type(name)}(undef, length(particles)) .= value
    with_view(particles, name, C.SXL_WRITE) do view
        copyto!(view, values)
        particles.explicit_copies && upload!(particles, name)
    end
    return value
end

function Base.propertynames(particles::Particles)
    return [first.(field_kinds())..., :mass0, :q0, option_names(particles)...]
end

function Base.show(io::IO, particles::Particles)
    show_object(io, particles) do
        "$(length(particles)) of mass0 = $(particles.mass0), q0 = $(particles.q0)"
    end
end
