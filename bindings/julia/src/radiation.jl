export configure_radiation!, taper!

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
