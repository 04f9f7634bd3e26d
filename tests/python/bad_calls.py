"""Spoils each argument of each function in turn: `main(device)`, in an empty folder.

It prints each call before making it, so that the last line names one that crashes.
"""

import math
import sys
from typing import NamedTuple

from good_calls import (
    HEADER,
    NEED_CUDA,
    OPENCL_HANDLES,
    UNTOUCHED,
    Scene,
    call,
    callback,
    is_handle,
    is_result,
    needs_opencl,
)
from sixlane._ffi import _library

ARGUMENT_ERROR = HEADER.constants["SXL_ERROR_ARGUMENT"]

# The pointers that the header allows to be NULL, beside each `user` and each callback.
OPTIONAL = {
    "sxl_elements_load": {"line"},
    "sxl_elements_parse": {"line"},
    "sxl_elements_insert": {"name"},
    "sxl_elements_describe_knobs": {"name"},
    "sxl_elements_append": {"name", "index"},
    "sxl_elements_select": {"name", "type", "family"},
    "sxl_elements_slice": {"selection"},
    "sxl_particles_push": {"field"},
    "sxl_particles_collect": {"field"},
    "sxl_job_create": {"particles"},
    "sxl_job_add_particles": {"set"},
    "sxl_job_add_variant": {"variant"},
    "sxl_job_save": {"note"},
    "sxl_job_load": {"contents"},
    "sxl_study_add_variant": {"variant"},
    "sxl_study_run": {"checkpoint"},
    "sxl_program_create": {"source", "options"},
    "sxl_program_load": {"rebuilt"},
}

# The extreme numbers, or whole kinds of them, that have a meaning.
MEANINGFUL = {
    "sxl_elements_get_array capacity": {"overflowing"},
    "sxl_elements_slice max_length": {math.inf},
    "sxl_particles_map capacity": {"overflowing"},
    "sxl_job_track_range begin": {-1},
    "sxl_job_trace begin": {-1},
    "sxl_job_track_range finish_turn": {"negative", "overflowing"},
    "sxl_job_trace finish_turn": {"negative", "overflowing"},
    "sxl_job_inject end": {2**61, 2**64 // 24 + 1},
    "sxl_job_inject_particles first_id": {2**61, 2**64 // 24 + 1},
    "sxl_kernel_set_integer value": {"negative", "overflowing"},
    "sxl_kernel_set_real value": {"NaN", "infinite"},
}

_NUMBERS = {
    "int32_t": {"negative": (-1, -(2**31)), "overflowing": (2**31 - 1,)},
    # Times 8 or 24 bytes, 2^61 and the next wrap round to a small size. 2^62 + 1 is 1 as an int.
    "int64_t": {
        "negative": (-1, -(2**32), -(2**63)),
        "overflowing": (2**61, 2**64 // 24 + 1, 2**62 + 1, 2**63 - 1),
    },
    "double": {"NaN": (math.nan,), "infinite": (math.inf, -math.inf)},
}
_ODD_TEXTS = ("", "%n%s%s%s", "\udcff\udcfe", "x" * 70_000)


class Spoiled(NamedTuple):
    """A bad value for one parameter, and what is to come of it."""

    parameter: str
    kind: str
    value: object
    outcome: str  # "refused", "accepted" or "survived".


def _spoil(function, parameter, good, strangers):
    """Yield the kind, the value and the outcome of each bad value of a parameter."""
    type_ = parameter.type
    is_callback = type_.base in HEADER.callbacks
    if type_.pointers > 0 or is_callback:
        optional = is_callback or parameter.name in {"user", *OPTIONAL.get(function.name, ())}
        yield "NULL", None, "accepted" if optional else "refused"
    if is_handle(type_):
        for kind in strangers.keys() - {type_.base}:
            yield "wrong handle", strangers[kind], "refused"
    elif type_.base == "char" and type_.pointers == 1:
        for text in _ODD_TEXTS:
            yield "odd text", text, "survived"
    elif not is_result(type_):
        meaningful = MEANINGFUL.get(f"{function.name} {parameter.name}", set())
        for kind, values in _NUMBERS.get(type_.base, {}).items():
            for value in values:
                spoiled = [value] * len(good) if type_.pointers > 0 else value
                yield kind, spoiled, "survived" if meaningful & {kind, value} else "refused"


def _problem_with(function, spoiled, arguments):
    """Make a bad call, and return what is wrong with its outcome, if anything."""
    print(
        f"{spoiled.kind}: {function.name}, {spoiled.parameter} = {spoiled.value!r:.40}", flush=True
    )
    bad = arguments | {spoiled.parameter: spoiled.value}
    if not function.returns_status:
        call(function.name, bad)
        return None
    call("sxl_types_describe", {"type": "Nothing", "attributes": bytes(8)})
    earlier_message = _library.error_message()
    status = call(function.name, bad)
    message = _library.error_message()
    if status == 0:
        return "it is accepted" if spoiled.outcome == "refused" else None
    is_pointer = spoiled.kind in ("NULL", "wrong handle")
    if spoiled.outcome == "accepted" or (is_pointer and status != ARGUMENT_ERROR):
        return f"it gives {status}: {message}"
    if message == earlier_message:
        return "it leaves no message"
    touched = [
        name for name, each in arguments.items() if getattr(each, "raw", UNTOUCHED) != UNTOUCHED
    ]
    return f"it fails, but changes {touched}" if touched else None


def _try_function(function, device, strangers, **given):
    name = function.name
    scene = Scene(name, device)
    good = scene.arguments(name, **given)
    for parameter in function.parameters:
        for each in _spoil(function, parameter, good[parameter.name], strangers):
            spoiled = Spoiled(parameter.name, *each)
            # A refusal changes nothing, so all of them can share a scene.
            is_refused = spoiled.outcome == "refused" and function.returns_status
            own = Scene(name, device)
            problem = _problem_with(
                function, spoiled, good if is_refused else own.arguments(name, **given)
            )
            own.release()
            if problem:
                print(
                    f"{name}, {spoiled.parameter} = {spoiled.value!r:.40}: {problem}",
                    file=sys.stderr,
                )
                scene = Scene(name, device)
                good = scene.arguments(name, **given)
    print(f"good: {name}", flush=True)
    scene.succeed(name, **good)
    scene.release()


def _try_inside_element(function):
    """For a function that serves only while an element function runs."""
    scene = Scene("sxl_job_inject", "cpu")
    scene.succeed("sxl_elements_append", type="UserElement")
    scene.succeed("sxl_elements_set_number", name="new", attribute="max_secondaries", value=100)
    body = callback(
        "sxl_element_function",
        lambda _user, _count, variables, *_: _try_function(
            function, "cpu", {}, variables=variables
        ),
    )
    scene.succeed("sxl_elements_set_function", name="new", function=body)
    scene.succeed("sxl_job_track")


def main(device):
    others = Scene("", device)
    kinds = set(HEADER.handles) - (OPENCL_HANDLES if device == "cpu" else set())
    strangers = {kind: others.handle(kind) for kind in kinds}
    for name, function in HEADER.functions.items():
        if name in NEED_CUDA or needs_opencl(name) != (device != "cpu"):
            continue
        if any(parameter.name == "variables" for parameter in function.parameters):
            _try_inside_element(function)
        else:
            _try_function(function, device, strangers)
