"""A call that succeeds, for each function of the header, made without the package's own checks.

Arguments follow from their types and names. A new function that they do not suit fails the tests in
test_bad_calls.py until it has a row in `OWN_ARGUMENTS`.
"""

import ctypes
import functools
from functools import cached_property
from pathlib import Path

from bindings.generate.header import parse
from sixlane._ffi import _library
from support import ROOT

HEADER = parse((ROOT / "include/sixlane.h").read_text())
OPENCL_HANDLES = {"sxl_program", "sxl_buffer", "sxl_kernel"}
PARTICLES = 2

# What a result's memory holds before the call.
UNTOUCHED = b"\xa5" * 512

_SCALARS = {"int32_t": ctypes.c_int32, "int64_t": ctypes.c_int64, "double": ctypes.c_double}

_RING = """{"element_names": ["monitor", "m", "map"], "particle_ref": {"p0c": 1e9}, "elements": {
  "monitor": {"__class__": "Marker", "extra": {"sixlane": {"__class__": "Monitor",
    "id_count": 2}}},
  "m": {"__class__": "Multipole", "knl": [0, 1e-3]},
  "map": {"__class__": "LineSegmentMap", "length": 1, "qx": 0.31, "qy": 0.22}},
  "_var_management_data": {"var_values": {"k": 1}}}"""

_THIN_LINE = """{"element_names": ["m"], "elements": {"m": {"__class__": "Multipole"}}}"""

_SOURCE = """kernel void k(global double *x, double real, long whole, local int *shared) {
  x[0] = real + whole;
}"""

_ARGUMENTS = {
    **dict.fromkeys(("index", "column", "begin", "set", "variant", "rank", "turn", "draw"), 0),
    **dict.fromkeys(("end", "turns", "size", "at", "access", "finish_turn", "dimensions"), 1),
    **dict.fromkeys(("value", "q0", "high", "dx", "dy", "dz", "x", "y"), 1),
    **dict.fromkeys(("nemitt_x", "nemitt_y", "sigma_delta", "px", "py", "delta", "low"), 1e-6),
    **dict.fromkeys(("count", "capacity", "bins", "nx", "ny", "nz"), PARTICLES),
    **dict.fromkeys(("line", "user"), None),
    "row": 0,
    **{"p0c": 1e9, "mass0": 938272088.16, "mass_ratio": 1, "charge_ratio": 1, "bytes": 8},
    **{"status": 0, "name": "m", "type": "Drift", "field": "x", "path": "file", "title": "T"},
    **{"selection": "cpu", "json": _RING, "note": "", "shape": "kv", "kind": "lossmap"},
    **{"options": "", "parameter": "x", "emittances": [1e-6] * 3, "sizes": [1, 1, 1]},
    **{"values": [0.5] * 6 * PARTICLES, "charges": [1.0] * 8, "bounds": [-2.0] * 3 + [2.0] * 3},
    **{"positions": [1.0, 0, 0, -1, 0, 0], "places": [0.5] * 6, "seeds": [0.5] * 6},
}

_OPTIONS = {
    "controller": "threads",
    "elements": "exact_drifts",
    "particles": "explicit_copies",
    "job": "seed",
    "optics": "turn",
    "source": "seed",
    "match": "best_fit",
    "study": "seed",
    "charges": "softening",
}

# A function stands for what it makes of the scene.
OWN_ARGUMENTS = {
    **{
        f"sxl_{kind}_{verb}_option": {"name": name}
        for kind, name in _OPTIONS.items()
        for verb in ("get", "set")
    },
    "sxl_table_get_reals": {"name": "s"},
    "sxl_optics_set_positions": {"s": [0, 0.5]},
    "sxl_table_get_integers": {
        "name": "ops",
        "table": lambda scene: scene.make("sxl_elements_summarize"),
    },
    "sxl_table_get_text": {"name": "name"},
    "sxl_controller_adopt_opencl": {
        "context": lambda scene: scene.opencl_objects["context"],
        "queue": lambda scene: scene.opencl_objects["queue"],
    },
    "sxl_elements_load": {"path": lambda scene: scene.saved("sxl_elements_save")},
    "sxl_elements_define": {"name": "new"},
    "sxl_elements_insert": {"name": "new"},
    "sxl_elements_append": {"name": "new"},
    "sxl_elements_set_number": {"attribute": "length"},
    "sxl_elements_get_number": {"attribute": "length"},
    "sxl_elements_set_array": {"attribute": "knl"},
    "sxl_elements_get_array": {"attribute": "knl"},
    "sxl_elements_set_text": {"name": lambda scene: scene.defined("Drift"), "attribute": "model"}
    | {"text": "exact"},
    "sxl_elements_get_text": {"name": lambda scene: scene.defined("Drift"), "attribute": "model"},
    "sxl_elements_select": {"type": "Multipole", "family": "m"},
    **{
        f"sxl_elements_{verb}": {
            "selection": lambda scene: scene.make("sxl_elements_select"),
            **{"attribute": "length", "count": 1, "text": "1"},
        }
        for verb in ("get_selected", "set_selected", "set_selected_text")
    },
    "sxl_elements_survey": dict.fromkeys(("place", "x0", "y0", "z0", "theta0", "phi0", "psi0"), 0),
    "sxl_elements_cycle": {"place": 1},
    "sxl_elements_reverse": {"elements": lambda scene: scene.make("sxl_elements_create")}
    | {"retrace": 1},
    "sxl_elements_slice": {
        "selection": lambda scene: scene.make("sxl_elements_select"),
        "elements": lambda scene: scene.make("sxl_elements_parse", json=_THIN_LINE),
        "style": "thick",
        "max_length": 1,
    },
    "sxl_elements_cut": {"s": [0, 1]},
    "sxl_elements_place_at": {"s": 0},
    "sxl_elements_configure_radiation": {"model": "mean"},
    "sxl_elements_define_knob": {"name": "new", "expression": "2 * k"},
    "sxl_elements_set_expression": {"name": "m.knl[1]", "expression": "1e-3 * k"},
    **{f"sxl_elements_{verb}_knob": {"name": "k"} for verb in ("set", "get", "remove", "trace")},
    "sxl_elements_describe_knobs": {"name": "k"},
    "sxl_elements_copy_expressions": {"source": "m"},
    "sxl_elements_define_function": {"x": [0.5] * PARTICLES, "y": [0.5] * PARTICLES},
    "sxl_elements_set_model": {"part": "rf", "value": "off"},
    "sxl_elements_get_model": {"part": "rf"},
    "sxl_elements_taper": {"elements": lambda scene: scene.radiating_ring},
    "sxl_elements_set_function": {"name": lambda scene: scene.defined("UserElement")},
    "sxl_elements_set_callback": {"name": lambda scene: scene.defined("Callback")},
    "sxl_elements_load_kick_map": {
        "path": lambda scene: scene.written("1\n2\n2\n" + 2 * "START\n0 1\n0 1 2\n1 3 4\n"),
        "name": "kicks",
    },
    "sxl_elements_place_space_charge": {
        "model": lambda scene: scene.defined("SpaceChargeBiGaussian")
    },
    "sxl_elements_take_optics": {"name": lambda scene: scene.defined("LineSegmentMap")},
    "sxl_particles_load": {"path": lambda scene: scene.saved("sxl_particles_save")},
    "sxl_particles_view_integers": {"field": "state"},
    "sxl_particles_view_device": {"access": 3},
    "sxl_particles_end_view": {"particles": lambda scene: scene.after("sxl_particles_view_reals")},
    "sxl_particles_unmap": {"particles": lambda scene: scene.after("sxl_particles_map")},
    "sxl_particles_derive": {"field": "chi"},
    "sxl_array_free": {"array": lambda scene: scene.make("sxl_array_allocate")},
    "sxl_job_add_particles": {"particles": lambda scene: scene.make("sxl_particles_create")},
    "sxl_job_track_tangents": {"knobs": "m.knl[1]"},
    "sxl_job_get_trace": {"job": lambda scene: scene.after("sxl_job_trace")},
    "sxl_job_get_histogram": {"job": lambda scene: scene.after("sxl_job_add_histogram_axis")},
    "sxl_job_load": {"path": lambda scene: scene.saved("sxl_job_save")},
    "sxl_table_load": {"path": lambda scene: scene.saved("sxl_table_save")},
    "sxl_table_load_csv": {
        "path": lambda scene: scene.written("x\n1\n"),
        "columns": "x,y",
        "optional": "y",
    },
    "sxl_job_get_samples": {"count": 1, "places": [0]},
    "sxl_job_inject": {"begin": 5, "end": 6},
    "sxl_job_inject_particles": {"first_id": 100},
    "sxl_optics_compute_driving_terms": {"names": "h3000"},
    "sxl_optics_compute_response": {"values": "qx", "parameters": "m.knl[1]"},
    "sxl_match_add_line": {"match": lambda scene: scene.make("sxl_match_create")},
    "sxl_match_add_variable": {"variable": "m.knl[1]"},
    "sxl_match_add_target": {"target": "qx+=1e-3"},
    "sxl_match_make_knob": {"name": "new", "before": 0, "after": 1},
    "sxl_match_evaluate": {"count": 1, "values": [0.0], "with_jacobian": 1},
    "sxl_match_apply": {"count": 1, "values": [0.0]},
    "sxl_study_add_variant": {"study": lambda scene: scene.make("sxl_study_create", kind="da")},
    "sxl_study_run": {"study": lambda scene: scene.after("sxl_study_set_source")}
    | {"checkpoint": None},
    "sxl_taylor_map_compute": {"order": 2, "knobs": "m.knl[1]", "knob_order": 1},
    "sxl_taylor_map_get_coefficient": {"coordinate": "x", "count": 6, "powers": [0] * 6},
    "sxl_taylor_map_evaluate": {"knob_count": 1, "knob_values": [0], "points": [0] * 6 * PARTICLES},
    "sxl_taylor_map_track": {"knob_count": 1, "knob_values": [0]},
    "sxl_taylor_map_load": {"path": lambda scene: scene.saved("sxl_taylor_map_save")},
    "sxl_poisson_create": {"dimensions": 3},
    "sxl_poisson_solve": {"count": 8},
    "sxl_program_create": {"source": _SOURCE},
    "sxl_program_define": {"program": lambda scene: scene.new_program, "value": "1"},
    "sxl_program_build": {"program": lambda scene: scene.new_program},
    "sxl_program_load": {
        "program": lambda scene: scene.make("sxl_program_create", source=None),
        "path": lambda scene: scene.saved("sxl_program_save"),
    },
    "sxl_buffer_create": {"type": "double"},
    "sxl_buffer_fill": {"value": [1.0]},
    "sxl_kernel_create": {"name": "k"},
    "sxl_kernel_set_integer": {"parameter": "whole"},
    "sxl_kernel_set_real": {"parameter": "real"},
    "sxl_kernel_set_bytes": {"parameter": "real", "value": [1.0]},
    "sxl_kernel_set_local": {"parameter": "shared"},
    "sxl_kernel_launch": {
        "kernel": lambda scene: scene.after(
            *(f"sxl_kernel_set_{kind}" for kind in ("buffer", "real", "integer", "local"))
        )
    },
}

_NEED_SLOTS = {"inject", "get_census", "get_finished", "add_histogram_axis", "get_histogram"}
_NEED_SLOTS.add("inject_particles")


# tests/cuda/wrapping.c gives these their bad arguments.
NEED_CUDA = {"sxl_particles_wrap_device"}


def needs_opencl(name):
    bases = {parameter.type.base for parameter in HEADER.functions[name].parameters}
    return bool(bases & OPENCL_HANDLES) or name.endswith(("_opencl", "_view_device"))


def is_handle(type_):
    return type_.base in HEADER.handles and type_.pointers == 1


def is_result(type_):
    return type_.pointers > 1 or (type_.pointers == 1 and not type_.const and not is_handle(type_))


def _ctype(type_):
    if type_.pointers > 0 or type_.base in HEADER.callbacks:
        return ctypes.c_void_p
    return _SCALARS.get(type_.base)


def _prototype(function):
    parameters = (_ctype(each.type) for each in function.parameters)
    return ctypes.CFUNCTYPE(_ctype(function.result), *parameters)


@functools.cache
def _entry(name):
    return _prototype(HEADER.functions[name])((name, _library.load()))


def callback(kind, body):
    return _prototype(HEADER.callbacks[kind])(body)


_IDLE_CALLBACKS = {kind: callback(kind, lambda *_: 0) for kind in HEADER.callbacks}


def call(name, arguments):
    """Call a function with a dict of arguments. A str stands for text, and a list for an array."""
    values = []
    for parameter in HEADER.functions[name].parameters:
        value = arguments[parameter.name]
        if isinstance(value, str):
            value = value.encode(errors="surrogateescape")
        elif isinstance(value, list):
            value = (_SCALARS.get(parameter.type.base, ctypes.c_double) * len(value))(*value)
        values.append(value)
    return _entry(name)(*values)


def _address_in(result):
    return ctypes.c_void_p.from_buffer(result).value


@functools.cache
def _shared(device):
    """The controller and the built program of a device, which are slow to make."""
    scene = Scene("", device)
    scene.controller = scene.make("sxl_controller_create", selection=device)
    return scene


class Scene:
    """Fresh objects for a call to the function `name`. Each is made when it is first needed."""

    def __init__(self, name, device):
        self._name, self._device = name, device
        self._made, self._memory = [], []

    def arguments(self, name, /, **given):
        """Return the arguments of a good call."""
        given = OWN_ARGUMENTS.get(name, {}) | given
        arguments = {}
        for parameter in HEADER.functions[name].parameters:
            value = given[parameter.name] if parameter.name in given else self._usual(parameter)
            is_recipe = callable(value) and parameter.type.base not in HEADER.callbacks
            arguments[parameter.name] = value(self) if is_recipe else value
        if name.endswith("_release"):
            call(name.replace("_release", "_retain"), arguments)
        return arguments

    def _usual(self, parameter):
        type_ = parameter.type
        if is_handle(type_):
            return self.handle(type_.base)
        if type_.base in HEADER.callbacks:
            return _IDLE_CALLBACKS[type_.base]
        if is_result(type_) and parameter.name != "user":
            self._memory.append(ctypes.create_string_buffer(UNTOUCHED, len(UNTOUCHED)))
            return self._memory[-1]
        return _ARGUMENTS[parameter.name]

    def handle(self, kind):
        return getattr(self, kind.removeprefix("sxl_"))

    def succeed(self, name, /, **given):
        """Make a good call, and return its arguments."""
        arguments = self.arguments(name, **given)
        status = call(name, arguments)
        function = HEADER.functions[name]
        assert status == 0 or not function.returns_status, (name, _library.error_message())
        for each in function.parameters:
            if each.type.base in HEADER.handles and is_result(each.type):
                self._made.append((each.type.base, _address_in(arguments[each.name])))
        return arguments

    def make(self, name, /, **given):
        """Return the last result of a good call."""
        return _address_in([*self.succeed(name, **given).values()][-1])

    def after(self, *names):
        """Make good calls, and return their object."""
        return [next(iter(self.succeed(name).values())) for name in names][-1]

    def saved(self, name):
        return self.succeed(name)["path"]

    def written(self, text):
        Path("typed").write_text(text)
        return "typed"

    def defined(self, kind):
        return self.succeed("sxl_elements_define", type=kind, name=kind)["name"]

    def release(self):
        for kind, handle in self._made:
            _entry(f"{kind}_release")(handle)

    @cached_property
    def controller(self):
        if self._device == "cpu":
            return self.make("sxl_controller_create")
        return _shared(self._device).controller

    @cached_property
    def opencl_objects(self):
        results = self.succeed("sxl_controller_get_opencl")
        return {name: _address_in(results[name]) for name in ("context", "queue")}

    @cached_property
    def elements(self):
        return self.make("sxl_elements_parse")

    @cached_property
    def radiating_ring(self):
        self.succeed("sxl_elements_append", type="Cavity")
        for attribute, value in {"voltage": 1e3, "harmonic": 1}.items():
            self.succeed("sxl_elements_set_number", name="new", attribute=attribute, value=value)
        return self.after("sxl_elements_configure_radiation")

    @cached_property
    def particles(self):
        first = self.make("sxl_particles_create")
        has_slots = self._name.removeprefix("sxl_job_") in _NEED_SLOTS
        return self.make("sxl_particles_create_slots", first=first) if has_slots else first

    @cached_property
    def job(self):
        return self.make("sxl_job_create")

    @cached_property
    def optics(self):
        return self.make("sxl_optics_create")

    @cached_property
    def match(self):
        match = self.make("sxl_match_create")
        for part in ("line", "variable", "target"):
            self.succeed(f"sxl_match_add_{part}", match=match)
        return match

    @cached_property
    def table(self):
        return self.make("sxl_optics_compute")

    @cached_property
    def taylor_map(self):
        return self.make("sxl_taylor_map_compute")

    @cached_property
    def source(self):
        return self.make("sxl_source_create")

    @cached_property
    def study(self):
        study = self.make("sxl_study_create")
        self.succeed("sxl_study_set_option", study=study, name="turns")
        return study

    @cached_property
    def charges(self):
        return self.make("sxl_charges_create")

    @cached_property
    def poisson(self):
        return self.make("sxl_poisson_create")

    @cached_property
    def new_program(self):
        return self.make("sxl_program_create")

    @cached_property
    def program(self):
        shared = _shared(self._device)
        return self.after("sxl_program_build") if self is shared else shared.program

    @cached_property
    def buffer(self):
        return self.make("sxl_buffer_create")

    @cached_property
    def kernel(self):
        return self.make("sxl_kernel_create")
