/* libFuzzer's entry points. SIXLANE_READER names the reader. With SIXLANE_SEEDS=FOLDER, the program
 * only writes that reader's seeds there, and prints its dictionary. */
#include "fuzz/fuzz.h"

#include <stdio.h>

/* NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs. */

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const struct reader *reader;

void fail_at(const char *file, int line, const char *format, ...) {
  char *message = NULL;
  FORMAT_INTO(message, format);
  (void)fprintf(stderr, "FAILED %s:%d: %s\n", file, line, message);
  abort();
}

static void clean_up(void) {
  remove_files();
  release_kept();
}

static void write_seed(struct bytes seed) {
  static int count;
  FILE *file = fopen(text_of("%s/seed-%d", getenv("SIXLANE_SEEDS"), count++), "wb");
  if (file == NULL || fwrite(seed.data, 1, seed.size, file) != seed.size || fclose(file) != 0) {
    FAIL("cannot write a seed");
  }
}

static void print_word(const char *word) {
  putchar('"');
  for (; *word != '\0'; ++word) {
    printf("\\x%02x", (unsigned char)*word);
  }
  puts("\"");
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count, (void)arguments;
  const struct reader *const readers[] = {READERS};
  const char *name = getenv("SIXLANE_READER");
  for (int i = 0; name != NULL && i < COUNT_OF(readers); ++i) {
    reader = strcmp(readers[i]->name, name) == 0 ? readers[i] : reader;
  }
  if (reader == NULL) {
    FAIL("SIXLANE_READER names no reader");
  }
  if (getenv("SIXLANE_SEEDS") != NULL) {
    reader->make_seeds(write_seed);
    reader->list_words(print_word);
    clean_up();
    exit(EXIT_SUCCESS);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  reader->read((struct bytes){(uint8_t *)data, size});
  clean_up();
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  struct draft draft = {.throws = (uint64_t)seed << 32};
  const bool keeps_syntax = reader->mutate != NULL && draw_below(&draft, 6) > 0;
  const size_t changed =
      keeps_syntax ? reader->mutate((struct bytes){data, size}, capacity, &draft) : 0;
  clean_up();
  return changed > 0 ? changed : LLVMFuzzerMutate(data, size, capacity);
}

/* NOLINTEND(concurrency-mt-unsafe) */
