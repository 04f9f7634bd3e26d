"""The rates of intrabeam scattering, and its steady state with radiation."""

import json

import numpy as np
import pytest

import sixlane as sl
from scattering_rings import (
    ELECTRONS,
    FAST_PROTONS,
    LEAD,
    MODES,
    SLOW_PROTONS,
    fodo_ring,
    integrated_rates,
    rates_of,
    sizes_of,
)

REFERENCES = {"below": SLOW_PROTONS, "above": FAST_PROTONS, "lead": LEAD, "electrons": ELECTRONS}
each_beam = pytest.mark.parametrize("reference", REFERENCES.values(), ids=REFERENCES)


def assert_rates(actual, expected, tolerance):
    """A rate is a difference, so a small one is measured against a tenth of the largest."""
    limit = tolerance * np.maximum(np.abs(expected), 0.1 * np.abs(expected).max())
    assert (np.abs(actual - expected) < limit).all(), (actual, expected)


def smooth_ring(reference, beta=10.0, dispersion=0.0, slip=0.0):
    optics = {"betx": [beta], "bety": [beta], "dx": [dispersion], "qx": 0.31, "qy": 0.22}
    return sl.Elements(
        [sl.LineSegmentMap(length=100, momentum_compaction_factor=slip, **optics)], reference
    )


@each_beam
@pytest.mark.parametrize("shape", [{}, {"bump": 0.1, "skew": 0.01}], ids=["flat", "coupled"])
def test_the_rates_are_bjorken_and_mtingwas_integral(reference, shape):
    ring = fodo_ring(reference, **shape)
    twiss = ring.twiss(**sizes_of(ring))
    expected = integrated_rates(ring, sizes_of(ring), twiss.ibs_coulomb_log, 1031)
    assert_rates(rates_of(twiss), expected, 3e-3)


def test_a_waist_inside_a_drift_is_resolved():
    drift = sl.Drift(length=20)
    beta, alpha = 0.2 + 100 / 0.2, 10 / 0.2
    back = {"betx": [beta], "bety": [beta], "alfx": [-alpha, alpha], "alfy": [-alpha, alpha]}
    ring = sl.Elements([drift, sl.LineSegmentMap(qx=0.31, qy=0.22, **back)], FAST_PROTONS)
    twiss = ring.twiss(**sizes_of(ring))
    expected = integrated_rates(ring, sizes_of(ring), twiss.ibs_coulomb_log, 1000)
    assert_rates(rates_of(twiss), expected, 2e-3)


def test_the_options_of_the_optics_keep_the_rates():
    ring = fodo_ring(FAST_PROTONS, voltage=1e5)
    expected = rates_of(ring.twiss(**sizes_of(ring)))
    for options in ({"method": "6d"}, {"reverse": True}, {"start": 7}, {"start": 0, "end": 9}):
        assert_rates(rates_of(ring.twiss(**sizes_of(ring), **options)), expected, 1e-4)


def test_equal_temperatures_are_an_equilibrium():
    ring = smooth_ring(SLOW_PROTONS)
    spread = ring.reference.gamma0 * np.sqrt(1e-7 / 10)
    hot, even = (
        rates_of(ring.twiss(**sizes_of(ring, gemitt_x=1e-7, sigma_delta=factor * spread)))
        for factor in (2, 1)
    )
    assert hot[2] < 0 < hot[0] == pytest.approx(hot[1])
    assert np.abs(even).max() < 1e-9 * hot[0]


def test_two_temperatures_relax_as_in_a_plasma():
    """The closed form is Ichimaru and Rosenbluth's, where the transverse one is the higher."""
    ring = smooth_ring(SLOW_PROTONS)
    gamma, beta, mass = ring.reference.gamma0, ring.reference.beta0, ring.reference.mass0
    bunch = sizes_of(ring, gemitt_x=1e-7, sigma_delta=3e-5)
    across, along = (beta * gamma) ** 2 * 1e-7 / 10, (beta * 3e-5) ** 2  # Over m c^2.
    density = bunch["population"] / (8 * np.pi**1.5 * 1e-7 * 10 * bunch["sigma_zeta"] * gamma)
    a = across / along - 1
    shape = (-3 + (a + 3) * np.arctan(np.sqrt(a)) / np.sqrt(a)) / a**2
    radius = 1.43996454784e-9 / mass
    rate = 2 * np.sqrt(np.pi) * radius**2 * 299792458 * density * 15 / along**1.5 * shape
    # The focusing holds as much energy as the momenta do, which halves the emittance's rate.
    expected = -rate * (1 - along / across) / gamma / 2
    assert 2 * ring.twiss(**bunch, coulomb_log=15).ibs_amplitude_rate_x == pytest.approx(
        expected, 1e-7
    )
    # A coasting beam of the same density has no such store along its length.
    population = bunch["population"] * 100 / (2 * np.sqrt(np.pi) * bunch["sigma_zeta"])
    coasting = ring.twiss(
        **bunch | {"population": population, "sigma_zeta": None}, coasting=True, coulomb_log=15
    )
    assert 2 * coasting.ibs_amplitude_rate_zeta == pytest.approx(2 * rate * a / gamma, 1e-7)


@pytest.mark.parametrize("coasting", [False, True])
@pytest.mark.parametrize("reference", [SLOW_PROTONS, FAST_PROTONS], ids=["below", "above"])
def test_piwinskis_invariant_is_kept(reference, coasting):
    ring = smooth_ring(reference, dispersion=2.0)
    bunch = sizes_of(ring, sigma_zeta=None if coasting else 0.3)
    rates = rates_of(ring.twiss(**bunch, coasting=coasting))
    slip = 1 / reference.gamma0**2 - (2.0 / 10) ** 2
    longitudinal = slip * bunch["sigma_delta"] ** 2 / (2 if coasting else 1)
    terms = rates * [bunch["gemitt_x"] / 10, bunch["gemitt_y"] / 10, longitudinal]
    assert abs(terms.sum()) < 1e-9 * np.abs(terms).max()


def test_the_rf_gives_one_size_of_a_bunch_from_the_other():
    ring = fodo_ring(FAST_PROTONS, voltage=1e5)
    twiss = ring.twiss(**sizes_of(ring, sigma_delta=None, sigma_zeta=0.6))
    beam = sl.Source("gaussian", ring, sigma_zeta=0.6).generate(100_000)
    assert twiss.ibs_sigma_delta == pytest.approx(beam.delta.std(), 0.01)
    back = ring.twiss(**sizes_of(ring, sigma_delta=twiss.ibs_sigma_delta, sigma_zeta=None))
    assert back.ibs_sigma_zeta == pytest.approx(0.6, 1e-6)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"population": None}, sl.ArgumentError, "sigma_zeta is for .* needs the population"),
        ({"gemitt_y": None}, sl.ArgumentError, "needs a nemitt_y or gemitt_y above 0"),
        ({"gemitt_x": 0}, sl.ArgumentError, "needs a nemitt_x or gemitt_x above 0"),
        ({"sigma_zeta": None}, sl.ArgumentError, "needs sigma_zeta.* or say that .* coasting"),
        ({"sigma_delta": None}, sl.ArgumentError, "needs sigma_delta"),
        ({"coasting": True}, sl.ArgumentError, "a coasting beam has no sigma_zeta"),
        ({"coupled_share": 1}, sl.ArgumentError, "is for the steady_state"),
        ({"betx": 1, "bety": 1}, sl.UnsupportedError, "periodic optics"),
        ({"gemitt_x": 1e-20}, sl.NoSolutionError, "too cold and dense"),
        ({"steady_state": True}, sl.NoSolutionError, "does not damp the horizontal"),
    ],
)
def test_a_beam_that_is_not_described_is_refused(changes, error, message):
    ring = smooth_ring(SLOW_PROTONS)
    with pytest.raises(error, match=message):
        ring.twiss(**sizes_of(ring, **changes))


# ---- The steady state


@pytest.fixture(scope="module")
def light_source():
    return fodo_ring(ELECTRONS, voltage=2e4)


BUNCH = {"population": 3e10, "gemitt_y": 1e-10}


@pytest.mark.parametrize("coupled_share", [0, 1])
@pytest.mark.parametrize("population", [1e7, 3e10])
def test_the_steady_state_balances_damping(light_source, population, coupled_share):
    bunch = BUNCH | {"population": population}
    natural = light_source.twiss(**bunch)
    steady = light_source.twiss(**bunch, steady_state=True, coupled_share=coupled_share)
    names = ("gemitt_x", "gemitt_y", "sigma_delta", "sigma_zeta")
    sizes = {name: steady[f"ibs_{name}"] for name in names}
    rates = rates_of(light_source.twiss(population=population, **sizes))
    growth = np.array([sizes[name] / natural[f"ibs_{name}"] for name in names[:3]]) ** [1, 1, 2]
    sources = [1, growth[0] if coupled_share else 1, 1]
    damping = [natural[f"rad_int_damping_constant_{mode}_s"] for mode in MODES]
    np.testing.assert_allclose(growth * (1 - rates / damping), sources, rtol=1e-5)
    assert natural.ibs_gemitt_x == natural.rad_int_eq_gemitt_x
    assert natural.ibs_sigma_zeta == natural.rad_int_sigma_zeta
    assert steady.ibs_sigma_zeta / natural.ibs_sigma_zeta == pytest.approx(growth[2] ** 0.5, 0.02)
    assert steady.sigma_y[0] ** 2 == pytest.approx(steady.ibs_gemitt_y * steady.bety[0])
    assert (growth[2] > 2) == (population > 1e9)


def test_a_radiating_model_has_the_same_steady_state(light_source):
    ring = light_source.copy()
    ring.configure_radiation("mean")
    tracked, integrals = (
        ring.twiss("6d", **BUNCH, steady_state=True),
        light_source.twiss(**BUNCH, steady_state=True),
    )
    for name in ("ibs_gemitt_x", "ibs_gemitt_y", "ibs_sigma_delta", "ibs_sigma_zeta"):
        assert tracked[name] == pytest.approx(integrals[name], 5e-3)


def test_a_flat_ring_needs_a_vertical_emittance(light_source):
    with pytest.raises(sl.ArgumentError, match="gemitt_y above 0, since radiation gives none"):
        light_source.twiss(population=1e10)


def test_the_lifetime_takes_the_steady_state(light_source):
    def study(**options):
        return sl.Study("acceptance", light_source, points=2, turns=2, steps=4, **options).run(
            progress=False
        )

    steady = light_source.twiss(**BUNCH, steady_state=True)
    sizes = {
        name: steady[f"ibs_{name}"]
        for name in ("gemitt_x", "gemitt_y", "sigma_delta", "sigma_zeta")
    }
    result = study(**BUNCH, intrabeam_scattering=1)
    assert result.lifetime[0] == pytest.approx(study(**BUNCH | sizes).lifetime[0], 5e-3)
    assert result.lifetime[0] > 1.5 * study(**BUNCH).lifetime[0]
    assert "with intrabeam scattering" in result.summary()
    with pytest.raises(sl.ArgumentError, match="coulomb_log is set, but intrabeam_scattering"):
        study(**BUNCH, coulomb_log=10)


def test_the_commands(light_source, command):
    light_source.save("ring.json")
    flags = ("ring.json", "--population", 3e10, "--gemitt-y", 1e-10)
    steady = light_source.twiss(**BUNCH, steady_state=True)
    printed = json.loads(command("twiss", *flags, "--steady-state", "--json"))
    assert printed["ibs_gemitt_x"] == pytest.approx(steady.ibs_gemitt_x, 1e-6)
    assert f"{light_source.twiss(**BUNCH).ibs_amplitude_rate_x:.5g}" in command("twiss", *flags)
    search = ("--points", 2, "--turns", 2, "--steps", 4, "--intrabeam-scattering")
    assert "with intrabeam scattering" in command("acceptance", *flags, *search)


# ---- Peers


def madx_ring(madx, reference, bump):
    """Return the ring as ours, and leave it in MAD-X, with every element cut into short pieces."""
    madx.input(f"""
        beam, particle=ion, mass={reference.mass0 / 1e9}, charge={reference.q0},
            pc={reference.p0c / 1e9};
        qf: quadrupole, l=0.05, k1=0.99; qd: quadrupole, l=0.05, k1=-0.9;
        b: sbend, l=0.1, angle=pi/16/24; d: drift, l=0.1;
        up: sbend, l=0.1, angle={bump}/3, tilt=pi/2; down: sbend, l=0.1, angle=-{bump}/3, tilt=pi/2;
        cell: line=(8*qf, 3*d, 24*b, 3*d, 3*up, 3*d, 8*qd, 3*d, 24*b, 3*d, 3*down, 3*d);
        ring: line=(16*cell); use, sequence=ring;""")
    return fodo_ring(reference, bump=bump)


@each_beam
@pytest.mark.parametrize(("bump", "coasting"), [(0, False), (0.1, False), (0.1, True)])
def test_madx_agrees(madx, reference, bump, coasting):
    ring = madx_ring(madx, reference, bump)
    bunch = sizes_of(ring)
    madx.input(f"""
        beam, npart={bunch["population"]}, ex={bunch["gemitt_x"]}, ey={bunch["gemitt_y"]},
            sige={bunch["sigma_delta"] * reference.beta0**2}, sigt={bunch["sigma_zeta"]},
            bunched={not coasting};
        use, sequence=ring; twiss, centre; ibs;""")
    # Its times are those of the emittances.
    theirs = [0.5 / madx.globals[f"ibs.t{mode}"] for mode in "xyl"]
    ours = ring.twiss(**bunch | ({"sigma_zeta": None, "coasting": True} if coasting else {}))
    # It lets a coasting beam share its longitudinal heat with a potential, as a bunch does. The
    # plasma's relaxation and Piwinski's invariant both say that this halves the rate wrongly.
    assert_rates(rates_of(ours), np.array(theirs) * [1, 1, 1 + coasting], 5e-3)


def in_xsuite(ring, tmp_path):
    xt = pytest.importorskip("xtrack")
    sliced = ring.copy()
    sliced.cut(np.arange(0.05, 127.99, 0.05))
    sliced.save(tmp_path / "ring.json")
    return xt.load(tmp_path / "ring.json")


@pytest.mark.parametrize(
    ("beam", "bump", "formalism"),
    [
        *((beam, 0, "nagaitsev") for beam in REFERENCES),
        # Its other formalism takes the dispersion times beta0, so it serves only fast beams.
        *((beam, 0.1, "bjorken-mtingwa") for beam in ("above", "electrons")),
    ],
)
def test_xfields_agrees(beam, bump, formalism, tmp_path):
    analytical = pytest.importorskip("xfields.ibs._analytical")
    ring = fodo_ring(REFERENCES[beam], bump=bump)
    twiss = in_xsuite(ring, tmp_path).twiss4d()
    bunch = sizes_of(ring)
    bunch["total_beam_intensity"] = bunch.pop("population")
    bunch["bunch_length"] = bunch.pop("sigma_zeta")
    theirs = twiss.get_ibs_growth_rates(formalism=formalism, **bunch).as_tuple()
    # Its logarithm lacks the quantum limit, which decides for these electrons.
    logarithm = analytical.NagaitsevIBS(twiss).coulomb_log(**bunch) if beam == "electrons" else None
    ours = ring.twiss(**sizes_of(ring), coulomb_log=logarithm)
    assert_rates(rates_of(ours), np.array(theirs), 5e-3)
