@testset "versions" begin
    project = read(joinpath(@__DIR__, "../Project.toml"), String)
    @test occursin("version = \"$(Sixlane.version())\"", project)
end

@testset "every function of the header has a wrapper" begin
    files = filter(!endswith("abi.jl"), readdir(joinpath(@__DIR__, "../src"); join = true))
    used = Set(m.match for file in files for m in eachmatch(r"sxl_\w+", read(file, String)))
    declared = eachmatch(r"^function (\w+)"m, read(joinpath(@__DIR__, "../src/abi.jl"), String))
    # Julia has its own way to do each of these.
    needless = r"_retain$|^sxl_(elements_append|job_get_particles|optics_get_option)$"
    @test [m[1] for m in declared if !(m[1] in used || occursin(needless, m[1]))] == []
end

@testset "every public name has a docstring" begin
    @test Docs.undocumented_names(Sixlane) == []
    docstring = only(values(Docs.meta(Sixlane)[Docs.Binding(Sixlane, :Cavity)].docs))
    @test occursin("`voltage = 0.0` [V]", join(docstring.text))
end

@testset "the example in the module's docstring" begin
    docstring = only(values(Docs.meta(Sixlane)[Docs.Binding(Sixlane, :Sixlane)].docs))
    code = match(r"```julia\n(.*?)```"s, join(docstring.text))[1]
    @test include_string(Module(), "using Sixlane\n" * code)
end

@testset "errors" begin
    @test status_of(() -> read("/no/such/file", Elements)) === :file
    @test status_of(() -> parse(Elements, "{")) === :format
    @test_throws r"SixlaneError\(:not_found\).*cpu:portable"s Controller("abacus")
    @test_throws ArgumentError Controller("cpu\0")
end

@testset "controllers" begin
    controller = Controller("cpu:portable"; threads = 2)
    controller.launch_seconds = 0.05
    (; threads, launch_seconds, emulate_gpu) = controller
    @test (threads, launch_seconds, emulate_gpu) === (2, 0.05, false)
    @test repr(controller) == "Controller(\"cpu:portable\")"
    @test status_of(() -> controller.threads = -1) === :argument
    @test_throws "thread" controller.thread
    @test_throws "cannot hold" controller.threads = 2^53 + 1
    close(controller)
    @test repr(controller) == "Controller(closed)"
    @test_throws "closed" controller.threads
end

@testset "a driver's message reaches on_error" begin
    messages = String[]
    controller = Controller(; on_error = message -> push!(messages, message))
    receiver = pointer_from_objref(Sixlane.kept(Sixlane.handle(controller), :on_error))
    report = Sixlane.C.@sxl_error_callback(Sixlane.report_error)
    # Only a failing driver calls it, so the test stands in for one.
    GC.@preserve controller @ccall $report(receiver::Ptr{Cvoid}, "overheated"::Cstring)::Cvoid
    @test messages == ["overheated"]
end

@testset "tables" begin
    types = element_types()
    @test keys(types) == [:name, :summary]
    @test types.name === types[:name] === types["name"]
    @test Sixlane.rows(types)[1] == (name = "Marker", summary = "A named place.")
    @test status_of(() -> types.colour) === :not_found
    summary = summarize(example_ring())
    @test summary.length ≈ 120
    @test summary.segments === 1
    @test occursin(r"segments +1\n", repr("text/plain", summary))
    @test_throws "no rows" Sixlane.rows(summary)
    s = places(example_ring()).s
    GC.gc()
    @test s[end] ≈ 120
    @test_throws "read-only" s[1] = 1
end

@testset "references" begin
    reference = Reference(; kinetic_energy = 160e6)
    @test reference.energy0 ≈ PROTON_MASS + 160e6
    @test Reference(; energy = reference.energy0).p0c ≈ reference.p0c
    @test Reference(; gamma = 2, mass0 = ELECTRON_MASS, q0 = -1).beta0 ≈ sqrt(3) / 2
    @test eval(Meta.parse(repr(reference))) === reference
    @test_throws DomainError Reference(; gamma = 1)
    @test_throws ArgumentError Reference(; gamma = 2, energy = 1e10)
end

@testset "the kernels' maths" begin
    (; sin, cos, exp, log, atan) = Sixlane.Maths
    @test [sin(1), cos(1), exp(1), log(2), atan(1, 2)] ≈
          [Base.sin(1), Base.cos(1), Base.exp(1), Base.log(2), Base.atan(1, 2)] rtol = 4eps()
end
