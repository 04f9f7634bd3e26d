export SixlaneError
public C, version

"""
    SixlaneError

A failure of the C library. `message` names the cause, and `status` is its kind: `:argument`,
`:not_found`, `:memory`, `:file`, `:format`, `:unsupported`, `:device`, `:busy`, `:cancelled` or
`:no_solution`.
"""
struct SixlaneError <: Exception
    status::Symbol
    message::String
end

function Base.showerror(io::IO, error::SixlaneError)
    print(io, "SixlaneError(:", error.status, "): ", error.message)
end

has_status(error, status::Symbol) = error isa SixlaneError && error.status === status

"""
The constants and functions of `sixlane.h`, under their own names. A function that returns a status
throws a [`SixlaneError`](@ref) instead. Each type of callback is a macro that makes its C pointer.
"""
module C

using Base.Libc: Libdl
using ..Sixlane: SixlaneError

# This package needs this major version of the ABI, and at least this minor one.
const ABI = v"0.1"

library::String = ""

function c_function(f, result::Type, parameters::Type...)
    return esc(:(@cfunction($f, $result, ($(parameters...),))))
end

include("abi.jl")

# The message belongs to the thread, so nothing here may let the task yield.
function check(status::Int32)
    status == SXL_OK && return nothing
    message = unsafe_string(sxl_error_message())
    name = chopprefix(unsafe_string(sxl_status_name(status)), r"SXL_(ERROR_)?")
    throw(SixlaneError(Symbol(lowercase(name)), message))
end

function locate()
    chosen = get(ENV, "SIXLANE_LIBRARY", "")
    isempty(chosen) || return chosen
    name = Sys.isapple() ? "libsixlane.0.dylib" : "libsixlane.so.0"
    built = normpath(@__DIR__, "../../../build/prefix/lib", name)
    return isfile(built) ? built : name # The system's loader searches for a bare name.
end

function load()
    global library = try
        Libdl.dlpath(Libdl.dlopen(locate()))
    catch cause
        error(
            "cannot load the C library ($(sprint(showerror, cause))); build it with ",
            "`./dev build`, or set SIXLANE_LIBRARY to its path",
        )
    end
    found = VersionNumber(sxl_abi_major(), sxl_abi_minor())
    if found.major != ABI.major || found < ABI
        error("$library has ABI $found, but this package needs $ABI or a later $(ABI.major).x")
    end
end

# The types of element are read from the library when the package is compiled.
load()
include_dependency(library)

end

"The release of the C library."
version() = VersionNumber(unsafe_string(C.sxl_version()))
