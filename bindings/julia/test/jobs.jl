ring = example_ring()

function tracked(turns)
    beam = example_beam(ring)
    track!(TrackJob(ring, beam); turns)
    return bits(beam)
end

@testset "whole turns, and several sets" begin
    first, second = example_beam(ring), example_beam(ring)
    job = track!(TrackJob(ring, first; threads = 2); turns = 3)
    track_until!(push!(job, second), 5)
    @test bits(first) == bits(second) == tracked(5)
    @test job.sets == [first, second] && job.controller.threads == 2
    @test profile(job).launches > 0 == profile(clear_profile!(job)).launches
    @test startswith(repr(job), "TrackJob(Elements($(length(ring)) places), Particles(3 of")

    Sixlane.C.sxl_job_track(job, 1)
    @test first.at_turn == [6, 6, 6]

    frozen = example_beam(ring)
    @test track!(TrackJob(ring, frozen; freeze_longitudinal = true)).freeze_longitudinal
    @test iszero(frozen.zeta)
end

@testset "ranges and traces" begin
    gap(length) = Drift(; length, model = :expanded)
    line = Elements(["a" => gap(1), "b" => gap(2), gap(4)])
    beam = Particles(ring.reference; px = [0.125, 0.0])
    job = track_range!(TrackJob(line, beam); before = "b")
    @test (beam.x[1], beam.at_element[1]) == (0.125, 1)
    track_range!(job; from = 3, finish_turn = true)
    @test (beam.x[1], beam.at_turn[1]) == (0.625, 1)
    @test trace!(job; before = 3).x == [0.625 0; 0.75 0; 1 0]
    @test last_trace(job, beam).at_element == 0:2
    @test_throws BoundsError track_range!(job; from = 0)
    @test_throws BoundsError last_trace(job, 2)
end

@testset "monitors" begin
    line = push!(copy(ring), "pickup" => Monitor(; samples = 4))
    push!(line, Monitor(; samples = 4, moments = true))
    beam = example_beam(ring)
    job = track!(TrackJob(line, beam); turns = 4)
    @test record(job, "pickup").x[4, :] == beam.x
    last = samples(job, ["pickup", "pickup"], 3:3)
    @test last.x == [beam.x'; beam.x']
    @test load_table(save_table(tempname(), last)).x == last.x
    @test size(record(job, length(line)).covariance) == (4, 6, 6)
    @test record(job, length(line), beam).mean[4, 1] ≈ sum(beam.x) / 3
    @test all(==(State.ABSENT), record(clear_records!(job), "pickup").state)
end

@testset "a stopped run goes on as an unbroken one" begin
    beam = example_beam(ring)
    job = TrackJob(ring, beam; device = Controller(; launch_seconds = 0.001))
    endless(progress) = track!(job; turns = 10^12, progress)
    @test status_of(() -> endless((_...) -> cancel!(job))) === :cancelled
    @test_throws DivideError endless((_...) -> throw(DivideError()))
    @test status_of(() -> endless((_...) -> track!(job))) === :busy
    # This is Ctrl-C, as at the prompt.
    Base.exit_on_sigint(false)
    sent = Ref(false)
    @test_throws InterruptException endless() do _...
        sent[] || @ccall kill(getpid()::Cint, Base.SIGINT::Cint)::Cint
        sent[] = true
    end
    Base.exit_on_sigint(true)
    reports = []
    track!(job; turns = 2, progress = (report...) -> push!(reports, report))
    @test reports[end] == (2, 2, 3)
    @test bits(beam) == tracked(beam.at_turn[1])
end

@testset "the progress line" begin
    terminal = IOBuffer()
    line = Sixlane.ProgressLine(terminal, time() - 1, nothing, false)
    line(1, 10, 3)
    line(5, 10, 2)
    @test occursin(r"\rturn 5 of 10, 2 alive, \d+ s left", String(take!(terminal)))
end

@testset "callbacks" begin
    turns = Int[]
    kick = Callback(; start = 1) do particles, turn
        push!(turns, turn)
        particles.px .+= 0.25
    end
    original = Elements([kick, Drift(; length = 1, model = :expanded)])
    line = copy(original)
    kick.func = (_, _) -> error("stop")
    beam = Particles(ring.reference)
    track!(TrackJob(line, beam); turns = 3)
    @test turns == [1, 2] && beam.x == [0.75]
    @test_throws "stop" track!(TrackJob(original, beam))
    @test (beam.at_turn, beam.at_element) == ([3], [1])
end

@testset "tasks that yield in their callbacks interleave on one thread" begin
    beams = [example_beam(ring) for _ in 1:2]
    @sync for (index, beam) in enumerate(beams)
        progress = (_...) -> foreach(_ -> yield(), 1:index)
        @async track!(TrackJob(ring, beam); turns = 2, progress)
    end
    @test bits(beams[1]) == bits(beams[2]) == tracked(2)
end

function lens(_, count, variables, _, _, parameters, _, _)
    x, px = (unsafe_wrap(Array, unsafe_load(variables, index), count) for index in 1:2)
    px .-= unsafe_load(parameters) .* x
    return nothing
end

@testset "a UserElement's function" begin
    func = Sixlane.C.@sxl_element_function(lens)
    line = Elements([UserElement(; func, parameters = (; k = 1))])
    line[1].k = 0.5
    beam = Particles(ring.reference; x = 0.25)
    track!(TrackJob(line, beam; threads = 1))
    @test beam.px == [-0.125]
    @test_throws "use Callback" UserElement(; func = lens)
end
