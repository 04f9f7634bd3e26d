reference = Reference(1e9; q0 = -1)

@testset "construction" begin
    grid = Particles(reference; x = [1, 2], y = [3 4 5], at_turn = 7)
    @test grid.x == [1, 2, 1, 2, 1, 2] && grid.y == [3, 3, 4, 4, 5, 5]
    @test grid.at_turn == fill(7, 6) && grid.particle_id == 0:5
    @test all(==(State.ALIVE), grid.state)
    @test (grid.mass0, grid.q0) == (PROTON_MASS, -1)
    @test length.([Particles(reference), Particles(reference, 3; x = 1)]) == [1, 3]
    @test isempty(Particles(reference, 0).x)
    @test_throws DimensionMismatch Particles(reference, 3; x = [1, 2])
    @test_throws InexactError Particles(reference; state = 0.5)
    @test_throws "derived" Particles(reference; beta0 = 0.5)
    @test status_of(() -> Particles(reference; z = 1)) === :not_found
end

@testset "fields are views" begin
    beam = Particles(reference; x = [1, 2, 3])
    x = beam.x
    beam.x .+= 1
    @test x == [2, 3, 4]
    x .= @view beam.x[end:-1:1]
    @test read(beam, :x) == [4, 3, 2]
    @test_throws BoundsError x[4]
    @test beam.beta0 ≈ fill(reference.beta0, 3)
    @test_throws "read-only" beam.beta0[1] = 0
    independent = deepcopy((beam, x))
    x[1] = 0
    @test independent[1].x == independent[2] == [4, 3, 2]
    close(beam)
    GC.gc()
    @test x == [0, 3, 2]
    close(x)
    @test_throws "ended" sum(x)
end

@testset "files" begin
    beam = Particles(reference; x = [0.1, 1 / 3], state = [1, State.APERTURE])
    path = tempname()
    write(path, beam)
    @test bits(read(path, Particles, reference)) == bits(beam)
end

drift = Elements([Drift(; length = 2, model = :expanded)])

@testset "mappings" begin
    beam = Particles(reference, 2)
    job = TrackJob(drift, beam)
    px = mapped(beam) do fields
        @test status_of(() -> track!(job)) === :busy
        fields.px .= 0.25
    end
    @test_throws "ended" px[1]
    @test_throws "read-only" mapped(fields -> fields.x[1] = 1, beam; writable = false)
    track!(job)
    @test beam.x == [0.5, 0.5]
end

@testset "the user's own arrays" begin
    both, px = zeros(2, 2), Sixlane.aligned_array(Float64, 2)
    beam = Sixlane.wrap!(Particles(reference, 2); x = view(both, :, 2), px)
    px .= [0.125, 0.25]
    track!(TrackJob(drift, beam))
    @test both == [0 0.25; 0 0.5]
    @test UInt(pointer(px)) % 4096 == 0
    @test_throws "contiguous" Sixlane.wrap!(beam; y = view(both, 1, :))
    @test_throws DimensionMismatch Sixlane.wrap!(beam; y = zeros(3))
end

@testset "copies to and from a device" begin
    with_opencl() do device
        ring = example_ring()
        beam, expected = example_beam(ring), example_beam(ring)
        controller = Controller(device; emulate_gpu = true)
        job = TrackJob(ring, beam; device = controller)
        beam.explicit_copies = true
        x = beam.x
        track!(job)
        @test x == expected.x
        Sixlane.download!(beam, :x)
        track!(TrackJob(ring, expected))
        @test x == expected.x
        x[1] = expected.x[1] = 0
        Sixlane.upload!(beam)
        track!(job)
        track!(TrackJob(ring, expected))
        @test bits(beam) == bits(expected)

        @test status_of(() -> Sixlane.device_view(tuple, beam, controller, :x)) === :busy
        close(x)
        Sixlane.device_view(beam, controller, :x) do memory, _
            @test memory != C_NULL
            @test status_of(() -> beam.x) === :busy
        end
        (; context, queue) = Sixlane.opencl_handles(controller)
        @test Sixlane.opencl_handles(Controller(context, queue)).queue == queue
    end
end
