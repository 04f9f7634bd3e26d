"""Seeded descriptions of every kind of element, as a class name and Xsuite's keyword arguments."""

# The makers are named as the types are.
# ruff: noqa: N802

import itertools

import numpy as np

INTEGRATORS = ("adaptive", "uniform", "teapot", "yoshida-4", "yoshida-6", "yoshida-8")
RF_MODELS = (
    "adaptive",
    "drift-kick-drift-expanded",
    "drift-kick-drift-exact",
    "rot-kick-rot-low-order",
    "rot-kick-rot-high-order",
)
STRAIGHT_MODELS = (*RF_MODELS, "mat-kick-mat", "mat-kick-mat-exact")
CURVED_MODELS = (*RF_MODELS, "mat-kick-mat", "rot-kick-rot", "bend-kick-bend")
EDGE_MODELS = ("linear", "full", "dipole-only", "suppressed")
MODELS = {
    "Bend": CURVED_MODELS,
    "RBend": CURVED_MODELS,
    "Quadrupole": STRAIGHT_MODELS,
    "Sextupole": STRAIGHT_MODELS,
    "Octupole": STRAIGHT_MODELS,
    "Multipole": STRAIGHT_MODELS,
    "Cavity": RF_MODELS,
    "CrabCavity": RF_MODELS,
    "UniformSolenoid": (None,),
}
# Xsuite cannot slice these.
WHOLE_MODELS = {"Magnet": CURVED_MODELS, "VariableSolenoid": (None,)}
FIXED_IN_PLACE = {
    "Drift",
    "DriftExact",
    "SimpleThinBend",
    "SimpleThinQuadrupole",
    "Translation",
    "Rotation",
    "TimeDelay",
    "XYShift",
    "XRotation",
    "YRotation",
    "SRotation",
    "ZetaShift",
    "Misalignment",
    "SplineBoris",
    "ReferenceEnergyIncrease",
}


class Maker:
    """Makes elements that are strong enough to matter, and keep a beam of millimetres alive."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def near(self, **sizes):
        """Return values of either sign, between a half and the whole of their sizes."""
        return {name: self.sized(size) for name, size in sizes.items()}

    def sized(self, size):
        shape = np.shape(size)
        factor = self.random.uniform(0.5, 1, shape) * self.random.choice([-1, 1], shape)
        return (np.asarray(size) * factor).tolist()

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def maybe(self, attributes):
        return attributes if self.pick([True, False]) else {}

    def length(self):
        return self.random.uniform(0.3, 1.5)

    def errors(self, relative=True):
        sizes = [1e-4, 1e-2, 1, 1e2]
        errors = self.maybe(self.near(knl=sizes, ksl=sizes))
        if relative:
            errors |= self.maybe(self.near(knl_rel=[1e-5, 1e-3, 1e-1], ksl_rel=[1e-5, 1e-3]))
        return errors

    def misalignment(self, turned=True):
        moves = self.maybe(self.near(shift_x=1e-3, shift_y=1e-3))
        moves |= self.maybe(self.near(shift_s=1e-2)) | self.maybe(self.near(rot_s_rad=0.5))
        if turned:
            moves |= self.maybe(self.near(rot_x_rad=2e-3, rot_y_rad=2e-3))
            moves |= self.maybe(self.near(rot_s_rad_no_frame=1e-2))
        return moves | self.maybe({"rot_shift_anchor": self.length()})

    def dipole(self):
        body = self.near(angle=0.1, k1=0.2, k2=2) | self.errors()
        for side in ("entry", "exit"):
            edge = self.near(angle=0.1, angle_fdown=0.02)
            edge |= {"model": self.pick(EDGE_MODELS), "active": self.pick([1, 1, 1, 0])}
            edge |= self.maybe({"fint": 0.5, "hgap": 0.03})
            body |= {f"edge_{side}_{name}": value for name, value in edge.items()}
        return body

    def straight(self, order):
        body = self.near(**dict.fromkeys([f"k{order}", f"k{order}s"], 0.3 * 30 ** (order - 1)))
        body |= {f"edge_{side}_active": self.pick([0, 1]) for side in ("entry", "exit")}
        return body | {"length": self.length(), "main_is_skew": self.pick([0, 1])} | self.errors()

    def wave(self):
        return {"frequency": 400e6} | self.near(phase=3) | self.maybe(self.near(lag=90))

    def Bend(self):
        bend = self.dipole() | {"length": self.length()}
        return bend | self.maybe({"k0": 0.99 * bend["angle"] / bend["length"]})

    def RBend(self):
        bend = self.dipole() | {"length_straight": self.length()}
        bend |= {"rbend_model": self.pick(["adaptive", "curved-body", "straight-body"])}
        bend |= {"rbend_compensate_sagitta": self.pick([0, 1])}
        return bend | self.maybe(self.near(rbend_shift=1e-3, rbend_angle_diff=0.02))

    def Quadrupole(self):
        return self.straight(1)

    def Sextupole(self):
        return self.straight(2)

    def Octupole(self):
        return self.straight(3)

    def Multipole(self):
        magnet = self.errors() | self.near(knl=[1e-3, 0.2, 5], ksl=[1e-3, 0.1, 5])
        magnet |= {"main_order": self.pick([0, 1]), "main_is_skew": self.pick([0, 1])}
        return magnet | {"length": self.length(), "isthick": True}

    def Magnet(self):
        magnet = {key: value for key, value in self.Bend().items() if "_rel" not in key}
        magnet |= self.near(k3=50, k0s=1e-3, k1s=0.05, k2s=1, k3s=50)
        return magnet | self.pick([{}, {}, {"angle": 0, "k0": 1e-3}])

    def UniformSolenoid(self):
        magnet = self.near(ks=3) | self.maybe(self.near(x0=1e-3, y0=1e-3))
        return magnet | {"length": self.length()} | self.errors(relative=False)

    def Solenoid(self):
        return self.near(ks=0.5) | {"length": self.length()}

    def VariableSolenoid(self):
        magnet = {key: value for key, value in self.UniformSolenoid().items() if key != "ks"}
        return magnet | self.near(ks_profile=[1, 1])

    def SplineBoris(self):
        sizes = 5e-3 * np.outer(10.0 ** np.arange(7), np.ones(5))
        magnet = self.near(bx=sizes[: self.pick([1, 2, 4, 7])], by=sizes[: self.pick([1, 3, 7])])
        magnet |= self.maybe(self.near(bs=[1] * 5)) | self.maybe(self.near(scale_b=1))
        magnet |= self.maybe(self.near(shift_x=1e-3, shift_y=1e-3)) | self.errors(relative=False)
        return magnet | {"length": self.length(), "n_steps": self.pick([1, 2, 9])}

    def Cavity(self):
        return self.wave() | self.near(voltage=5e6) | {"length": self.length()}

    def CrabCavity(self):
        return self.wave() | self.near(crab_voltage=5e6) | {"length": self.length()}

    def RFMultipole(self):
        poles = self.near(knl=[1e-4, 0.02], ksl=[1e-4, 0.02], phase_n=[3, 3], phase_s=[3, 3])
        return self.wave() | self.near(voltage=5e6) | poles

    def Drift(self):
        return {"length": self.length(), "model": self.pick(["adaptive", "expanded", "exact"])}

    def Device(self):
        return self.Drift()

    def DriftExact(self):
        return {"length": self.length()}

    def DipoleEdge(self):
        edge = self.near(k=0.1, e1=0.2, e1_fd=0.02) | self.maybe({"fint": 0.5, "hgap": 0.03})
        models = ["linear", "full", "full", "suppressed"]
        return edge | {"model": self.pick(models), "side": self.pick(["entry", "exit"])}

    def MultipoleEdge(self):
        sizes = [0.1, 3, 100, 1e4]
        return self.near(kn=sizes, ks=sizes) | {"is_exit": self.pick([0, 1])}

    def MagnetEdge(self):
        edge = self.near(kn=[0.1, 0.3, 10], ks=[0.1, 0.3]) | {"is_exit": self.pick([0, 1])}
        edge |= self.near(face_angle=0.2, face_angle_feed_down=0.02)
        edge |= self.maybe({"fringe_integral": 0.5, "half_gap": 0.03})
        edge |= self.errors(relative=False) | self.maybe({"length": self.length()})
        return edge | {"model": self.pick(EDGE_MODELS)}

    def Wedge(self):
        wedge = self.near(angle=2e-3) | self.maybe(self.near(k=0.3)) | self.maybe(self.near(k1=30))
        return wedge | {"quad_wedge_then_dip_wedge": self.pick([0, 1])}

    def SimpleThinBend(self):
        angle = self.sized(0.05)
        return {"knl": [0.99 * angle], "hxl": angle, "length": self.length()}

    def SimpleThinQuadrupole(self):
        return {"knl": [0, self.sized(0.2)]}

    def Translation(self):
        return self.near(shift_x=1e-3, shift_y=1e-3, shift_s=1e-2)

    def Rotation(self):
        order = "".join(self.random.permutation(list("xys")))
        return self.near(rot_x_rad=2e-3, rot_y_rad=2e-3, rot_s_rad=1) | {"seq": order}

    def Misalignment(self):
        moves = self.near(dx=1e-3, dy=1e-3, ds=1e-2, theta=2e-3, phi=2e-3, psi=1e-2, h=0.2)
        moves |= self.maybe(self.near(tilt=0.5)) | self.maybe({"anchor": self.length()})
        moves |= self.maybe(self.near(angle=0.2)) | self.maybe({"length": self.length()})
        return moves | {"is_exit": self.pick([0, 1])}

    def TimeDelay(self):
        return self.near(shift_zeta=0.02)

    def XYShift(self):
        return self.near(dx=1e-3, dy=1e-3)

    def XRotation(self):
        return self.near(angle=0.1)

    def YRotation(self):
        return self.near(angle=0.1)

    def SRotation(self):
        return self.near(angle=170)

    def ZetaShift(self):
        return self.near(dzeta=0.02)

    def ReferenceEnergyIncrease(self):
        return self.near(Delta_p0c=1e5)

    def LongitudinalLimitRect(self):
        return {"min_zeta": -10, "max_zeta": 10, "min_pzeta": -0.5, "max_pzeta": 0.5}

    def FirstOrderTaylorMap(self):
        matrix = np.eye(6) + self.sized(np.full((6, 6), 5e-3))
        return {"m1": matrix.tolist(), "length": self.length()} | self.near(m0=[1e-4] * 6)

    def SecondOrderTaylorMap(self):
        first = self.FirstOrderTaylorMap()
        terms = self.near(T=np.full((6, 6, 6), 0.05))
        return {"k": first["m0"], "R": first["m1"], "length": first["length"]} | terms

    def LineSegmentMap(self):
        segment = self.near(qx=3, qy=3, dqx=5, dqy=5, ddqx=50, ddqy=50, alfx=1, alfy=[1, 1])
        segment |= self.near(det_xx=100, det_xy=100, det_yx=100, det_yy=100)
        segment |= self.near(dx=[1, 1], dpx=[0.1, 0.1], dy=0.1, dpy=[0.01, 0.01])
        segment |= self.near(x_ref=[1e-3, 1e-3], px_ref=1e-4, y_ref=[1e-3, 1e-3], py_ref=1e-4)
        segment |= {"betx": [4, 6], "bety": 5, "length": 20 * self.length()}
        segment |= self.maybe(self.near(energy_increment=1e4, energy_ref_increment=1e4))
        radio = {"momentum_compaction_factor": 0.02, "voltage_rf": [1e6], "frequency_rf": [4e8]}
        harmonics = {"voltage_rf": [1e6, 2e5], "frequency_rf": [2e8, 8e8]}
        return segment | self.pick(
            [
                {},
                self.near(qs=0.02, bets=50) | self.maybe({"bucket_length": 3e-10}),
                radio | harmonics | self.near(phase_rf=[3, 3]) | self.maybe({"slippage_length": 5}),
                radio | {"longitudinal_mode": "linear_fixed_rf"},
            ]
        )

    def Wire(self):
        wire = self.near(current=2e3, post_subtract_px=1e-5, post_subtract_py=1e-5)
        return wire | {"L_phy": 1.3, "L_int": self.pick([0.8, 3]), "xma": 0.2, "yma": -0.1}

    def Elens(self):
        lens = {"inner_radius": 2e-3, "outer_radius": 5e-3, "elens_length": 3, "voltage": 1e4}
        lens |= self.near(current=50, residual_kick_x=1e-6, residual_kick_y=1e-6)
        return lens | self.maybe({"coefficients_polynomial": [0.02, 0.2, -0.45]})

    def NonLinearLens(self):
        return self.near(knll=1e-4) | {"cnll": 0.05}

    def element(self, kind, model=None, integrator=None, misaligned=True):
        """Return the attributes of one element; what is not given is drawn too."""
        attributes = getattr(self, kind)()
        if models := (MODELS | WHOLE_MODELS).get(kind):
            kicks = "num_kicks" if "Cavity" in kind else "num_multipole_kicks"
            attributes[kicks] = self.pick([0, 1, 2, 5, 9, 17])
            attributes["integrator"] = integrator or self.pick(INTEGRATORS)
            if model := model or self.pick(models):
                attributes["model"] = model
        if misaligned and kind not in FIXED_IN_PLACE:
            # Xsuite turns a MagnetEdge as if it took up the length of its magnet.
            turned = kind != "MagnetEdge" or "length" not in attributes
            attributes |= self.maybe(self.misalignment(turned))
        return attributes

    def variants(self, kind):
        """Return at least 24 elements of a kind, with every pair of its models and integrators."""
        pairs = list(itertools.product((MODELS | WHOLE_MODELS).get(kind, [None]), INTEGRATORS))
        return [self.element(kind, *pair) for pair in pairs * -(-24 // len(pairs))]

    def line(self, kinds):
        """Return one element of each kind, in a random order, as (kind, attributes)."""
        return [(str(kind), self.element(kind)) for kind in self.random.permutation(kinds)]


KINDS = tuple(name for name in vars(Maker) if name[0].isupper())
# A line of every kind would lose the beam, so a random line is drawn from one of two groups.
GENERAL = ("Magnet", "VariableSolenoid", "SplineBoris", "MagnetEdge", "Wedge", "Misalignment")
GROUPS = {"classic": tuple(kind for kind in KINDS if kind not in GENERAL), "general": 2 * GENERAL}
