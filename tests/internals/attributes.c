/* Derivatives by attributes. */
#include "internals/curves.h"

#include "lattice/addresses.h"
#include "lattice/at_attributes.h"
#include "lattice/parents.h"

static const point start = {{1.3e-3, -0.7e-4, -0.9e-3, 1.1e-4, 0.021, 0.8e-3}};

static struct sxl_varied varied_in(const sxl_elements *line, int64_t place, const char *attribute) {
  struct sxl_address address;
  OK(sxl_address_parse(line, line->places[place], attribute, &address));
  return (struct sxl_varied){address.element, address.id, address.entry};
}

static bool set(sxl_elements *line, struct sxl_varied varied, double value) {
  struct sxl_element *element = (struct sxl_element *)varied.element;
  sxl_note_change(line, element, varied.id, true);
  return sxl_address_set((struct sxl_address){element, varied.id, varied.entry}, value) == SXL_OK &&
         compiles(line);
}

struct change {
  sxl_elements *line;
  struct curve curve;
  double values[4];
};

static bool pass_changed(void *context, double t, point *end) {
  const struct change *change = context;
  point from = change->curve.start;
  bool is_valid = true;
  for (int i = 0; i < change->curve.count; ++i) {
    is_valid &=
        set(change->line, change->curve.varied[i], change->values[i] + t * change->curve.rates[i]);
  }
  for (int i = 0; i < N; ++i) {
    from.axis[i] += t * change->curve.direction.axis[i];
  }
  if (is_valid) {
    const struct sxl_flow flow = flow_of(change->line);
    is_valid = pass(&flow, from, end);
  }
  return is_valid;
}

static struct change change_of(sxl_elements *line, struct curve curve) {
  struct change change = {line, curve, {0}};
  for (int i = 0; i < curve.count; ++i) {
    change.values[i] = sxl_varied_value(curve.varied[i]);
  }
  return change;
}

static bool differences_of(sxl_elements *line, struct curve curve, double step,
                           struct differences *found) {
  struct change change = change_of(line, curve);
  const bool exist = take_differences(pass_changed, &change, step, found);
  point end;
  pass_changed(&change, 0.0, &end);
  return exist;
}

/* Takes the unit of t to be a change that moves the particle by at most a beam size. Gives false if
 * differences cannot judge, since the map has a kink or the value is on the edge of its range. */
static bool check_attribute(sxl_elements *line, struct sxl_varied varied,
                            const struct expansion *found) {
  const double value = fabs(sxl_varied_value(varied));
  const double slope = size_of(found->terms[1]);
  double unit =
      fmin(1.0 / slope,
           value != 0.0 && sxl_attributes[varied.id].minimum >= 0.0 ? value : fmax(value, 1.0));
  for (int attempt = 0; attempt < 3; ++attempt) {
    struct differences differences;
    const struct curve curve = {.start = start, .varied = &varied, .rates = &unit, .count = 1};
    if (differences_of(line, curve, 0x1p-6, &differences) && differences.errors[1] < 1e-11 &&
        differences.errors[2] < 1e-9) {
      for (int k = 1; k <= 2; ++k) {
        point term = found->terms[k];
        for (int i = 0; i < N; ++i) {
          term.axis[i] *= pow(unit, k);
        }
        EXPECT_NEAR(distance(term, differences.terms[k]), 0.0,
                    (k == 1 ? 1e-10 : 1e-8) * (1.0 + size_of(found->terms[0])));
      }
      return true;
    }
    unit /= 32.0;
  }
  return false;
}

struct tally {
  int confirmed, at_zero, unjudged, refused;
};

static void try_attribute(sxl_elements *line, struct sxl_varied varied, int index,
                          struct tally *tally) {
  const double value = sxl_varied_value(varied);
  context("line %d, %s[%d] = %g of a %s", index, sxl_attributes[varied.id].name, (int)varied.entry,
          value, varied.element->type->name);
  const struct sxl_flow flow = flow_of(line);
  struct expansion found;
  const struct curve curve = {
      .start = start, .varied = &varied, .rates = (const double[]){1.0}, .count = 1};
  const int32_t status = expand_curve(&flow, curve, 2, &found);
  if (status == SXL_OK) {
    const bool is_judged = check_attribute(line, varied, &found);
    tally->confirmed += is_judged;
    tally->at_zero += is_judged && value == 0.0 && size_of(found.terms[1]) != 0.0;
    tally->unjudged += !is_judged;
  } else if (status != SXL_ERROR_NO_SOLUTION) {
    EXPECT_CONTAINS(sxl_error_message(), varied.element->name);
    ++tally->refused;
  }
}

static bool is_worth_trying(sxl_elements *line, struct sxl_varied varied) {
  const struct sxl_attribute *attribute = &sxl_attributes[varied.id];
  struct sxl_address address;
  if (varied.element->type->id == TYPE_UserElement || !sxl_has_derivative(line, varied) ||
      sxl_address_make((struct sxl_element *)varied.element, varied.id,
                       attribute->kind == KIND_ARRAY ? varied.entry : -1, &address) != SXL_OK) {
    return false;
  }
  /* AT leaves out this bend's wedges below a curvature of 1e-6, which differences step across. */
  if ((varied.id == ATTR_AT_ANGLE || varied.id == ATTR_AT_BEND_ANGLE) &&
      sxl_varied_value(varied) == 0.0 &&
      sxl_choice(varied.element, ATTR_AT_METHOD) == AT_ExactRectangularBend) {
    return false;
  }
  return varied.element->type->id != TYPE_ATElement || sxl_at_reads(varied.element, varied.id);
}

HOST_TEST(every_attribute_has_the_derivatives_of_its_differences) {
  struct tally tally = {0};
  sxl_elements *line = NULL;
  for (int index = 0; sample_line(index, 3, &line); ++index) {
    const struct sxl_element *element = line->places[line->count - 1];
    element = element->type->traits & SLICE ? sxl_parent(element) : sxl_resolve(element);
    /* Differences need the number of kicks to stay the same. */
    if (sxl_type_has(element->type, ATTR_NUM_MULTIPOLE_KICKS) &&
        sxl_number(element, ATTR_NUM_MULTIPOLE_KICKS) == 0.0) {
      change(line, "%s num_multipole_kicks=2", element->name);
    }
    for (const enum sxl_attribute_id *id = element->type->attributes; *id != ATTR_END; ++id) {
      for (int entry = 0; entry < (sxl_attributes[*id].kind == KIND_ARRAY ? 3 : 1); ++entry) {
        const struct sxl_varied varied = {element, *id, entry};
        if (is_worth_trying(line, varied)) {
          try_attribute(line, varied, index, &tally);
        }
      }
    }
  }
  context("%d confirmed, %d of them at 0; %d not judged; %d refused", tally.confirmed,
          tally.at_zero, tally.unjudged, tally.refused);
  EXPECT_EQUAL(tally.at_zero > 2000, true);
  EXPECT_EQUAL(tally.unjudged + tally.refused < tally.confirmed / 25, true);
}

HOST_TEST(attributes_mix_with_each_other_and_with_the_coordinates) {
  static const struct {
    const char *line, *attributes[4];
    double rates[4];
  } cases[] = {{"Quadrupole length=0.5 k1=0 num_multipole_kicks=3",
                {"k1", "k1s", "rot_s_rad", "shift_x"},
                {0.5, 0.3, 0.4, 1e-3}},
               {"Bend length=1 angle=0.02 num_multipole_kicks=2 edge_entry_angle=0.1",
                {"k0", "k1", "k2", "edge_entry_angle"},
                {1e-3, 0.1, 5.0, 0.3}},
               {"RFMultipole frequency=4e8 knl=0,0.01",
                {"knl[1]", "pn[1]", "voltage", "lag"},
                {0.1, 30.0, 1e6, 20.0}},
               {"ATElement PassMethod=StrMPoleSymplectic4Pass length=0.3 PolynomB=0,0",
                {"k1", "k2", "shift_x", "rot_s_rad"},
                {0.3, 50.0, 1e-3, 0.2}}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    context("%s", cases[i].line);
    sxl_elements *line = line_of("%s", cases[i].line);
    struct sxl_varied varied[4];
    for (int j = 0; j < 4; ++j) {
      varied[j] = varied_in(line, 0, cases[i].attributes[j]);
    }
    const struct curve curve = {start, beam_sizes, varied, cases[i].rates, 4};
    const struct sxl_flow flow = flow_of(line);
    struct expansion found;
    OK(expand_curve(&flow, curve, 8, &found));
    struct change change = change_of(line, curve);
    point end;
    const double t = 0x1p-5;
    ck_assert(pass_changed(&change, t, &end));
    for (int k = 0; k <= 8; ++k) {
      for (int field = 0; field < N; ++field) {
        end.axis[field] -= found.terms[k].axis[field] * pow(t, k);
      }
    }
    EXPECT_NEAR(size_of(end), 0.0, 5e-13);
  }
}

static struct expansion by_attribute(const sxl_elements *line, int64_t place, const char *attribute,
                                     int order) {
  const struct sxl_flow flow = flow_of(line);
  const struct sxl_varied varied = varied_in(line, place, attribute);
  struct expansion found;
  OK(expand_curve(
      &flow,
      (struct curve){
          .start.x = 1e-3, .varied = &varied, .rates = (const double[]){1.0}, .count = 1},
      order, &found));
  return found;
}

/* x = x0 cos(sqrt(k1) length) and x0 cos(roll). */
HOST_TEST(strengths_are_exact_to_any_order_and_angles_nearly) {
  const struct expansion strength =
      by_attribute(line_of("Quadrupole length=2 k1=0 model=mat-kick-mat"), 0, "k1", 12);
  const struct expansion roll = by_attribute(line_of("Rotation rot_s_rad=0"), 0, "rot_s_rad", 4);
  long double expected = 1e-3L;
  for (int k = 1; k <= 12; ++k) {
    expected *= -4.0L / ((2 * k - 1) * 2 * k);
    EXPECT_NEAR(strength.terms[k].x, expected, 1e-14 * fabsl(expected));
  }
  EXPECT_NEAR(roll.terms[1].y, -1e-3, 1e-17);
  EXPECT_NEAR(roll.terms[2].x, -1e-3 / 2, 1e-16);
  EXPECT_NEAR(roll.terms[3].y, 1e-3 / 6, 1e-15);
  EXPECT_NEAR(roll.terms[4].x, 1e-3 / 24, 1e-14);
}

/* One kick in the middle would give the sextupole x = -k2 x0^2 length^2 / 4 too, but not its
 * second order, k2^2 x0^3 length^4 / 48. */
HOST_TEST(a_magnet_with_no_strength_gets_enough_kicks_for_its_derivatives) {
  const struct expansion found = by_attribute(line_of("Sextupole length=1 k2=0"), 0, "k2", 2);
  EXPECT_NEAR(found.terms[1].x, -1e-6 / 4, 1e-19);
  EXPECT_NEAR(found.terms[2].x, 1e-9 / 48, 1e-22);
}

HOST_TEST(what_has_no_derivative_is_refused_by_name) {
  static const char *const cases[][3] = {
      {"Quadrupole q length=1 k1=0.1", "length", "is a length"},
      {"Quadrupole q length=1 k1=0.1", "num_multipole_kicks", "not a real"},
      {"RBend q length_straight=1 angle=0.1", "angle", "changes the length"},
      {"ReferenceEnergyIncrease q", "Delta_p0c", "reference momentum"},
      {"SpaceChargeBiGaussian q length=1 number_of_particles=1e11 sigma_x=2e-3 sigma_y=2e-3 "
       "sigma_z=0.1",
       "sigma_x", "smoothly"}};
  for (int i = 0; i < COUNT_OF(cases); ++i) {
    const sxl_elements *line = line_of("%s", cases[i][0]);
    const struct sxl_flow flow = flow_of(line);
    const struct sxl_varied varied = varied_in(line, 0, cases[i][1]);
    struct expansion found;
    EXPECT_ERROR(expand_curve(&flow,
                              (struct curve){.start = start,
                                             .varied = &varied,
                                             .rates = (const double[]){1.0},
                                             .count = 1},
                              1, &found),
                 SXL_ERROR_UNSUPPORTED, "'q'", cases[i][1], cases[i][2]);
  }
}
