@testset "the tangents of a sextupole" begin
    line = Elements()
    push!(line, "m" => Multipole(; knl = [0, 0, 3.0]))
    beam = Particles(example_ring().reference; x = [0.25, 0.5])
    job = TrackJob(line, beam)
    result = track_tangents!(job; turns = 2, knobs = ["m.knl[1]"])
    @test result.px == beam.px == [-0.1875, -0.75]
    @test result.jacobian[:, 2, 1] == [-1.5, -3]
    @test result.knob_jacobian[:, 2, 1] == [-0.5, -1]
    @test status_of(() -> track_tangents!(job; knobs = "k")) === :not_found
end
