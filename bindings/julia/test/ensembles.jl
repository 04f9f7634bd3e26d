@testset "each particle follows its variant" begin
    kicker(kick) = Elements([Multipole(; ksl = [kick])])
    beam = Particles(Reference(1e9), 3)
    job = TrackJob(kicker(0.125), beam)
    beam.variant[2] = add_variant!(job, kicker(0.25))
    track!(job)
    @test (beam.py, length(job.variants)) == ([0.125, 0.25, 0.125], 2)
    @test status_of(() -> add_variant!(job, Elements([Marker(), Marker()]))) === :argument
end
