ring = example_ring()

@testset "a dynamic aperture over two variants" begin
    narrow = copy(ring)
    narrow["collimator"].max_x = 0.01
    study = Study(:da, ring, narrow; r_max = 0.03, steps = 30, angles = 2, turns = 20)
    @test study.turns === 20
    result = run(study)
    @test result.turn == [1, 2, 5, 10, 20]
    @test size(result.survived) == (2, 2, 30)
    @test result.minimum[end, 1] == result.aperture[2, end, 1] < result.aperture[1, end, 1]
    @test_throws DomainError run(study; progress = (_...) -> throw(DomainError(0)))
    @test status_of(() -> Study(:dna, ring)) === :not_found
end

@testset "a loss map" begin
    source = Source(:gaussian, ring; nemitt_x = 1e-5, nemitt_y = 3e-5)
    study = Study(:lossmap, ring; turns = 10)
    result = run(set_beam!(study, source, 200))
    @test result.name[argmax(result.weight)] == "collimator"
    @test run(set_beam!(study, generate(source, 200))).weight == result.weight
end

@testset "a frequency map" begin
    grid = (x_max = 1e-6, y_max = 1e-6, x_steps = 3, y_steps = 2)
    result = run(Study(:fma, ring; grid..., turns = 400, freeze_longitudinal = true, fli = true))
    @test size(result.qx) == size(result.fli) == (1, 2, 3)
    @test all(0 .<= result.fli .< 0.01)
    @test all(abs.(result.qx .- result.linear_qx[1]) .< 1e-7)
end

@testset "a momentum acceptance" begin
    result = run(Study(:acceptance, ring; points = 3, turns = 20))
    @test size(result.positive) == (1, 3)
    @test all(result.negative .< 0 .< result.positive)
end
