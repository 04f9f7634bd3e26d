# Runs every other file of this folder, or only those named: `julia runtests.jl lines jobs`.
using Sixlane
using Test

const RING = normpath(@__DIR__, "../../../examples/ring.json")

# The OpenCL device's string, or to `nothing` where there is none.
const OPENCL = get(ENV, "SIXLANE_TEST_DEVICE") do
    found = devices()
    any(startswith.(found.id, "opencl") .& isempty.(found.problem)) ? "opencl" : nothing
end

example_ring() = read(RING, Elements)
example_beam(ring) = Particles(ring.reference; x = [1e-3, 2e-3, 3e-3], y = 1e-3, delta = 1e-4)

"The bits of every stored field."
bits(beam) = [reinterpret(Int64, read(beam, field)) for field in Sixlane.stored_fields()]

"The status of the `SixlaneError` that `f` throws."
function status_of(f)
    try
        f()
    catch error
        error isa SixlaneError || rethrow()
        return error.status
    end
    return :ok
end

"Runs `f(device)` where there is an OpenCL device, and otherwise reports a skip."
with_opencl(f) = OPENCL === nothing ? (@test_skip OPENCL) : f(OPENCL)

const FILES = isempty(ARGS) ? filter(!=("runtests.jl"), readdir(@__DIR__)) : ARGS .* ".jl"

@testset verbose = true "Sixlane" begin
    @testset "$file" for file in filter(endswith(".jl"), FILES)
        include(file)
    end
end
