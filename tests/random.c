/* Philox in portable C. The tests of equal bits carry the result to the other targets. */
#include "kernels/math/random.h"
#include "support/support.h"

static uint64_t joined(const uint32_t *words) {
  return words[0] | (uint64_t)words[1] << 32;
}

/* The known answers that Salmon, Moraes, Dror and Shaw publish with Random123. */
HOST_TEST(philox_gives_its_published_answers) {
  static const struct {
    uint32_t counter[4], key[2], answer[4];
  } cases[] = {{{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
               {{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
                {0xffffffff, 0xffffffff},
                {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
               {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
                {0xa4093822, 0x299f31d0},
                {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
    const struct block counter = {joined(cases[i].counter), joined(cases[i].counter + 2)};
    const struct block block = philox(counter, joined(cases[i].key));
    ck_assert_uint_eq(block.low, joined(cases[i].answer));
    ck_assert_uint_eq(block.high, joined(cases[i].answer + 2));
  }
}

HOST_TEST(uniform_numbers_are_never_0_or_1) {
  ck_assert(uniform(0) == 0x1p-53);
  ck_assert(uniform(UINT64_MAX) == 1.0 - 0x1p-53);
}
