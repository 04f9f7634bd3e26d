#include "tracking/records/collectives.h"

#include "base/memory.h"

void sxl_collective_records_free(struct sxl_collective_records *records) {
  for (int64_t i = 0; i < records->count; ++i) {
    sxl_mirror_free(&records->items[i].memory.numbers);
    sxl_mirror_free(&records->items[i].memory.work);
  }
  free(records->items);
  *records = (struct sxl_collective_records){0};
}

void sxl_collective_records_clear(struct sxl_collective_records *records) {
  for (int64_t i = 0; i < records->count; ++i) {
    records->items[i].report = (struct sxl_report){.turn = SXL_NONE};
  }
}

static int compare_serials(const void *first, const void *second) {
  const int64_t a = ((const struct sxl_collective_record *)first)->serial;
  const int64_t b = ((const struct sxl_collective_record *)second)->serial;
  return (a > b) - (a < b);
}

/* It reorders the old records, which are about to be freed. */
static void carry_over(const struct sxl_collective_records *from,
                       const struct sxl_collective_records *to) {
  if (from->count == 0) {
    return;
  }
  qsort(from->items, (size_t)from->count, sizeof *from->items, compare_serials);
  for (int64_t i = 0; i < to->count; ++i) {
    struct sxl_collective_record *now = &to->items[i];
    struct sxl_collective_record *old =
        bsearch(now, from->items, (size_t)from->count, sizeof *now, compare_serials);
    if (old != NULL && old->element == now->element) {
      now->report = old->revision == now->revision ? old->report : now->report;
      sxl_mirror_free(&old->memory.work);
      now->memory = old->memory;
      old->memory = (struct sxl_element_memory){0};
    }
  }
}

int32_t sxl_collective_records_update(struct sxl_collective_records *records,
                                      const struct sxl_code *code) {
  if (records->build == code->build) {
    return SXL_OK;
  }
  int64_t count = 0;
  for (int64_t i = 0; i < code->monitor_count; ++i) {
    count += code->monitors[i].sampling.collective.kind != NOT_COLLECTIVE;
  }
  struct sxl_collective_records fresh = {.build = code->build};
  if (count > 0) {
    SXL_NEW(fresh.items, count);
  }
  for (const struct sxl_monitor *monitor = code->monitors; fresh.count < count; ++monitor) {
    if (monitor->sampling.collective.kind != NOT_COLLECTIVE) {
      fresh.items[fresh.count++] = (struct sxl_collective_record){
          .element = monitor->element, .revision = monitor->revision, .serial = monitor->serial};
    }
  }
  sxl_collective_records_clear(&fresh);
  carry_over(records, &fresh);
  sxl_collective_records_free(records);
  *records = fresh;
  return SXL_OK;
}
