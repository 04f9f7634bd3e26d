# What runs here is compiled into the package, so that a session's first track call is quick.
function exercise(folder::String)
    line = Elements([Drift(; length = 1.0), "end" => Monitor(; samples = 1)])
    line.reference = Reference(1e9)
    write(joinpath(folder, "line.json"), line)
    line = read(joinpath(folder, "line.json"), Elements)
    line[1].length = 2.0
    repr(line["end"])
    beam = Particles(line.reference; x = range(0, 1e-3, 2))
    beam.px = [0.0, 1e-3]
    job = track!(TrackJob(line, beam; device = "cpu"); turns = 1)
    track!(TrackJob(line, beam))
    return beam.x[beam.state .> 0], read(beam, :x), record(job, "end").x[1, 1]
end

if Base.generating_output() && Base.JLOptions().opt_level > 0
    mktempdir(exercise)
    empty!(attributes_by_type) # A later session may load another library.
end
