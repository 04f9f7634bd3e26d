"""The generator of the raw declarations."""

import re
import shutil
import sys

import pytest

from bindings.generate.header import HeaderError, Parameter, Type, parse
from sixlane._ffi import _abi, _library
from support import ROOT, output_of, run

GENERATE = (sys.executable, "-m", "bindings.generate")


def test_generated_files_are_current():
    assert output_of(run(*GENERATE, "--check", cwd=ROOT)) == ""


def test_a_new_function_makes_them_stale_until_they_are_generated(tmp_path):
    for folder in ("include", "bindings"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with (tmp_path / "include/sixlane.h").open("a") as header:
        header.write("int32_t sxl_job_count_launches(const sxl_job *job, int64_t *count);\n")

    stale = run(*GENERATE, "--check", cwd=tmp_path)
    assert stale.returncode == 1
    assert "_abi.py is stale" in stale.stderr
    assert "abi.jl is stale" in stale.stderr
    assert "sixlane_c.f90 is stale" in stale.stderr

    output_of(run(*GENERATE, cwd=tmp_path))
    assert (
        "sxl_job_count_launches" in (tmp_path / "bindings/python/sixlane/_ffi/_abi.py").read_text()
    )
    assert "sxl_job_count_launches" in (tmp_path / "bindings/julia/src/abi.jl").read_text()
    assert "sxl_job_count_launches" in (tmp_path / "bindings/fortran/sixlane_c.f90").read_text()
    output_of(run(*GENERATE, "--check", cwd=tmp_path))


def test_every_function_of_the_header_is_declared_and_exported():
    code = re.sub(r"/\*.*?\*/", "", (ROOT / "include/sixlane.h").read_text(), flags=re.DOTALL)
    names = re.findall(r"\b(sxl_\w+)\(", code)
    assert "sxl_job_track" in names
    assert [name for name in names if not hasattr(_abi, name)] == []
    assert [name for name in names if not hasattr(_library.load(), name)] == []


def test_parser_reads_each_kind_of_declaration():
    header = parse("""
        typedef struct thing thing; /* a comment; with (traps) */
        enum { LOW = -2, HIGH = 0x10, };
        typedef void (*notify)(void *user);
        const char *describe(void);
        int32_t get(const thing *self, notify callback,
                    const double **values);
    """)
    assert header.handles == ["thing"]
    assert header.constants == {"LOW": -2, "HIGH": 16}
    assert header.callbacks["notify"].parameters == (Parameter("user", Type("void", 1)),)
    assert header.functions["describe"].result == Type("char", 1, const=True)
    assert [parameter.type for parameter in header.functions["get"].parameters] == [
        Type("thing", 1, const=True),
        Type("notify"),
        Type("double", 2, const=True),
    ]
    assert [function.returns_status for function in header.functions.values()] == [False, True]


@pytest.mark.parametrize(
    ("declaration", "complaint"),
    [
        ("int32_t f(size_t count);", "size_t"),
        ("int32_t f(unsigned int count);", "unsigned int"),
        ("int32_t f(const char *format, ...);", "named parameter"),
        ("int32_t f(double);", "named parameter"),
        ("typedef struct a a; void f(a value);", "only by pointer"),
        ("enum { FIRST, SECOND };", "literal value"),
        ("extern int32_t global;", "a declaration"),
    ],
)
def test_parser_refuses_what_the_abi_does_not_allow(declaration, complaint):
    with pytest.raises(HeaderError, match=complaint):
        parse(declaration)
