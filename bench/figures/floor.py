"""The hardware's rates of fp64 arithmetic, which set the floor under a turn's time."""

import ctypes
import functools
import os
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import sixlane as sl

from .cells import digits, format_table, set_name
from .plan import Plan, instruction_sets
from .results import Measurements, Row, Rows
from .timing import on_one_core, paced, stopwatch

METHOD = """The floor under the time of a particle's turn is

```math
t_\\text{floor} = N / R
```

N is the number of double-precision instructions in the turn, as `ring.summarize()` counts them. R
is the hardware's best rate of fused multiply-adds (FMAs), measured beside each lattice. A division
or a square root counts as one instruction but takes the time of many, so a lattice with thick
magnets or beam fields cannot reach its floor."""

# The sum keeps a chain from ending at 1, where some dividers are quicker.
_STEPS = {"fma": "FMA(x, a, b)", "division": "(a / (x + b))", "root": "root(x + b)"}
_A, _B = 0.7, 0.4

_FLAGS = {
    "cpu:avx2": ["-DSXL_AVX2", "-mavx2", "-mfma"],
    "cpu:avx512": ["-DSXL_AVX512", "-mavx512f", "-mavx512dq"],
    "cpu:neon": ["-DSXL_NEON"],
    "cpu:portable": [],
}
_C_SOURCE = Path(__file__).with_name("arithmetic.c")
_ROOT = Path(__file__).parents[2]

_OPENCL_SOURCE = """
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void run_chains(int rounds, double a, double b, global double *sums) {
  double8 x = a + get_global_id(0) + (double8)(0, 1, 2, 3, 4, 5, 6, 7);
#pragma unroll 8
  for (int round = 0; round < rounds; ++round) x = STEP;
  sums[get_global_id(0)] = dot(x.lo, x.hi);
}
"""
_OPENCL_CHAINS = 8
_THREADS_PER_UNIT = 8192
_ROUNDS = 1024

Loop = tuple[Callable[[int], object], int]
"""A function that runs so many rounds, and the number of results in one."""


def _loop_on_cpu(device: str, step: str) -> Loop:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/arithmetic.so"
        command = [os.environ.get("CC", "gcc"), "-O2", "-shared", "-fPIC", *_FLAGS[device]]
        command += [f"-I{_ROOT}", f"-DSTEP={step}", str(_C_SOURCE), "-o", library, "-lm"]
        subprocess.run(command, check=True)
        run_chains = ctypes.CDLL(library).run_chains
    run_chains.argtypes = [ctypes.c_int64, ctypes.c_double, ctypes.c_double, ctypes.c_void_p]
    run_chains.restype = ctypes.c_int64
    total = ctypes.byref(ctypes.c_double())
    return (lambda rounds: run_chains(rounds, _A, _B, total)), run_chains(1, _A, _B, total)


def _loop_on_opencl(device: str, step: str) -> Loop:
    controller = sl.Controller(device)
    threads = _THREADS_PER_UNIT * int(controller.devices.compute_units[0])
    defines = {"STEP": step, "FMA": "fma", "root": "sqrt"}
    kernel = sl.Program(controller, _OPENCL_SOURCE, defines=defines).kernel("run_chains")
    kernel.set(a=_A, b=_B, sums=sl.Buffer.zeros(controller, threads))
    return (lambda rounds: kernel(threads, rounds=rounds)), _OPENCL_CHAINS * threads


@functools.cache
def _loop(device: str, operation: str) -> Loop:
    if device.startswith("cuda"):  # Only OpenCL runs programs, and it has the same cards.
        device = f"opencl:{sl.Controller(device).devices.name[0]}"
    return (_loop_on_cpu if device in _FLAGS else _loop_on_opencl)(device, _STEPS[operation])


def best_rate(plan: Plan, device: str, operation: str = "fma") -> float:
    """Return the most results a second that one core, or a whole OpenCL device, gives just now."""
    run_rounds, results = _loop(device, operation)
    run = paced(
        lambda blocks: stopwatch(lambda: run_rounds(blocks * _ROUNDS)),
        results * _ROUNDS,
        plan.seconds / 8,
    )
    return 1 / min(run() for _ in range(plan.repeats))


def fraction_of_floor(instructions: int, fma_rate: float, seconds: Sequence[float]) -> str:
    """Return the floor over the median time."""
    return f"{instructions / fma_rate / median(seconds):.0%}"


def _measure(plan: Plan, device: str) -> Row:
    with on_one_core():
        rates = {operation: best_rate(plan, device, operation) for operation in _STEPS}
    return {"hardware": plan.hardware(device), **rates}


def rows(plan: Plan) -> Measurements:
    """Give a row for each instruction set, and for the GPU."""
    for device in filter(None, [*instruction_sets(), plan.gpu]):
        yield device, functools.partial(_measure, plan, device)


def table(rows: Rows) -> str:
    """Return the section's table."""
    return format_table(
        "Rates in double precision:",
        ["Device", "FMAs a nanosecond", "FMAs in the time of a division", "Of a square root"],
        (
            [
                row["hardware"] + (f", one core, {set_name(device)}" if device in _FLAGS else ""),
                digits(row["fma"] * 1e-9),
                *(f"{row['fma'] / row[operation]:.0f}" for operation in ("division", "root")),
            ]
            for device, row in rows.items()
        ),
    )
