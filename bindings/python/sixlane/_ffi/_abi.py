"""The types and functions of the C library.

Generated from include/sixlane.h by `python3 -m bindings.generate`; do not edit.
"""

import ctypes

from ._function import STATUS, Function


class sxl_table(ctypes.Structure):
    """An opaque handle."""


class sxl_controller(ctypes.Structure):
    """An opaque handle."""


class sxl_elements(ctypes.Structure):
    """An opaque handle."""


class sxl_particles(ctypes.Structure):
    """An opaque handle."""


class sxl_job(ctypes.Structure):
    """An opaque handle."""


class sxl_optics(ctypes.Structure):
    """An opaque handle."""


class sxl_match(ctypes.Structure):
    """An opaque handle."""


class sxl_taylor_map(ctypes.Structure):
    """An opaque handle."""


class sxl_source(ctypes.Structure):
    """An opaque handle."""


class sxl_study(ctypes.Structure):
    """An opaque handle."""


class sxl_charges(ctypes.Structure):
    """An opaque handle."""


class sxl_poisson(ctypes.Structure):
    """An opaque handle."""


class sxl_program(ctypes.Structure):
    """An opaque handle."""


class sxl_buffer(ctypes.Structure):
    """An opaque handle."""


class sxl_kernel(ctypes.Structure):
    """An opaque handle."""


sxl_error_callback = ctypes.CFUNCTYPE(
    None,
    ctypes.c_void_p,
    ctypes.c_char_p,
)
sxl_sum_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,
    ctypes.c_int64,
    ctypes.POINTER(ctypes.c_int64),
)
sxl_element_function = ctypes.CFUNCTYPE(
    None,
    ctypes.c_void_p,
    ctypes.c_int64,
    ctypes.POINTER(ctypes.POINTER(ctypes.c_double)),
    ctypes.POINTER(ctypes.c_double),
    ctypes.c_int64,
    ctypes.POINTER(ctypes.c_double),
    ctypes.c_int64,
    ctypes.POINTER(ctypes.c_double),
)
sxl_element_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,
    ctypes.POINTER(sxl_particles),
    ctypes.c_int64,
)
sxl_progress_callback = ctypes.CFUNCTYPE(
    ctypes.c_int32,
    ctypes.c_void_p,
    ctypes.c_int64,
    ctypes.c_int64,
    ctypes.c_int64,
)
sxl_version = Function(
    "sxl_version",
    ctypes.c_char_p,
)
sxl_abi_major = Function(
    "sxl_abi_major",
    ctypes.c_int32,
)
sxl_abi_minor = Function(
    "sxl_abi_minor",
    ctypes.c_int32,
)
sxl_status_name = Function(
    "sxl_status_name",
    ctypes.c_char_p,
    ("status", ctypes.c_int32),
)
sxl_error_message = Function(
    "sxl_error_message",
    ctypes.c_char_p,
)
sxl_table_retain = Function(
    "sxl_table_retain",
    None,
    ("table", ctypes.POINTER(sxl_table)),
)
sxl_table_release = Function(
    "sxl_table_release",
    None,
    ("table", ctypes.POINTER(sxl_table)),
)
sxl_table_count = Function(
    "sxl_table_count",
    STATUS,
    ("table", ctypes.POINTER(sxl_table)),
    ("count", ctypes.POINTER(ctypes.c_int64)),
)
sxl_table_identify = Function(
    "sxl_table_identify",
    STATUS,
    ("table", ctypes.POINTER(sxl_table)),
    ("column", ctypes.c_int64),
    ("name", ctypes.POINTER(ctypes.c_char_p)),
    ("type", ctypes.POINTER(ctypes.c_int32)),
    ("rank", ctypes.POINTER(ctypes.c_int32)),
    ("shape", ctypes.POINTER(ctypes.POINTER(ctypes.c_int64))),
)
sxl_table_get_reals = Function(
    "sxl_table_get_reals",
    STATUS,
    ("table", ctypes.POINTER(sxl_table)),
    ("name", ctypes.c_char_p),
    ("values", ctypes.POINTER(ctypes.POINTER(ctypes.c_double))),
    ("count", ctypes.POINTER(ctypes.c_int64)),
)
sxl_table_get_integers = Function(
    "sxl_table_get_integers",
    STATUS,
    ("table", ctypes.POINTER(sxl_table)),
    ("name", ctypes.c_char_p),
    ("values", ctypes.POINTER(ctypes.POINTER(ctypes.c_int64))),
    ("count", ctypes.POINTER(ctypes.c_int64)),
)
sxl_table_get_text = Function(
    "sxl_table_get_text",
    STATUS,
    ("table", ctypes.POINTER(sxl_table)),
    ("name", ctypes.c_char_p),
    ("index", ctypes.c_int64),
    ("text", ctypes.POINTER(ctypes.c_char_p)),
)
sxl_table_save_tfs = Function(
    "sxl_table_save_tfs",
    STATUS,
    ("table", ctypes.POINTER(sxl_table)),
    ("path", ctypes.c_char_p),
    ("title", ctypes.c_char_p),
)
sxl_table_save = Function(
    "sxl_table_save",
    STATUS,
    ("table", ctypes.POINTER(sxl_table)),
    ("path", ctypes.c_char_p),
)
sxl_table_load = Function(
    "sxl_table_load",
    STATUS,
    ("path", ctypes.c_char_p),
    ("table", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_table_load_csv = Function(
    "sxl_table_load_csv",
    STATUS,
    ("path", ctypes.c_char_p),
    ("columns", ctypes.c_char_p),
    ("optional", ctypes.c_char_p),
    ("table", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_devices_list = Function(
    "sxl_devices_list",
    STATUS,
    ("list", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_controller_create = Function(
    "sxl_controller_create",
    STATUS,
    ("selection", ctypes.c_char_p),
    ("controller", ctypes.POINTER(ctypes.POINTER(sxl_controller))),
)
sxl_controller_retain = Function(
    "sxl_controller_retain",
    None,
    ("controller", ctypes.POINTER(sxl_controller)),
)
sxl_controller_release = Function(
    "sxl_controller_release",
    None,
    ("controller", ctypes.POINTER(sxl_controller)),
)
sxl_controller_describe = Function(
    "sxl_controller_describe",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("devices", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_controller_set_option = Function(
    "sxl_controller_set_option",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_controller_get_option = Function(
    "sxl_controller_get_option",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_controller_get_opencl = Function(
    "sxl_controller_get_opencl",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("context", ctypes.POINTER(ctypes.c_void_p)),
    ("device", ctypes.POINTER(ctypes.c_void_p)),
    ("queue", ctypes.POINTER(ctypes.c_void_p)),
)
sxl_controller_adopt_opencl = Function(
    "sxl_controller_adopt_opencl",
    STATUS,
    ("context", ctypes.c_void_p),
    ("queue", ctypes.c_void_p),
    ("controller", ctypes.POINTER(ctypes.POINTER(sxl_controller))),
)
sxl_controller_set_error_callback = Function(
    "sxl_controller_set_error_callback",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("callback", sxl_error_callback),
    ("user", ctypes.c_void_p),
)
sxl_controller_set_ranks = Function(
    "sxl_controller_set_ranks",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("rank", ctypes.c_int32),
    ("size", ctypes.c_int32),
    ("sum", sxl_sum_callback),
    ("user", ctypes.c_void_p),
)
sxl_types_list = Function(
    "sxl_types_list",
    STATUS,
    ("list", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_types_describe = Function(
    "sxl_types_describe",
    STATUS,
    ("type", ctypes.c_char_p),
    ("attributes", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_elements_create = Function(
    "sxl_elements_create",
    STATUS,
    ("elements", ctypes.POINTER(ctypes.POINTER(sxl_elements))),
)
sxl_elements_load = Function(
    "sxl_elements_load",
    STATUS,
    ("path", ctypes.c_char_p),
    ("line", ctypes.c_char_p),
    ("elements", ctypes.POINTER(ctypes.POINTER(sxl_elements))),
)
sxl_elements_parse = Function(
    "sxl_elements_parse",
    STATUS,
    ("json", ctypes.c_char_p),
    ("line", ctypes.c_char_p),
    ("elements", ctypes.POINTER(ctypes.POINTER(sxl_elements))),
)
sxl_elements_save = Function(
    "sxl_elements_save",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("path", ctypes.c_char_p),
)
sxl_elements_copy = Function(
    "sxl_elements_copy",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("copy", ctypes.POINTER(ctypes.POINTER(sxl_elements))),
)
sxl_elements_retain = Function(
    "sxl_elements_retain",
    None,
    ("elements", ctypes.POINTER(sxl_elements)),
)
sxl_elements_release = Function(
    "sxl_elements_release",
    None,
    ("elements", ctypes.POINTER(sxl_elements)),
)
sxl_elements_count = Function(
    "sxl_elements_count",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("count", ctypes.POINTER(ctypes.c_int64)),
)
sxl_elements_define = Function(
    "sxl_elements_define",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("type", ctypes.c_char_p),
    ("name", ctypes.c_char_p),
)
sxl_elements_load_kick_map = Function(
    "sxl_elements_load_kick_map",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("path", ctypes.c_char_p),
    ("name", ctypes.c_char_p),
)
sxl_elements_insert = Function(
    "sxl_elements_insert",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("index", ctypes.c_int64),
    ("type", ctypes.c_char_p),
    ("name", ctypes.c_char_p),
)
sxl_elements_append = Function(
    "sxl_elements_append",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("type", ctypes.c_char_p),
    ("name", ctypes.c_char_p),
    ("index", ctypes.POINTER(ctypes.c_int64)),
)
sxl_elements_repeat = Function(
    "sxl_elements_repeat",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("index", ctypes.c_int64),
    ("name", ctypes.c_char_p),
)
sxl_elements_remove = Function(
    "sxl_elements_remove",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
)
sxl_elements_find = Function(
    "sxl_elements_find",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("begin", ctypes.c_int64),
    ("index", ctypes.POINTER(ctypes.c_int64)),
)
sxl_elements_identify = Function(
    "sxl_elements_identify",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("index", ctypes.c_int64),
    ("name", ctypes.POINTER(ctypes.c_char_p)),
    ("type", ctypes.POINTER(ctypes.c_char_p)),
)
sxl_elements_get_type = Function(
    "sxl_elements_get_type",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("type", ctypes.POINTER(ctypes.c_char_p)),
)
sxl_elements_set_number = Function(
    "sxl_elements_set_number",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("attribute", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_elements_get_number = Function(
    "sxl_elements_get_number",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("attribute", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_set_array = Function(
    "sxl_elements_set_array",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("attribute", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_get_array = Function(
    "sxl_elements_get_array",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("attribute", ctypes.c_char_p),
    ("capacity", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
    ("count", ctypes.POINTER(ctypes.c_int64)),
)
sxl_elements_set_text = Function(
    "sxl_elements_set_text",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("attribute", ctypes.c_char_p),
    ("text", ctypes.c_char_p),
)
sxl_elements_get_text = Function(
    "sxl_elements_get_text",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("attribute", ctypes.c_char_p),
    ("text", ctypes.POINTER(ctypes.c_char_p)),
)
sxl_elements_define_knob = Function(
    "sxl_elements_define_knob",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("expression", ctypes.c_char_p),
)
sxl_elements_set_expression = Function(
    "sxl_elements_set_expression",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("expression", ctypes.c_char_p),
)
sxl_elements_set_knob = Function(
    "sxl_elements_set_knob",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_elements_get_knob = Function(
    "sxl_elements_get_knob",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_remove_knob = Function(
    "sxl_elements_remove_knob",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
)
sxl_elements_copy_knobs = Function(
    "sxl_elements_copy_knobs",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("source", ctypes.POINTER(sxl_elements)),
)
sxl_elements_copy_expressions = Function(
    "sxl_elements_copy_expressions",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("source", ctypes.c_char_p),
)
sxl_elements_define_function = Function(
    "sxl_elements_define_function",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("x", ctypes.POINTER(ctypes.c_double)),
    ("y", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_describe_knobs = Function(
    "sxl_elements_describe_knobs",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("knobs", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_elements_trace_knob = Function(
    "sxl_elements_trace_knob",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("reached", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_elements_set_reference = Function(
    "sxl_elements_set_reference",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("p0c", ctypes.c_double),
    ("mass0", ctypes.c_double),
    ("q0", ctypes.c_double),
)
sxl_elements_get_reference = Function(
    "sxl_elements_get_reference",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("p0c", ctypes.POINTER(ctypes.c_double)),
    ("mass0", ctypes.POINTER(ctypes.c_double)),
    ("q0", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_set_option = Function(
    "sxl_elements_set_option",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_elements_get_option = Function(
    "sxl_elements_get_option",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_configure_radiation = Function(
    "sxl_elements_configure_radiation",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("model", ctypes.c_char_p),
)
sxl_elements_taper = Function(
    "sxl_elements_taper",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
)
sxl_elements_set_model = Function(
    "sxl_elements_set_model",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("part", ctypes.c_char_p),
    ("value", ctypes.c_char_p),
)
sxl_elements_get_model = Function(
    "sxl_elements_get_model",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("part", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_char_p)),
)
sxl_elements_describe = Function(
    "sxl_elements_describe",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("places", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_elements_summarize = Function(
    "sxl_elements_summarize",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("summary", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_elements_select = Function(
    "sxl_elements_select",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("type", ctypes.c_char_p),
    ("family", ctypes.c_char_p),
    ("selection", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_elements_get_selected = Function(
    "sxl_elements_get_selected",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("selection", ctypes.POINTER(sxl_table)),
    ("attribute", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_set_selected = Function(
    "sxl_elements_set_selected",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("selection", ctypes.POINTER(sxl_table)),
    ("attribute", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_set_selected_text = Function(
    "sxl_elements_set_selected_text",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("selection", ctypes.POINTER(sxl_table)),
    ("attribute", ctypes.c_char_p),
    ("text", ctypes.c_char_p),
)
sxl_elements_survey = Function(
    "sxl_elements_survey",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("place", ctypes.c_int64),
    ("x0", ctypes.c_double),
    ("y0", ctypes.c_double),
    ("z0", ctypes.c_double),
    ("theta0", ctypes.c_double),
    ("phi0", ctypes.c_double),
    ("psi0", ctypes.c_double),
    ("survey", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_elements_cycle = Function(
    "sxl_elements_cycle",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("place", ctypes.c_int64),
    ("cycled", ctypes.POINTER(ctypes.POINTER(sxl_elements))),
)
sxl_elements_reverse = Function(
    "sxl_elements_reverse",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("retrace", ctypes.c_int32),
    ("reversed", ctypes.POINTER(ctypes.POINTER(sxl_elements))),
)
sxl_elements_slice = Function(
    "sxl_elements_slice",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("selection", ctypes.POINTER(sxl_table)),
    ("style", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("max_length", ctypes.c_double),
)
sxl_elements_cut = Function(
    "sxl_elements_cut",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("count", ctypes.c_int64),
    ("s", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_place_at = Function(
    "sxl_elements_place_at",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("s", ctypes.c_double),
    ("name", ctypes.c_char_p),
    ("index", ctypes.POINTER(ctypes.c_int64)),
)
sxl_fields_list = Function(
    "sxl_fields_list",
    STATUS,
    ("list", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_particles_create = Function(
    "sxl_particles_create",
    STATUS,
    ("count", ctypes.c_int64),
    ("p0c", ctypes.c_double),
    ("mass0", ctypes.c_double),
    ("q0", ctypes.c_double),
    ("particles", ctypes.POINTER(ctypes.POINTER(sxl_particles))),
)
sxl_particles_load = Function(
    "sxl_particles_load",
    STATUS,
    ("path", ctypes.c_char_p),
    ("p0c", ctypes.c_double),
    ("mass0", ctypes.c_double),
    ("q0", ctypes.c_double),
    ("particles", ctypes.POINTER(ctypes.POINTER(sxl_particles))),
)
sxl_particles_save = Function(
    "sxl_particles_save",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("path", ctypes.c_char_p),
)
sxl_particles_copy = Function(
    "sxl_particles_copy",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("copy", ctypes.POINTER(ctypes.POINTER(sxl_particles))),
)
sxl_particles_retain = Function(
    "sxl_particles_retain",
    None,
    ("particles", ctypes.POINTER(sxl_particles)),
)
sxl_particles_release = Function(
    "sxl_particles_release",
    None,
    ("particles", ctypes.POINTER(sxl_particles)),
)
sxl_particles_count = Function(
    "sxl_particles_count",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("count", ctypes.POINTER(ctypes.c_int64)),
)
sxl_particles_get_species = Function(
    "sxl_particles_get_species",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("mass0", ctypes.POINTER(ctypes.c_double)),
    ("q0", ctypes.POINTER(ctypes.c_double)),
)
sxl_particles_view_reals = Function(
    "sxl_particles_view_reals",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
    ("access", ctypes.c_int32),
    ("values", ctypes.POINTER(ctypes.POINTER(ctypes.c_double))),
)
sxl_particles_view_integers = Function(
    "sxl_particles_view_integers",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
    ("access", ctypes.c_int32),
    ("values", ctypes.POINTER(ctypes.POINTER(ctypes.c_int64))),
)
sxl_particles_end_view = Function(
    "sxl_particles_end_view",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
    ("access", ctypes.c_int32),
)
sxl_particles_derive = Function(
    "sxl_particles_derive",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
)
sxl_particles_view_device = Function(
    "sxl_particles_view_device",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("controller", ctypes.POINTER(sxl_controller)),
    ("field", ctypes.c_char_p),
    ("access", ctypes.c_int32),
    ("memory", ctypes.POINTER(ctypes.c_void_p)),
    ("offset", ctypes.POINTER(ctypes.c_int64)),
)
sxl_particles_map = Function(
    "sxl_particles_map",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("access", ctypes.c_int32),
    ("capacity", ctypes.c_int64),
    ("addresses", ctypes.POINTER(ctypes.c_void_p)),
)
sxl_particles_unmap = Function(
    "sxl_particles_unmap",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
)
sxl_particles_wrap = Function(
    "sxl_particles_wrap",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
    ("values", ctypes.c_void_p),
)
sxl_particles_wrap_device = Function(
    "sxl_particles_wrap_device",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
    ("address", ctypes.c_void_p),
)
sxl_array_allocate = Function(
    "sxl_array_allocate",
    STATUS,
    ("bytes", ctypes.c_int64),
    ("array", ctypes.POINTER(ctypes.c_void_p)),
)
sxl_array_free = Function(
    "sxl_array_free",
    None,
    ("array", ctypes.c_void_p),
)
sxl_particles_set_option = Function(
    "sxl_particles_set_option",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_particles_get_option = Function(
    "sxl_particles_get_option",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_particles_push = Function(
    "sxl_particles_push",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
)
sxl_particles_collect = Function(
    "sxl_particles_collect",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
)
sxl_element_random = Function(
    "sxl_element_random",
    ctypes.c_double,
    ("variables", ctypes.POINTER(ctypes.POINTER(ctypes.c_double))),
    ("index", ctypes.c_int64),
    ("draw", ctypes.c_int64),
)
sxl_element_emit = Function(
    "sxl_element_emit",
    None,
    ("variables", ctypes.POINTER(ctypes.POINTER(ctypes.c_double))),
    ("index", ctypes.c_int64),
    ("px", ctypes.c_double),
    ("py", ctypes.c_double),
    ("delta", ctypes.c_double),
    ("mass_ratio", ctypes.c_double),
    ("charge_ratio", ctypes.c_double),
)
sxl_elements_set_function = Function(
    "sxl_elements_set_function",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("function", sxl_element_function),
    ("user", ctypes.c_void_p),
)
sxl_elements_set_callback = Function(
    "sxl_elements_set_callback",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("callback", sxl_element_callback),
    ("user", ctypes.c_void_p),
)
sxl_math_sin = Function(
    "sxl_math_sin",
    ctypes.c_double,
    ("x", ctypes.c_double),
)
sxl_math_cos = Function(
    "sxl_math_cos",
    ctypes.c_double,
    ("x", ctypes.c_double),
)
sxl_math_exp = Function(
    "sxl_math_exp",
    ctypes.c_double,
    ("x", ctypes.c_double),
)
sxl_math_log = Function(
    "sxl_math_log",
    ctypes.c_double,
    ("x", ctypes.c_double),
)
sxl_math_atan2 = Function(
    "sxl_math_atan2",
    ctypes.c_double,
    ("y", ctypes.c_double),
    ("x", ctypes.c_double),
)
sxl_job_create = Function(
    "sxl_job_create",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("elements", ctypes.POINTER(sxl_elements)),
    ("particles", ctypes.POINTER(sxl_particles)),
    ("job", ctypes.POINTER(ctypes.POINTER(sxl_job))),
)
sxl_job_retain = Function(
    "sxl_job_retain",
    None,
    ("job", ctypes.POINTER(sxl_job)),
)
sxl_job_release = Function(
    "sxl_job_release",
    None,
    ("job", ctypes.POINTER(sxl_job)),
)
sxl_job_add_particles = Function(
    "sxl_job_add_particles",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("particles", ctypes.POINTER(sxl_particles)),
    ("set", ctypes.POINTER(ctypes.c_int64)),
)
sxl_job_add_variant = Function(
    "sxl_job_add_variant",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("elements", ctypes.POINTER(sxl_elements)),
    ("variant", ctypes.POINTER(ctypes.c_int64)),
)
sxl_job_get_elements = Function(
    "sxl_job_get_elements",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("variant", ctypes.c_int64),
    ("elements", ctypes.POINTER(ctypes.POINTER(sxl_elements))),
)
sxl_job_get_particles = Function(
    "sxl_job_get_particles",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("particles", ctypes.POINTER(ctypes.POINTER(sxl_particles))),
)
sxl_job_set_option = Function(
    "sxl_job_set_option",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_job_get_option = Function(
    "sxl_job_get_option",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_job_track = Function(
    "sxl_job_track",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("turns", ctypes.c_int64),
)
sxl_job_track_until = Function(
    "sxl_job_track_until",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("turn", ctypes.c_int64),
)
sxl_job_track_range = Function(
    "sxl_job_track_range",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("finish_turn", ctypes.c_int32),
)
sxl_job_trace = Function(
    "sxl_job_trace",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("finish_turn", ctypes.c_int32),
)
sxl_job_track_tangents = Function(
    "sxl_job_track_tangents",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("turns", ctypes.c_int64),
    ("knobs", ctypes.c_char_p),
    ("tangents", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_job_set_progress_callback = Function(
    "sxl_job_set_progress_callback",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("callback", sxl_progress_callback),
    ("user", ctypes.c_void_p),
)
sxl_job_cancel = Function(
    "sxl_job_cancel",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
)
sxl_job_get_trace = Function(
    "sxl_job_get_trace",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("trace", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_job_get_record = Function(
    "sxl_job_get_record",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("index", ctypes.c_int64),
    ("record", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_job_get_samples = Function(
    "sxl_job_get_samples",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("count", ctypes.c_int64),
    ("places", ctypes.POINTER(ctypes.c_int64)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("samples", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_job_clear_records = Function(
    "sxl_job_clear_records",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
)
sxl_job_get_profile = Function(
    "sxl_job_get_profile",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("profile", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_job_clear_profile = Function(
    "sxl_job_clear_profile",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
)
sxl_job_save = Function(
    "sxl_job_save",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("path", ctypes.c_char_p),
    ("note", ctypes.c_char_p),
)
sxl_job_load = Function(
    "sxl_job_load",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("path", ctypes.c_char_p),
    ("job", ctypes.POINTER(ctypes.POINTER(sxl_job))),
    ("contents", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_optics_create = Function(
    "sxl_optics_create",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("optics", ctypes.POINTER(ctypes.POINTER(sxl_optics))),
)
sxl_optics_retain = Function(
    "sxl_optics_retain",
    None,
    ("optics", ctypes.POINTER(sxl_optics)),
)
sxl_optics_release = Function(
    "sxl_optics_release",
    None,
    ("optics", ctypes.POINTER(sxl_optics)),
)
sxl_optics_set_option = Function(
    "sxl_optics_set_option",
    STATUS,
    ("optics", ctypes.POINTER(sxl_optics)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_optics_get_option = Function(
    "sxl_optics_get_option",
    STATUS,
    ("optics", ctypes.POINTER(sxl_optics)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_optics_set_initial = Function(
    "sxl_optics_set_initial",
    STATUS,
    ("optics", ctypes.POINTER(sxl_optics)),
    ("twiss", ctypes.POINTER(sxl_table)),
    ("row", ctypes.c_int64),
)
sxl_optics_set_positions = Function(
    "sxl_optics_set_positions",
    STATUS,
    ("optics", ctypes.POINTER(sxl_optics)),
    ("count", ctypes.c_int64),
    ("s", ctypes.POINTER(ctypes.c_double)),
)
sxl_optics_compute = Function(
    "sxl_optics_compute",
    STATUS,
    ("optics", ctypes.POINTER(sxl_optics)),
    ("twiss", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_particles_normalize = Function(
    "sxl_particles_normalize",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("twiss", ctypes.POINTER(sxl_table)),
    ("emittances", ctypes.POINTER(ctypes.c_double)),
    ("count", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
)
sxl_particles_denormalize = Function(
    "sxl_particles_denormalize",
    STATUS,
    ("particles", ctypes.POINTER(sxl_particles)),
    ("twiss", ctypes.POINTER(sxl_table)),
    ("emittances", ctypes.POINTER(ctypes.c_double)),
    ("count", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
)
sxl_elements_check = Function(
    "sxl_elements_check",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("findings", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_elements_place_space_charge = Function(
    "sxl_elements_place_space_charge",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("model", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("nemitt_x", ctypes.c_double),
    ("nemitt_y", ctypes.c_double),
    ("sigma_delta", ctypes.c_double),
)
sxl_elements_take_optics = Function(
    "sxl_elements_take_optics",
    STATUS,
    ("elements", ctypes.POINTER(sxl_elements)),
    ("name", ctypes.c_char_p),
    ("optics", ctypes.POINTER(sxl_optics)),
)
sxl_optics_compute_response = Function(
    "sxl_optics_compute_response",
    STATUS,
    ("optics", ctypes.POINTER(sxl_optics)),
    ("values", ctypes.c_char_p),
    ("parameters", ctypes.c_char_p),
    ("response", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_match_create = Function(
    "sxl_match_create",
    STATUS,
    ("match", ctypes.POINTER(ctypes.POINTER(sxl_match))),
)
sxl_match_retain = Function(
    "sxl_match_retain",
    None,
    ("match", ctypes.POINTER(sxl_match)),
)
sxl_match_release = Function(
    "sxl_match_release",
    None,
    ("match", ctypes.POINTER(sxl_match)),
)
sxl_match_add_line = Function(
    "sxl_match_add_line",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("optics", ctypes.POINTER(sxl_optics)),
    ("name", ctypes.c_char_p),
)
sxl_match_add_variable = Function(
    "sxl_match_add_variable",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("variable", ctypes.c_char_p),
)
sxl_match_add_target = Function(
    "sxl_match_add_target",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("target", ctypes.c_char_p),
)
sxl_match_set_option = Function(
    "sxl_match_set_option",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_match_get_option = Function(
    "sxl_match_get_option",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_match_solve = Function(
    "sxl_match_solve",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("progress", sxl_progress_callback),
    ("user", ctypes.c_void_p),
    ("result", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_match_make_knob = Function(
    "sxl_match_make_knob",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("name", ctypes.c_char_p),
    ("before", ctypes.c_double),
    ("after", ctypes.c_double),
    ("progress", sxl_progress_callback),
    ("user", ctypes.c_void_p),
    ("result", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_match_evaluate = Function(
    "sxl_match_evaluate",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("count", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
    ("with_jacobian", ctypes.c_int32),
    ("result", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_match_apply = Function(
    "sxl_match_apply",
    STATUS,
    ("match", ctypes.POINTER(sxl_match)),
    ("count", ctypes.c_int64),
    ("values", ctypes.POINTER(ctypes.c_double)),
)
sxl_taylor_map_compute = Function(
    "sxl_taylor_map_compute",
    STATUS,
    ("optics", ctypes.POINTER(sxl_optics)),
    ("order", ctypes.c_int32),
    ("knobs", ctypes.c_char_p),
    ("knob_order", ctypes.c_int32),
    ("progress", sxl_progress_callback),
    ("user", ctypes.c_void_p),
    ("map", ctypes.POINTER(ctypes.POINTER(sxl_taylor_map))),
)
sxl_taylor_map_retain = Function(
    "sxl_taylor_map_retain",
    None,
    ("map", ctypes.POINTER(sxl_taylor_map)),
)
sxl_taylor_map_release = Function(
    "sxl_taylor_map_release",
    None,
    ("map", ctypes.POINTER(sxl_taylor_map)),
)
sxl_taylor_map_describe = Function(
    "sxl_taylor_map_describe",
    STATUS,
    ("map", ctypes.POINTER(sxl_taylor_map)),
    ("description", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_taylor_map_list_terms = Function(
    "sxl_taylor_map_list_terms",
    STATUS,
    ("map", ctypes.POINTER(sxl_taylor_map)),
    ("terms", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_taylor_map_get_coefficient = Function(
    "sxl_taylor_map_get_coefficient",
    STATUS,
    ("map", ctypes.POINTER(sxl_taylor_map)),
    ("coordinate", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("powers", ctypes.POINTER(ctypes.c_int64)),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_taylor_map_evaluate = Function(
    "sxl_taylor_map_evaluate",
    STATUS,
    ("map", ctypes.POINTER(sxl_taylor_map)),
    ("knob_count", ctypes.c_int64),
    ("knob_values", ctypes.POINTER(ctypes.c_double)),
    ("count", ctypes.c_int64),
    ("points", ctypes.POINTER(ctypes.c_double)),
    ("images", ctypes.POINTER(ctypes.c_double)),
)
sxl_taylor_map_track = Function(
    "sxl_taylor_map_track",
    STATUS,
    ("map", ctypes.POINTER(sxl_taylor_map)),
    ("knob_count", ctypes.c_int64),
    ("knob_values", ctypes.POINTER(ctypes.c_double)),
    ("particles", ctypes.POINTER(sxl_particles)),
)
sxl_taylor_map_compose = Function(
    "sxl_taylor_map_compose",
    STATUS,
    ("first", ctypes.POINTER(sxl_taylor_map)),
    ("second", ctypes.POINTER(sxl_taylor_map)),
    ("progress", sxl_progress_callback),
    ("user", ctypes.c_void_p),
    ("map", ctypes.POINTER(ctypes.POINTER(sxl_taylor_map))),
)
sxl_taylor_map_invert = Function(
    "sxl_taylor_map_invert",
    STATUS,
    ("map", ctypes.POINTER(sxl_taylor_map)),
    ("progress", sxl_progress_callback),
    ("user", ctypes.c_void_p),
    ("inverse", ctypes.POINTER(ctypes.POINTER(sxl_taylor_map))),
)
sxl_taylor_map_save = Function(
    "sxl_taylor_map_save",
    STATUS,
    ("map", ctypes.POINTER(sxl_taylor_map)),
    ("path", ctypes.c_char_p),
)
sxl_taylor_map_load = Function(
    "sxl_taylor_map_load",
    STATUS,
    ("path", ctypes.c_char_p),
    ("map", ctypes.POINTER(ctypes.POINTER(sxl_taylor_map))),
)
sxl_taylor_map_compute_normal_form = Function(
    "sxl_taylor_map_compute_normal_form",
    STATUS,
    ("map", ctypes.POINTER(sxl_taylor_map)),
    ("normal_form", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_optics_compute_driving_terms = Function(
    "sxl_optics_compute_driving_terms",
    STATUS,
    ("optics", ctypes.POINTER(sxl_optics)),
    ("names", ctypes.c_char_p),
    ("terms", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_source_create = Function(
    "sxl_source_create",
    STATUS,
    ("shape", ctypes.c_char_p),
    ("p0c", ctypes.c_double),
    ("mass0", ctypes.c_double),
    ("q0", ctypes.c_double),
    ("source", ctypes.POINTER(ctypes.POINTER(sxl_source))),
)
sxl_source_retain = Function(
    "sxl_source_retain",
    None,
    ("source", ctypes.POINTER(sxl_source)),
)
sxl_source_release = Function(
    "sxl_source_release",
    None,
    ("source", ctypes.POINTER(sxl_source)),
)
sxl_source_set_option = Function(
    "sxl_source_set_option",
    STATUS,
    ("source", ctypes.POINTER(sxl_source)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_source_get_option = Function(
    "sxl_source_get_option",
    STATUS,
    ("source", ctypes.POINTER(sxl_source)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_source_match = Function(
    "sxl_source_match",
    STATUS,
    ("source", ctypes.POINTER(sxl_source)),
    ("optics", ctypes.POINTER(sxl_optics)),
    ("index", ctypes.c_int64),
)
sxl_source_generate = Function(
    "sxl_source_generate",
    STATUS,
    ("source", ctypes.POINTER(sxl_source)),
    ("controller", ctypes.POINTER(sxl_controller)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("particles", ctypes.POINTER(ctypes.POINTER(sxl_particles))),
)
sxl_particles_create_slots = Function(
    "sxl_particles_create_slots",
    STATUS,
    ("first", ctypes.POINTER(sxl_particles)),
    ("capacity", ctypes.c_int64),
    ("slots", ctypes.POINTER(ctypes.POINTER(sxl_particles))),
)
sxl_job_inject = Function(
    "sxl_job_inject",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("source", ctypes.POINTER(sxl_source)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("turn", ctypes.c_int64),
)
sxl_job_inject_particles = Function(
    "sxl_job_inject_particles",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("particles", ctypes.POINTER(sxl_particles)),
    ("first_id", ctypes.c_int64),
    ("index", ctypes.c_int64),
    ("turn", ctypes.c_int64),
)
sxl_job_finish = Function(
    "sxl_job_finish",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("turn", ctypes.c_int64),
)
sxl_job_get_census = Function(
    "sxl_job_get_census",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("census", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_job_get_finished = Function(
    "sxl_job_get_finished",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("particles", ctypes.POINTER(ctypes.POINTER(sxl_particles))),
)
sxl_job_add_histogram_axis = Function(
    "sxl_job_add_histogram_axis",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("field", ctypes.c_char_p),
    ("low", ctypes.c_double),
    ("high", ctypes.c_double),
    ("bins", ctypes.c_int64),
)
sxl_job_get_histogram = Function(
    "sxl_job_get_histogram",
    STATUS,
    ("job", ctypes.POINTER(sxl_job)),
    ("set", ctypes.c_int64),
    ("histogram", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_study_create = Function(
    "sxl_study_create",
    STATUS,
    ("kind", ctypes.c_char_p),
    ("elements", ctypes.POINTER(sxl_elements)),
    ("study", ctypes.POINTER(ctypes.POINTER(sxl_study))),
)
sxl_study_retain = Function(
    "sxl_study_retain",
    None,
    ("study", ctypes.POINTER(sxl_study)),
)
sxl_study_release = Function(
    "sxl_study_release",
    None,
    ("study", ctypes.POINTER(sxl_study)),
)
sxl_study_set_option = Function(
    "sxl_study_set_option",
    STATUS,
    ("study", ctypes.POINTER(sxl_study)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_study_get_option = Function(
    "sxl_study_get_option",
    STATUS,
    ("study", ctypes.POINTER(sxl_study)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_study_add_variant = Function(
    "sxl_study_add_variant",
    STATUS,
    ("study", ctypes.POINTER(sxl_study)),
    ("elements", ctypes.POINTER(sxl_elements)),
    ("variant", ctypes.POINTER(ctypes.c_int64)),
)
sxl_study_set_particles = Function(
    "sxl_study_set_particles",
    STATUS,
    ("study", ctypes.POINTER(sxl_study)),
    ("particles", ctypes.POINTER(sxl_particles)),
)
sxl_study_set_source = Function(
    "sxl_study_set_source",
    STATUS,
    ("study", ctypes.POINTER(sxl_study)),
    ("source", ctypes.POINTER(sxl_source)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
)
sxl_study_run = Function(
    "sxl_study_run",
    STATUS,
    ("study", ctypes.POINTER(sxl_study)),
    ("controller", ctypes.POINTER(sxl_controller)),
    ("checkpoint", ctypes.c_char_p),
    ("progress", sxl_progress_callback),
    ("user", ctypes.c_void_p),
    ("result", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_charges_create = Function(
    "sxl_charges_create",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("count", ctypes.c_int64),
    ("positions", ctypes.POINTER(ctypes.c_double)),
    ("values", ctypes.POINTER(ctypes.c_double)),
    ("charges", ctypes.POINTER(ctypes.POINTER(sxl_charges))),
)
sxl_charges_retain = Function(
    "sxl_charges_retain",
    None,
    ("charges", ctypes.POINTER(sxl_charges)),
)
sxl_charges_release = Function(
    "sxl_charges_release",
    None,
    ("charges", ctypes.POINTER(sxl_charges)),
)
sxl_charges_set_option = Function(
    "sxl_charges_set_option",
    STATUS,
    ("charges", ctypes.POINTER(sxl_charges)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_charges_get_option = Function(
    "sxl_charges_get_option",
    STATUS,
    ("charges", ctypes.POINTER(sxl_charges)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.POINTER(ctypes.c_double)),
)
sxl_charges_compute_field = Function(
    "sxl_charges_compute_field",
    STATUS,
    ("charges", ctypes.POINTER(sxl_charges)),
    ("count", ctypes.c_int64),
    ("places", ctypes.POINTER(ctypes.c_double)),
    ("field", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_charges_trace_lines = Function(
    "sxl_charges_trace_lines",
    STATUS,
    ("charges", ctypes.POINTER(sxl_charges)),
    ("count", ctypes.c_int64),
    ("seeds", ctypes.POINTER(ctypes.c_double)),
    ("bounds", ctypes.POINTER(ctypes.c_double)),
    ("lines", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_poisson_create = Function(
    "sxl_poisson_create",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("dimensions", ctypes.c_int32),
    ("nx", ctypes.c_int64),
    ("ny", ctypes.c_int64),
    ("nz", ctypes.c_int64),
    ("poisson", ctypes.POINTER(ctypes.POINTER(sxl_poisson))),
)
sxl_poisson_retain = Function(
    "sxl_poisson_retain",
    None,
    ("poisson", ctypes.POINTER(sxl_poisson)),
)
sxl_poisson_release = Function(
    "sxl_poisson_release",
    None,
    ("poisson", ctypes.POINTER(sxl_poisson)),
)
sxl_poisson_solve = Function(
    "sxl_poisson_solve",
    STATUS,
    ("poisson", ctypes.POINTER(sxl_poisson)),
    ("dx", ctypes.c_double),
    ("dy", ctypes.c_double),
    ("dz", ctypes.c_double),
    ("count", ctypes.c_int64),
    ("charges", ctypes.POINTER(ctypes.c_double)),
    ("solution", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_program_create = Function(
    "sxl_program_create",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("source", ctypes.c_char_p),
    ("options", ctypes.c_char_p),
    ("program", ctypes.POINTER(ctypes.POINTER(sxl_program))),
)
sxl_program_retain = Function(
    "sxl_program_retain",
    None,
    ("program", ctypes.POINTER(sxl_program)),
)
sxl_program_release = Function(
    "sxl_program_release",
    None,
    ("program", ctypes.POINTER(sxl_program)),
)
sxl_program_define = Function(
    "sxl_program_define",
    STATUS,
    ("program", ctypes.POINTER(sxl_program)),
    ("name", ctypes.c_char_p),
    ("value", ctypes.c_char_p),
)
sxl_program_build = Function(
    "sxl_program_build",
    STATUS,
    ("program", ctypes.POINTER(sxl_program)),
)
sxl_program_get_log = Function(
    "sxl_program_get_log",
    STATUS,
    ("program", ctypes.POINTER(sxl_program)),
    ("log", ctypes.POINTER(ctypes.c_char_p)),
)
sxl_program_save = Function(
    "sxl_program_save",
    STATUS,
    ("program", ctypes.POINTER(sxl_program)),
    ("path", ctypes.c_char_p),
)
sxl_program_load = Function(
    "sxl_program_load",
    STATUS,
    ("program", ctypes.POINTER(sxl_program)),
    ("path", ctypes.c_char_p),
    ("rebuilt", ctypes.POINTER(ctypes.c_int32)),
)
sxl_program_describe = Function(
    "sxl_program_describe",
    STATUS,
    ("program", ctypes.POINTER(sxl_program)),
    ("kernels", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_buffer_create = Function(
    "sxl_buffer_create",
    STATUS,
    ("controller", ctypes.POINTER(sxl_controller)),
    ("type", ctypes.c_char_p),
    ("count", ctypes.c_int64),
    ("buffer", ctypes.POINTER(ctypes.POINTER(sxl_buffer))),
)
sxl_buffer_retain = Function(
    "sxl_buffer_retain",
    None,
    ("buffer", ctypes.POINTER(sxl_buffer)),
)
sxl_buffer_release = Function(
    "sxl_buffer_release",
    None,
    ("buffer", ctypes.POINTER(sxl_buffer)),
)
sxl_buffer_identify = Function(
    "sxl_buffer_identify",
    STATUS,
    ("buffer", ctypes.POINTER(sxl_buffer)),
    ("type", ctypes.POINTER(ctypes.c_char_p)),
    ("count", ctypes.POINTER(ctypes.c_int64)),
)
sxl_buffer_get_opencl = Function(
    "sxl_buffer_get_opencl",
    STATUS,
    ("buffer", ctypes.POINTER(sxl_buffer)),
    ("memory", ctypes.POINTER(ctypes.c_void_p)),
)
sxl_buffer_write = Function(
    "sxl_buffer_write",
    STATUS,
    ("buffer", ctypes.POINTER(sxl_buffer)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("values", ctypes.c_void_p),
)
sxl_buffer_read = Function(
    "sxl_buffer_read",
    STATUS,
    ("buffer", ctypes.POINTER(sxl_buffer)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("values", ctypes.c_void_p),
)
sxl_buffer_fill = Function(
    "sxl_buffer_fill",
    STATUS,
    ("buffer", ctypes.POINTER(sxl_buffer)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("value", ctypes.c_void_p),
)
sxl_buffer_copy = Function(
    "sxl_buffer_copy",
    STATUS,
    ("source", ctypes.POINTER(sxl_buffer)),
    ("begin", ctypes.c_int64),
    ("end", ctypes.c_int64),
    ("target", ctypes.POINTER(sxl_buffer)),
    ("at", ctypes.c_int64),
)
sxl_buffer_get_profile = Function(
    "sxl_buffer_get_profile",
    STATUS,
    ("buffer", ctypes.POINTER(sxl_buffer)),
    ("profile", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_kernel_create = Function(
    "sxl_kernel_create",
    STATUS,
    ("program", ctypes.POINTER(sxl_program)),
    ("name", ctypes.c_char_p),
    ("kernel", ctypes.POINTER(ctypes.POINTER(sxl_kernel))),
)
sxl_kernel_retain = Function(
    "sxl_kernel_retain",
    None,
    ("kernel", ctypes.POINTER(sxl_kernel)),
)
sxl_kernel_release = Function(
    "sxl_kernel_release",
    None,
    ("kernel", ctypes.POINTER(sxl_kernel)),
)
sxl_kernel_describe = Function(
    "sxl_kernel_describe",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("parameters", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
sxl_kernel_set_integer = Function(
    "sxl_kernel_set_integer",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("parameter", ctypes.c_char_p),
    ("value", ctypes.c_int64),
)
sxl_kernel_set_real = Function(
    "sxl_kernel_set_real",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("parameter", ctypes.c_char_p),
    ("value", ctypes.c_double),
)
sxl_kernel_set_bytes = Function(
    "sxl_kernel_set_bytes",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("parameter", ctypes.c_char_p),
    ("bytes", ctypes.c_int64),
    ("value", ctypes.c_void_p),
)
sxl_kernel_set_buffer = Function(
    "sxl_kernel_set_buffer",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("parameter", ctypes.c_char_p),
    ("buffer", ctypes.POINTER(sxl_buffer)),
)
sxl_kernel_set_local = Function(
    "sxl_kernel_set_local",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("parameter", ctypes.c_char_p),
    ("bytes", ctypes.c_int64),
)
sxl_kernel_set_field = Function(
    "sxl_kernel_set_field",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("parameter", ctypes.c_char_p),
    ("particles", ctypes.POINTER(sxl_particles)),
    ("field", ctypes.c_char_p),
)
sxl_kernel_set_work_group = Function(
    "sxl_kernel_set_work_group",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("dimensions", ctypes.c_int32),
    ("sizes", ctypes.POINTER(ctypes.c_int64)),
)
sxl_kernel_get_work_group = Function(
    "sxl_kernel_get_work_group",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("sizes", ctypes.POINTER(ctypes.c_int64)),
    ("largest", ctypes.POINTER(ctypes.c_int64)),
    ("multiple", ctypes.POINTER(ctypes.c_int64)),
)
sxl_kernel_launch = Function(
    "sxl_kernel_launch",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("dimensions", ctypes.c_int32),
    ("sizes", ctypes.POINTER(ctypes.c_int64)),
)
sxl_kernel_get_profile = Function(
    "sxl_kernel_get_profile",
    STATUS,
    ("kernel", ctypes.POINTER(sxl_kernel)),
    ("profile", ctypes.POINTER(ctypes.POINTER(sxl_table))),
)
