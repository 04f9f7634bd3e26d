@testset "a source's slices" begin
    ring = example_ring()
    source = Source(:kv, ring; at = 3, nemitt_x = 1e-6, seed = 7)
    @test (source.seed, source.at_element, repr(source)) == (7, 2, "Source(seed = 7)")
    @test generate(source, 5:9).x == generate(source, 10).x[6:10]
    @test status_of(() -> Source(:flat, ring)) === :not_found
    @test status_of(() -> Source(:kv, Elements())) === :not_found
end

@testset "pions stream through slots" begin
    pions = Reference(1e9; mass0 = 139570390.0)
    job = TrackJob(Elements([Decay(; length = 1e6)]), slots(pions, 8))
    add_histogram_axis!(job, :mass_ratio, 0, 1.5, 3)
    finish!(inject!(job, Source(:gaussian, pions), 100), 1)
    @test (census(job).born, census(job).queued) == (300, 0)
    @test Sixlane.histogram(job).counts == [100, 100, 100]
    @test count(==(State.DECAYED), finished(job).state) == 100
end

@testset "given particles are injected" begin
    reference = Reference(1e9)
    job = TrackJob(Elements([Drift(; length = 2), Drift(; length = 1)]), slots(reference, 2))
    finish!(inject!(job, Particles(reference; px = [1e-6, 2e-6, 3e-6]); first_id = 5, at = 2), 1)
    @test finished(job).particle_id == 5:7
    @test finished(job).x ≈ [1e-6, 2e-6, 3e-6]
end

function emit_photons(_, count::Int64, variables::Ptr{Ptr{Float64}}, _, _, _, _, _)
    for i = 1:count
        Sixlane.emit(variables, i; delta = -Sixlane.random(variables, i, 0), mass_ratio = 0)
    end
end

@testset "an element function emits" begin
    func = Sixlane.C.@sxl_element_function(emit_photons)
    reference = Reference(1e9)
    line = Elements([UserElement(; func, max_secondaries = 1)])
    job = TrackJob(line, slots(Particles(reference, 3), 3); threads = 1)
    photons = finished(track!(job))
    @test sort(photons.parent_id) == 0:2
    @test all(-1 .< photons.delta .< 0) && allunique(photons.delta)
end
