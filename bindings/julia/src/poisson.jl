export PoissonSolver, solve

"""
    PoissonSolver(size; device = "cpu", dimensions = 3)

Finds the field of charges at rest on a grid of `size` (nx, ny, nz), with open boundaries. With
`dimensions = 2`, each plane of z is solved by itself, as if its charges were endless lines.
"""
struct PoissonSolver <: Object
    handle::Handle{C.sxl_poisson}
    size::NTuple{3,Int}
end

function PoissonSolver(size::NTuple{3,Integer}; device = "cpu", dimensions::Integer = 3)
    arguments = (as_controller(device), dimensions, size...)
    created = Handle{C.sxl_poisson}(C.sxl_poisson_release, C.sxl_poisson_create, arguments...)
    return PoissonSolver(created, size)
end

Base.show(io::IO, solver::PoissonSolver) = show_object(() -> join(solver.size, '×'), io, solver)

"""
    solve(solver, charges, (dx, dy, dz))

`(; potential, ex, ey, ez)`, in V and V/m, for `charges[ix, iy, iz]` in elementary charges, each
spread evenly over the cell about its node. The results are indexed in the same way.
"""
function solve(solver::PoissonSolver, charges::AbstractArray, spacing::NTuple{3,Real})
    if size(charges) != solver.size
        throw(DimensionMismatch("the charges have the size $(size(charges)), not $(solver.size)"))
    end
    given = convert(Array{Float64}, charges)
    table = Table(C.sxl_poisson_solve, solver, Float64.(spacing)..., length(given), given)
    names = (:potential, :ex, :ey, :ez)
    return NamedTuple{names}(map(name -> permutedims(table[name], (3, 2, 1)), names))
end
