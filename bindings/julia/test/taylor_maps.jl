ring = example_ring()

@testset "coefficients, knobs and points" begin
    line = Elements(; ring.reference)
    push!(line, Multipole(; name = "m", knl = [0, 0, 2.0]), Drift(; length = 3))
    map = taylor_map(line, 3; knobs = ["m.knl[2]"], about = (;))
    @test (map.order, map.knobs, map.knob_values) == (3, ["m.knl[2]"], [2.0])
    @test map.R_matrix[1, 2] == 3
    @test coefficient(map, :px; x = 2) == -1
    @test coefficient(map, "x", (2, 0, 0, 0, 0, 0, 1)) == -1.5
    @test terms(map).powers[1, :] == [1, 0, 0, 0, 0, 0, 0]
    @test_throws ArgumentError coefficient(map, :px; delta = 1)
    @test map([1e-3, 0, 0, 0, 0, 0]; knobs = "m.knl[2]" => 4)[2] ≈ -2e-6
    @test map([1e-3 0 0 0 0 0; 2e-3 0 0 0 0 0])[:, 2] ≈ [-1e-6, -4e-6]
    @test track!(Particles(ring.reference; x = [1e-3]), map).px ≈ [-1e-6]
    @test taylor_map(line, 1; about = (x = 1e-3,)).image[2] ≈ -1e-6
    @test status_of(() -> taylor_map(line, 60; about = (;))) === :memory
end

@testset "composing, inverting and files" begin
    turn = taylor_map(ring, 3; synchrotron_motion = true)
    @test turn.R_matrix ≈ twiss(ring; synchrotron_motion = true).R_matrix
    head = taylor_map(ring, 3; synchrotron_motion = true, stop = 9)
    tail = taylor_map(ring, 3; synchrotron_motion = true, start = 10, stop = length(ring))
    @test (tail ∘ head).R_matrix ≈ turn.R_matrix
    @test coefficient(turn ∘ inv(head), :x; x = 2) ≈ coefficient(tail, :x; x = 2)
    mktempdir() do folder
        write(joinpath(folder, "map"), turn)
        @test terms(read(joinpath(folder, "map"), TaylorMap)).px == terms(turn).px
    end
end
