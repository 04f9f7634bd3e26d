public Maths

"""
The kernels' own `sin`, `cos`, `exp`, `log` and `atan(y, x)`, which give the same bits everywhere.
`sixlane.h` states their ranges.
"""
module Maths

using ..Sixlane: C

sin(x::Real) = C.sxl_math_sin(x)
cos(x::Real) = C.sxl_math_cos(x)
exp(x::Real) = C.sxl_math_exp(x)
log(x::Real) = C.sxl_math_log(x)
atan(y::Real, x::Real) = C.sxl_math_atan2(y, x)

end
