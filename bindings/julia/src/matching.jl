export Match, match!, match_knob!, apply!, evaluate, response, orbit_response

texts(names::AbstractString) = [String(names)]
texts(names::Union{Symbol,Pair}) = texts([names])
texts(names) = String[text_of(name) for name in names]
texts(names::NamedTuple) = texts(pairs(names))

text_of(name) = String(name)
text_of(element::Element) = element.name
text_of((name, goal)::Pair) = "$name=$(as_real(name, goal))"

"""
    Match(line, vary, targets; best_fit = false, max_trials = 500, optics...)
    Match(["b1" => line, "b2" => other => (; reverse = true)], vary, targets; ...)

Variables and targets in one line or several, in the notation of docs/reference/matching.md, such as
`["kqf", "qd.k1,max=0"]` and `["qx" => 62.28, "betx@a/b<200"]`. Further keywords are those of
[`twiss`](@ref). The options `best_fit` and `max_trials` are also its properties.
"""
struct Match <: Configurable
    handle::Handle{C.sxl_match}
end

function Match(lines, vary, targets; best_fit = false, max_trials = nothing, optics...)
    problem = Match(Handle{C.sxl_match}(C.sxl_match_release, C.sxl_match_create))
    problem.best_fit = best_fit
    isnothing(max_trials) || (problem.max_trials = max_trials)
    for (name, given) in (lines isa Elements ? ["" => lines] : lines)
        line, own = given isa Pair ? given : (given, (;))
        C.sxl_match_add_line(problem, optics_of(line; optics..., own...), String(name))
        keep!(handle(problem), name, line) # It holds the functions of its elements.
    end
    foreach(text -> C.sxl_match_add_variable(problem, text), texts(vary))
    foreach(text -> C.sxl_match_add_target(problem, text), texts(targets))
    return problem
end

options(::Match) = (
    get = C.sxl_match_get_option,
    set = C.sxl_match_set_option,
    types = (best_fit = Bool, max_trials = Int),
)

Base.show(io::IO, problem::Match) = show_object(() -> "best_fit = $(problem.best_fit)", io, problem)

# The callback lets Ctrl-C cancel the search.
function search(f, problem::Match, arguments...)
    callback = C.@sxl_progress_callback(between_launches)
    result = Ref{Table}()
    perform(TrackCall(Particles[], nothing, nothing)) do
        result[] = Table(f, problem, arguments..., callback, C_NULL)
    end
    return result[]
end

"""
    match!(line, vary, targets; options...)
    match!(problem::Match)

Change the variables of a [`Match`](@ref) until every target is met, and return a [`Table`](@ref)
whose `report[1]` is for people. Otherwise the lines stay as they were, and the
[`SixlaneError`](@ref) has the status `:no_solution`.
"""
match!(problem::Match) = search(C.sxl_match_solve, problem)
match!(lines, vary, targets; settings...) = match!(Match(lines, vary, targets; settings...))

"""
    match_knob!(line, name, vary, targets; before = 0, after = 1, options...)
    match_knob!(problem::Match, name; before = 0, after = 1)

As [`match!`](@ref), but put the change into a new knob. That is left at `before`, where the lines
are as they were. At `after` they meet the targets.
"""
match_knob!(problem::Match, name; before = 0, after = 1) =
    search(C.sxl_match_make_knob, problem, String(name), before, after)

match_knob!(lines, name, vary, targets; before = 0, after = 1, settings...) =
    match_knob!(Match(lines, vary, targets; settings...), name; before, after)

"""
    evaluate(problem::Match, values = []; jacobian = false)

A [`Table`](@ref) of the variables and the targets, now or at `values`, with the `residual` and
perhaps the `jacobian` that another solver needs. The lines stay as they are.
"""
function evaluate(problem::Match, values::AbstractVector = Float64[]; jacobian::Bool = false)
    given = convert(Vector{Float64}, values)
    return Table(C.sxl_match_evaluate, problem, length(given), given, jacobian)
end

"Give the variables of a [`Match`](@ref) these values. They keep their expressions."
function apply!(problem::Match, values::AbstractVector)
    C.sxl_match_apply(problem, length(values), convert(Vector{Float64}, values))
    return problem
end

"""
    response(line, values, parameters; optics...)

A [`Table`](@ref) whose `matrix` has the exact derivative of each value, such as `"betx@bpm.*"`, by
each knob or attribute. `name` and `parameter` label its rows and columns.
"""
function response(line::Elements, values, parameters; optics...)
    lists = join(texts(values), ','), join(texts(parameters), ',')
    return GC.@preserve line Table(
        C.sxl_optics_compute_response, optics_of(line; optics...), lists...,
    )
end

"""
    orbit_response(line, monitors; horizontal = [], vertical = [], optics...)

The [`response`](@ref) of the orbit at monitors to the kicks of correctors, in m/rad. The rows of x
and the horizontal correctors come first. Each is a name, a family, a pattern, a vector of those, or
a selection.
"""
function orbit_response(line::Elements, monitors; horizontal = [], vertical = [], optics...)
    values, kicks = String[], String[]
    for (coordinate, kick, names) in (("x@", ".hkick", horizontal), ("y@", ".vkick", vertical))
        isempty(texts(names)) || append!(values, coordinate .* texts(monitors))
        append!(kicks, texts(names) .* kick)
    end
    return response(line, values, kicks; optics...)
end
