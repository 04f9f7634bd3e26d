# Run in its own folder, this prints some rows of expected.txt.
using Sixlane

show_row(name, values) = println(name, " [", join(values, ", "), "]")

ring = read("ring.json", Elements)
pushfirst!(ring, Multipole(name = "lens", knl = [0, 0.01]))
beam = read("particles.csv", Particles, ring.reference)
show_row("stored/particles/x", beam.x)
track!(TrackJob(ring, beam; device = "cpu"); turns = 20, progress = false)
show_row("tracked/ring/x", beam.x)
show_row("tracked/ring/qx", [twiss(ring).qx])

job = read("job.checkpoint", TrackJob)
show_row("stored/job/x", job.sets[1].x)
finish!(job, 4; progress = false)
show_row("tracked/job/x", job.sets[1].x)
