export checkpoint_note

"""
    write(path, job::TrackJob; note = "")

Write a checkpoint of the whole job, with any text as its `note`. A failure or a crash leaves an
existing file as it was.
"""
function Base.write(path::AbstractString, job::TrackJob; note::AbstractString = "")
    return write_file(file -> C.sxl_job_save(job, file, note), path)
end

"""
    read(path, TrackJob; device = "cpu", threads)

Make a saved job again, on any device. Tracking on gives the bits of an unbroken run.

Its `elements`, `variants` and `sets` are new objects. Give each `Callback` and `UserElement` its
function again; source code needs its line's `trust_source`.
"""
function Base.read(path::AbstractString, ::Type{TrackJob}; device = "cpu", threads = nothing)
    controller = as_controller(device)
    threads === nothing || (controller.threads = threads)
    table = Ref{Ptr{C.sxl_table}}()
    load(job) = C.sxl_job_load(controller, path, job, table)
    created = Handle{C.sxl_job}(C.sxl_job_release, load)
    contents = Table(place -> place[] = table[])
    keep!(created, :note, only(contents.note))
    line(variant) = Elements(note_loaded!(new_line(C.sxl_job_get_elements, created, variant)))
    numbers = 0:contents.sets-1
    sets = Particles[adopt_particles(C.sxl_job_get_particles, created, i) for i in numbers]
    return adopt_job(created, controller, sets, map(line, 0:contents.variants-1))
end

"The note of the checkpoint that a job was read from, or an empty string."
checkpoint_note(job::TrackJob) = something(kept(handle(job), :note), "")
