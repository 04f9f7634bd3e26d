/* To the first order, a quantity of the optics is a sum of formulas at rows, each with a factor. */
#ifndef SXL_RESPONSE_TERMS_H
#define SXL_RESPONSE_TERMS_H

#include "response/formulas.h"
#include "response/quantity.h"

struct sxl_response_term {
  int64_t quantity, row;
  const struct sxl_formula *formula;
  double factor;
};

/* It starts zeroed, and the owner frees `items`. */
struct sxl_response_terms {
  struct sxl_response_term *items;
  int64_t count, capacity;
};

/* Adds the terms of quantity `number`, which is of the solution's table or of its reversal. It adds
 * none if the quantity has no exact derivative. */
int32_t sxl_add_response_terms(struct sxl_response_terms *terms,
                               const struct sxl_solution *solution, bool reverse, int64_t number,
                               struct sxl_quantity quantity);

#endif
