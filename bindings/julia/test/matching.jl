function lens_ring()
    ring = Elements([Multipole(; name = "q", knl = [0, 0])]; reference = Reference(1e9))
    return push!(ring, LineSegmentMap(; qx = 0.31, qy = 0.22))
end

const STRENGTH = 2 * (cospi(0.62) - cospi(0.64)) / sinpi(0.62)

@testset "a match finds the closed form, or changes nothing" begin
    ring = lens_ring()
    @test status_of(() -> match!(ring, "q.knl[1],max=0.01", "qx" => 0.32)) === :no_solution
    @test ring["q"].knl[2] == 0
    result = match!(ring, ["q.knl[1]"], (qx = 0.32,))
    @test result.value[1] == ring["q"].knl[2]
    @test result.value[1] ≈ STRENGTH atol = 1e-7
    @test startswith(result.report[1], "Matched")
    @test match!(ring, "q.knl[1]", Dict("qx" => 0.3, "qy" => 0.3); best_fit = true).met == [0, 0]
end

@testset "several lines, a new knob, and residuals" begin
    ring, other = lens_ring(), lens_ring()
    problem = Match(["b1" => ring, "b2" => other => (; turn = 1)], "q.knl[1]", ["b2:qx=0.32"])
    at_solution = evaluate(problem, [STRENGTH]; jacobian = true)
    @test abs(at_solution.residual[1]) < 1 < at_solution.jacobian[1, 1]
    apply!(problem, [STRENGTH])
    @test twiss(ring).qx ≈ 0.32
    @test match_knob!(ring, "back", "q.knl[1]", "qx=0.31").value[1] ≈ 0 atol = 1e-7
    @test twiss(ring).qx ≈ 0.32
end

@testset "response matrices are not transposed" begin
    ring = lens_ring()
    @test response(ring, [:qx, :qy], "q.knl[1]").matrix ≈ [1; -1;;] / 4π rtol = 1e-7
    orbit = orbit_response(ring, "q"; horizontal = "q", vertical = ["q"])
    @test orbit.matrix ≈ [cot(0.31π) 0; 0 cot(0.22π)] / 2 rtol = 1e-7
    chosen = select(ring, "q")
    @test orbit_response(ring, chosen; horizontal = chosen, vertical = chosen).matrix == orbit.matrix
end
