# Usage: track.jl LATTICE DEVICE COUNT TURNS, with the files that test_languages.py describes.
using Sixlane

lattice, device = ARGS
count, turns = parse.(Int, ARGS[3:4])
coordinates = (:x, :px, :y, :py, :zeta, :delta)

ring = read(lattice, Elements)
start = read!("start", Matrix{Float64}(undef, count, 6))
beam = Particles(ring.reference; (coordinates .=> eachcol(start))...)
track!(TrackJob(ring, beam; device); turns)
fields = (coordinates..., :state, :at_turn, :at_element)
write("end", (getproperty(beam, field) for field in fields)...)
