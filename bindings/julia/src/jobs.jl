export TrackJob, track!, track_until!, track_tangents!, track_range!, trace!, last_trace, cancel!
export add_variant!, record, samples, clear_records!, profile, clear_profile!

"""
    TrackJob(line, particles...; device = "cpu", threads, options...)

Tracks particle sets through a line, on a `device`: a [`Controller`](@ref), or a string that selects
one. `threads` sets that option of the controller. `push!(job, particles)` adds a set.

The properties are `elements`, `variants`, `controller`, `sets`, and the options:

- `freeze_longitudinal`: tracks in 4-D, where zeta and delta act but never change.
- `coasting`: leaves out the energy kicks of RF, while zeta still slips.
- `seed`: of the elements' random numbers; a whole number up to 2^53.
- `keep_finished`, `host_limit`: whether, and in how many bytes, [`finished`](@ref) tracks are kept.
"""
struct TrackJob <: Object
    handle::Handle{C.sxl_job}
    elements::Elements
    controller::Controller
    sets::Vector{Particles}
    variants::Vector{Elements}
end

function TrackJob(
    line::Elements, sets::Particles...; device = "cpu", threads = nothing, settings...
)
    controller = as_controller(device)
    threads === nothing || (controller.threads = threads)
    created = Handle{C.sxl_job}(C.sxl_job_release, C.sxl_job_create, controller, line, C_NULL)
    job = adopt_job(created, controller, Particles[], [line])
    foreach(particles -> push!(job, particles), sets)
    return set_options!(job, settings)
end

function adopt_job(created, controller, sets, lines)
    job = TrackJob(created, lines[1], controller, sets, lines)
    # Ctrl-C is enabled only in this callback, so it is set even with nothing to report.
    C.sxl_job_set_progress_callback(job, C.@sxl_progress_callback(between_launches), C_NULL)
    return job
end

function Base.push!(job::TrackJob, particles::Particles)
    @lock keeping begin
        C.sxl_job_add_particles(job, particles, C_NULL)
        push!(getfield(job, :sets), particles)
    end
    return job
end

"""
    add_variant!(job, line)

Add a variant of the job's line, such as another error seed, and return the number that the field
`variant` of its particles must hold. The job's own line is 0, so variant *n* is
`job.variants[n + 1]`. Variants must have as many places as each other, and the same monitors.
"""
function add_variant!(job::TrackJob, line::Elements)
    @lock keeping begin
        variant = result(Int64, C.sxl_job_add_variant, job, line)
        push!(getfield(job, :variants), line)
        return variant
    end
end

options(::TrackJob) = (
    get = C.sxl_job_get_option,
    set = C.sxl_job_set_option,
    types = (
        freeze_longitudinal = Bool,
        coasting = Bool,
        seed = Int,
        keep_finished = Bool,
        host_limit = Int,
        run = Int,
    ),
)

function Base.getproperty(job::TrackJob, name::Symbol)
    name in (:sets, :variants) && return copy(getfield(job, name))
    return name in (:elements, :controller) ? getfield(job, name) : get_option(job, name)
end

Base.setproperty!(job::TrackJob, name::Symbol, value) = set_option!(job, name, value)
Base.propertynames(job::TrackJob) = (:elements, :variants, :controller, :sets, option_names(job)...)

# Calls `track(job, arguments...)`, with callbacks and Ctrl-C taken care of.
function run!(track, job::TrackJob, arguments...; progress = false)
    with_progress(progress) do report
        call = TrackCall(getfield(job, :sets), report, nothing)
        # The job holds the line, and so the functions of its elements.
        GC.@preserve job perform(() -> track(job, arguments...), call)
    end
    return job
end

"""
    track!(job; turns = 1, progress = true)

Track each particle to the end of the line `turns` times; a turn under way is the first.

`progress = true` reports on a long run if standard error is a terminal. A function is called as
`progress(turns_done, turns, alive)` between launches, and once at the end. Ctrl-C, or an exception
in it, stops tracking at the end of a turn; tracking on gives the bits of an unbroken run.
"""
function track!(job::TrackJob; turns::Integer = 1, progress = true)
    return run!(C.sxl_job_track, job, turns; progress)
end

"""
    track_until!(job, turn; progress = true)

Track each particle until its `at_turn` is `turn`, as [`track!`](@ref) does. Those past it stay.
"""
function track_until!(job::TrackJob, turn::Integer; progress = true)
    return run!(C.sxl_job_track_until, job, turn; progress)
end

"""
    track_tangents!(job; turns = 1, knobs = (), set = 1, progress = true)

Track as [`track!`](@ref) does, and differentiate where the particles of a set end. The
[`Table`](@ref) has their final coordinates, `state` and `at_turn`; `jacobian[particle, final,
initial]`; and `knob_jacobian[particle, final, knob]`, for `knobs` such as `["ko", "qf.k1"]`. Both
are NaN for a lost particle, and may overflow on a chaotic orbit.
"""
function track_tangents!(job::TrackJob; turns::Integer = 1, knobs = (), set = 1, progress = true)
    listed = knobs isa Union{AbstractString,Symbol} ? String(knobs) : join(knobs, ',')
    result = Ref{Table}()
    run!(job, c_set(job, set), turns, listed; progress) do arguments...
        result[] = Table(C.sxl_job_track_tangents, arguments...)
    end
    return result[]
end

function c_range(job::TrackJob; from = nothing, before = nothing, finish_turn::Bool = false)
    line = job.elements
    start = from === nothing ? C.SXL_OWN_ELEMENT : c_index(line, from; past_end = true)
    stop = c_index(line, something(before, length(line) + 1); from = max(start, 0), past_end = true)
    return (Int64(start), stop, finish_turn)
end

"""
    track_range!(job; from, before, finish_turn = false)

Put every live particle at the place `from`, and track it to the entrance of the place `before`.
Each is an index or a name. By default, a particle starts at its own `at_element`, and goes to the
end of the line. With `finish_turn`, it then goes to the start of its next turn.
"""
track_range!(job::TrackJob; range...) = run!(C.sxl_job_track_range, job, c_range(job; range...)...)

"""
    trace!(job; from, before, finish_turn = false)

Track as [`track_range!`](@ref) does, and return the first set's [`last_trace`](@ref).
"""
function trace!(job::TrackJob; range...)
    return last_trace(run!(C.sxl_job_trace, job, c_range(job; range...)...))
end

function c_set(job::TrackJob, set::Integer)
    checkbounds(getfield(job, :sets), set)
    return set - 1
end

function c_set(job::TrackJob, particles::Particles)
    set = findfirst(==(particles), getfield(job, :sets))
    set === nothing && throw(ArgumentError("$particles is not one of this job's sets"))
    return set - 1
end

"""
    last_trace(job, set = 1)

A [`Table`](@ref) of a set's coordinates at each element's entrance, and at the end, in the last
trace. The columns are those of a [`record`](@ref) of particles, and `at_element[samples]`.
"""
last_trace(job::TrackJob, set = 1) = Table(C.sxl_job_get_trace, job, c_set(job, set))

"""
    record(job, monitor, set = 1)

A [`Table`](@ref) of what the monitor of that name or index has recorded so far of a set, which is
given by its number or as itself.

A record of particles has `particle_id[particles]` and, each `[samples, particles]`, the six
coordinates, `p0c`, `at_turn` and `state`. A record of moments has `at_turn`, `count` and `weight`
`[samples]`, `mean[samples, 6]` and `covariance[samples, 6, 6]`.
"""
function record(job::TrackJob, monitor::Place, set = 1)
    return Table(C.sxl_job_get_record, job, c_set(job, set), c_index(job.elements, monitor))
end

"""
    samples(job, monitors, turns, set = 1)

What several equal monitors hold of a range of turns, with the columns of [`record`](@ref). Each
monitor in turn has a row for each of those turns that it samples.
"""
function samples(job::TrackJob, monitors, turns::AbstractUnitRange, set = 1)
    places = Int64[c_index(job.elements, monitor) for monitor in monitors]
    ends = (first(turns), last(turns) + 1)
    return Table(C.sxl_job_get_samples, job, c_set(job, set), length(places), places, ends...)
end

"Empty the records of all of a job's monitors."
clear_records!(job::TrackJob) = (C.sxl_job_clear_records(job); job)

"""
    profile(job | kernel | buffer)

A [`Table`](@ref) of the time spent so far, and of the bytes copied to and from the device.
"""
profile(job::TrackJob) = Table(C.sxl_job_get_profile, job)

"Start a job's [`profile`](@ref) afresh."
clear_profile!(job::TrackJob) = (C.sxl_job_clear_profile(job); job)

"""
    cancel!(job)

Make the track call under way throw a [`SixlaneError`](@ref) with the status `:cancelled`, at the
end of a turn. It may be called from any thread, or from a callback. An idle job ignores it.
"""
cancel!(job::TrackJob) = (C.sxl_job_cancel(job); job)

function Base.show(io::IO, job::TrackJob)
    show_object(() -> join((job.elements, job.sets..., job.controller), ", "), io, job)
end
