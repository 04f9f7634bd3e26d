export Program

"""
    Program(device, source; defines = (;), options = "")

OpenCL C, built for one `device`: a [`Controller`](@ref), or a string that selects one. Particles
stay on the device between a job and a kernel only if the two share a controller. If the source code
does not compile, the error holds the log.

`defines` gives macros by name; a value is a number or one line of text, and never an option.
`options` are for the compiler. The properties are `controller`, `kernel_names`, `log`, and
`from_source`, which is false for a saved binary.
"""
struct Program <: Object
    handle::Handle{C.sxl_program}
    controller::Controller
    from_source::Bool
end

macro_body(_, text::AbstractString) = text
macro_body(_, number::Integer) = string(number isa Bool ? Int(number) : number)

function macro_body(name, number::Real)
    isfinite(number) && return repr(Float64(number))
    throw(ArgumentError("the define $name is $number; write \"INFINITY\" or \"NAN\" as a string"))
end

function unbuilt_program(controller::Controller, source; defines = (;), options = "")
    create, release = C.sxl_program_create, C.sxl_program_release
    program = Handle{C.sxl_program}(release, create, controller, or_null(source), options)
    for (name, value) in pairs(defines)
        C.sxl_program_define(program, name, macro_body(name, value))
    end
    return program
end

function Program(device, source::AbstractString; settings...)
    controller = as_controller(device)
    program = unbuilt_program(controller, source; settings...)
    C.sxl_program_build(program)
    return Program(program, controller, true)
end

"""
    read(path, Program, device[, source]; defines, options)

Take a binary that `write(path, program)` saved. It holds code, so read only what you trust.

Given `source`, a file that is missing, damaged, stale or for another device or driver is passed
over, and the source code is built: `from_source` is then true, and `log` says why.
"""
function Base.read(path::AbstractString, ::Type{Program}, device, source = nothing; settings...)
    controller = as_controller(device)
    program = unbuilt_program(controller, source; settings...)
    return Program(program, controller, result(Int32, C.sxl_program_load, program, path) != 0)
end

Base.write(path::AbstractString, program::Program) = write_file(C.sxl_program_save, path, program)

function Base.getproperty(program::Program, name::Symbol)
    name === :log && return result(String, C.sxl_program_get_log, program)
    name === :kernel_names && return Table(C.sxl_program_describe, program).name
    return getfield(program, name)
end

Base.propertynames(::Program) = (:controller, :kernel_names, :log, :from_source)

function Base.show(io::IO, program::Program)
    show_object(() -> join(program.kernel_names, ", "), io, program)
end
