#include "derivatives/flow.h"

#include "kernels/math/random.h"

int32_t sxl_flow_conditions(const struct sxl_flow *flow, struct sxl_conditions *conditions) {
  const struct sxl_code *code = flow->code;
  const struct sxl_users *users = &code->users;
  SXL_CHECK(code->schedule.values_per_turn == 0, SXL_ERROR_UNSUPPORTED,
            "a line has derivatives only once all that follows the turn has been given one value");
  const struct random_key key = random_key_of(0, 0, 0);
  *conditions = (struct sxl_conditions){.tables = code->tables.numbers.host,
                                        .functions = users->functions,
                                        .mass0 = flow->line->reference.mass0,
                                        .q0 = flow->line->reference.q0,
                                        .turn = (double)flow->turn,
                                        .frozen = code->frozen,
                                        .coasting = flow->coasting,
                                        .speed_of_light = code->speed_of_light,
                                        .random_key = {key.key, key.offset},
                                        .observer = SXL_NONE,
                                        .observe = flow->observe,
                                        .context = flow->context};
  SXL_CHECK(users->lacks_function == NULL, SXL_ERROR_UNSUPPORTED,
            "element '%s' (UserElement): derivatives are found on the CPU, which needs a C "
            "function; OpenCL source runs on OpenCL devices",
            users->lacks_function);
  for (int64_t i = 0; flow->observe != NULL && i < users->count; ++i) {
    if (users->items[i].element == flow->line->observer) {
      conditions->observer = users->items[i].function;
    }
  }
  return SXL_OK;
}
