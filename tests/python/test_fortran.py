"""The Fortran module keeps up with the header. `make check` runs its own tests."""

import re

from bindings.generate import emit_fortran
from bindings.generate.header import parse
from support import ROOT


def test_the_module_wraps_every_function():
    header = parse((ROOT / "include/sixlane.h").read_text())
    generated = {ROOT / name for name in emit_fortran.emit(header)}
    written = set((ROOT / "bindings/fortran").glob("*.f90")) - generated
    code = re.sub(r"!.*", "", "".join(path.read_text() for path in written))
    assert sorted(header.functions.keys() - set(re.findall(r"\w+", code))) == []


def test_each_kind_of_parameter_is_declared():
    header = parse("""
        typedef struct thing thing;
        typedef void (*notify)(void *user);
        int32_t thing_get(const thing *thing, const char *name, int64_t begin, notify callback,
                          const double *weights, double *values, double *sum, const char **text);
    """)
    text = emit_fortran.emit(header)["bindings/fortran/sixlane_c.f90"]
    assert re.findall(r"^ {6}(.* :: .*)", text, re.MULTILINE) == [
        "type(c_ptr), value :: user",
        "type(c_ptr), value :: self",
        "character(kind=c_char), intent(in) :: name(*)",
        "integer(c_int64_t), value :: begin",
        "type(c_funptr), value :: callback",
        "real(c_double), intent(in) :: weights(*)",
        "real(c_double), intent(inout) :: values(*)",
        "real(c_double), intent(inout) :: sum",
        "type(c_ptr), intent(inout) :: text",
        "integer(c_int32_t) :: thing_get",
    ]
