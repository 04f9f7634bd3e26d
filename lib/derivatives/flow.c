#include "derivatives/flow.h"

#include "kernels/math/random.h"

int32_t sxl_flow_conditions(const struct sxl_flow *flow, struct sxl_conditions *conditions) {
  const struct sxl_code *code = flow->code;
  const struct sxl_users *users = &code->users;
  SXL_CHECK(code->schedule.values_per_turn == 0, SXL_ERROR_UNSUPPORTED,
            "a line has derivatives only once all that follows the turn has been given one value");
  const struct random_key key = random_key_of(0, 0, 0);
  *conditions = sxl_code_conditions(code, flow->line->reference.mass0, flow->line->reference.q0);
  conditions->turn = (double)flow->turn;
  conditions->coasting = flow->coasting;
  conditions->random_key[0] = key.key;
  conditions->random_key[1] = key.offset;
  conditions->observe = flow->observe;
  conditions->context = flow->context;
  SXL_CHECK(users->lacks_function == NULL, SXL_ERROR_UNSUPPORTED,
            "element '%s' (UserElement): derivatives are found on the CPU, which needs a C "
            "function; OpenCL source runs on OpenCL and CUDA devices",
            users->lacks_function);
  for (int64_t i = 0; flow->observe != NULL && i < users->count; ++i) {
    if (users->items[i].element == flow->line->observer) {
      conditions->observer = users->items[i].function;
    }
  }
  return SXL_OK;
}
