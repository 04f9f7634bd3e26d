# Shares fields with the mock of CUDA's driver, whose memory is the host's. test_cuda.py runs this.
using Sixlane, Test

# As with CUDA.jl's arrays, its pointer is no Ptr.
mutable struct OnDevice{T} <: DenseVector{T}
    address::UInt
    count::Int
end
function OnDevice{T}(count; device = 1) where {T}
    bytes = count * sizeof(T)
    address = @ccall "libcuda.so.1".cuda_mock_allocate(device::Cint, bytes::Csize_t)::UInt
    return OnDevice{T}(address, count)
end
Base.size(array::OnDevice) = (array.count,)
Base.pointer(array::OnDevice) = array.address
on_host(array::OnDevice{T}) where {T} = unsafe_wrap(Array, Ptr{T}(array.address), array.count)
tracked_address() = @ccall "libcuda.so.1".cuda_mock_first_argument()::UInt

ring = read(ARGS[1], Elements)

@testset "a view is the memory that is tracked" begin
    beam = Particles(ring.reference; x = [1.0, 2.0, 3.0])
    controller = Controller("cuda:1")
    Sixlane.device_view(beam, controller, :x) do memory, offset
        x = unsafe_wrap(Array, Ptr{Float64}(memory + offset), 3)
        @test x == [1, 2, 3]
        x[2] = 5
        track!(TrackJob(ring, beam; device = controller))
        @test tracked_address() == UInt(memory)
        @test_throws "view on another" track!(TrackJob(ring, beam))
    end
    @test beam.x == [1, 5, 3]
end

function wrapped_beam()
    x = OnDevice{Float64}(3)
    on_host(x) .= [4, 5, 6]
    return Sixlane.wrap_device!(Particles(ring.reference, 3); x), WeakRef(x)
end

@testset "a wrapped vector is the memory that is tracked" begin
    beam, x = wrapped_beam()
    GC.gc()
    track!(TrackJob(ring, beam; device = "cuda:1"))
    @test tracked_address() == x.value.address
    on_host(x.value)[1] = 7
    @test read(beam, :x) == [7, 5, 6]
    @test_throws "wrapped array on cuda:1" track!(TrackJob(ring, beam; device = "cuda:0"))
    @test_throws "vector of Float64" Sixlane.wrap_device!(beam; px = OnDevice{Int64}(3))
    @test_throws DimensionMismatch Sixlane.wrap_device!(beam; px = OnDevice{Float64}(4))
    @test_throws "contiguous" Sixlane.wrap_device!(beam; px = @view OnDevice{Float64}(6)[1:2:6])
    @test_throws "not in the memory of a CUDA" Sixlane.wrap_device!(beam; px = zeros(3))
    @test_throws "overlaps" Sixlane.wrap_device!(beam; px = x.value)
end
