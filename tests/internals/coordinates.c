/* Derivatives by the coordinates, for every kind of op: jets against tracking, against differences,
 * against tapes, and between instruction sets. */
#include "internals/curves.h"

#define OP_NAME(kind, map) [OP_##kind] = #kind,
static const char *const op_names[OP_KINDS] = {
    SXL_COUNTED_OPS(OP_NAME) SXL_LIGHT_OPS(OP_NAME) SXL_THICK_OPS(OP_NAME) SXL_BEAM_OPS(OP_NAME)
        SXL_CANONICAL_OPS(OP_NAME) SXL_BATCH_OPS(OP_NAME)};

static const point starts[] = {{.x = 0.0}, {{1.3e-3, -0.7e-4, -0.9e-3, 1.1e-4, 0.021, 0.8e-3}}};

static point direction_of(uint64_t key) {
  point direction;
  for (int i = 0; i < N; ++i) {
    direction.axis[i] = beam_sizes.axis[i] * noise(N * key + (uint64_t)i);
  }
  return direction;
}

static point along(point sum, double t, point term) {
  for (int i = 0; i < N; ++i) {
    sum.axis[i] += t * term.axis[i];
  }
  return sum;
}

static point point_in(const struct sxl_jet *jet, int term) {
  point found;
  memcpy(found.axis, jet->point[term], sizeof found.axis);
  return found;
}

static point applied(const struct sxl_jet *jet, int term, point vector) {
  point image = {.x = 0.0};
  for (int i = 0; i < N * N; ++i) {
    image.axis[i / N] += jet->matrix[term][i / N][i % N] * vector.axis[i % N];
  }
  return image;
}

static struct sxl_jet advanced(const struct sxl_flow *flow, point start, point direction,
                               int terms) {
  struct sxl_jet jet = jet_at(flow, start);
  jet.terms = terms;
  memcpy(jet.point[1], direction.axis, sizeof direction.axis);
  OK(sxl_jet_advance(flow, 0, flow->code->count, &jet));
  return jet;
}

static void expect_same_bits(const void *a, const void *b, size_t size, const char *what) {
  if (memcmp(a, b, size) != 0) {
    FAIL("%s differ in their bits", what);
  }
}

static bool tracks(const struct sxl_flow *flow, point start, point *end) {
  const struct sxl_reference reference = flow->line->reference;
  const struct species species = {"", reference.p0c, reference.mass0, reference.q0, 1.0, 1.0};
  sxl_particles *beam = BEAM(&species, start);
  sxl_job *job = job_on(reference_backend(), (sxl_elements *)flow->line, beam);
  OK(sxl_job_set_option(job, "coasting", flow->coasting));
  OK(sxl_job_track(job, 1));
  *end = point_of(beam, 0);
  return integer_of(beam, "state", 0) > 0;
}

/* The terms of a tape along sums of two directions give the mixed terms of a jet. */
static void compare_with_tape(const struct sxl_flow *flow, point start, point direction,
                              const struct sxl_jet *jet) {
  const point other = direction_of(1);
  const point directions[] = {direction, other, along(direction, 1.0, other),
                              along(direction, -1.0, other)};
  struct expansion found[COUNT_OF(directions)];
  for (int i = 0; i < COUNT_OF(directions); ++i) {
    OK(expand_curve(flow, (struct curve){.start = start, .direction = directions[i]}, 3,
                    &found[i]));
  }
  expect_same_bits(found[0].terms[0].axis, jet->point[0], sizeof jet->point[0], "tape and jet");
  const point zero = {.x = 0.0};
  const point mixed[] = {found[1].terms[1],
                         along(zero, 0.5, along(found[2].terms[2], -1.0, found[3].terms[2])),
                         along(along(zero, -1.0, found[1].terms[3]), 0.5,
                               along(found[2].terms[3], -1.0, found[3].terms[3]))};
  const double tolerance = 1e-13 * (1.0 + size_of(found[2].terms[1]) + size_of(found[2].terms[3]));
  for (int k = 0; k < SXL_JET_TERMS; ++k) {
    EXPECT_NEAR(distance(point_in(jet, k), found[0].terms[k]), 0.0, tolerance);
    EXPECT_NEAR(distance(applied(jet, k, other), mixed[k]), 0.0, tolerance);
  }
}

struct ray_of_starts {
  const struct sxl_flow *flow;
  point start, direction;
};

static bool pass_along(void *context, double t, point *end) {
  const struct ray_of_starts *ray = context;
  return pass(ray->flow, along(ray->start, t, ray->direction), end);
}

/* Gives false if the particle is lost, or if the map has a kink or a jump nearby. */
static bool check_derivatives(struct sxl_flow flow, point start, point direction) {
  point end;
  point tracked;
  const bool survives = pass(&flow, start, &end);
  if (flow.code->collective == NULL && flow.code->emitting_element == NULL) {
    EXPECT_EQUAL(survives, tracks(&flow, start, &tracked));
    expect_same_bits(&end, &tracked, survives ? sizeof end : 0, "jet and tracking");
  }
  if (!survives) {
    return false;
  }
  struct sxl_jet jets[2];
  for (int i = 0; i < 2; ++i) {
    const int terms = i == 0 ? 1 : SXL_JET_TERMS;
    flow.portable = true;
    const struct sxl_jet portable = advanced(&flow, start, direction, terms);
    flow.portable = false;
    jets[i] = advanced(&flow, start, direction, terms);
    expect_same_bits(&portable, &jets[i], sizeof portable, "the instruction sets");
    expect_same_bits(jets[i].point[0], &end, sizeof end, "the kinds of jet");
  }
  const point slope = point_in(&jets[1], 1);
  EXPECT_NEAR(distance(applied(&jets[0], 0, direction), slope), 0.0, 1e-13 * size_of(slope));
  compare_with_tape(&flow, start, direction, &jets[1]);

  struct ray_of_starts ray = {&flow, start, direction};
  struct differences found;
  if (!take_differences(pass_along, &ray, 0x1p-7, &found) || found.errors[1] > 1e-10 ||
      found.errors[2] > 1e-8) {
    return false;
  }
  const double size = 1.0 + size_of(end) + size_of(slope);
  EXPECT_NEAR(distance(slope, found.terms[1]), 0.0, 1e-10 * size);
  EXPECT_NEAR(distance(point_in(&jets[1], 2), found.terms[2]), 0.0, 1e-8 * size);
  return true;
}

HOST_TEST(every_op_has_the_derivatives_of_its_differences_on_the_axis_and_off_it) {
  struct sxl_op_set confirmed[COUNT_OF(starts)] = {0};
  sxl_elements *line = NULL;
  for (int index = 0; sample_line(index, 6, &line); ++index) {
    for (int i = 0; i < COUNT_OF(starts); ++i) {
      const struct sxl_flow flow = flow_of(line);
      if (check_derivatives(flow, starts[i], direction_of((uint64_t)index + 2))) {
        sxl_op_set_add(&confirmed[i], &flow.code->used_ops);
      }
    }
  }
  line = line_of("Marker");
  for (int i = 0; i < 100; ++i) {
    add(line, "Drift length=0.01");
  }
  for (int i = 0; i < COUNT_OF(starts); ++i) {
    const struct sxl_flow flow = flow_of(line);
    context("a line that screens the global limit");
    ck_assert(check_derivatives(flow, starts[i], direction_of(0)));
    sxl_op_set_add(&confirmed[i], &flow.code->used_ops);
    for (int kind = OP_END + 1; kind < OP_KINDS; ++kind) {
      /* Only a ramp has that op, and what follows the turn has no derivatives. */
      if (kind != OP_ADVANCE && !sxl_op_set_has(&confirmed[i], kind)) {
        FAIL("no line confirms the op %s at start %d", op_names[kind], i);
      }
    }
  }
}

HOST_TEST(photons_change_no_derivative_on_the_axis_of_a_quadrupole) {
  point slopes[2];
  for (int radiates = 0; radiates < 2; ++radiates) {
    sxl_elements *line = line_of("Multipole knl=0,0.1 length=0.5 radiation_flag=2");
    OK(sxl_elements_set_reference(line, 3e9, 510998.95, -1.0));
    OK(sxl_elements_set_option(line, "radiation", radiates));
    const struct sxl_flow flow = flow_of(line);
    ck_assert(sxl_op_set_has(&flow.code->used_ops, OP_QUANTUM_RADIATION) == (radiates != 0));
    const struct sxl_jet jet = advanced(&flow, (point){.x = 0.0}, direction_of(0), SXL_JET_TERMS);
    slopes[radiates] = point_in(&jet, 1);
  }
  EXPECT_NEAR(distance(slopes[0], slopes[1]), 0.0, 1e-14 * size_of(slopes[0]));
}

HOST_TEST(derivatives_follow_the_options_of_the_line_and_of_the_job) {
  static const char *const options[] = {"freeze_zeta", "freeze_energy", "speed_of_light", NULL};
  for (int i = 0; i < COUNT_OF(options); ++i) {
    context("%s", options[i] != NULL ? options[i] : "coasting");
    sxl_elements *line =
        line_of("Bend length=1 angle=0.05 k1=0.1; Cavity voltage=1e6 frequency=1e8 lag=30;"
                "ReferenceEnergyIncrease Delta_p0c=1e6; Sextupole length=0.3 k2=20");
    OK(sxl_elements_set_reference(line, 2e9, 938e6, 1.0));
    OK(options[i] != NULL ? sxl_elements_set_option(line, options[i], 1) : SXL_OK);
    struct sxl_flow flow = flow_of(line);
    flow.coasting = options[i] == NULL;
    ck_assert(check_derivatives(flow, starts[1], direction_of(0)));
  }
}
