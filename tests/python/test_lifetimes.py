"""Handles survive release in any order, by the cyclic garbage collector and on any thread."""

import gc
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sixlane as sl

KICK = "kernel void kick(global double *y, global const double *by) { y[0] += by[0]; }"


def make_objects(device):
    """Return pairs of an object, and a function that tells whether it still works."""
    shift = sl.Callback(lambda particles, _: particles.y.__iadd__(0.125))
    line = sl.Elements([sl.Drift(length=2, model="expanded"), shift, sl.Monitor(samples=1)])
    px = sl.aligned_array(3)
    px[:] = 0.125
    beam = sl.Particles.wrap(sl.Reference(1e9), px=px)
    controller = sl.Controller(device)
    job = sl.TrackJob(line, beam, controller)
    job.track()
    objects = [
        (controller, lambda it: len(it.devices.id) == 1),
        (line, lambda it: it[0].length == 2),
        (line[0], lambda it: it.length == 2),
        (beam, lambda it: it.read("px").tolist() == [0.125] * 3),
        (job, lambda it: it.track_until(2) or it.particle_sets[0].read("x")[0] == 0.5),
        (beam.x, lambda it: it[0] in (0.25, 0.5)),
        (job.record(2).y, lambda it: (it == 0.125).all()),
    ]
    if device != "cpu":
        program, buffer = sl.Program(controller, KICK), sl.Buffer(controller, np.zeros(1))
        kernel = program.kernel("kick")
        kernel.set(beam, buffer)
        objects += [
            (program, lambda it: it.kernel_names == ["kick"]),
            (buffer, lambda it: it.read().tolist() == [0]),
            (kernel, lambda it: it(1) or it.profile().launches > 0),
        ]
    return objects


def release_in_turn(device, seed):
    objects = make_objects(device)
    random.Random(seed).shuffle(objects)
    while objects:
        # In a cycle, it is left to whichever thread collects next.
        cycle = [objects.pop()]
        cycle.append(cycle)
        del cycle
        gc.collect()
        assert all(works(each) for each, works in objects)


@pytest.fixture
def _quick_collections():
    """Keep the collector off all that other tests have imported."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.mark.usefixtures("_quick_collections")
def test_any_order_of_release_on_several_threads(device):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(release_in_turn, [device] * 12, range(12)))
