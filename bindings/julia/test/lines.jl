@testset "every type has a constructor, and its attributes their defaults" begin
    @test all(name -> getglobal(Sixlane, name) === Element{name}, Symbol.(element_types().name))
    @test repr(Bend()) == "Bend()"
    @test propertynames(Drift()) == [:name; Symbol.(Sixlane.attributes(Drift).name)]
end

@testset "attributes" begin
    magnet = Multipole(; name = "q", knl = [0, 0.5], isthick = true, main_order = 1)
    @test (magnet.name, magnet.isthick, magnet.main_order, magnet.hxl) === ("q", true, 1, 0.0)
    magnet.knl[2] *= 2
    magnet.knl .+= 1
    @test magnet.knl == [1, 2]
    @test repr(eval(Meta.parse(repr(magnet)))) == repr(magnet)
    @test Drift(; model = :exact).model == "exact"
    @test FirstOrderTaylorMap(; m1 = reshape(1:36, 6, 6)).m1[1:2] == [1, 7]
    @test_throws r"no attribute 'lenght'.*length" Drift(; lenght = 1)
    @test_throws "real number" Drift(; length = "1")
    @test status_of(() -> magnet.knl[1] = NaN) === :argument
    @test magnet.knl == [1, 2]
    bend = copy(Bend(; length = 2, angle = 0.2))
    bend.angle = 0.4
    @test bend.k0 == 0.2
end

@testset "editing" begin
    gap = Drift(; length = 2)
    line = Elements(["start" => Marker(), gap, Multipole(; name = "q"), gap]; global_limit = 0.5)
    gap.length = 3
    @test places(line).s == [0, 0, 3, 3]
    @test line[2] == line[end] == gap
    @test (findfirst("q", line), findnext(gap.name, line, 3)) == (3, 4)
    @test findfirst("z", line) === nothing
    @test haskey(line, "q") && !haskey(line, "z")
    @test count(element -> element isa Drift, line) == 2
    @test line.global_limit == 0.5 && line.reference === nothing

    other = Elements(line)
    other[2].length = 1
    @test gap.length == 3
    insert!(line, "q", "wide" => gap)
    @test line[3].name == "wide" && line[3] != gap
    deleteat!(deleteat!(line, "q"), [1, 2])
    @test places(line).name == ["wide", gap.name]
    push!(line, define!(line, Replica, "again"; parent_name = "wide"))
    @test summarize(line).length == 9
    @test_throws BoundsError line[0]
    @test_throws BoundsError insert!(line, 5, gap)
    @test_throws "expected an element" push!(line, 1)
    @test startswith(repr("text/plain", line), "3-element Elements:\n Drift(name = \"wide\"")
end

@testset "files and copies" begin
    ring = example_ring()
    changed = deepcopy(ring)
    changed["qf.1"].knl[2] = 0.125
    changed.reference = Reference(2e9)
    path = tempname() * ".json.gz"
    @test write(path, changed) == filesize(path)
    loaded = read(path, Elements)
    @test loaded["qf.1"].knl[2] == 0.125 != ring["qf.1"].knl[2]
    @test loaded.reference === Reference(2e9)
    @test length(parse(Elements, read(RING, String))) == length(ring)
end

@testset "source from a file is not trusted by being copied" begin
    path = tempname()
    write(path, Elements([UserElement(; source = "px += k;", parameters = (; k = 0.5))]))
    loaded = copy(read(path, Elements))
    @test status_of(() -> Elements(loaded)) === :unsupported
    loaded.trust_source = true
    @test Elements(loaded)[1].k == 0.5
end
