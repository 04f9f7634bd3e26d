ring = example_ring()

@testset "open lines, ranges and positions" begin
    drift = Elements([Drift(; length = 2)]; ring.reference)
    @test twiss(drift; betx = 1, bety = 2, at_s = [1.0, 2.0]).betx ≈ [2, 5]
    @test twiss(drift; betx = 1, bety = 2, init_at = :end_point).betx[1] ≈ 5
    whole = twiss(ring; radiation_integrals = true)
    part = twiss(ring; start = 9, stop = 3, init = (whole, 9))
    @test part.betx[end] ≈ whole.betx[4]
    @test whole.rad_int_i1x / whole.length ≈ whole.momentum_compaction_factor rtol = 1e-3
end

@testset "the one-turn matrix is not transposed" begin
    optics = twiss(ring)
    phase = 2π * optics.qx
    @test optics.R_matrix[1, 2] ≈ optics.betx[1] * sin(phase) rtol = 1e-6
    @test optics.W_matrix[5, 1, 1]^2 + optics.W_matrix[5, 1, 2]^2 ≈ optics.betx[5]
    @test optics.qs == 0 < twiss(ring; synchrotron_motion = true).qs
    @test twiss(ring; delta = 1e-4).x[1] ≈ 1e-4 * optics.dx[1] rtol = 1e-3
    @test status_of(() -> twiss(Elements([Drift(; length = 1)]; ring.reference))) === :no_solution
    path = tempname()
    write(path, optics)
    @test occursin("BETX", read(path, String))
end

@testset "normalised coordinates" begin
    optics, beam = twiss(ring), Particles(ring.reference, 2)
    sizes = (nemitt_x = 2e-6, nemitt_y = 1e-6)
    sigmas = [1 0 0 0 0 0; 0 0 2 0 0 0]
    denormalize!(beam, optics, sigmas; sizes...)
    @test beam.x[1] ≈ sqrt(optics.betx[1] * 2e-6 / (optics.beta0 * optics.gamma0))
    @test normalized(beam, optics; sizes...) ≈ sigmas
    @test_throws DimensionMismatch denormalize!(beam, optics, sigmas'; sizes...)
end

@testset "space charge lowers the tunes" begin
    loaded = copy(ring)
    define!(loaded, SpaceChargeBiGaussian, "sc"; number_of_particles = 1e9, sigma_z = 1)
    place_space_charge!(loaded, "sc", 20; nemitt_x = 2e-6, nemitt_y = 1e-6)
    @test loaded["sc.19"].sigma_y > 0
    @test twiss(loaded).qy < twiss(ring).qy - 1e-6
end

@testset "a one-turn map scatters as its ring does" begin
    bunch = (nemitt_x = 2e-6, nemitt_y = 1e-6, sigma_zeta = 0.1, sigma_delta = 1e-3)
    line = Elements(["turn" => LineSegmentMap(), "ibs" => IntrabeamScattering()]; ring.reference)
    take_optics!(take_optics!(line, "turn", ring), "ibs", ring)
    @test twiss(line).qx ≈ twiss(ring; synchrotron_motion = true).qx
    job = track!(TrackJob(line, generate(Source(:gaussian, line; weight = 1e7, bunch...), 10_000)))
    rate = twiss(ring; population = 1e11, bunch...).ibs_amplitude_rate_zeta
    @test record(job, "ibs").amplitude_rate_zeta ≈ rate rtol = 0.1
end

@testset "a radiating ring is tapered" begin
    electrons = Elements(
        [Cavity(; voltage = 3e6, harmonic = 40, lag = 180)];
        reference = Reference(3e9, 510998.95, -1),
    )
    for lens in repeat([0.37, -0.32], 12)
        push!(electrons, Multipole(; knl = [0, lens]), Bend(; length = 3, angle = π / 12))
    end
    @test status_of(() -> taper!(electrons)) === :argument
    optics = twiss(taper!(configure_radiation!(electrons, :mean)); synchrotron_motion = true)
    @test optics.energy_loss ≈ 88463 * 3^4 * π / 36 rtol = 1e-4
    @test electrons.radiation && electrons[3].delta_taper > 0
    @test get_model(electrons, :taper) === :on
    @test get_model(set_model!(electrons, :rf, :off), :rf) === :no_voltage
    findings = check_lattice(electrons)
    @test findings.verdict[findfirst(==("apertures"), findings.topic)] == "warning"
end

@testset "columns are read when they are asked for" begin
    ring = example_ring()
    optics, expected = twiss(ring), copy(twiss(ring).wx_chrom)
    @test haskey(optics, :wx_chrom) && !haskey(getfield(optics, :columns), :wx_chrom)
    ring["qf.1"].knl[2] = 0.3
    @test optics.wx_chrom == expected != twiss(ring).wx_chrom
    @test_throws "needs nemitt_x" optics.sigma_x
end
