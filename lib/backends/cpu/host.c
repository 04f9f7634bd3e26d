/* What the host's processor is, and what it can run. */
#include "config.h"

#include "backends/cpu/cpu.h"
#include "backends/cpu/pool.h"
#include "backends/cpu/threads.h"
#include "base/memory_limit.h"
#include "base/processor.h"

#include <stdio.h>
#include <string.h>

#ifdef HAVE_X86_KERNELS
#include <cpuid.h>

static bool has_avx512(void) {
  return sxl_has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
}
#endif

static bool always(void) {
  return true;
}

const struct sxl_instruction_set sxl_instruction_sets[] = {
#ifdef HAVE_X86_KERNELS
    {"cpu:avx512", "AVX-512", has_avx512, &sxl_narrow_avx2, &sxl_narrow_avx512, &sxl_wide_avx512,
     &sxl_passes_avx512},
    {"cpu:avx2", "AVX2", sxl_has_avx2, &sxl_narrow_avx2, &sxl_narrow_avx2, &sxl_wide_avx2,
     &sxl_passes_avx2},
#endif
#ifdef HAVE_NEON_KERNELS
    {"cpu:neon", "NEON", always, &sxl_narrow_neon, &sxl_narrow_neon, &sxl_wide_neon,
     &sxl_passes_neon},
#endif
    {"cpu:portable", "portable C", always, &sxl_narrow_portable, &sxl_narrow_portable,
     &sxl_wide_portable, &sxl_passes_portable}};

static void name_processor(char name[SXL_INFO_BYTES]) {
  const char *found = HOST_CPU " processor";
#ifdef HAVE_X86_KERNELS
  unsigned brand[4][4] = {{0}};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned *words = brand[part];
    __get_cpuid(0x80000002U + part, &words[0], &words[1], &words[2], &words[3]);
  }
  const char *text = (const char *)brand;
  found = *text != '\0' ? text + strspn(text, " ") : found;
#endif
  size_t length = strlen(found);
  while (length > 0 && found[length - 1] == ' ') {
    --length;
  }
  (void)snprintf(name, SXL_INFO_BYTES, "%.*s", (int)length, found);
}

int32_t sxl_cpu_list(struct sxl_device_list *list) {
  for (int number = 0; number < SXL_COUNT_OF(sxl_instruction_sets); ++number) {
    const struct sxl_instruction_set *set = &sxl_instruction_sets[number];
    struct sxl_device_info *info = NULL;
    SXL_TRY(sxl_device_list_add(list, &info));
    (void)snprintf(info->id, sizeof info->id, "%s", set->id);
    (void)snprintf(info->platform, sizeof info->platform, "sixlane");
    (void)snprintf(info->version, sizeof info->version, "%s", set->name);
    name_processor(info->name);
    info->kind = "cpu";
    info->problem = set->is_supported() ? NULL : "this processor lacks the instruction set";
    info->compute_units = sxl_count_cpus();
    info->memory = sxl_host_memory();
    info->device_number = number;
  }
  return SXL_OK;
}

int64_t sxl_cpu_threads(const struct sxl_device *device) {
  const int64_t asked = (int64_t)device->options[OPTION_THREADS];
  return asked > 0 ? asked : device->info.compute_units;
}

int64_t sxl_cpu_threads_for(const struct sxl_device *device, double instructions) {
  return sxl_threads_worth_starting(instructions, sxl_cpu_threads(device));
}

struct sxl_host_share sxl_host_share_for(const struct sxl_device *device, double instructions) {
  const struct sxl_instruction_set *best = sxl_instruction_sets;
  while (!best->is_supported()) {
    ++best;
  }
  for (int number = 0; number < SXL_COUNT_OF(sxl_instruction_sets); ++number) {
    const struct sxl_instruction_set *set = &sxl_instruction_sets[number];
    best = strcmp(set->id, device->info.id) == 0 ? set : best;
  }
  const int64_t asked = (int64_t)device->options[OPTION_THREADS];
  return (struct sxl_host_share){
      best->passes->lanes,
      sxl_threads_worth_starting(instructions, asked > 0 ? asked : sxl_count_cpus())};
}
