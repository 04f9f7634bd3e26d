/* Changes one section of a checkpoint. Most of a file's bytes are names and sizes, and a change to
 * those is refused at once. It is for little-endian hosts. */
#include "fuzz/fuzz.h"

enum { WORD = 8, FIRST_HEAD = 2 * WORD, MOST_SECTIONS = 1024 };

struct head {
  int64_t name_bytes, type, flags, count;
};

struct section {
  struct head head;
  size_t begin, values, end;
};

static size_t padded(int64_t bytes) {
  return ((size_t)bytes + WORD - 1) / WORD * WORD;
}

static size_t bytes_of_values(struct head head) {
  return head.type == SXL_TEXT ? padded(head.count) : (size_t)head.count * WORD;
}

static int list_sections(struct bytes input, struct section *sections) {
  int count = 0;
  for (size_t at = FIRST_HEAD; count < MOST_SECTIONS && at + sizeof(struct head) <= input.size;) {
    struct head head;
    memcpy(&head, input.data + at, sizeof head);
    if (head.name_bytes <= 0 || (size_t)head.name_bytes > input.size ||
        (size_t)head.count > input.size) {
      break;
    }
    const size_t values = at + sizeof head + padded(head.name_bytes);
    sections[count] = (struct section){head, at, values, values + bytes_of_values(head)};
    at = sections[count].end;
    count += at <= input.size;
  }
  return count;
}

/* Makes the bytes that ended at `from` end at `to`, and fills any gap with zeros. */
static size_t move_tail(struct bytes input, size_t capacity, size_t from, size_t to) {
  const size_t size = input.size - from + to;
  if (size > capacity) {
    return 0;
  }
  memmove(input.data + to, input.data + from, input.size - from);
  memset(input.data + from, 0, to > from ? to - from : 0);
  return size;
}

static size_t resize(struct bytes input, size_t capacity, struct section section, int64_t count) {
  section.head.count = count;
  memcpy(input.data + section.begin, &section.head, sizeof section.head);
  return move_tail(input, capacity, section.end, section.values + bytes_of_values(section.head));
}

static void change_value(struct bytes input, struct section section, struct draft *draft) {
  const size_t index = (size_t)draw_below(draft, section.head.count);
  uint8_t *word = input.data + section.values + index * WORD;
  if (section.head.type == SXL_TEXT) {
    input.data[section.values + index] = (uint8_t)draw_below(draft, 128);
  } else if (section.head.type == SXL_REAL || draw_below(draft, 8) == 0) {
    memcpy(word, &(double){odd_real(draft)}, WORD);
  } else {
    memcpy(word, &(int64_t){odd_integer(draft)}, WORD);
  }
}

size_t mutate_sections(struct bytes input, size_t capacity, struct draft *draft) {
  struct section *sections = scratch(MOST_SECTIONS, sizeof *sections);
  const int count = list_sections(input, sections);
  if (count == 0) {
    return 0;
  }
  struct section section = sections[draw_below(draft, count)];
  /* Integers are preferred, since they index memory. */
  for (int tries = 2; tries > 0 && section.head.type != SXL_INTEGER; --tries) {
    section = sections[draw_below(draft, count)];
  }
  const int64_t action = draw_below(draft, 24);
  if (action == 0) {
    return move_tail(input, capacity, section.end, section.begin);
  }
  if (action == 1 || section.head.count == 0) {
    return resize(input, capacity, section, draw_below(draft, section.head.count + 3));
  }
  change_value(input, section, draft);
  return input.size;
}
