/* Operands that have a derivative by a knob. Each is a tangent with equal lanes. Only tangent.hpp
 * includes this file, once it has defined `real`. */
#ifndef SXL_DERIVATIVES_VARIED_OPERAND_HPP
#define SXL_DERIVATIVES_VARIED_OPERAND_HPP

namespace {

typedef real scalar;

struct varied_word {
  scalar number;
  int64_t integer;
  decltype(sxl_word::op) op;
};

/* Maps skip what an operand of 0 makes needless. That is right only if it stays 0. */
OPERATOR bool operator==(scalar a, double constant) {
  return (double)a == constant && plain::first_lane(a.slope[0]) == 0.0;
}

OPERATOR bool operator!=(scalar a, double constant) {
  return !(a == constant);
}

OPERATOR bool operator<(scalar a, scalar b) {
  return (double)a < (double)b;
}

OPERATOR bool operator>(scalar a, scalar b) {
  return (double)a > (double)b;
}

OPERATOR bool operator<=(scalar a, scalar b) {
  return (double)a <= (double)b;
}

OPERATOR bool operator>=(scalar a, scalar b) {
  return (double)a >= (double)b;
}

} // namespace

#undef OP_WORD
#define OP_WORD struct varied_word

#endif
