export configure_radiation!, taper!, set_model!, get_model

"""
    configure_radiation!(line, model)

Makes every magnet radiate, by the model `:mean` or `:quantum`. `:none` switches radiation off.
"""
function configure_radiation!(line::Elements, model::Symbol)
    C.sxl_elements_configure_radiation(line, String(model))
    return line
end

"""
    taper!(line)

Matches a radiating ring's magnets, and its cavities' phases, to the energy at each.
"""
function taper!(line::Elements)
    C.sxl_elements_taper(line)
    return line
end

"""
    set_model!(line, part, value)

Sets `:rf`, `:radiation` or `:taper`, to a value of the command's flag of that name. The radiation
can also be `:natural`, as the command `acceptance` has it by default.
"""
function set_model!(line::Elements, part::Symbol, value::Symbol)
    C.sxl_elements_set_model(line, String(part), String(value))
    return line
end

"""
    get_model(line, part)

Names the state of `:rf`, `:radiation` or `:taper`.
"""
get_model(line::Elements, part::Symbol) =
    Symbol(result(String, C.sxl_elements_get_model, line, String(part)))
