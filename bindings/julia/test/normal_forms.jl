@testset "a thin octupole" begin
    line = Elements(; example_ring().reference)
    arc = LineSegmentMap(; length = 50, qx = 0.27, qy = 0.18, betx = [12.0], bety = [5.0])
    push!(line, Multipole(; knl = [0, 0, 0, 40.0]), arc)
    form = normal_form(taylor_map(line, 3))
    h = -40 * 12^2 / 384
    @test form.det_xx ≈ 40 * 12^2 / (16π)
    @test driving_term(form, :h40000) ≈ h
    @test driving_terms(line, [:f4000]).f4000[1:2] ≈
          [driving_term(form, "f4000"), h / (1 - cispi(8 * 0.27))]
    @test status_of(() -> driving_term(form, :f5000)) === :not_found
    @test_throws ArgumentError driving_term(form, :det_xx)
end
