const QUIET_SECONDS = 0.5 # A shorter run shows nothing.

# Redraws one line of a terminal with the turns done, the survivors and the time remaining.
mutable struct ProgressLine
    const terminal::IO
    const start::Float64
    first_report::Union{Tuple{Float64,Int64},Nothing}
    visible::Bool
end

ProgressLine(terminal::IO) = ProgressLine(terminal, time(), nothing, false)

function (line::ProgressLine)(turns_done, turns, alive)
    now = time()
    # The rate counts from the first report, since the time before it includes building kernels.
    first_time, first_turns = line.first_report = something(line.first_report, (now, turns_done))
    now - line.start < QUIET_SECONDS && return
    text = "turn $turns_done of $turns, $alive alive"
    if turns_done > first_turns
        left = (turns - turns_done) * (now - first_time) / (turns_done - first_turns)
        text *= ", $(round(Int, left)) s left"
    end
    # A line that wraps cannot be drawn over.
    draw!(line, first(text, max(displaysize(line.terminal)[2] - 1, 0)))
end

function draw!(line::ProgressLine, text::AbstractString)
    (line.visible || !isempty(text)) && print(line.terminal, "\r$text\e[K")
    line.visible = !isempty(text)
end

# Calls `f` with the function that the keyword `progress` stands for, or with `nothing`.
with_progress(f, progress) = f(progress)

function with_progress(f, wanted::Bool)
    wanted && stderr isa Base.TTY || return f(nothing)
    line = ProgressLine(stderr)
    try
        return f(line)
    finally
        draw!(line, "")
    end
end
