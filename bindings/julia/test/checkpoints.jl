@testset "a saved job goes on with the bits of an unbroken run" begin
    ring = example_ring()
    beam = example_beam(ring)
    job = track!(TrackJob(ring, beam; seed = 7); turns = 2)
    add_variant!(job, ring)
    path = tempname()
    @test write(path, job; note = "half") == filesize(path)
    loaded = read(path, TrackJob; threads = 1)
    @test (checkpoint_note(loaded), checkpoint_note(job)) == ("half", "")
    @test (loaded.seed, length(loaded.variants), length(loaded.elements)) == (7, 2, length(ring))
    foreach(track!, (job, loaded))
    @test bits(only(loaded.sets)) == bits(beam)
    @test status_of(() -> read(RING, TrackJob)) == :format
end
