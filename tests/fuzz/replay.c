/* Keeps the fuzzers in working order without libFuzzer. What they have found is tested beside the
 * rest of each reader. */
#include "fuzz/fuzz.h"

static const struct reader *reader;
static int seeds;

static void try_seed(struct bytes seed) {
  context("%s, seed %d", reader->name, seeds++);
  ck_assert_msg(reader->read(seed), "it was refused: %s", sxl_error_message());
  if (reader->mutate != NULL) {
    struct draft draft = {.throws = (uint64_t)seeds << 32};
    const size_t capacity = 2 * seed.size;
    struct bytes changed = {memcpy(scratch((int64_t)capacity, 1), seed.data, seed.size), seed.size};
    changed.size = reader->mutate(changed, capacity, &draft);
    reader->read(changed);
  }
}

HOST_TEST(each_reader_accepts_its_seeds_and_survives_a_change_to_them) {
  const struct reader *const readers[] = {READERS};
  for (int i = 0; i < COUNT_OF(readers); ++i) {
    reader = readers[i];
    seeds = 0;
    reader->make_seeds(try_seed);
    ck_assert_int_gt(seeds, 4);
  }
}
