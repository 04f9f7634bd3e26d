export PointCharges, field_at, field_lines

"""
    PointCharges(positions, charges; device = "cpu", options...)

Charges at rest in free space, held on a `device`. `positions` has a row of x, y and z for each, in
metres. `charges` is one number for all, or one each, in elementary charges.

The options are also properties: `softening`, `single_precision`, `block_size`, `vector_width`, and
for [`field_lines`](@ref) `backward`, `charge_radius`, `max_angle`, `max_step` and `max_points`.
"""
struct PointCharges <: Configurable
    handle::Handle{C.sxl_charges}
    controller::Controller
end

# The library wants the three coordinates of a point side by side.
function as_points(name, rows::AbstractMatrix)
    size(rows, 2) == 3 || throw(DimensionMismatch("$name has $(size(rows, 2)) columns, not 3"))
    return Matrix{Float64}(transpose(rows))
end

function PointCharges(positions::AbstractMatrix, charges; device = "cpu", settings...)
    controller = as_controller(device)
    points = as_points("positions", positions)
    values = Vector{Float64}(undef, size(points, 2)) .= charges
    arguments = (controller, length(values), points, values)
    created = Handle{C.sxl_charges}(C.sxl_charges_release, C.sxl_charges_create, arguments...)
    return set_options!(PointCharges(created, controller), settings)
end

options(::PointCharges) = (
    get = C.sxl_charges_get_option,
    set = C.sxl_charges_set_option,
    types = (
        softening = Float64,
        single_precision = Bool,
        block_size = Int,
        vector_width = Int,
        backward = Bool,
        charge_radius = Float64,
        max_angle = Float64,
        max_step = Float64,
        max_points = Int,
    ),
)

function Base.show(io::IO, charges::PointCharges)
    show_object(() -> "on " * selection(getfield(charges, :controller)), io, charges)
end

"""
    field_at(charges, places)

A [`Table`](@ref) with a row of `field` (in V/m) and `potential` (in V) for each row of `places`.
"""
function field_at(charges::PointCharges, places::AbstractMatrix)
    points = as_points("places", places)
    return Table(C.sxl_charges_compute_field, charges, size(points, 2), points)
end

"""
    field_lines(charges, seeds, low, high)

The field line from each row of `seeds`, in the box with the corners `low` and `high`, each of which
is one number or three. A line is `(; points, ending, charge)`: a row for each point; `:charge`,
`:boundary`, `:null` or `:max_points`; and the index of the charge that it met, or `nothing`.
"""
function field_lines(charges::PointCharges, seeds::AbstractMatrix, low, high)
    starts = as_points("seeds", seeds)
    bounds = Matrix{Float64}(undef, 3, 2)
    bounds[:, 1] .= low
    bounds[:, 2] .= high
    table = Table(C.sxl_charges_trace_lines, charges, size(starts, 2), starts, bounds)
    return map(axes(starts, 2)) do line
        points = table.points[table.first[line]+1:table.first[line+1], :]
        charge = table.charge[line] < 0 ? nothing : table.charge[line] + 1
        (; points, ending = Symbol(table[:end][line]), charge)
    end
end
