"""Xsuite's monitors record here what they record there."""

import queue
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sixlane as sl
import xsuite_oracle as oracle
from support import COORDINATES, PATIENCE
from xsuite_oracle import xt

pytestmark = [pytest.mark.usefixtures("workspace"), pytest.mark.filterwarnings("ignore")]

REFERENCE = sl.Reference(p0c=1e9)
LENGTH, TURNS, COUNT = 20.0, 6, 600
FREV = REFERENCE.beta0 * 299792458 / LENGTH
TIMING = {"start_at_turn": 1, "stop_at_turn": 4, "frev": FREV, "sampling_frequency": 2.7 * FREV}
READINGS = (*COORDINATES, "pzeta")
MOMENTS = [
    *("num_particles", "sum_charge_ratio", "mean_mass_ratio", "cov_px_x", "cov_y_delta"),
    *(f"{kind}_{name}" for kind in ("mean", "sigma") for name in READINGS),
    *(f"{kind}emitt_{plane}_projected" for kind in "gn" for plane in ("x", "y", "zeta")),
]
PROFILES = {
    "pzeta": {"range": (-1e-3, 2e-3), "num_bins": 4},
    "zeta": {"range": (-9, 3), "num_bins": 5},
}
MISALIGNED = {"shift_x": 1e-3, "shift_y": -2e-4, "rot_s_rad": 0.3}
TRAIN = {"bunch_spacing_zeta": 8, "filled_slots": [0, 1, 3], "selected_slots": [3, 0]}


def statistics(**options):
    options = {"start_at_turn": 1, "stop_at_turn": 6, "every_n_turns": 2} | options
    return lambda: xt.BeamStatsMonitor(**{"stats": MOMENTS, "profiles": PROFILES} | options)


MONITORS = {
    "position": lambda: xt.BeamPositionMonitor(**TIMING),
    "size": lambda: xt.BeamSizeMonitor(**TIMING, particle_id_range=(5, 400)),
    "shifted": lambda: xt.BeamSizeMonitor(**TIMING, **MISALIGNED),
    "profile": lambda: xt.BeamProfileMonitor(**TIMING, nx=7, ny=4, x_range=(0, 4e-3), range=3e-3),
    "beam": statistics(particle_id_range=(5, 400)),
    "rolled": statistics(**MISALIGNED),
    "bunches": statistics(**TRAIN),
    "slices": statistics(**TRAIN, zeta_range=(-3, 2), num_slices=3),
    "one bunch": statistics(zeta_range=(-3, 2), num_slices=2, stats=None, profiles=None),
    "coasting": statistics(coasting=True, num_slices=3),
    "modes": statistics(stats=["normal_mode_emittances", "covariance_optics"], **TRAIN),
    "last turns": lambda: xt.LastTurnsMonitor(
        n_last_turns=2, particle_id_range=(3, 200), every_n_turns=2
    ),
    "particles": lambda: xt.ParticlesMonitor(
        start_at_turn=1, stop_at_turn=3, n_repetitions=2, repetition_period=3, num_particles=99
    ),
    "locations": lambda: xt.MultiElementMonitor(
        1, 5, 2, 90, [-1, -1, 1, -1, -1], np.zeros((4, 88, 7, 2)), ["other", "m"]
    ),
}
EACH_MONITOR = pytest.mark.parametrize("kind", MONITORS)


def line_with(kind):
    matrix = np.eye(6)
    matrix[:2, :2], matrix[2:4, 2:4] = [[-0.4, 6], [-0.19, 0.35]], [[0.2, 8], [-0.14, -0.6]]
    matrix[0, 5], matrix[2, 5] = 0.5, 0.2
    turn = xt.FirstOrderTaylorMap(length=LENGTH - 5, m1=matrix)
    elements = {"d": xt.Drift(length=5), "skew": xt.Multipole(ksl=[0, 0.02]), "m": MONITORS[kind]()}
    elements |= {"turn": turn, "limit": xt.LimitEllipse(a=4e-3, b=6e-3)}
    return oracle.make_line(elements, REFERENCE)


def start():
    """Four bunches of ions with uneven weights, of which some are lost on each turn."""
    random = np.random.default_rng(3)
    sizes = zip(COORDINATES, (1e-3, 2e-4, 6e-4, 1e-4, 1.5, 1e-3), strict=True)
    fields = {name: random.normal(size / 3, size, COUNT) for name, size in sizes}
    fields["zeta"] -= 8 * random.integers(0, 4, COUNT)
    ratios = {name: random.uniform(0.99, 1.01, COUNT) for name in ("mass_ratio", "charge_ratio")}
    return fields | ratios | {"weight": random.uniform(1e8, 3e8, COUNT)}


def job_through(ring, turns=TURNS, device="cpu"):
    job = sl.TrackJob(ring, sl.Particles(REFERENCE, **start()), device)
    job.track(turns)
    return job


def filled_by_xsuite(line):
    line.track(xt.Particles(**vars(REFERENCE), **start()), num_turns=TURNS)
    return line.get("m")


def results_of(monitor):
    """Return what a user reads of Xsuite's monitor, under the names of our record."""
    kind = type(monitor).__name__
    if kind == "BeamStatsMonitor":
        results = {name: monitor.get(name) for name in monitor.stats} | {"turns": monitor.turns}
        for level in set(monitor.available_levels) - {monitor.default_level}:
            results |= {f"{level}_{name}": monitor.get(name, level=level) for name in monitor.stats}
        for name, counts in monitor.profiles.items():
            shape = (len(counts), -1, counts.shape[-1]) if counts.ndim == 4 else counts.shape
            results[f"profile_{name}"] = counts.reshape(shape)
            results[f"profile_bin_edges_{name}"] = monitor.profile_bin_edges[name]
            results[f"profile_bin_centers_{name}"] = monitor.profile_bin_centers[name]
        if "bunch" in monitor.available_levels:
            results["selected_slots"] = monitor.selected_slots
        centres = monitor.zeta_centers
        return results if centres is None else results | {"zeta_centers": centres}
    if kind == "MultiElementMonitor":
        return {name: monitor.get(name) for name in (*COORDINATES, "s")}
    if kind in ("LastTurnsMonitor", "ParticlesMonitor"):
        columns = {name: np.moveaxis(getattr(monitor, name), -2, -1) for name in COORDINATES}
        return {name: each.reshape(-1, each.shape[-1]) for name, each in columns.items()}
    suffixes = {
        "BeamPositionMonitor": ("_sum", "_mean"),
        "BeamSizeMonitor": ("_sum", "2_sum", "_mean", "_var", "_std"),
        "BeamProfileMonitor": ("_intensity", "_edges", "_grid"),
    }[kind]
    names = [plane + suffix for plane in "xy" for suffix in suffixes]
    names += ["count"] * (kind != "BeamProfileMonitor")
    return {name: getattr(monitor, name) for name in names}


def assert_same_results(ours, monitor):
    expected = results_of(monitor)
    assert all(np.nan_to_num(expected[name]).any() for name in set(expected) - {"selected_slots"})
    kind = type(monitor).__name__
    tolerance = 1e-7 if kind == "LastTurnsMonitor" else 1e-9  # Xsuite's is in single precision.
    for name, values in expected.items():
        # Xsuite has 0 for a particle's sample that was not taken.
        own = ours[name] if kind.startswith("Beam") else np.nan_to_num(ours[name])
        assert own.shape == values.shape, name
        reach = np.nanmax(np.abs(values))
        np.testing.assert_allclose(own, values, rtol=0, atol=tolerance * reach, err_msg=name)


def assert_same_record(actual, expected):
    assert list(actual) == list(expected)
    for name in expected:
        assert actual[name].tobytes() == expected[name].tobytes(), name


@EACH_MONITOR
def test_records_have_xsuites_names_and_values(kind):
    line = line_with(kind)
    record = job_through(sl.from_xsuite(line)).record("m")
    assert_same_results(record, filled_by_xsuite(line))
    if kind not in ("locations", "rolled"):  # Xsuite cannot save one, and drops the other's roll.
        assert_same_record(job_through(oracle.to_sixlane(line)).record("m"), record)
    assert len(record.to_pandas()) > 0


@EACH_MONITOR
def test_xsuite_reads_what_we_save(kind):
    ring = sl.from_xsuite(line_with(kind))
    record = job_through(ring).record("m")
    # Any edit has the element written afresh.
    name = "n_last_turns" if kind == "last turns" else "start_at_turn"
    setattr(ring["m"], name, getattr(ring["m"], name))
    ring.save("ring.json")
    assert_same_results(record, filled_by_xsuite(xt.load("ring.json")))
    assert_same_record(job_through(sl.Elements.load("ring.json")).record("m"), record)


@EACH_MONITOR
def test_a_record_survives_a_checkpoint_and_other_edits(kind):
    ring = sl.from_xsuite(line_with(kind))
    job_through(ring, 3).save("job.checkpoint")
    job = sl.TrackJob.load("job.checkpoint")
    job.elements.append(sl.Marker())
    job.track(TURNS - 3)
    assert_same_record(job.record("m"), job_through(ring).record("m"))
    job.clear_records()
    empty = job_through(ring, 0).record("m")
    for name in set(empty) - {"state"}:  # That still tells of the losses.
        np.testing.assert_array_equal(job.record("m")[name], empty[name], name)


@EACH_MONITOR
def test_the_tracker_fills_the_lines_monitors(kind):
    line = line_with(kind)
    particles, tracker = xt.Particles(**vars(REFERENCE), **start()), sl.XsuiteTracker(line)
    for turns in (2, TURNS - 2):
        tracker.track(particles, num_turns=turns)
    ours, theirs = line.get("m"), filled_by_xsuite(line_with(kind))
    assert_same_results(results_of(ours), theirs)
    names = {
        "particles": ("s", "pzeta", "rvv", "beta0", "chi", "weight", "at_element", "particle_id"),
        "last turns": ("at_turn", "particle_id"),
    }
    for name in names.get(kind, ()):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-9)
    if kind == "slices":
        assert ours.touched_records.value.tolist() == theirs.touched_records.value.tolist()


@pytest.mark.parametrize("names", [["turn", "skew"], "_all_"], ids=str)
def test_the_tracker_observes_several_elements(names):
    line = line_with("position")
    codes = (sl.XsuiteTracker(line), line)
    for code in codes:
        particles = xt.Particles(**vars(REFERENCE), **start())
        code.track(particles, num_turns=3, multi_element_monitor_at=names)
    ours, theirs = (code.record_multi_element_last_track for code in codes)
    assert list(ours.obs_names) == list(theirs.obs_names)
    assert_same_results(results_of(ours), theirs)


def test_all_back_ends_give_the_same_bits(opencl):
    ring = sl.from_xsuite(line_with("slices"))
    for kind in ("size", "profile", "coasting", "modes", "last turns"):
        ring.append(sl.from_xsuite(line_with(kind))["m"], kind)
    jobs = [job_through(ring, device=each) for each in ("cpu", "cpu:portable", opencl)]
    for place in (2, *range(5, len(ring))):
        for job in jobs[1:]:
            assert_same_record(job.record(place), jobs[0].record(place))


@pytest.mark.parametrize("share", [COUNT // 3, 0])
def test_sums_span_the_ranks(share):
    ring = sl.from_xsuite(line_with("slices"))
    mail = [queue.SimpleQueue(), queue.SimpleQueue()]

    def as_rank(rank):
        def add(values):
            mail[1 - rank].put(values.copy())
            values += mail[rank].get(timeout=PATIENCE)

        controller = sl.Controller()
        controller.set_ranks(rank, 2, add)
        fields = {name: np.split(values, [share])[rank] for name, values in start().items()}
        job = sl.TrackJob(ring, sl.Particles(REFERENCE, **fields), controller)
        job.track(TURNS)
        return job.record("m")

    with ThreadPoolExecutor(2) as pool:
        for record in pool.map(as_rank, (0, 1)):
            assert_same_record(record, job_through(ring).record("m"))


def test_normal_modes_of_a_flat_beam_have_their_closed_form():
    emittances, beta, alpha = np.array([1e-9, 1e-13, 1e-4]), np.array([9, 2, 0.5]), [1, -2, 0]
    # Twelve points, two on each axis, have a covariance of exactly 1.
    unit = np.sqrt(6) * np.hstack([np.eye(6), -np.eye(6)])
    position = unit[::2] * np.sqrt(emittances * beta)[:, None]
    momentum = (unit[1::2] - np.c_[alpha] * unit[::2]) * np.sqrt(emittances / beta)[:, None]
    fields = dict(zip(COORDINATES, np.stack([position, momentum], 1).reshape(6, -1), strict=True))
    monitor = sl.BeamStatsMonitor(stats="normal_mode_emittances, covariance_optics")
    job = sl.TrackJob(sl.Elements([monitor]), sl.Particles(sl.Reference(1e15), **fields))
    job.track()
    record = job.record(0)
    for plane, *expected in zip(("x", "y", "zeta"), emittances, beta, alpha, strict=True):
        found = [record[name + plane][0] for name in ("gemitt_", "bet", "alf")]
        assert found[0] == pytest.approx(expected[0], rel=1e-9)
        assert found[1:] == pytest.approx(expected[1:], abs=1e-9)


def test_a_beam_without_six_dimensions_has_no_modes():
    job = sl.TrackJob(
        sl.Elements([sl.BeamStatsMonitor(stats="gemitt_x,sigma_x")]),
        sl.Particles(REFERENCE, **start() | {"delta": 1e-3}),
    )
    job.track()
    assert np.isnan(job.record(0).gemitt_x[0])
    assert job.record(0).sigma_x[0] > 0


def test_records_go_to_a_file():
    h5py = pytest.importorskip("h5py")
    for kind in ("slices", "profile", "last turns", "locations"):
        ring = sl.from_xsuite(line_with(kind))
        with sl.RecordStream(job_through(ring, 0), Path("records.h5"), TURNS) as stream:
            stream.track(progress=False)
        with h5py.File("records.h5") as file:
            for name, values in job_through(ring).record("m").items():
                np.testing.assert_array_equal(file["monitors/m"][name][()], values, name)


def test_a_refresh_follows_a_monitor_and_not_its_record():
    line = line_with("size")
    ring = sl.from_xsuite(line)
    filled_by_xsuite(line)
    assert ring.refresh() == []
    line.get("m").start_at_turn = 2
    assert ring.refresh() == ["m"]
    assert ring["m"].start_at_turn == 2


@pytest.mark.parametrize(
    ("monitor", "message"),
    [
        (sl.BeamStatsMonitor(stats="mean_x,colour"), "stats has 'colour'"),
        (sl.BeamStatsMonitor(num_slices=3), "both num_slices and a zeta_range"),
        (sl.BeamStatsMonitor(filled_slots=[0, 2]), "needs bunch_spacing_zeta"),
        (sl.BeamStatsMonitor(bunch_spacing_zeta=1, selected_slots=[2]), "not among filled_slots"),
        (sl.BeamStatsMonitor(coasting=True, num_slices=2), "a line of some length"),
        (sl.BeamStatsMonitor(profile_x=[1, 0, 4]), "profile_x must give"),
        (sl.BeamStatsMonitor(stop_at_turn=10**13), "needs .* bytes of memory"),
        (sl.BeamSizeMonitor(start_at_turn=3), "stop_at_turn is before"),
        (sl.BeamSizeMonitor(particle_id_start=3), "so num_particles must be too"),
        (sl.BeamProfileMonitor(stop_at_turn=1), "dx is 0"),
        (sl.MultiElementMonitor(at_element_mapping=[1], obs_names="a"), "at_element_mapping"),
    ],
)
def test_faults_of_a_monitor_are_named(monitor, message):
    with pytest.raises(sl.Error, match=f"Monitor.*{message}"):
        sl.TrackJob(sl.Elements([monitor]), sl.Particles(REFERENCE, 1)).track()


def test_variants_need_equal_monitors():
    job = sl.TrackJob(sl.Elements([sl.BeamSizeMonitor(stop_at_turn=2)]))
    job.add_variant(sl.Elements([sl.BeamSizeMonitor(stop_at_turn=2)]))
    with pytest.raises(sl.ArgumentError, match="share their monitors"):
        job.add_variant(sl.Elements([sl.BeamSizeMonitor(stop_at_turn=3)]))
