# What the callbacks of one track call share. No exception may unwind through the library, so the
# first is stored here until the call has returned.
mutable struct TrackCall
    const sets::Vector{Particles}
    const progress::Any
    failure::Union{Some,Nothing}
end

# A track call that is made directly through `C` has no TrackCall, and gets an empty one.
function current_track_call()
    return get(() -> TrackCall([], nothing, nothing), task_local_storage(), TrackCall)::TrackCall
end

# Runs `f` for the library, and returns 1 if tracking must stop. Ctrl-C is enabled only here.
function deferring_errors(f, call::TrackCall)
    if call.failure === nothing
        try
            reenable_sigint(f)
        catch error
            call.failure = Some(error)
        end
    end
    return Int32(call.failure !== nothing)
end

function between_launches(::Ptr{Cvoid}, turns_done::Int64, turns::Int64, alive::Int64)
    call = current_track_call()
    return deferring_errors(call) do
        call.progress === nothing || invokelatest(call.progress, turns_done, turns, alive)
    end
end

# Runs `track`, which calls the library, and then throws what a callback threw.
function perform(track, call::TrackCall)
    task = current_task()
    was_sticky = task.sticky
    # A callback may yield, and the library must be on the same thread afterwards.
    task.sticky = true
    try
        disable_sigint(() -> task_local_storage(track, TrackCall, call))
    catch error
        call.failure !== nothing && has_status(error, :cancelled) || rethrow()
    finally
        task.sticky = was_sticky
    end
    call.failure === nothing || throw(something(call.failure))
    return nothing
end
