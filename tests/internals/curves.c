#include "internals/curves.h"

#include "support/random_lines.h"

const point beam_sizes = {{1e-3, 1e-4, 1e-3, 1e-4, 0.03, 1e-3}};

static struct sxl_code code;
static sxl_elements *compiled;
static struct sxl_step_tape tape;

__attribute__((destructor)) static void free_code(void) {
  sxl_code_free(&code);
  sxl_elements_release(compiled);
  sxl_step_tape_free(&tape);
}

bool compiles(const sxl_elements *line) {
  if (line != compiled) {
    free_code();
    compiled = (sxl_elements *)line;
    sxl_elements_retain(compiled);
    if (line->reference.p0c == 0.0) {
      OK(sxl_elements_set_reference(compiled, PROTONS->p0c, PROTONS->mass0, PROTONS->q0));
    }
  }
  return sxl_code_update(&code, line) == SXL_OK;
}

struct sxl_flow flow_of(const sxl_elements *line) {
  if (!compiles(line)) {
    FAIL("%s", sxl_error_message());
  }
  return (struct sxl_flow){.line = line, .code = &code};
}

struct sxl_jet jet_at(const struct sxl_flow *flow, point start) {
  struct sxl_jet jet = {.terms = 1, .columns = N, .p0c = flow->line->reference.p0c};
  for (int i = 0; i < N; ++i) {
    jet.point[0][i] = start.axis[i];
    jet.matrix[0][i][i] = 1.0;
  }
  return jet;
}

bool pass(const struct sxl_flow *flow, point start, point *end) {
  struct sxl_jet jet = jet_at(flow, start);
  jet.columns = 1;
  const int32_t status = sxl_jet_advance(flow, 0, flow->code->count, &jet);
  memcpy(end->axis, jet.point[0], sizeof end->axis);
  return status == SXL_OK;
}

double distance(point a, point b) {
  double most = 0.0;
  for (int i = 0; i < N; ++i) {
    const double gap = fabs(a.axis[i] - b.axis[i]) / beam_sizes.axis[i];
    most = gap > most || isnan(gap) ? gap : most;
  }
  return most;
}

double size_of(point a) {
  return distance(a, (point){.x = 0.0});
}

/* ---- Tapes, on series in one variable ------------------------------------------------------- */

struct series {
  double at[MOST_ORDER + 1];
};

static struct series product(const struct series *a, const struct series *b, int order) {
  struct series result = {{0}};
  for (int i = 0; i <= order; ++i) {
    for (int j = 0; i + j <= order; ++j) {
      result.at[i + j] += a->at[i] * b->at[j];
    }
  }
  return result;
}

static struct series composed(enum sxl_node_kind kind, struct series argument, int order) {
  double coefficients[MOST_ORDER + 1];
  sxl_expand_function(kind, argument.at[0], order, coefficients);
  argument.at[0] = 0.0;
  struct series sum = {{0}};
  for (int k = order; k >= 0; --k) {
    sum = product(&sum, &argument, order);
    sum.at[0] = coefficients[k];
  }
  return sum;
}

static struct series evaluate(const struct sxl_node *node, const struct series *all, int order) {
  static const struct series zero = {{0}};
  const struct series *a = node->arguments[0] != SXL_NONE ? &all[node->arguments[0]] : &zero;
  const struct series *b = node->arguments[1] != SXL_NONE ? &all[node->arguments[1]] : &zero;
  const struct series *c = node->arguments[2] != SXL_NONE ? &all[node->arguments[2]] : &zero;
  if (node->kind >= NODE_ROOT) {
    return composed(node->kind, *a, order);
  }
  struct series result = node->kind == NODE_PRODUCT ? product(a, b, order) : *a;
  for (int k = 0; k <= order; ++k) {
    result.at[k] = node->kind == NODE_SUM
                       ? node->factors[0] * a->at[k] + node->factors[1] * b->at[k]
                       : result.at[k] + c->at[k];
    for (int j = 1; node->kind == NODE_QUOTIENT && j <= k; ++j) {
      result.at[k] -= b->at[j] * result.at[k - j];
    }
    result.at[k] /= node->kind == NODE_QUOTIENT ? b->at[0] : 1.0;
  }
  return result;
}

static void evaluate_tape(struct curve curve, int order, struct expansion *expansion) {
  struct series *all = calloc((size_t)tape.count, sizeof *all);
  for (int64_t i = 0; i < tape.count; ++i) {
    const struct sxl_node *node = &tape.nodes[i];
    for (int j = 0; j < 3; ++j) {
      if (node->arguments[j] != SXL_NONE &&
          (node->arguments[j] >= i || tape.nodes[node->arguments[j]].last_use < i)) {
        FAIL("node %" PRId64 " reads one that is not alive", i);
      }
    }
    for (int k = 1; i < N && k <= order; ++k) {
      all[i].at[k] = expansion->terms[k].axis[i];
    }
    if (i >= tape.inputs) {
      all[i] = evaluate(node, all, order);
    } else if (i >= N) {
      all[i].at[1] = curve.rates[i - N];
    }
    all[i].at[0] = node->value;
  }
  for (int i = 0; i < N; ++i) {
    for (int k = 0; k <= order; ++k) {
      expansion->terms[k].axis[i] = all[tape.outputs[i]].at[k];
    }
  }
  free(all);
}

int32_t expand_curve(const struct sxl_flow *flow, struct curve curve, int order,
                     struct expansion *found) {
  struct sxl_recorded_particle particle = {.point[FIELD_P0C] = flow->line->reference.p0c};
  memcpy(particle.point, curve.start.axis, sizeof curve.start.axis);
  *found = (struct expansion){{curve.start, curve.direction}};
  while (particle.place < flow->code->count) {
    SXL_TRY(curve.count > 0
                ? sxl_record_varied(flow, curve.varied, curve.count, order, &particle, &tape)
                : sxl_record_step(flow, flow->code->count, &particle, &tape));
    evaluate_tape(curve, order, found);
  }
  memcpy(found->terms[0].axis, particle.point, sizeof found->terms[0].axis);
  return SXL_OK;
}

/* ---- Differences ---------------------------------------------------------------------------- */

bool take_differences(curve_function *function, void *context, double step,
                      struct differences *found) {
  enum { REACH = 4 };
  static const double weights[2][REACH] = {{8.0 / 5, -4.0 / 5, 8.0 / 35, -1.0 / 35},
                                           {3.0 / 2, -3.0 / 5, 1.0 / 10, 0.0}};
  point estimates[2][3] = {{{.x = 0.0}}};
  if (!function(context, 0.0, &found->terms[0])) {
    return false;
  }
  for (int n = 1; n <= REACH; ++n) {
    point ahead, behind;
    const double t = n * step;
    if (!function(context, t, &ahead) || !function(context, -t, &behind)) {
      return false;
    }
    for (int i = 0; i < N; ++i) {
      const double rise = ahead.axis[i] - found->terms[0].axis[i];
      const double fall = behind.axis[i] - found->terms[0].axis[i];
      for (int rule = 0; rule < 2; ++rule) {
        estimates[rule][1].axis[i] += weights[rule][n - 1] * (rise - fall) / (2.0 * t);
        estimates[rule][2].axis[i] += weights[rule][n - 1] * (rise + fall) / (2.0 * t * t);
      }
    }
  }
  for (int k = 1; k <= 2; ++k) {
    found->terms[k] = estimates[0][k];
    found->errors[k] = distance(estimates[0][k], estimates[1][k]);
  }
  return true;
}

/* ---- Lines ---------------------------------------------------------------------------------- */

/* What random draws seldom reach, or never: round beams, solid lenses, and forms of radiation. */
static const char *const rare_lines[] = {
    "Multipole knl=1e-3 hxl=1e-3 length=0.5",
    "Multipole knl=0,0,0,20",
    "Multipole knl=0,0,0,0,3e4",
    "Multipole knl=1e-3,1e-2 ksl=0,1e-3 hxl=1e-3 length=0.5",
    "Bend length=1 angle=0.3 model=rot-kick-rot num_multipole_kicks=1",
    "Bend length=1 angle=0.95 model=bend-kick-bend",
    "Quadrupole length=2 k1=1.5",
    "UserElement parameters=3",
    "CartesianBend length=0.1 angle=1e-3 k1=0.1 num_slices=1 integrator_order=2 "
    "edge_entry_integrals=1e-6,1e-4,1e-4,1e-4,1e-5,1e-3,0.01,1e-5",
    "CartesianBend length=0.1 angle=-1e-3 k2=1 num_slices=1 integrator_order=2 edge_model=slopes",
    "Bend length=0.1 angle=0.002 k1=0.1 k2=1 model=rot-kick-rot-curved-field num_multipole_kicks=1 "
    "edge_entry_model=slopes-second-order edge_entry_angle=0.1 edge_entry_fint=0.5 "
    "edge_entry_hgap=0.02 edge_exit_model=second-order edge_exit_fint=0.5 edge_exit_hgap=0.02",
    "Elens current=1 voltage=1e4 elens_length=1 inner_radius=0 outer_radius=6e-3",
    "SpaceChargeBiGaussian length=1 number_of_particles=1e11 sigma_x=2e-3 sigma_y=2e-3 sigma_z=0.1",
    "BeamBeamBiGaussian2D other_beam_q0=-1 other_beam_num_particles=1e11 other_beam_Sigma_11=1e-5 "
    "other_beam_Sigma_33=1e-7",
    "BeamBeamBiGaussian3D other_beam_q0=1 phi=0.01 alpha=1 "
    "slices_other_beam_num_particles=1e11,1e11 "
    "slices_other_beam_zeta_center=0.1,0 slices_other_beam_Sigma_11=4e-6 "
    "slices_other_beam_Sigma_33=4e-6 slices_other_beam_Sigma_14=1e-6,0 "
    "slices_other_beam_Sigma_22=1e-5 slices_other_beam_Sigma_44=2e-5,1e-5",
    "ATElement PassMethod=BndMPoleSymplectic4Pass length=0.4 BendingAngle=0.02 PolynomB=0,0.1 "
    "EntranceAngle=0.01 FullGap=0.04 FringeInt1=0.5 FringeQuadEntrance=1 radiation_flag=1",
    "ATElement PassMethod=StrMPoleSymplectic4Pass length=0.4 PolynomB=0,1.7 radiation_flag=1",
    "ATElement PassMethod=StrMPoleSymplectic4Pass length=0.3 PolynomB=0.01,0.2,20 PolynomA=0,0.1 "
    "radiation_flag=1",
    "ATElement PassMethod=BndMPoleSymplectic4E2Pass length=0.4 BendingAngle=0.02 PolynomB=0,0.1",
    "ATElement PassMethod=ExactSectorBendPass length=0.4 BendingAngle=0.02 gK=0.01 NumIntSteps=1",
    "VariableSolenoid length=0.1 ks_profile=0.2,-0.4 x0=1e-3 knl=0,0.01 num_multipole_kicks=2 "
    "radiation_flag=1",
    "Bend length=1 angle=0.05 k1=0.1 radiation_flag=1 num_multipole_kicks=2",
    "Bend length=1 angle=0.05 radiation_flag=2",
    "Wiggler length=0.2 period=0.2 peak_field=1 rigidity=10 steps_per_period=3 radiation_flag=1"};

static const char *const at_recipes[] = {"plain", "thin",     "linear",   "fringed", "detuning",
                                         "crab",  "variable", "solenoid", "wiggler", "matrix",
                                         "loss",  "noise",    "bend"};

bool sample_line(int index, int draws, sxl_elements **line) {
  if (index < COUNT_OF(rare_lines)) {
    *line = line_of("%s", rare_lines[index]);
    OK(sxl_elements_set_reference(*line, 3e9, 510998.95, -1.0));
    OK(sxl_elements_set_option(*line, "radiation",
                               strstr(rare_lines[index], "radiation_flag") != NULL));
    give_functions(*line);
    context("%s", rare_lines[index]);
    return true;
  }
  const int kind = (index - COUNT_OF(rare_lines)) / draws;
  if (kind >= TYPE_COUNT + COUNT_OF(at_recipes)) {
    return false;
  }
  struct draft draft = begin_draft((uint64_t)index);
  *line = draft.line;
  if (kind >= TYPE_COUNT) {
    const char *recipe = text_of("ATElement:%s", at_recipes[kind - TYPE_COUNT]);
    context("line %d, %s", index, recipe);
    add(*line, "ATElement element");
    draw_attributes(&draft, "element", recipe_for(recipe));
    return true;
  }
  sxl_table *types = NULL;
  OK(sxl_types_list(&types));
  const char *type = text_in(KEEP(types), "name", kind);
  context("line %d, %s", index, type);
  const int traits = sxl_type_named(type)->traits;
  if (strcmp(type, "Drive") != 0 && !(traits & (MONITOR | COLLECTIVE))) {
    add_random_element(&draft, type);
  }
  if (strcmp(type, "SimpleThinBend") == 0) {
    OK(sxl_elements_set_option(*line, "radiation", 0));
  }
  give_functions(*line);
  return true;
}
