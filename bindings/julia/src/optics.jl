export twiss, check_lattice, normalized, denormalize!, place_space_charge!, take_optics!

"""
    twiss(line; synchrotron_motion = false, turn = 0, num_turns = 1, reverse = false,
          start, stop, init, init_at, only_orbit = false, x, px, y, py, zeta, delta, betx, bety, ...)

A [`Table`](@ref) of the optics, with Xsuite's names, such as `qx` and `betx`. There is a row for the
entrance of each element, and a last one for the end of the line.

A ring's optics are in 4-D, or with `synchrotron_motion` in 6-D. The coordinates say where the search
for the closed orbit starts; in 4-D the orbit keeps this `zeta` and `delta`. Without a stable orbit,
the [`SixlaneError`](@ref) has the status `:no_solution`.

`start` and `stop` are the first and the last element of a range, by name or index. Initial values
make the line an open one: `betx`, `bety` and any others, or `init = (table, row)`. They hold at the
entrance of `init_at`, which is `start` by default, or `:end_point`.

`at_s` lists positions, inside thick elements too, which take the place of the usual rows. Any other
option of the C library is a keyword too, such as `radiation_integrals`, `nemitt_x`, and `population`
for intrabeam scattering.
"""
twiss(line::Elements; settings...) = Table(C.sxl_optics_compute, optics_of(line; settings...))

function optics_of(
    line::Elements; start = nothing, stop = nothing, init = nothing, init_at = nothing,
    at_s = nothing, settings...,
)
    optics = Handle{C.sxl_optics}(C.sxl_optics_release, C.sxl_optics_create, line)
    for (name, value) in settings
        isnothing(value) || C.sxl_optics_set_option(optics, name, as_real(name, value))
    end
    from = isnothing(start) ? 0 : c_index(line, start)
    for (name, place) in ((:start, start), (:end, stop), (:init_at, init_at))
        isnothing(place) || C.sxl_optics_set_option(optics, name, index_in_ring(line, place, from))
    end
    isnothing(init) || C.sxl_optics_set_initial(optics, init[1], init[2] - 1)
    if !isnothing(at_s)
        isempty(at_s) && throw(ArgumentError("at_s must list some positions"))
        C.sxl_optics_set_positions(optics, length(at_s), Float64[s for s in at_s])
    end
    return optics
end

# A name is sought at or after `from`, and then before it.
function index_in_ring(line::Elements, place, from)
    place === :end_point && return length(line)
    try
        return c_index(line, place; from, past_end = true)
    catch error
        error isa SixlaneError && error.status == :not_found || rethrow()
        return c_index(line, place)
    end
end

"""
    check_lattice(line)

Look at the step counts, the RF and the apertures, and give a [`Table`](@ref) of each `topic`, its
`verdict` and a `finding`.
"""
check_lattice(line::Elements) = Table(C.sxl_elements_check, line)

function emittances(optics::Table; nemitt_x, nemitt_y, nemitt_zeta = optics.beta0 * optics.gamma0)
    return Float64[nemitt_x, nemitt_y, nemitt_zeta]
end

"""
    normalized(particles, optics; nemitt_x, nemitt_y, nemitt_zeta)

The particles' coordinates in sigmas of the three modes of a [`twiss`](@ref): a row for each
particle, and six columns. Each is taken at its own `at_element`, and a lost one gives NaN.

The emittances are normalised ones, in metres. The third defaults to a geometric emittance of 1 m,
so that in 4-D the last two columns are plain offsets of zeta and pzeta.
"""
function normalized(particles::Particles, optics::Table; sizes...)
    count = length(particles)
    values = Matrix{Float64}(undef, count, 6)
    C.sxl_particles_normalize(particles, optics, emittances(optics; sizes...), count, values)
    return values
end

"""
    denormalize!(particles, optics, values; nemitt_x, nemitt_y, nemitt_zeta)

Set the live particles' coordinates, as the reverse of [`normalized`](@ref).
"""
function denormalize!(particles::Particles, optics::Table, values::AbstractMatrix; sizes...)
    count = length(particles)
    if size(values) != (count, 6)
        throw(DimensionMismatch("the values have the size $(size(values)), not ($count, 6)"))
    end
    given = convert(Matrix{Float64}, values)
    C.sxl_particles_denormalize(particles, optics, emittances(optics; sizes...), count, given)
    return particles
end

"""
    place_space_charge!(line, model, count; nemitt_x, nemitt_y, sigma_delta = 0)

Spread `count` copies of the `SpaceChargeBiGaussian` named `model` evenly around a ring. The model
gives the intensity and the profile, and needs no place: see [`define!`](@ref). Each copy's centre
and sizes come from the present optics, the normalised emittances and the r.m.s. spread of delta.
The model may also be a `SpaceCharge3D`, whose missing `x_range` and `y_range` then span six sigmas.
"""
function place_space_charge!(
    line::Elements, model::AbstractString, count::Integer; nemitt_x, nemitt_y, sigma_delta = 0,
)
    C.sxl_elements_place_space_charge(line, model, count, nemitt_x, nemitt_y, sigma_delta)
    return line
end

"""
    take_optics!(line, name, ring = line; settings...)

Give the `IntrabeamScattering` or the `LineSegmentMap` named `name` the present optics of a ring,
for one turn of which it then stands. The keywords are those of [`twiss`](@ref).
"""
function take_optics!(line::Elements, name::AbstractString, ring::Elements = line; settings...)
    C.sxl_elements_take_optics(line, name, optics_of(ring; settings...))
    return line
end
