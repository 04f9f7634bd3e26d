"""
Particle tracking through accelerators, on CPU vector units and GPUs.

```julia
ring = Elements([Drift(length = 2.0)]; reference = Reference(7e12))
beam = Particles(ring.reference; px = [0.0, 1e-3])
track!(TrackJob(ring, beam; device = "cpu"); turns = 10)
round.(beam.x; digits = 6) == [0.0, 0.02]
```

Each type of element has a constructor in this module; [`element_types`](@ref) lists them.
"""
module Sixlane

# Each file exports its own names.
include("library.jl")
include("handles.jl")
include("views.jl")
include("tables.jl")
include("options.jl")
include("controllers.jl")
include("reference.jl")
include("particles.jl")
include("sharing.jl")
include("attributes.jl")
include("elements.jl")
include("knobs.jl")
include("lines.jl")
include("appending.jl")
include("selections.jl")
include("geometry.jl")
include("track_calls.jl")
include("user_elements.jl")
include("maths.jl")
include("progress.jl")
include("jobs.jl")
include("checkpoints.jl")
include("optics.jl")
include("matching.jl")
include("taylor_maps.jl")
include("normal_forms.jl")
include("poisson.jl")
include("charges.jl")
include("radiation.jl")
include("sources.jl")
include("studies.jl")
include("programs.jl")
include("buffers.jl")
include("kernels.jl")
include("precompile.jl")

function __init__()
    C.load()
    atexit(() -> exiting[] = true)
end

end
