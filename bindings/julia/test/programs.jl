const SOURCE = """
typedef struct { double a; long b; } pair;
kernel void blend(global double *out, global double *px, local double *scratch, double real,
                  int whole, float3 vector, ulong large, pair both) {
  const size_t i = get_global_id(0);
  scratch[0] = SCALE * real;
  out[i] = scratch[0] + whole + vector.z + (large >> 63) + both.a * both.b;
  px[i] += 1;
}
"""

with_opencl() do device
    controller = Controller(device)

    @testset "buffers" begin
        buffer = Buffer(controller, Int32[1 3 5; 2 4 6])
        other = copyto!(Buffer{Int32}(controller, 6), 2, buffer, 1, 3)
        @test Array(other) == [0, 1, 2, 3, 0, 0]
        copyto!(fill!(buffer, -1, 5:6), 2, [7, 8, 9], 2, 2)
        @test Array(buffer) == [1 9 -1; 8 4 -1]
        @test copyto!(zeros(Int32, 3), 2, buffer, 3, 2) == [0, 9, 4]
        @test repr(buffer) == "Buffer(2×3 int)"
        @test profile(buffer).to_host_bytes > 0
        @test Sixlane.opencl_memory(buffer) != C_NULL
        @test_throws BoundsError copyto!(zeros(Int32, 3), buffer)
        @test_throws InexactError fill!(buffer, 0.5)
        @test_throws ArgumentError Buffer{Bool}(controller, 1)
    end

    @testset "kernels" begin
        path = tempname()
        built = Program(controller, SOURCE; defines = (; SCALE = 2.0))
        write(path, built)
        program = read(path, Program, controller)
        @test built.from_source && !program.from_source && program.kernel_names == ["blend"]
        @test program.log isa String

        blend, out = Kernel(program, :blend), Buffer{Float64}(controller, 2)
        beam = Particles(Reference(1e9), 2)
        blend.work_group = 1
        @test blend.work_group == (1, 1, 1) && blend.largest_work_group >= 1
        set_arguments!(blend; vector = (0, 0, 100), large = typemax(UInt64), both = (500.0, 2))
        blend(2, out, beam, LocalMemory(8), 0.25; whole = 10)
        @test Array(out) == [1111.5, 1111.5]
        blend((2, 1); px = beam => :y)
        @test beam.px == beam.y == [1, 1]
        @test profile(blend).launches == 2
        @test startswith(repr(blend), "blend(double* out, ")
        @test status_of(() -> set_arguments!(blend; whole = 0.5)) === :argument
        @test status_of(() -> set_arguments!(blend; hole = 1)) === :not_found
        @test_throws DimensionMismatch set_arguments!(blend; vector = (1, 2))
        @test_throws "cannot take" set_arguments!(blend; out = [1.0])
    end
end
