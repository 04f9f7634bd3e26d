# A job with all that it uses, and a view and a column that are each left to outlive their owners.
function make_objects(device)
    shift = Callback((set, _) -> set.y .+= 0.125)
    line = Elements([Drift(; length = 2, model = :expanded), shift, Monitor(; samples = 1)])
    px = fill!(Sixlane.aligned_array(Float64, 3), 0.125)
    beam = Sixlane.wrap!(Particles(Reference(1e9), 3); px)
    controller = Controller(device)
    job = track!(TrackJob(line, beam; device = controller); progress = false)
    return Any[controller, line, beam, job, beam.x, record(job, 3).y]
end

works(controller::Controller) = length(devices(controller).id) == 1
works(line::Elements) = line[1].length == 2
works(beam::Particles) = read(beam, :px) == fill(0.125, 3)
works(job::TrackJob) = profile(track_until!(job, 2; progress = false)).launches > 0
works(values::AbstractArray) = all(in((0.125, 0.25, 0.5)), values)

# Lets go of the objects in a random order, by either means, and checks all that remain each time.
function survives_release(device)
    objects = make_objects(device)
    while !isempty(objects)
        object = popat!(objects, rand(eachindex(objects)))
        rand(Bool) && applicable(close, object) && close(object)
        object = nothing
        GC.gc(false)
        all(works, objects) || return false
    end
    return true
end

@testset "any order of release, on $(Threads.nthreads()) threads" begin
    on(device) = all(fetch, [Threads.@spawn survives_release(device) for _ in 1:12])
    @test on("cpu")
    with_opencl(device -> @test on(device))
end

@testset "the garbage collector releases handles" begin
    released = Threads.Atomic{Int}(0)
    function release(line)
        Threads.atomic_add!(released, 1)
        Sixlane.C.sxl_elements_release(line)
    end
    fetch(Threads.@spawn foreach(_ -> Sixlane.Line(release, Sixlane.C.sxl_elements_create), 1:100))
    GC.gc()
    @test released[] == 100
end

@testset "collections go on while another thread tracks" begin
    if Threads.nthreads() > 1
        ring = example_ring()
        job = TrackJob(ring, example_beam(ring))
        started = Base.Event()
        run = Threads.@spawn status_of() do
            track!(job; turns = 10^12, progress = (_...) -> notify(started))
        end
        wait(started)
        GC.gc(false)
        cancel!(job)
        @test fetch(run) === :cancelled
    else
        @test_skip Threads.nthreads() > 1
    end
end
