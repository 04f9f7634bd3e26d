export Study, set_beam!

"""
    Study(kind, lines...; options...)

A whole study of a line and its variants, such as error seeds. The kinds, such as `:da`, their
options and their results are in docs/reference/studies.md. The options are also its properties,
and `add_variant!(study, line)` adds a variant.
"""
struct Study <: Configurable
    handle::Handle{C.sxl_study}
    lines::Vector{Elements} # They hold the functions of their elements.
end

function Study(kind::Symbol, line::Elements, variants::Elements...; settings...)
    study = Study(Handle{C.sxl_study}(C.sxl_study_release, C.sxl_study_create, kind, line), [line])
    foreach(variant -> add_variant!(study, variant), variants)
    return set_options!(study, settings)
end

function add_variant!(study::Study, line::Elements)
    @lock keeping begin
        variant = result(Int64, C.sxl_study_add_variant, study, line)
        push!(getfield(study, :lines), line)
        return variant
    end
end

"""
    set_beam!(study, particles)
    set_beam!(study, source, ids)

Give a loss map its beam, as it is now: a particle set, or the primaries of a source that
[`generate`](@ref) makes of `ids`.
"""
function set_beam!(study::Study, particles::Particles)
    C.sxl_study_set_particles(study, particles)
    return study
end

function set_beam!(study::Study, source::Source, ids)
    C.sxl_study_set_source(study, source, c_ids(ids)...)
    return study
end

options(::Study) = (
    get = C.sxl_study_get_option,
    set = C.sxl_study_set_option,
    types = (
        turns = Int,
        seed = Int,
        freeze_longitudinal = Bool,
        ignore_apertures = Bool,
        memory = Int,
        checkpoint_seconds = Float64,
    ),
)

Base.show(io::IO, study::Study) = show_object(() -> "turns = $(study.turns)", io, study)

"""
    run(study; device = "cpu", checkpoint, progress = true)

Run a [`Study`](@ref), and return its [`Table`](@ref). With the path of a `checkpoint`, it resumes
from that file, and saves to it at intervals and when it is stopped. `progress` is as for
[`track!`](@ref), and counts the turns of all particles together.
"""
function Base.run(study::Study; device = "cpu", checkpoint = nothing, progress = true)
    arguments = (study, as_controller(device), or_null(checkpoint))
    callback = C.@sxl_progress_callback(between_launches)
    result = Ref{Table}()
    with_progress(progress) do report
        GC.@preserve study perform(TrackCall(Particles[], report, nothing)) do
            result[] = Table(C.sxl_study_run, arguments..., callback, C_NULL)
        end
    end
    return result[]
end
