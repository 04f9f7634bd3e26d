/* With g = 1 + h x, the potential P = -g A_s gives g B_y = dP/dx and g B_x = -dP/dy. The field has
 * no curl if d2P/dy2 = -g d/dx (dP/dx / g), which gives each power of y from the one two below. */
#include "compiler/elements/curved_field.h"

/* The field is expanded this many orders beyond its highest multipole, and at least to the fourth,
 * as in elegant. */
enum { FURTHER_ORDERS = 2, LEAST_ORDER = 4 };

/* Higher multipoles act as in a straight frame, which bounds the size of the op. */
enum { CURVED_TERMS = 12, SIDE = CURVED_TERMS + FURTHER_ORDERS + 1 };

/* Gives the first `count` coefficients of -g (row' / g)' / divisor = (h row' / g - row'') /
 * divisor.
 */
static void raise_row(const double *row, double h, double divisor, int count, double *raised) {
  double quotient = 0.0;
  for (int i = 0; i < count; ++i) {
    quotient = (i + 1) * row[i + 1] - h * quotient;
    raised[i] = (h * quotient - (i + 1) * (i + 2) * row[i + 2]) / divisor;
  }
}

void sxl_emit_curved_field(struct sxl_emitter *out, const struct sxl_strengths *strengths, double h,
                           double weight) {
  const int terms = strengths->terms < CURVED_TERMS ? strengths->terms : CURVED_TERMS;
  const int order = terms - 1 + FURTHER_ORDERS;
  const int degree = 1 + (order > LEAST_ORDER ? order : LEAST_ORDER);
  double rows[SIDE][SIDE] = {{0}}; /* rows[j][i] multiplies x^i y^j. */
  for (int n = 0; n < terms; ++n) {
    const double normal = weight * strengths->normal[n] / sxl_factorial(n);
    const double skew = weight * strengths->skew[n] / sxl_factorial(n);
    rows[0][n + 1] += normal / (n + 1);
    rows[0][n + 2] += h * normal / (n + 2);
    rows[1][n] -= skew;
    rows[1][n + 1] -= h * skew;
  }
  for (int j = 2; j <= degree; ++j) {
    raise_row(rows[j - 2], h, j * (j - 1), degree - j + 1, rows[j]);
  }
  double operands[SIDE * (SIDE + 1) / 2];
  int count = 0;
  for (int j = degree; j >= 0; --j) {
    for (int i = degree - j; i >= 0; --i) {
      operands[count++] = rows[j][i];
    }
  }
  sxl_emit(out, OP_POTENTIAL_KICK, degree, (struct sxl_operands){operands, count});

  struct sxl_strengths higher;
  higher.terms = 0;
  for (int n = terms; n < strengths->terms; ++n) {
    sxl_add_strength(&higher, n, strengths->normal[n], strengths->skew[n]);
  }
  sxl_emit_kick(out, &higher, (struct sxl_curving){0}, weight);
}
