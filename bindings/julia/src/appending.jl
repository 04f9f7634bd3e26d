# The state of one call of `append!`.
struct Appender
    line::Elements
    copies::Dict{Element,Element} # What stands here for each element that has been met.
    placed::Set{String} # The names in the line, from when a name first clashes.
    settles_clashes::Bool
end

"""
    append!(line, items)

Append all of the items, or none. Another line's element is copied once, with its parent or table.

Its name may be taken here, as in `append!(line, reverse(line))`. If the two are equal, this line's
takes the place. Otherwise the copy joins its family, as `NAME:2`, and follows those of its knobs
that have the same values here.
"""
function Base.append!(line::Elements, @nospecialize(items))
    listed = collect(Any, items) # The items may be this line itself.
    # A Drive names its targets in a text, which would not follow them to other names.
    has_drive = any(item -> item isa Element{:Drive}, listed)
    appender = Appender(line, Dict{Element,Element}(), Set{String}(), !has_drive)
    count = length(line)
    try
        for item in listed
            push!(line, is_foreign(line, item) ? counterpart!(appender, item, false) : item)
            isempty(appender.placed) || push!(appender.placed, line[end].name)
        end
    catch
        length(line) > count && C.sxl_elements_remove(line, count, length(line))
        rethrow()
    end
    return line
end

function is_foreign(line::Elements, @nospecialize(item))
    return item isa Element && !getfield(item, :free) && address(item)[1] !== handle(line)
end

function is_taken(appender::Appender, name::String, is_named::Bool)
    haskey(appender.line, name) || return false
    is_named && return true
    isempty(appender.placed) && union!(appender.placed, places(appender.line).name)
    return name in appender.placed
end

# The member, the expression and the value of each number that has an expression.
function expressions_of(@nospecialize(element::Element))
    line, key = address(element)
    table = Table(C.sxl_elements_describe_knobs, line, "$key->")
    members = (String(last(rsplit(name, '.'; limit = 2))) for name in table.name)
    return Set{Tuple{String,String,Float64}}(zip(members, table.expression, table.value))
end

# The element of this line that stands for another's. One that `is_named` is a parent or a table.
function counterpart!(appender::Appender, @nospecialize(element::Element), is_named::Bool)
    haskey(appender.copies, element) && return appender.copies[element]
    line, (source, name) = appender.line, address(element)
    settings = map(settings_of(element)) do (key, value)
        names_another = key !== :func && find_attribute(element, key).kind == "name"
        own = names_another ? counterpart!(appender, element_named(source, value), true).name : value
        return Pair{Symbol,Any}(key, own)
    end
    taken = is_taken(appender, name, is_named)
    taken && is_named && !appender.settles_clashes && return line[name]
    clashes = taken && appender.settles_clashes
    expressions = clashes ? expressions_of(element) : ()
    own, number = name, 1
    while clashes && haskey(line, own)
        ours = line[own]
        if type_of(ours) === type_of(element) && isequal(settings_of(ours), settings) &&
           (isempty(expressions) || expressions_of(ours) == expressions)
            return appender.copies[element] = ours
        end
        own = "$name:$(number += 1)"
    end
    C.sxl_elements_define(line, type_of(element), own)
    made = configure!(line[own], Pair{Symbol,Any}[settings...])
    foreach(each -> follow!(line, own, each...), expressions)
    return appender.copies[element] = made
end

# Gives a number an expression, unless this line lacks its knobs or has other values for them.
function follow!(line::Elements, name::String, member::String, expression::String, value::Float64)
    number = "$name->$member"
    try
        C.sxl_elements_set_expression(line, number, expression)
    catch error
        error isa SixlaneError || rethrow()
    end
    line.vars[number] == value || C.sxl_elements_set_knob(line, number, value)
    return nothing
end
