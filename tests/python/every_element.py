"""A line with an element of every type, with attributes other than the defaults."""

import numpy as np

import sixlane as sl

MISALIGNED = {"shift_x": 1e-4, "shift_y": -2e-4, "rot_s_rad": 0.01}
RECTANGLE = {"min_x": -0.3, "max_x": 0.4, "min_y": -0.2, "max_y": 0.1}
WAVE = {"frequency": 4e7, "phase": 0.3}
MATRIX = np.eye(6) + np.arange(36).reshape(6, 6) / 3e5
DIPOLE = {"angle": 3e-3, "k1": 0.02, "edge_entry_angle": 0.01, "edge_exit_model": "full"}

# A slice needs no entry: it is part of the element that is named after the type of its parent.
ATTRIBUTES = {
    "Marker": {},
    "Drift": {"length": 0.3},
    "DriftExact": {"length": 0.2},
    "Device": {"length": 0.1, "model": "exact", **MISALIGNED},
    "Multipole": {"length": 0.2, "knl": [1e-4, 0.02, 1 / 3], "ksl": [0, 1e-3], "hxl": 1e-4},
    "Bend": {"length": 0.4, **DIPOLE},
    "RBend": {"length_straight": 0.3, **DIPOLE},
    "Quadrupole": {"length": 0.2, "k1": -0.1, "k1s": 0.01, **MISALIGNED},
    "Sextupole": {"length": 0.1, "k2": 3, "integrator": "teapot", "num_multipole_kicks": 3},
    "Octupole": {"length": 0.1, "k3": 200, "edge_entry_active": True},
    "Magnet": {"length": 0.4, "k0s": 1e-4, "k3": 20, **DIPOLE},
    "UniformSolenoid": {"length": 0.3, "ks": 0.1, "x0": 1e-3},
    "Solenoid": {"length": 0.2, "ks": -0.1},
    "VariableSolenoid": {"length": 0.2, "ks_profile": [0.1, 0.3], "y0": 1e-3},
    "SplineBoris": {
        "length": 0.2,
        "bs": [0, 1, 0.1, 0, 0.07],
        "by": [[0, 0.01, 0, 0.02, 1e-3], [0.1, 0, 0.2, 0, 0.1]],
        "n_steps": 4,
    },
    "ThinSolenoid": {"ksi": 0.02, "ks": 0.1},
    "SimpleThinBend": {"length": 0.5, "knl": [1e-4], "hxl": 1e-4},
    "SimpleThinQuadrupole": {"knl": [0, 0.01]},
    "DipoleEdge": {"k": 0.02, "e1": 0.1, "hgap": 0.02, "fint": 0.5, "side": "exit"},
    "MultipoleEdge": {"kn": [0, 0.3], "is_exit": True},
    "MagnetEdge": {"model": "full", "kn": [0.02, 0.3], "face_angle": 0.1, "half_gap": 0.02},
    "DipoleFringe": {"k": 0.02, "hgap": 0.02, "fint": 0.5},
    "Wedge": {"angle": 1e-4, "k": 0.02, "k1": 0.3},
    "Cavity": {"voltage": 2e3, **WAVE},
    "CrabCavity": {"crab_voltage": 1e3, **WAVE},
    "RFMultipole": {"voltage": 500, "knl": [0, 1e-3], "pn": [0, 30], **WAVE},
    "Drive": {"targets": "XYShift", "attribute": "dx", "amplitudes": [1e-5], "tunes": [0.3]},
    "Exciter": {"knl": [1e-6], "samples": [1, -0.5], "sampling_frequency": 1e5, "frev": 1e6},
    "ACDipole": {"volt": 1e-5, "freq": 0.27, "ramp": [0, 1, 5, 9], "plane": "h"},
    "Wire": {"current": 10, "L_phy": 0.5, "L_int": 1, "xma": 0.2},
    "Elens": {
        "current": 0.01,
        "voltage": 1e4,
        "elens_length": 1,
        "inner_radius": 1e-3,
        "outer_radius": 4e-3,
    },
    "NonLinearLens": {"knll": 1e-5, "cnll": 0.06},
    "ElectrostaticSeparator": {"length": 0.2, "ex_l": 1e3, "ey_l": -2e3},
    "SpaceChargeBiGaussian": {
        "length": 1,
        "number_of_particles": 1e10,
        "sigma_x": 3e-3,
        "sigma_y": 2e-3,
        "profile": "tabulated",
        "density_name": "LineDensity",
    },
    "LineDensity": {"zeta": [-0.9, 0, 0.8], "density": [0, 1, 0]},
    "BeamBeamBiGaussian2D": {
        "other_beam_q0": 1,
        "other_beam_num_particles": 1e8,
        "other_beam_Sigma_11": 1e-5,
        "other_beam_Sigma_33": 2e-5,
    },
    "BeamBeamBiGaussian3D": {
        "other_beam_q0": -1,
        "phi": 0.01,
        "slices_other_beam_num_particles": [1e8, 2e8],
        "slices_other_beam_zeta_center": [0.05, -0.05],
        "slices_other_beam_Sigma_11": [1e-5],
        "slices_other_beam_Sigma_33": [2e-5],
    },
    "Translation": {"shift_x": 1e-4, "shift_s": 1e-3},
    "Rotation": {"rot_x_rad": 2e-5, "rot_s_rad": 0.1},
    "Misalignment": {"dx": 1e-4, "phi": 2e-5, "anchor": 0.1, "length": 0.5, "angle": 0.01},
    "TimeDelay": {"shift_zeta": 2e-3},
    "XYShift": {"dx": -1e-4, "dy": 2e-4},
    "XRotation": {"angle": 1e-3},
    "YRotation": {"angle": -2e-3},
    "SRotation": {"angle": 5},
    "ZetaShift": {"dzeta": 1e-3},
    "ReferenceEnergyChange": {"p0c": 2.0001e9},
    "ReferenceEnergyIncrease": {"Delta_p0c": 1e5},
    "ElectronCloud": {"fieldmap": "TriCubicInterpolatedFieldMap", "length": 1e-7},
    "TriCubicInterpolatedFieldMap": {
        **{"nx": 3, "x_min": -0.1, "dx": 0.1, "y_min": -0.1, "dy": 0.2, "z_min": -2, "dz": 4},
        "phi": np.arange(12) % 5,
    },
    "CartesianBend": {"length": 0.3, "angle": 0.01, "k1": 0.2, "num_slices": 2},
    "Wiggler": {"length": 0.4, "period": 0.2, "peak_field": 0.5, "rigidity": 7},
    "KickMap": {"table": "KickMapTable", "length": 0.2, "rigidity": 7},
    "KickMapTable": {
        **{"x": [-0.5, 0.1, 0.5], "y": [-0.5, 0.5]},
        **{"xkick": np.arange(6) % 4 / 1e3, "ykick1": np.arange(6) % 3 / 1e4},
    },
    "HaloCut": {"x_limit": 5},
    "WakeResonator": {"kind": "longitudinal,dipolar_x=2", "r": 1e4, "q": 30, "f_r": 1e9},
    "WakeThickResistiveWall": {"kind": "flat_vertical", "radius": 0.02, "resistivity": 1e-6},
    "WakeFromTable": {"time": [0, 1], "dipolar_y": [2, 0], "units": "headtail", "num_turns": 1},
    "WakeFromImpedance": {"kind": "longitudinal", "frequency": [0, 1e9], "real": [50, 0]},
    "Wake": {
        **{"resonator_kind": "constant_x", "resonator_r": [1e3], "resonator_q": [2]},
        **{"resonator_f_r": [1e9], "zeta_range": [-1, 1], "num_slices": 8},
    },
    "BeamLoading": {"r": 1e5, "q": 1e3, "f_r": 4e7, "gain": 0.01, "circumference": 300},
    "TransverseDamper": {"gain_x": 0.01, "delay": 1, "qx": 0.3, "noise_y": 1e-9},
    "Centring": {"centres_px": False},
    "IntrabeamScattering": {"scale_strength": 0, "coulomb_log": 12},
    "SpaceChargeDirect": {"length": 1, "softening": 1e-3},
    "FirstOrderTaylorMap": {"m0": np.full(6, 1e-5), "m1": MATRIX},
    "SecondOrderTaylorMap": {"R": MATRIX.T, "T": np.arange(216) % 7 / 1e3},
    "SlopeCoordinates": {"is_exit": True},
    "SlopeTaylorMap": {"C": np.full(6, 1e-5), "R": MATRIX, "length": 0.1},
    "LineSegmentMap": {"length": 1, "qx": 0.01, "qy": 0.02, "betx": [10], "bety": [8]},
    "ATElement": {"PassMethod": "StrMPoleSymplectic4Pass", "length": 0.2, "PolynomB": [0, 0.1]},
    "ATCavity": {"Voltage": 1e3, "Frequency": 4e7, "TimeLag": 0.5},
    "LimitRect": RECTANGLE,
    "LimitEllipse": {"a": 0.3, "b": 0.2},
    "LimitRectEllipse": {"max_x": 0.2, "max_y": 0.1, "a": 0.3, "b": 0.2},
    "LimitRacetrack": {"a": 0.02, "b": 0.01, **RECTANGLE},
    "LimitPolygon": {"x_vertices": [0.3, -0.2, -0.2], "y_vertices": [0, 0.3, -0.3]},
    "LongitudinalLimitRect": {"max_zeta": 0.5, "min_pzeta": -0.01},
    "SpaceCharge3D": {
        **{"length": 1, "nx": 4, "ny": 4, "nz": 3},
        **{"x_range": [-0.1, 0.1], "y_range": [-0.1, 0.1], "z_range": [-1, 1]},
    },
    "Foil": {"areal_density": 1e-6, "max_x": 0.01},
    "Decay": {"length": 1, "mass": 139.57e6, "first_mass": 105.66e6, "lifetime": 2.6e-8},
    "UserElement": {"source": 'px -= k * x; /* "thin" */', "parameters": {"k": 0.1}},
    "Callback": {"start": 2, "stride": 3},
    "Monitor": {"samples": 2, "moments": True},
    "ParticlesMonitor": {"stop_at_turn": 2, "part_id_end": 2},
    "BeamPositionMonitor": {"stop_at_turn": 2, "frev": 1e6, "sampling_frequency": 2e6},
    "BeamSizeMonitor": {"stop_at_turn": 2, "particle_id_start": 1, "num_particles": 3},
    "BeamProfileMonitor": {"stop_at_turn": 2, "nx": 3, "dx": 1e-3, "ny": 2, "dy": 2e-3},
    "BeamStatsMonitor": {"stop_at_turn": 2, "stats": "mean_x,cov_y_py", "profile_y": [-1, 1, 4]},
    "LastTurnsMonitor": {"n_last_turns": 2, "num_particles": 3},
    "MultiElementMonitor": {"stop_at_turn": 2, "part_id_end": 2, "obs_names": "a,b"},
    "Replica": {"parent_name": "Quadrupole"},
}

WAKES = ("WakeResonator", "WakeThickResistiveWall", "WakeFromTable", "WakeFromImpedance", "Wake")
WAKES += ("BeamLoading", "TransverseDamper")


def attributes_of(type_name):
    before, is_slice, after = type_name.partition("Slice")
    if not is_slice:
        return ATTRIBUTES[type_name]
    parent = after.removesuffix("Entry").removesuffix("Exit") or before
    return {"parent_name": parent, "weight": 0.25}


def every_element(reference):
    """Return the line. Each element is named after its type."""
    line = sl.Elements(reference=reference)
    types = sl.element_types().name.tolist()
    for name in types:
        line.append(getattr(sl, name)(), name)
    for name in types:
        for attribute, value in attributes_of(name).items():
            setattr(line[name], attribute, value)
    line.global_limit = 0.75
    return line
