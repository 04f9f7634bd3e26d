@testset "tasks as ranks give the moments of the whole beam" begin
    line = example_ring()
    push!(line, Monitor(moments = true, samples = 3))
    x = [1e-4, 2e-4, 7e-4]
    function moments(share, controller)
        job = TrackJob(line, Particles(line.reference; x = x[share]); device = controller)
        return record(track!(job; turns = 3), length(line)).covariance
    end

    mail = [Channel{Vector{Int64}}(1) for _ in 1:2]
    shares = asyncmap([(0, 1:1), (1, 2:3)]) do (rank, share)
        controller = set_ranks!(Controller(), rank, 2) do values
            put!(mail[2 - rank], copy(values))
            values .+= take!(mail[1 + rank])
        end
        moments(share, controller)
    end
    @test shares[1] == shares[2] == moments(1:3, Controller())
    @test status_of(() -> set_ranks!(identity, Controller(), 2, 2)) === :argument
end
