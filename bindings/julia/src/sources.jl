export Source, generate, slots, inject!, finish!, census, finished, add_histogram_axis!
public histogram # Plots exports that name.

"""
    Source(shape, reference; options...)
    Source(shape, ring; at = 1, synchrotron_motion, turn = 0, options...)

Describes a beam, each particle of which is a pure function of the seed and its id. `shape` is
`:gaussian`, `:waterbag`, `:kv`, `:halo`, `:pencil`, `:cartesian` or `:polar`.

Given a ring, it is matched to the optics at the place `at`, and to the RF bucket if there is one
and `synchrotron_motion` is not false. The options, such as `nemitt_x`, `sigma_zeta` and `seed`,
are also its properties.
"""
struct Source <: Configurable
    handle::Handle{C.sxl_source}
end

function Source(shape::Symbol, reference::Reference; settings...)
    created =
        Handle{C.sxl_source}(C.sxl_source_release, C.sxl_source_create, shape, unpack(reference)...)
    return set_options!(Source(created), settings)
end

function Source(
    shape::Symbol, ring::Elements;
    at::Place = 1, synchrotron_motion = nothing, turn = 0, settings...
)
    source = Source(shape, reference_of(ring))
    optics = optics_of(ring; synchrotron_motion, turn)
    C.sxl_source_match(source, optics, c_index(ring, at; past_end = true))
    return set_options!(source, settings)
end

options(::Source) =
    (get = C.sxl_source_get_option, set = C.sxl_source_set_option,
     types = (seed = Int, variant = Int))

Base.show(io::IO, source::Source) = show_object(() -> "seed = $(source.seed)", io, source)

c_ids(count::Integer) = (0, count)
c_ids(ids::AbstractUnitRange) = (first(ids), last(ids) + 1)

"""
    generate(source, ids; device = "cpu")

The [`Particles`](@ref) with a range of ids, or that many from id 0, made on a device.
"""
function generate(source::Source, ids; device = "cpu")
    return adopt_particles(C.sxl_source_generate, source, as_controller(device), c_ids(ids)...)
end

"""
    slots(reference | particles, capacity)

A set of slots, in which tracks come and go: empty, or beginning with a copy of `particles`.
"""
function slots(first::Particles, capacity::Integer)
    return adopt_particles(C.sxl_particles_create_slots, first, capacity)
end

slots(reference::Reference, capacity::Integer) = slots(Particles(reference, 0), capacity)

"""
    inject!(job, source, ids; turn = 0, set = 1)

Queue the primaries with a range of ids, or that many from id 0, for a set of [`slots`](@ref).
"""
function inject!(job::TrackJob, source::Source, ids; turn::Integer = 0, set = 1)
    C.sxl_job_inject(job, c_set(job, set), source, c_ids(ids)..., turn)
    return job
end

"""
    inject!(job, particles; first_id = 0, turn = 0, at = 1, set = 1)

Queue copies of the live `particles`, such as those of a file, with the ids from `first_id` on. They
start at the element with the index `at`.
"""
function inject!(
    job::TrackJob, particles::Particles;
    first_id::Integer = 0, turn::Integer = 0, at::Integer = 1, set = 1,
)
    C.sxl_job_inject_particles(job, c_set(job, set), particles, first_id, at - 1, turn)
    return job
end

"""
    finish!(job, turn; progress = true)

As [`track_until!`](@ref), but a track that reaches `turn` leaves its slot to those in the queue.
"""
finish!(job::TrackJob, turn::Integer; progress = true) = run!(C.sxl_job_finish, job, turn; progress)

"A [`Table`](@ref) of the tracks of a set of slots: `born`, `alive`, `finished` and `queued`."
census(job::TrackJob, set = 1) = Table(C.sxl_job_get_census, job, c_set(job, set))

"The [`Particles`](@ref) that have left their slots, in order of `particle_id`."
finished(job::TrackJob, set = 1) = adopt_particles(C.sxl_job_get_finished, job, c_set(job, set))

"""
    add_histogram_axis!(job, field, low, high, bins; set = 1)

Give the [`histogram`](@ref) of finished tracks another axis, and empty it.
"""
function add_histogram_axis!(job::TrackJob, field::Symbol, low, high, bins::Integer; set = 1)
    C.sxl_job_add_histogram_axis(job, c_set(job, set), field, low, high, bins)
    return job
end

"A [`Table`](@ref) of the `counts` of finished tracks in each bin, and of those `outside`."
histogram(job::TrackJob, set = 1) = Table(C.sxl_job_get_histogram, job, c_set(job, set))
