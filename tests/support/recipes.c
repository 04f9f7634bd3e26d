/* Random attributes for each type of element. Any one of a recipe's words may be drawn again. */
#include "config.h"

#include "support/random_lines.h"

#include <stdlib.h>
#include <string.h>

#define SHIFTED " ?shift_x=~2e-4 ?shift_y=0|~2e-4 ?rot_s_rad=0|~0.1"
#define MISALIGNED \
  SHIFTED " ?shift_s=0|0|~1e-3 ?rot_x_rad=0|0|~1e-4 ?rot_y_rad=0|0|~1e-4" \
          " ?rot_s_rad_no_frame=0|0|~1e-3 ?rot_shift_anchor=0|~0.1"
#define STRENGTHS "=~1e-5|0,~0.03|0,0,~2|0,0,0,~300|~1e-5,~0.01,~1,~100,~1e4,~1e6"
#define FIELD " ?knl" STRENGTHS " ?ksl" STRENGTHS
#define BODY \
  " ?integrator=* ?num_multipole_kicks=0|1|2|5 ?radiation_flag=0|1|2 ?delta_taper=~1e-3" FIELD
#define STRAIGHT \
  " length=0.1:0.4 ?model=* ?edge_entry_active=0|1 ?edge_exit_active=0|1 ?knl_rel=0,0,~0.1" \
  " ?main_is_skew=0|1" BODY MISALIGNED
#define FACE(side) \
  " ?edge_" side "_model=* ?edge_" side "_angle=~0.05 ?edge_" side "_fint=0:0.6" \
  " ?edge_" side "_hgap=0:0.03 ?edge_" side "_active=0|1"
#define DIPOLE " angle=~4e-3 ?k1=~0.1 ?k2=~2 ?model=*" FACE("entry") FACE("exit") BODY SHIFTED
#define WAVE " frequency=1e7:1e8 ?lag=~180 ?phase=~3 ?absolute_time=0|1"
#define RF_BODY " ?length=0|0.1:0.3 ?model=* ?integrator=* ?num_kicks=0|1|3 ?phase_taper=~0.1"
#define RECTANGLE " min_x=-0.02:-0.008 max_x=0.008:0.02 min_y=-0.02:-0.008 max_y=0.008:0.02"
#define ELLIPSE " a=0.01:0.03 b=0.01:0.03"
#define NEARLY_ONE "0.999:1.001"
#define AT_SURROUNDINGS " ?T1=~1e-5*6 ?EApertures=0.01:0.03*2"
#define MATRIX_ROW NEARLY_ONE ",~1e-4*6,"
#define MATRIX MATRIX_ROW MATRIX_ROW MATRIX_ROW MATRIX_ROW MATRIX_ROW NEARLY_ONE
#define BUNCHED " zeta_range=-2,2 circumference=100 max_outside=1"
#define SLICED BUNCHED " num_slices=1|5 ?method=*"
#define SAMPLING " ?start=0|1 ?stride=1|2"

static const struct {
  const char *type, *recipe;
} recipes[] = {
    {"Marker", ""},
    {"Replica", ""},
    {"Drift", "length=0|0.05:0.5|0.25 ?model=*"},
    {"DriftExact", "length=~0.4"},
    {"Device", "length=0.1:0.4 ?model=*" MISALIGNED},
    {"Multipole", "length=0.1:0.3 ?hxl=0|0|~2e-3 ?isthick=0|0|1 ?model=*" BODY SHIFTED},
    {"Bend", "length=0.2:0.5" DIPOLE},
    {"RBend", "length_straight=0.2:0.5 ?rbend_model=* ?rbend_shift=~1e-4" DIPOLE},
    {"Quadrupole", "k1=~0.2 ?k1s=~0.05" STRAIGHT},
    {"Sextupole", "k2=~10 ?k2s=~3" STRAIGHT},
    {"Octupole", "k3=~1e3 ?k3s=~300" STRAIGHT},
    {"Magnet", "length=0.2:0.5 ?k0s=~1e-4 ?k1s=~0.05 ?k2s=~3 ?k3=~300 ?k3s=~300" DIPOLE},
    {"UniformSolenoid", "ks=~0.3 length=0.1:0.4 ?x0=~1e-3 ?y0=~1e-3" BODY MISALIGNED},
    {"Solenoid", "ks=~0.3 length=0.1:0.4" MISALIGNED},
    {"VariableSolenoid", "ks_profile=~0.3*2 length=0.1:0.4 ?x0=~1e-3 ?y0=~1e-3" BODY MISALIGNED},
    {"SplineBoris", "length=0.1:0.4 ?bs=~1e-9p*5 ?bx=~1e-13p*5|~1e-13p*10 by=~1e-13p*5|~1e-13p*35"
                    " ?scale_b=0|~2 n_steps=1|2|5 ?shift_x=~2e-4 ?radiation_flag=0|1|2" FIELD},
    {"SimpleThinBend", "knl=~1e-4 hxl=~1e-4 length=0.1:1"},
    {"SimpleThinQuadrupole", "knl=0,~0.03"},
    {"DipoleEdge",
     "k=~0.02 e1=~0.1 ?e1_fd=~0.01 ?hgap=0:0.03 ?fint=0:0.6 ?model=* ?side=*" SHIFTED},
    {"MultipoleEdge", "kn=0,~0.3,~5 ?ks=0,~0.1 ?is_exit=0|1" MISALIGNED},
    {"MagnetEdge", "kn=~0.02,~0.3,~5 ?ks=0,~0.1 ?is_exit=0|1 ?model=* ?length=0|0.2:0.5"
                   " ?face_angle=~0.05 ?half_gap=0:0.03 ?fringe_integral=0:0.6" FIELD SHIFTED},
    {"DipoleFringe", "k=~0.02 ?hgap=0:0.03 ?fint=0:0.6" SHIFTED},
    {"Wedge", "angle=~1e-4 ?k=~0.02 ?k1=~0.3 ?quad_wedge_then_dip_wedge=0|1" SHIFTED},
    {"Cavity", "voltage=~1e-6p" WAVE RF_BODY MISALIGNED},
    {"CrabCavity", "crab_voltage=~1e-6p" WAVE RF_BODY MISALIGNED},
    {"RFMultipole", "voltage=~1e-6p ?pn=~90*2 ?phase_s=~2*3" WAVE FIELD MISALIGNED},
    {"Drive", "?values=~1e-5*3 ?period=0|2 amplitudes=~1e-5 tunes=0:0.5 ?noise=0:1e-6 ?seed=1|2"},
    {"Exciter", "samples=~1*5 sampling_frequency=1e5:1e7 frev=1e6:2e6 nduration=0|1000"
                " ?start_turn=0|1" FIELD SHIFTED},
    {"ACDipole", "volt=~1e-14p freq=0:0.5 ?lag=0:1 ramp=0,1,2,4|0,2,5,9 plane=* ?twiss_mode=0|1"
                 " ?eff_grad=~0.01" SHIFTED},
    {"Wire", "current=~1e-8p L_phy=0.5:1 L_int=1:2 xma=0.1:0.3 ?yma=~0.1" MISALIGNED},
    {"Elens", "current=~1e-2 voltage=5e3:1e4 elens_length=0:1 inner_radius=1e-3:2e-3"
              " outer_radius=3e-3:6e-3 ?residual_kick_x=~1e-7" SHIFTED},
    {"NonLinearLens", "knll=~1e-5 cnll=0.04:0.08" SHIFTED},
    {"ThinSolenoid", "ksi=~0.05 ?ks=~0.2" MISALIGNED},
    {"ElectrostaticSeparator", "?length=0.1:0.5 ex_l=~1e-6p ?ey_l=~1e-6p" MISALIGNED},
    {"SpaceChargeBiGaussian",
     "length=0:1 number_of_particles=0:1e6 sigma_x=2e-3:5e-3 sigma_y=2e-3:5e-3 ?mean_x=~1e-3"
     " ?profile=* sigma_z=0.1:0.5 ?q_parameter=1|0.2:1.4 ?z0=~0.05 ?z_max=0.1:1"
     " ?update_on_track=0|0|1"},
    {"LineDensity", "zeta=-0.9,-0.3:-0.1,0,0.1:0.3,0.8 density=0,0.5:2*3,0 ?interpolation=*"},
    {"BeamBeamBiGaussian2D",
     "other_beam_q0=1|-1 other_beam_num_particles=0:1e8 other_beam_Sigma_11=1e-5:3e-5"
     " other_beam_Sigma_33=1e-5:3e-5 ?other_beam_Sigma_13=~3e-6 ?other_beam_shift_x=~2e-3"
     " ?scale_strength=~1 ?post_subtract_py=~1e-7" SHIFTED},
    {"BeamBeamBiGaussian3D",
     "other_beam_q0=1|-1 phi=~0.01 alpha=~2 slices_other_beam_num_particles=0:1e8*2"
     " slices_other_beam_zeta_center=0:0.1,-0.1:0 slices_other_beam_Sigma_11=1e-5:3e-5"
     " slices_other_beam_Sigma_33=1e-5:3e-5*2 ?slices_other_beam_Sigma_22=0:1e-6"
     " ?slices_other_beam_Sigma_13=~3e-6 ?ref_shift_x=~1e-3 ?post_subtract_px=~1e-7" SHIFTED},
    {"Translation", "shift_x=~2e-4 ?shift_y=~2e-4 ?shift_s=~1e-2"},
    {"Rotation", "rot_x_rad=~5e-5 ?rot_y_rad=~5e-5 ?rot_s_rad=~0.3 ?seq=*"},
    {"Misalignment", "dx=~2e-4 ?dy=~2e-4 ?ds=~1e-3 ?theta=~1e-4 ?phi=~1e-4 ?psi=~1e-3 ?tilt=~0.1"
                     " ?anchor=0:0.3 ?length=0|0.2:0.5 ?angle=0|~0.01 h=0.01:0.05 ?is_exit=0|1"},
    {"TimeDelay", "shift_zeta=~0.01"},
    {"ZetaShift", "dzeta=~0.01"},
    {"XYShift", "dx=~2e-4 ?dy=~2e-4"},
    {"XRotation", "angle=~3e-3"},
    {"YRotation", "angle=~3e-3"},
    {"SRotation", "angle=~20"},
    {"ReferenceEnergyChange", "p0c=" NEARLY_ONE "p"},
    {"ReferenceEnergyIncrease", "Delta_p0c=~1e-4p"},
    {"ElectronCloud", "length=~1e-7 ?x_shift=~1e-3 ?dipolar_py_kick=~1e-7" SHIFTED},
    {"TriCubicInterpolatedFieldMap",
     "nx=3 x_min=-0.02 dx=0.02:0.03 y_min=-0.1 dy=0.2 z_min=-20 dz=40 phi=~5*12"},
    {"CartesianBend",
     "length=0.1:0.5 angle=0|0.01:0.05 ?k1=~0.3 ?k2=~1 ?kn=0,0,0,~50 ?knl=~1e-5 ?field_error=~1e-3"
     " num_slices=1|2 integrator_order=2|4|6 ?fit_strength=0|1 ?fit_offset=* ?edge_model=*"
     " ?edge_entry_integrals=~1e-5*8 ?edge_exit_knl=0,0,~0.1 ?radiation_flag=0|1|2" MISALIGNED},
    {"Wiggler", "length=0.2|0.4 period=0.2 peak_field=~1 rigidity=20:40 steps_per_period=0|3|4"
                " ?by_harmonics=1,0,1,1,~3|1,0.75,1.25,1,0,~0.1,0,3,3,~3 ?bx_harmonics=~1,1,0,1,~3"
                " ?integrator_order=2|4 ?pyat_radiation=0|1 ?radiation_flag=0|1|2"
                " ?delta_taper=~1e-3" MISALIGNED},
    {"KickMap", "?length=0|0.1:0.3 rigidity=5:10 ?field_factor=0|~1 ?num_slices=0|1|3" MISALIGNED},
    {"KickMapTable", "x=-0.03:-0.02,~0.01,0.02:0.03 y=-0.1,0.1 xkick=~1e-3*6 ykick=~1e-3*6"
                     " ?xkick1=~1e-4*6 ?ykick1=~1e-4*6"},
    {"HaloCut", "x_limit=2:4 ?py_limit=2:4 ?delta_limit=2:4 ?in_sigmas=0|1"},
    {"WakeResonator", "kind=longitudinal|dipolar_x|flat_vertical r=~1e6 q=0.3:30 f_r=1e7:1e9"
                      " ?num_turns=0|1|3" SLICED},
    {"WakeThickResistiveWall",
     "kind=longitudinal|circular radius=0.01:0.03 resistivity=0:1e-6 ?num_turns=0|1|3" SLICED},
    {"WakeFromTable", "time=0,1,100 ?longitudinal=~1*3 dipolar_xy=~1*3 units=headtail" SLICED},
    {"WakeFromImpedance",
     "kind=longitudinal|dipolar_y frequency=0,1e8,1e10 real=0,~1e3,0 ?imag=0,~1e3,0" SLICED},
    {"Wake", "resonator_kind=dipolar_y resonator_r=~1e6 resonator_q=1:9 resonator_f_r=1e8:1e9"
             " time=0,1e-8 units=SI ?quadrupolar_x=~1e15*2" SLICED},
    {"BeamLoading", "r=0:1e6 q=10:1e4 f_r=1e7:1e8 ?active=0|1 ?gain=0:0.1" SLICED},
    {"TransverseDamper",
     "gain_x=0:0.1 ?gain_y=0:0.1 ?delay=0|1 qx=0.1:0.4 qy=0.1:0.4 ?noise_x=0:1e-6" BUNCHED},
    {"Centring", "?centres_x=0|1 ?centres_py=0|1"},
    {"IntrabeamScattering", "scale_strength=0 ?coulomb_log=10:20"},
    {"SpaceChargeDirect", "length=0:1 softening=1e-4:1e-3 ?apply_z_kick=0|1"},
    {"SpaceCharge3D", "length=0:1 ?solver=* nx=4 ny=3|4 nz=3 x_range=-2,2"
                      " y_range=-2,2 z_range=-50,50 ?apply_z_kick=0|1"},
    {"FirstOrderTaylorMap", "?m0=~1e-5*6 m1=" MATRIX " ?length=~0.2" SHIFTED},
    {"SlopeCoordinates", "?is_exit=0|1"},
    {"SlopeTaylorMap", "?C=~1e-5*6 ?R=" MATRIX " ?T=~1e-4*216 ?length=~0.2" SHIFTED},
    {"SecondOrderTaylorMap", "?k=~1e-5*6 ?R=" MATRIX " T=~1e-4*216 ?length=~0.2" SHIFTED},
    {"LineSegmentMap",
     "length=0.1:1 qx=~0.01 qy=~0.01 ?dqx=~0.1 ?ddqy=~1 ?det_xx=~5 ?det_yx=~5 betx=8:12|8:12*2"
     " bety=8:12 ?alfx=~0.1*2 ?dx=~0.1 ?x_ref=~1e-4*2 longitudinal_mode=* qs=1e-4:0.01 bets=50:200"
     " momentum_compaction_factor=1e-4:1e-3 voltage_rf=1e-7:1e-6p frequency_rf=1e7:1e8"
     " ?energy_increment=~1e-6p damping_factors=" MATRIX " ?uncorrelated_rad_damping=0|1"
     " gauss_noise_matrix=~1e-6*36 ?correlated_gauss_noise=0|1" SHIFTED},
    {"ATElement", "PassMethod=StrMPoleSymplectic4Pass|BndMPoleSymplectic4Pass|ExactMultipolePass"
                  " length=0.1:0.4 PolynomB=0,~0.1,~2 ?PolynomA=~1e-5,~0.02 NumIntSteps=1|2|3"
                  " ?KickAngle=~1e-5*2 ?FringeQuadEntrance=0|1" AT_SURROUNDINGS},
    {"ATElement:plain",
     "PassMethod=IdentityPass|DriftPass|ExactDriftPass length=0.1:0.4" AT_SURROUNDINGS},
    {"ATElement:thin", "PassMethod=CorrectorPass|ThinMPolePass KickAngle=~1e-5*2" AT_SURROUNDINGS},
    {"ATElement:linear", "PassMethod=QuadLinearPass|BendLinearPass length=0.1:0.4 K=~0.1"},
    {"ATElement:fringed",
     "PassMethod=QuadLinearFPass length=0.1:0.4 k1=~0.1 ?I1a=~1e-3 ?I1b=~1e-3 ?shift_x=~2e-4"},
    {"ATElement:detuning", "PassMethod=DeltaQPass|DeltaQRadPass Beta=8:12*2 ?Alpha=~0.1*2"
                           " ?Dispersion=~0.1*4 ChromX=~0.1,~1 ?Detuning=~5*3 ?Alphac=0,~1e-3"},
    {"ATElement:crab", "PassMethod=CrabCavityPass length=0|0.1:0.3 Voltages=~1e-6p*2"
                       " Frequency=1e7:1e8 ?PhaseLag=~1 ?SigPhi=0|0.01 ?SigVV=0|0.01"},
    {"ATElement:variable",
     "PassMethod=VariableThinMPolePass Mode=0|1|2|3 AmplitudeB=~1e-5,~0.01 FrequencyB=1e7:1e8"
     " FuncB=~1*3 TinterpolateB=0,1e-8,3e-8 ?Periodic=0|1 ?Sinmax=0:1 ?Ramps=-1,1,2,4"},
    {"ATElement:solenoid", "PassMethod=SolenoidLinearPass length=0.1:0.4 K=~0.2"},
    {"ATElement:wiggler", "PassMethod=WiggLinearPass length=0.1:0.4 InvRho=~0.05"},
    {"ATElement:matrix", "PassMethod=Matrix66Pass|MatrixTijkPass M66=" MATRIX},
    {"ATElement:loss", "PassMethod=EnergyLossPass|SimpleRadiationPass EnergyLoss=0:1e-7p"},
    {"ATElement:noise", "PassMethod=QuantDiffPass Lmatp=~1e-7*36"},
    {"ATElement:bend",
     "PassMethod=BndMPoleSymplectic4Pass|BndMPoleSymplectic4E2Pass|BndStrMPoleSymplectic4Pass|"
     "ExactSectorBendPass|ExactRectBendPass|ExactRectangularBendPass length=0.1:0.4"
     " BendingAngle=~4e-3 ?PolynomB=0,~0.1 NumIntSteps=1|2 ?EntranceAngle=~2e-3 ?ExitAngle=~2e-3"
     " ?radiation_flag=0|1"},
    {"ATCavity", "length=0|0.1:0.3 Voltage=~1e-6p Frequency=1e7:1e8 ?TimeLag=~1 ?PhaseLag=~1"},
    {"LimitRect", RECTANGLE MISALIGNED},
    {"LimitEllipse", ELLIPSE SHIFTED},
    {"LimitRectEllipse", "max_x=0.008:0.02 max_y=0.008:0.02" ELLIPSE SHIFTED},
    {"LimitRacetrack", RECTANGLE " a=0:0.005 b=0:0.005" SHIFTED},
    {"LimitPolygon", "x_vertices=0.01:0.03,~0.005,-0.03:-0.01,~0.005"
                     " y_vertices=~0.005,0.01:0.03,~0.005,-0.03:-0.01" SHIFTED},
    {"LongitudinalLimitRect", "max_zeta=0.09:0.3 ?min_pzeta=-3e-3:-9e-4"},
    {"Foil", "areal_density=0:1e-6 ?max_x=~0.005"},
    {"Decay", "length=0:1"},
    {"UserElement", "parameters=~3 ?transverse=0|1" SHIFTED},
    {"Callback", SAMPLING},
    {"Monitor", "samples=1|3 ?rolling=0|1 ?moments=0|1 id_count=3|40" SAMPLING},
    {"ParticlesMonitor", "?start_at_turn=0|1 stop_at_turn=1|3 ?part_id_start=0|2 part_id_end=2|9"},
    {"BeamPositionMonitor", "stop_at_turn=1|3 ?sampling_frequency=1|2.5 ?num_particles=-1|5"},
    {"BeamSizeMonitor", "?start_at_turn=0|1 stop_at_turn=1|3 ?frev=1|0.5" SHIFTED},
    {"BeamProfileMonitor", "stop_at_turn=1|3 nx=3|8 ny=2|5 x_min=-4e-3 dx=1e-3:2e-3 dy=1e-3:2e-3"},
    {"BeamStatsMonitor", "?stop_at_turn=1|4 ?every_n_turns=1|2 ?stats=sigma_pzeta|nemitt_x "
                         "zeta_range=-0.1,0.1 num_slices=1|3 ?profile_y=-2e-3,2e-3,4"},
    {"LastTurnsMonitor", "n_last_turns=1|3 ?every_n_turns=1|2 num_particles=2|9"},
    {"MultiElementMonitor", "stop_at_turn=1|3 part_id_end=2|9 obs_names=a at_element_mapping=0*99"},
    {"Slice", "weight=0.25|0.1:0.5 ?slice_offset=0:0.05"}};

const char *recipe_for(const char *type) {
  for (int i = 0; i < COUNT_OF(recipes); ++i) {
    const bool is_slice = strcmp(recipes[i].type, "Slice") == 0 && strstr(type, "Slice") != NULL;
    if (is_slice || strcmp(recipes[i].type, type) == 0) {
      return recipes[i].recipe;
    }
  }
  FAIL("%s needs a recipe in tests/support/recipes.c", type);
}

static double fraction(struct draft *draft) {
  return 0.5 + 0.5 * noise(draft->throws++);
}

int64_t draw_below(struct draft *draft, int64_t count) {
  return (int64_t)(fraction(draft) * (double)count) % count;
}

/* Picks one entry, and overwrites `list`. */
static char *pick(struct draft *draft, char *list, const char *separator) {
  int64_t count = 1;
  for (const char *c = list; *c != '\0'; ++c) {
    count += *c == *separator;
  }
  for (int64_t skipped = draw_below(draft, count); skipped > 0; --skipped) {
    strsep(&list, separator);
  }
  return strsep(&list, separator);
}

static char *any_choice(struct draft *draft, const char *name, const char *attribute) {
  const char *type = NULL;
  sxl_table *attributes = NULL;
  OK(sxl_elements_get_type(draft->line, name, &type));
  OK(sxl_types_describe(type, &attributes));
  const int64_t row = row_of(KEEP(attributes), "name", attribute);
  return pick(draft, text_of("%s", text_in(attributes, "choices", row)), ",");
}

static double draw_number(struct draft *draft, const char *entry) {
  char *end = NULL;
  double number = strtod(entry + (*entry == '~'), &end);
  if (*entry == '~') {
    number = draw_below(draft, 6) == 0 ? 0.0 : number * noise(draft->throws++);
  } else if (*end == ':') {
    number += (strtod(end + 1, &end) - number) * fraction(draft);
  }
  return *end == 'p' ? number * draft->species->p0c : number;
}

static char *draw_numbers(struct draft *draft, char *entries) {
  double values[256];
  int count = 0;
  while (entries != NULL) {
    char *repeats = strsep(&entries, ",");
    const char *entry = strsep(&repeats, "*");
    for (long left = repeats != NULL ? strtol(repeats, NULL, 10) : 1; left > 0; --left) {
      values[count++] = draw_number(draft, entry);
    }
  }
  return list_of(values, count);
}

static const char *draw_word(struct draft *draft, const char *name, char *word) {
  const char *attribute = strsep(&word, "=");
  attribute += *attribute == '?';
  char *value = pick(draft, word, "|");
  if (*value == '*') {
    value = any_choice(draft, name, attribute);
  } else if (strchr("~-0123456789", *value) != NULL) {
    value = draw_numbers(draft, value);
  }
  const char *assignment = text_of("%s %s=%s", name, attribute, value);
  change(draft->line, "%s", assignment);
  return assignment;
}

void draw_attributes(struct draft *draft, const char *name, const char *recipe) {
  for (char *words = text_of("%s", recipe); words != NULL;) {
    char *word = strsep(&words, " ");
    if (*word != '\0' && (*word != '?' || draw_below(draft, 2) == 0)) {
      draw_word(draft, name, word);
    }
  }
}

const char *redraw_attribute(struct draft *draft, const char *name) {
  const char *type = NULL;
  OK(sxl_elements_get_type(draft->line, name, &type));
  const char *recipe = recipe_for(type);
  char *word = pick(draft, text_of("%s", recipe + (*recipe == ' ')), " ");
  return *word != '\0' ? draw_word(draft, name, word) : NULL;
}
