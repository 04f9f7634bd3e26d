export normal_form, driving_term, driving_terms

"""
    normal_form(map)

The normal form of a one-turn [`TaylorMap`](@ref), as a [`Table`](@ref). It has the fractional tunes,
values such as `det_xx` and `dddqx`, their series in the knobs, and the near resonances.
[`driving_term`](@ref) reads its driving terms.
"""
normal_form(map::TaylorMap) = Table(C.sxl_taylor_map_compute_normal_form, map)

"""
    driving_term(form, name)

A complex driving term of a [`normal_form`](@ref), such as `:f3000` or `:h20001`.
"""
function driving_term(form::Table, name)
    parsed = match(r"^([fh])([0-9]{4,6})$", String(name))
    isnothing(parsed) && throw(ArgumentError("$name is no driving term, such as f3000"))
    digits, width = parsed[2], size(form.term_powers, 2)
    if all(==('0'), digits[5:end])
        digits = rpad(digits[1:4], width, '0')
    end
    row = findfirst(==([digit - '0' for digit in digits]), eachrow(form.term_powers))
    series = form["$(parsed[1])_series"]
    if isnothing(row) || isnan(series[row, 1, 1])
        throw(SixlaneError(:not_found, "this normal form of order $(form.order) does not have $name"))
    end
    return complex(series[row, 1, 1], series[row, 1, 2])
end

"""
    driving_terms(line, names; settings...)

Driving terms such as `[:f3000, :h20001]` along a ring: a named tuple of complex vectors, beside `name`,
`s` and the near resonances. The `settings` are those of [`twiss`](@ref).
"""
function driving_terms(line::Elements, names; settings...)
    listed = names isa Union{AbstractString,Symbol} ? String(names) : join(names, ',')
    table = Table(C.sxl_optics_compute_driving_terms, optics_of(line; settings...), listed)
    joined(column) = column
    joined(column::AbstractMatrix{Float64}) = complex.(column[:, 1], column[:, 2])
    return (; (name => joined(column) for (name, column) in pairs(table))...)
end
