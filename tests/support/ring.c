/* These use no libm, so that every machine builds the same ring and beam. */
#include "support/fixtures.h"

#include <string.h>

void add_common_ops(sxl_elements *line) {
  add(line, "Drift length=0.1 model=exact;"
            "Multipole knl=1e-3 hxl=1e-3 length=0.5;"
            "Multipole knl=0,1e-3; Multipole knl=0,0,0.3;"
            "Multipole knl=0,0,0,2; Multipole knl=0,0,0,0,30;"
            "Multipole knl=1e-6,0,0.1,20 ksl=0,1e-4,0.1 shift_x=1e-4 rot_s_rad=0.01;"
            "Multipole knl=1e-3,1e-3 ksl=0,1e-4 hxl=1e-3 length=0.5;"
            "DipoleEdge k=0.01 e1=0.1 hgap=0.02 fint=0.5;"
            "Drift length=0.1 model=expanded;"
            "Cavity voltage=2e4 frequency=2.1e7 lag=10 absolute_time=1;"
            "RFMultipole voltage=1e3 frequency=4e7 knl=1e-6,1e-4 ksl=1e-6 pn=20,70 ps=45;"
            "LimitEllipse a=0.042 b=0.036;"
            "LimitRacetrack min_x=-0.034 max_x=0.038 min_y=-0.04 max_y=0.04 a=0.02 b=0.015;"
            "LimitPolygon x_vertices=0.04,0.02,-0.03,-0.04,0,0.03 "
            "y_vertices=0,0.035,0.04,-0.02,-0.03,-0.04;"
            "Drift length=0.1 model=expanded");
}

void clear_absolute_time(sxl_elements *line, int64_t begin) {
  for (int64_t place = begin; place < places_in(line); ++place) {
    const char *name = NULL;
    const char *type = NULL;
    OK(sxl_elements_identify(line, place, &name, &type));
    if (strcmp(type, "Cavity") == 0) {
      change(line, "%s absolute_time=0", name);
    }
  }
}

void add_thick_ops(sxl_elements *line) {
  add(line,
      "Bend length=0.5 angle=0.02 k1=0.5 edge_entry_model=full edge_entry_angle=0.1 "
      "edge_entry_fint=0.5 edge_entry_hgap=0.02 rot_x_rad=1e-4 shift_s=1e-3;"
      "Quadrupole length=0.4 k1=-3 edge_exit_active=1;"
      "Bend length=0.4 angle=0.15 model=bend-kick-bend;"
      "Bend length=0.1 angle=0.002 k1=0.1 k2=1 model=rot-kick-rot-curved-field "
      "num_multipole_kicks=1 edge_entry_model=slopes-second-order edge_entry_angle=0.1 "
      "edge_entry_fint=0.5 edge_entry_hgap=0.02 edge_exit_model=second-order edge_exit_fint=0.5 "
      "edge_exit_hgap=0.02;"
      "CartesianBend length=0.1 angle=1e-3 k1=0.1 num_slices=1 integrator_order=2 "
      "edge_entry_integrals=1e-6,1e-4,1e-4,1e-4,1e-5,1e-3,0.01,1e-5;"
      "CartesianBend length=0.1 angle=-1e-3 k2=1 num_slices=1 integrator_order=2 edge_model=slopes;"
      "SlopeCoordinates; SlopeTaylorMap C=0,1e-6,0,0,0,0; SlopeCoordinates is_exit=1;"
      "UniformSolenoid length=0.2 ks=1.5;"
      "VariableSolenoid length=0.1 ks_profile=0.2,-0.4 x0=1e-3 knl=0,0.01 num_multipole_kicks=2;"
      "SplineBoris length=0.1 n_steps=2 bs=0,1,0.1,0,0.07 bx=0,0.01,0,0,1e-4 knl=0,0.01 "
      "by=0,0.01,0,0.02,1e-4,0.1,0,0.2,0,0.1;"
      "ThinSolenoid ksi=-0.02 ks=-0.1;"
      "RBend length_straight=0.4 angle=0.01 k1=2.5 model=mat-kick-mat;"
      "CrabCavity crab_voltage=1e3 frequency=4e8 length=0.1;"
      "ATElement PassMethod=QuadLinearFPass length=0.1 k1=0.5 I1a=1e-3 I1b=2e-3;"
      "ATElement PassMethod=DeltaQPass Dispersion=0.1 ChromX=1,5 Detuning=5,2 Alphac=0,1e-3;"
      "ATElement PassMethod=CrabCavityPass Voltages=1e3,2e3 Frequency=4e8 SigPhi=0.1 SigVV=0.1;"
      "ATElement PassMethod=VariableThinMPolePass AmplitudeA=1e-6,1e-4 FrequencyA=1e8 Sinmax=0.5;"
      "ATElement PassMethod=VariableThinMPolePass Mode=3 AmplitudeB=1e-6 FuncB=1,-2,3 "
      "TinterpolateB=0,1e-9,3e-9;"
      "Wire current=10 L_phy=1 L_int=2 xma=0.3;"
      "Elens current=1 voltage=1e4 elens_length=1 inner_radius=2e-3 outer_radius=6e-3;"
      "NonLinearLens knll=1e-5 cnll=0.05;"
      "ElectrostaticSeparator length=0.1 ex_l=2e3 ey_l=-1e3;"
      "ElectrostaticSeparator ex_l=-2e3 ey_l=1e3;"
      "TriCubicInterpolatedFieldMap map nx=3 dx=0.006 y_min=-0.1 dy=0.2 z_min=-20 dz=40 mirror_x=1 "
      "phi=0,1,5,2,2,7,1,3,4,0,2,9;"
      "ElectronCloud fieldmap=map length=1e-7 dipolar_py_kick=1e-7;"
      "KickMapTable kicks x=-0.2,1e-3,4e-3,0.2 y=-0.2,0.2 xkick=3,0,1,-3,2,1,0,-2 "
      "ykick=1,2,3,4,-1,-2,-3,-4 ykick1=0,1e-3,0,0,0,0,2e-3,0;"
      "KickMap table=kicks length=0.1 rigidity=500 num_slices=2;"
      "Wiggler length=0.04 period=0.02 peak_field=0.1 rigidity=10 steps_per_period=3;"
      "Wiggler length=0.2 period=0.2 peak_field=1 rigidity=10 steps_per_period=3 "
      "integrator_order=2 by_harmonics=1,0.75,1.25,1,0 bx_harmonics=0.5,1,0,1,1;"
      "ReferenceEnergyIncrease Delta_p0c=1e3;"
      "SecondOrderTaylorMap k=1e-6,0,0,0,0,0;"
      "LineSegmentMap qx=0.01 dqx=0.1 det_xx=5 dx=0.01 qs=0.01 bets=2 energy_increment=1e3;"
      "LineSegmentMap length=1 voltage_rf=1e3 frequency_rf=1e8;"
      "LongitudinalLimitRect max_pzeta=7e-3");
}

void add_beam_field_ops(sxl_elements *line) {
  static const char *const profiles[] = {"profile=coasting sigma_y=0.01",
                                         "sigma_z=0.5 sigma_y=0.004 z_max=0.8",
                                         "sigma_z=0.3 sigma_y=0.02 q_parameter=0.4 mean_x=1e-3",
                                         "profile=tabulated sigma_y=0.009 density_name=even",
                                         "profile=tabulated sigma_y=0.011 density_name=uneven"};
  OK(sxl_elements_define(line, "LineDensity", "even"));
  OK(sxl_elements_define(line, "LineDensity", "uneven"));
  change(line, "even zeta=-0.75,-0.25,0.25,0.75 density=0,1,1,0;"
               "uneven zeta=-0.9,-0.2,0,0.1,0.7 density=0,1,2,1,0 interpolation=cubic");
  for (int i = 0; i < COUNT_OF(profiles); ++i) {
    add(line,
        "SpaceChargeBiGaussian length=1 number_of_particles=1e9 sigma_x=0.01 %s; Drift length=0.2 "
        "model=expanded",
        profiles[i]);
  }
  add(line, "BeamBeamBiGaussian2D other_beam_q0=-1 other_beam_num_particles=1e11 "
            "other_beam_Sigma_11=1e-4 other_beam_Sigma_13=2e-5 other_beam_Sigma_33=3e-4;"
            "BeamBeamBiGaussian3D other_beam_q0=1 phi=0.01 alpha=1 post_subtract_px=1e-6 "
            "slices_other_beam_num_particles=1e11,1e11 slices_other_beam_zeta_center=0.1,0 "
            "slices_other_beam_Sigma_11=1e-4 slices_other_beam_Sigma_33=1e-4 "
            "slices_other_beam_Sigma_14=1e-5,0 slices_other_beam_Sigma_22=1e-4 "
            "slices_other_beam_Sigma_44=2e-4,1e-4");
}

sxl_elements *busy_ring(void) {
  enum { CELLS = 280 };
  sxl_elements *ring = line_of("Marker start");
  OK(sxl_elements_set_option(ring, "global_limit", 0.05));
  for (int cell = 0; cell < CELLS; ++cell) {
    for (int sign = -1; sign <= 1; sign += 2) {
      add(ring,
          "Multipole knl=0,%a; Drift length=1 model=expanded; Multipole knl=2e-3 hxl=2e-3 length=1;"
          "Drift length=0.5 model=expanded; Marker; Drift length=0.5 model=expanded; Multipole "
          "knl=0,0,%a;"
          "Multipole knl=0,0,0,3,50 ksl=0,%a",
          sign * 0.3 + 2e-3 * noise(cell), sign * 0.05, 1e-3 * noise(CELLS + cell));
    }
    if (cell % 100 == 60) {
      add_common_ops(ring);
    }
  }
  return ring;
}

static void draw(sxl_particles *beam, int64_t index, int64_t id) {
  static const point sizes = {{0.03, 4e-3, 0.03, 4e-3, 1.0, 2e-3}};
  const uint64_t key = 16 * (uint64_t)id;
  /* The first particles are small, so that the smallest beams are not lost at once. */
  const double scale = id % 4 == 0 ? 0.2 : 1.0;
  for (int axis = 0; axis < 6; ++axis) {
    set_real(beam, axis_names[axis], index, scale * sizes.axis[axis] * noise(key + axis));
  }
  set_integer(beam, "particle_id", index, id);
  set_real(beam, "weight", index, 2.0 + noise(key + 6));
  set_real(beam, "charge_ratio", index, 1.0 + 1e-3 * noise(key + 7));
  if (id % 8 == 4) {
    /* So slow that a cavity may stop it. */
    set_real(beam, "p0c", index, 7e6 + 4e6 * noise(key + 8));
  }
}

sxl_particles *busy_beam(int64_t count, const int64_t *ids) {
  sxl_particles *beam = beam_of(PROTONS, count, NULL);
  for (int64_t i = 0; i < count; ++i) {
    draw(beam, i, ids != NULL ? ids[i] : i);
  }
  return beam;
}
