function half_circle()
    bend = Bend(name = "b", length = pi, angle = pi / 2, edge_entry_angle = 0.1)
    quadrupoles = [Quadrupole(name = "q$i", length = 0.5, k1 = 0.1i) for i in 1:2]
    return Elements([bend, quadrupoles..., Drift(length = 1.0), bend]; reference = Reference(1e9))
end

@testset "a survey counts places from 1" begin
    table = survey(half_circle(); Y0 = 3)
    @test [table.X[end], table.Y[end], table.theta[end]] ≈ [-6, 3, -pi]
    @test survey(half_circle(); element0 = 2).Z[2] == 0
    @test table.E_matrix[2, :, 3] ≈ [-1, 0, 0]
end

@testset "lines are cycled, reversed and sliced" begin
    line = half_circle()
    @test cycle(line, "q2")[1].name == cycle(line, 3)[1].name == "q2"
    @test reverse(line)["b"].edge_exit_angle == 0.1
    @test reverse(Elements([UniformSolenoid(ks = 1.0)]); retrace = true)[1].ks == -1
    @test length(slice!(copy(line), 2)) == 18
    @test length(slice!(select(copy(line), "q1"), 2; style = :teapot)) == 11
    @test length(cut!(copy(line), [pi + 1.5])) == 6
    monitor = Marker()
    @test status_of(() -> insert_at!(line, -1, "m" => monitor)) == :argument
    insert_at!(line, 1.0, "m" => monitor)
    @test places(line).s[findfirst("m", line)] ≈ 1
end

@testset "selected elements are set together" begin
    line = half_circle()
    chosen = select(line, "q.*"; type = "Quadrupole")
    @test [element.name for element in chosen] == ["q1", "q2"]
    chosen.k1 .*= 2
    @test chosen.k1 == [line["q1"].k1, line["q2"].k1] == [0.2, 0.4]
    chosen.k1[2] = 1
    chosen["knl[2]"] = 3
    chosen["knl[2]"] .+= [0, 1]
    chosen.integrator = "teapot"
    @test (line["q2"].k1, line["q2"].knl[3], line["q1"].integrator) == (1, 4, "teapot")
    @test status_of(() -> chosen.k1 .= [0, NaN]) == :argument
    @test line["q1"].k1 == 0.2
    @test status_of(() -> select(line; family = "none")) == :not_found
end

@testset "a selection takes expressions" begin
    line = half_circle()
    chosen = select(line, "q.*")
    line.vars["a"] = 0
    chosen.k1 = ["a", "2 * a"]
    chosen.k1 = "+= 1"
    line.vars["a"] = 0.5
    @test chosen.k1 == [1.5, 2]
    @test status_of(() -> chosen.k1 = ["a", "none"]) == :not_found
    line.vars["q.*.k1"] = "*= 2"
    @test chosen.k1 == [3, 4]
end

@testset "a line takes its own mirror image, in $count slices" for count in (1, 2)
    line = Elements(["q" => Quadrupole(length = 1), "b" => Bend(length = 1, angle = 0.1)])
    line.vars["k"] = 0
    line["b"].edge_entry_angle = "k"
    slice!(line, count)
    half = length(line)
    append!(line, reverse(line))
    line.vars["k"] = 0.25
    @test [each.name for each in select(line; type = "Quadrupole|Bend")] == ["q", "b", "b:2"]
    @test (line["b:2"].edge_entry_angle, line["b:2"].edge_exit_angle) == (0, 0.25)
    @test status_of(() -> append!(line, [Marker(), line[1].name => Marker()])) == :argument
    @test length(line) == length(Elements(line)) == 2half
end
