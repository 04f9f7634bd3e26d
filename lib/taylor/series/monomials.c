#include "taylor/series/monomials.h"

#include "base/memory.h"

#include <string.h>

double sxl_monomials_count(int variables, int order) {
  double count = 1.0;
  for (int degree = 1; degree <= order; ++degree) {
    count = count * (variables + degree) / degree;
  }
  return count;
}

/* A pair of monomials is a monomial in twice as many variables. */
double sxl_monomials_bytes(int variables, int order) {
  const double each = sizeof(uint8_t) + 2 * sizeof(int32_t) + sizeof(int64_t);
  return each * sxl_monomials_count(variables, order) +
         sizeof(int32_t) * sxl_monomials_count(2 * variables, order);
}

static int32_t partners_of(const struct sxl_monomials *monomials, int32_t number) {
  return monomials->starts[monomials->order - monomials->degrees[number] + 1];
}

/* Each monomial is made once, from the one that lacks its last variable. */
static void list_monomials(struct sxl_monomials *monomials) {
  int32_t made = 1;
  monomials->starts[1] = 1;
  for (int degree = 1; degree <= monomials->order; ++degree) {
    for (int32_t lower = monomials->starts[degree - 1]; lower < monomials->starts[degree];
         ++lower) {
      for (int factor = monomials->factor[lower]; factor < monomials->variables; ++factor) {
        monomials->degrees[made] = (uint8_t)degree;
        monomials->lower[made] = lower;
        monomials->factor[made++] = factor;
      }
    }
    monomials->starts[degree + 1] = made;
  }
}

static void multiply_by_variables(struct sxl_monomials *monomials) {
  const int64_t *rows = monomials->rows;
  int32_t *products = monomials->products;
  for (int32_t i = 1; i < monomials->count; ++i) {
    products[rows[monomials->lower[i]] + 1 + monomials->factor[i]] = i;
  }
  for (int32_t i = 1; i < monomials->starts[monomials->order]; ++i) {
    const int last = monomials->factor[i];
    for (int variable = 0; variable < last; ++variable) {
      const int32_t rest = products[rows[monomials->lower[i]] + 1 + variable];
      products[rows[i] + 1 + variable] = products[rows[rest] + 1 + last];
    }
  }
}

static void multiply_by_all(struct sxl_monomials *monomials) {
  for (int32_t i = 0; i < monomials->count; ++i) {
    int32_t *row = monomials->products + monomials->rows[i];
    row[0] = i;
    for (int32_t j = 1 + monomials->variables; j < partners_of(monomials, i); ++j) {
      row[j] = sxl_monomial_product(monomials, row[monomials->lower[j]], 1 + monomials->factor[j]);
    }
  }
}

int32_t sxl_monomials_build(struct sxl_monomials *monomials, int variables, int order) {
  *monomials = (struct sxl_monomials){.variables = variables, .order = order};
  SXL_CHECK(order <= SXL_MOST_SERIES_ORDER && sxl_monomials_count(variables, order) <= INT32_MAX,
            SXL_ERROR_ARGUMENT, "a series of order %d in %d variables has too many terms", order,
            variables);
  monomials->count = (int32_t)sxl_monomials_count(variables, order);
  SXL_NEW(monomials->degrees, monomials->count);
  SXL_NEW(monomials->lower, monomials->count);
  SXL_NEW(monomials->factor, monomials->count);
  SXL_NEW(monomials->rows, monomials->count + (int64_t)1);
  list_monomials(monomials);
  for (int32_t i = 0; i < monomials->count; ++i) {
    monomials->rows[i + 1] = monomials->rows[i] + partners_of(monomials, i);
  }
  SXL_NEW(monomials->products, monomials->rows[monomials->count]);
  multiply_by_variables(monomials);
  multiply_by_all(monomials);
  return SXL_OK;
}

void sxl_monomials_free(struct sxl_monomials *monomials) {
  free(monomials->degrees);
  free(monomials->lower);
  free(monomials->factor);
  free(monomials->rows);
  free(monomials->products);
}

int32_t sxl_monomial_number(const struct sxl_monomials *monomials, const int *powers) {
  int32_t number = 0;
  for (int variable = 0; variable < monomials->variables; ++variable) {
    for (int power = 0; power < powers[variable]; ++power) {
      if (monomials->degrees[number] == monomials->order) {
        return -1;
      }
      number = sxl_monomial_product(monomials, number, 1 + variable);
    }
  }
  return number;
}

void sxl_monomial_powers(const struct sxl_monomials *monomials, int32_t number, int *powers) {
  memset(powers, 0, (size_t)monomials->variables * sizeof *powers);
  for (; number != 0; number = monomials->lower[number]) {
    ++powers[monomials->factor[number]];
  }
}
