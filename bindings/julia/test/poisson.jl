@testset "a charge on a grid has Coulomb's field" begin
    solver = PoissonSolver((4, 21, 6))
    charges = zeros(4, 21, 6)
    charges[2, 1, 3] = 1
    field = solve(solver, charges, (0.1, 0.1, 0.1))
    @test field.potential[2, 21, 3] ≈ 1.43996455e-9 / 2 rtol = 1e-6
    @test field.ey[2, 20, 3] ≈ 1.43996455e-9 / 1.9^2 rtol = 5e-3
    @test_throws DimensionMismatch solve(solver, zeros(6, 21, 4), (1, 1, 1))
    @test status_of(() -> solve(solver, charges, (1, 0, 1))) === :argument
end
