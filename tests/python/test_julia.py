"""The Julia package's own test set, and what needs a process of its own."""

from languages import run_julia
from support import ENDLESS_TURNS, EXAMPLE_RING, PATIENCE, ROOT, output_of


def test_the_test_set_passes_on_several_threads():
    tests = ROOT / "bindings/julia/test/runtests.jl"
    result = run_julia("--threads=4", tests, timeout=5 * PATIENCE)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_missing_library_is_named():
    result = run_julia("-e", 'ENV["SIXLANE_LIBRARY"] = "/no/such.so"; using Sixlane')
    assert result.returncode == 1
    assert "cannot load the C library" in result.stderr
    assert "/no/such.so" in result.stderr


def test_exit_while_another_thread_tracks():
    script = f"""
using Sixlane
ring = read(ARGS[1], Elements)
beam = Sixlane.wrap!(Particles(ring.reference, 64); x = Sixlane.aligned_array(Float64, 64))
job = TrackJob(ring, beam; device = Controller(; launch_seconds = 0.001))
started = Base.Event()
Threads.@spawn track!(job; turns = {ENDLESS_TURNS}, progress = (_...) -> notify(started))
wait(started)
"""
    assert output_of(run_julia("--threads=2", "-e", script, EXAMPLE_RING)) == ""


def test_drivers_start_while_other_threads_collect(opencl):
    script = """
using Sixlane
done = Threads.Atomic{Bool}(false)
collectors = map(1:2) do _
    Threads.@spawn while !done[]
        GC.gc(false)
        Libc.systemsleep(0.02)
    end
end
ring = read(ARGS[1], Elements)
beam = Particles(ring.reference)
try
    track!(TrackJob(ring, beam; device = ARGS[2]))
finally
    done[] = true
end
foreach(wait, collectors)
print(beam.at_turn)
"""
    assert output_of(run_julia("--threads=2,1", "-e", script, EXAMPLE_RING, opencl)) == "[1]"
