"""Every function of the header, called with bad arguments, and called at a bad time."""

import threading

import pytest

from good_calls import HEADER, NEED_CUDA, Scene, call, callback, is_handle, needs_opencl
from support import PATIENCE, run_main

# These do not occupy the job or its set.
ALLOWED_WHILE_TRACKING = {
    "sxl_job_cancel",
    "sxl_particles_count",
    "sxl_particles_get_species",
    "sxl_particles_get_option",
    "sxl_particles_end_view",
    "sxl_kernel_set_field",
}


def test_every_function_survives_bad_arguments(device, tmp_path):
    result = run_main("bad_calls", device, cwd=tmp_path)
    calls = result.stdout.splitlines()
    assert result.stderr == "", result.stderr
    assert result.returncode == 0, f"it crashed in {calls[-1]}"
    done = {line.removeprefix("good: ") for line in calls if line.startswith("good: ")}
    names = HEADER.functions.keys() - NEED_CUDA
    assert done == {name for name in names if needs_opencl(name) == (device != "cpu")}


def _takes_job_or_particles(function):
    if function.name in NEED_CUDA:
        return False
    kinds = {each.type.base for each in function.parameters if is_handle(each.type)}
    is_for_mapped_set = function.name == "sxl_particles_unmap"  # Such a set is never tracked.
    return (
        function.returns_status and kinds & {"sxl_job", "sxl_particles"} and not is_for_mapped_set
    )


@pytest.mark.parametrize(
    "name", [name for name, each in HEADER.functions.items() if _takes_job_or_particles(each)]
)
def test_a_job_and_its_set_are_busy_while_another_thread_tracks(name, workspace, request):
    scene = Scene(name, request.getfixturevalue("opencl") if needs_opencl(name) else "cpu")
    arguments = scene.arguments(name)
    statuses = []

    def intrude(*_):
        thread = threading.Thread(target=lambda: statuses.append(call(name, arguments)))
        thread.start()
        thread.join(PATIENCE)
        return 0

    progress = callback("sxl_progress_callback", intrude)
    scene.succeed("sxl_job_set_progress_callback", callback=progress)
    call("sxl_job_track", scene.arguments("sxl_job_track"))
    expected = "SXL_OK" if name in ALLOWED_WHILE_TRACKING else "SXL_ERROR_BUSY"
    assert statuses[0] == HEADER.constants[expected]
    scene.release()
