line = Elements(["qf" => Quadrupole(length = 1), "m" => Multipole(knl = [0, 0])])
line.vars["trim"] = 0
line.vars["kqf"] = "0.5 + trim"
line["qf"].k1 = "kqf"
line["m"].knl[2] = "2 * kqf"
line["m"].knl[1] = 3
define_function!(line.vars, "ramp", [0, 1], [0, 4])
line.vars["late"] = "ramp(trim)"
line.vars["trim"] = 0.25
@test (line["qf"].k1, collect(line["m"].knl)) == (0.75, [3, 1.5])
@test Dict(line.vars) == Dict("trim" => 0.25, "kqf" => 0.75, "late" => 1.0)
@test expression(line.vars, "qf.k1") == "kqf" && expression(line.vars, "trim") === nothing
@test sort(drives(line.vars, "kqf").derivative) == [1, 2]
@test !haskey(delete!(line.vars, "late"), "late")
@test status_of(() -> line.vars["trim"] = "kqf") == :argument
@test status_of(() -> line.vars["kqd"]) == :not_found
push!(line, "qf2" => line["qf"])
line.vars["trim"] = 0.5
@test line["qf2"].k1 == 1
plain = Elements(line)
copy!(plain.vars, line.vars)["trim"] = 1.5
@test (plain["qf2"].k1, line["qf2"].k1) == (2, 1)
