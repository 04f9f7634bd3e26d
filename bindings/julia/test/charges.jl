@testset "a dipole's field and lines" begin
    dipole = PointCharges([0 0 1; 0 0 -1], [1, -1]; max_angle = 0.02)
    coulomb = 1.43996455e-9
    result = field_at(dipole, [0 0 0; 0 0 3])
    @test result.field ≈ coulomb * [0 0 -2; 0 0 3/16] rtol = 1e-7
    @test result.potential ≈ coulomb * [0, 1 / 4] rtol = 1e-7
    closed, open = field_lines(dipole, [1 0 0; 0 0 2], -4, [4, 4, 5])
    @test (closed.ending, closed.charge, closed.points[1, :]) == (:charge, 2, [1, 0, 0])
    @test (open.ending, open.charge, open.points[end, :]) == (:boundary, nothing, [0, 0, 5])
    @test (dipole.max_angle, dipole.backward) === (0.02, false)
    @test status_of(() -> dipole.softening = -1) === :argument
    @test_throws DimensionMismatch field_at(dipole, [0 0])
end

@testset "a table of kicks" begin
    path, line = tempname(), Elements()
    write(path, "1.5\n2\n2\n" * "START\n0 1\n1 3 4\n0 1 2\n"^2)
    table = load_kick_map!(line, path, "t")
    @test (table.length, table.ykick) == (1.5, [1, 2, 3, 4])
    write(path, "1.5\n2\n")
    @test status_of(() -> load_kick_map!(line, path, "t")) === :format
end

@testset "a table of points" begin
    path = tempname()
    write(path, "y;x\n1;2,5\n")
    points = load_csv(path, (:x, :y, :z); optional = [:z])
    @test (points.x, points.y, points.z) == ([2.5], [1], [0])
    @test status_of(() -> load_csv(path, ["x", "y", "z"])) === :format
end
