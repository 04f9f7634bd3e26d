/* The operators and functions of expressions. They mean what they do in Xsuite. */
#ifndef SXL_EXPRESSIONS_OPERATIONS_H
#define SXL_EXPRESSIONS_OPERATIONS_H

#include <stdint.h>

/* Python's, from the loosest up. */
enum sxl_precedence {
  BINDS_COMPARISON = 1,
  BINDS_OR,
  BINDS_XOR,
  BINDS_AND,
  BINDS_SHIFT,
  BINDS_SUM,
  BINDS_PRODUCT,
  BINDS_SIGN,
  BINDS_POWER,
  BINDS_CALL
};

/* The name, the spelling, the number of operands and the precedence. An operator stands before any
 * that is a prefix of it. */
/* clang-format off */
#define SXL_OPERATIONS(X) \
  X(NUMBER, "", 0, CALL) X(LOAD, "", 0, CALL) X(TABLE, "", 1, CALL) \
  X(ADD, "+", 2, SUM) X(SUBTRACT, "-", 2, SUM) X(POWER, "**", 2, POWER) \
  X(MULTIPLY, "*", 2, PRODUCT) X(FLOOR_DIVIDE, "//", 2, PRODUCT) X(DIVIDE, "/", 2, PRODUCT) \
  X(MODULO, "%", 2, PRODUCT) X(NEGATE, "-", 1, SIGN) \
  X(INVERT, "~", 1, SIGN) X(AND, "&", 2, AND) X(OR, "|", 2, OR) X(XOR, "^", 2, XOR) \
  X(SHIFT_LEFT, "<<", 2, SHIFT) X(SHIFT_RIGHT, ">>", 2, SHIFT) \
  X(AT_MOST, "<=", 2, COMPARISON) X(AT_LEAST, ">=", 2, COMPARISON) \
  X(BELOW, "<", 2, COMPARISON) X(ABOVE, ">", 2, COMPARISON) \
  X(SQRT, "sqrt", 1, CALL) X(EXP, "exp", 1, CALL) X(LOG, "log", 1, CALL) \
  X(LOG10, "log10", 1, CALL) X(SIN, "sin", 1, CALL) X(COS, "cos", 1, CALL) X(TAN, "tan", 1, CALL) \
  X(ASIN, "asin", 1, CALL) X(ACOS, "acos", 1, CALL) X(ATAN, "atan", 1, CALL) \
  X(ATAN2, "atan2", 2, CALL) X(SINH, "sinh", 1, CALL) X(COSH, "cosh", 1, CALL) \
  X(TANH, "tanh", 1, CALL) X(SINC, "sinc", 1, CALL) X(ERF, "erf", 1, CALL) \
  X(ERFC, "erfc", 1, CALL) X(ABS, "abs", 1, CALL) X(FLOOR, "floor", 1, CALL) \
  X(CEIL, "ceil", 1, CALL) X(ROUND, "round", 1, CALL) X(FRAC, "frac", 1, CALL)
#define SXL_OPERATION_ID(name, ...) TERM_##name,
enum sxl_operation { SXL_OPERATIONS(SXL_OPERATION_ID) TERM_KINDS };
/* clang-format on */

struct sxl_operation_row {
  const char *name;
  int operands;
  enum sxl_precedence precedence;
};

extern const struct sxl_operation_row sxl_operations[TERM_KINDS];

/* One step of an expression in postfix form. It takes its operands off a stack, the last one on
 * top, and pushes its result. */
struct sxl_term {
  enum sxl_operation operation;
  int32_t node; /* Of TERM_LOAD, what it pushes; of TERM_TABLE, the piecewise-linear function. */
  union {
    double number; /* Of TERM_NUMBER. */
    struct {
      int32_t owner, next_reader; /* The graph's list of the terms that read `node`. */
    };
  };
};

/* The result of any operation after TERM_TABLE; `y` is the second operand, if there is one. It is
 * not finite where the operation has no value. */
double sxl_operate(enum sxl_operation operation, double x, double y);

/* The derivative by operand 0 or 1. At a kink or a jump it is that on the right. */
double sxl_operation_slope(enum sxl_operation operation, int operand, double x, double y);

#endif
