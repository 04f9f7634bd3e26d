#include "compiler/patch.h"

#include "compiler/elements/wall.h"
#include "compiler/segments.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"

#include <stdlib.h>
#include <string.h>

static int64_t words_of_step(const union sxl_word *stream, int32_t offset) {
  int64_t words = 0;
  for (bool continues = offset != SXL_NONE; continues;) {
    const union sxl_word head = stream[offset + words];
    continues = head.run.continues != 0;
    words += head.run.words + head.run.patches * SXL_PATCH_WORDS;
  }
  return words;
}

/* Moves the one step that `out` holds over the step at `offset`, if it has the same size. */
static bool replace_step(struct sxl_code *code, int32_t offset, struct sxl_emitter *out) {
  union sxl_word *stream = code->stream.host;
  const int64_t words = out->count;
  out->count = 0;
  if (words != words_of_step(stream, offset)) {
    return false;
  }
  if (words > 0) {
    memcpy(stream + offset, out->words, (size_t)words * sizeof *stream);
    sxl_mirror_wrote(&code->stream, NULL);
    code->is_marked = false;
  }
  sxl_op_set_add(&code->used_ops, &out->used_ops);
  return true;
}

static bool has_changed(const sxl_elements *line, int64_t place, int64_t revision) {
  int64_t ends[2];
  return sxl_last_change(line->places[place]) > revision ||
         (sxl_find_wall_apertures(line, place, ends) &&
          (sxl_last_change(line->places[ends[SIDE_ENTRY]]) > revision ||
           sxl_last_change(line->places[ends[SIDE_EXIT]]) > revision));
}

/* Only a new schedule can give a magnet the wall of driven apertures. */
static bool has_driven_apertures(struct sxl_layout layout, int64_t place) {
  int64_t ends[2];
  return sxl_find_wall_apertures(layout.line.elements, place, ends) &&
         (sxl_is_scheduled(layout.schedule, ends[SIDE_ENTRY]) ||
          sxl_is_scheduled(layout.schedule, ends[SIDE_EXIT]));
}

/* Patches the elements' own steps. `changed` says whether any needed it. */
static bool patch_places(struct sxl_code *code, struct sxl_layout layout, int64_t begin,
                         int64_t end, struct sxl_emitter *out, bool *changed) {
  const struct sxl_step *steps = code->steps.host;
  int32_t offset = SXL_NONE;
  for (int64_t place = begin; place < end; ++place) {
    const struct sxl_element *element = layout.line.elements->places[place];
    if (!has_changed(layout.line.elements, place, code->revision)) {
      continue;
    }
    *changed = true;
    /* A change of length affects other elements' ops, through positions and the circumference. */
    const double exit = code->positions[place] + sxl_element_length(element);
    if (sxl_has_own_segment(element) || sxl_monitor_at(code, place) != SXL_NONE ||
        exit != code->positions[place + 1] || has_driven_apertures(layout, place) ||
        sxl_lower_single(out, layout, place, &offset) != SXL_OK ||
        !replace_step(code, steps[place].single, out)) {
      return false;
    }
  }
  return true;
}

static bool patch_segment(struct sxl_code *code, struct sxl_layout layout, int64_t begin,
                          struct sxl_emitter *out) {
  const struct sxl_step *steps = code->steps.host;
  bool changed = false;
  if (!patch_places(code, layout, begin, steps[begin].fused_end, out, &changed)) {
    return false;
  }
  int32_t offset = SXL_NONE;
  int32_t end = 0;
  return !changed || (sxl_lower_segment(out, layout, begin, &offset, &end) == SXL_OK &&
                      end == steps[begin].fused_end && replace_step(code, steps[begin].fused, out));
}

static bool patch_users(struct sxl_code *code, const sxl_elements *elements) {
  bool changed = false;
  for (int64_t i = 0; i < code->users.count; ++i) {
    changed |= code->users.items[i].element->revision > code->revision;
  }
  if (!changed) {
    return true;
  }
  struct sxl_users old = code->users;
  code->users = (struct sxl_users){0};
  const bool fits =
      sxl_users_collect(&code->users, elements) == SXL_OK && sxl_users_match(&old, &code->users);
  sxl_users_free(&old);
  return fits;
}

bool sxl_code_patch(struct sxl_code *code, const sxl_elements *elements) {
  const struct sxl_step *steps = code->steps.host;
  struct sxl_emitter out = {.tables = &code->tables};
  bool fits = !sxl_snapshot_is_stale(&code->schedule.drives.snapshot, code->revision) &&
              patch_users(code, elements) && sxl_shared_tables_refresh(&code->tables);
  const struct sxl_layout layout = {
      {elements, code->positions, &code->users}, &code->schedule, NULL, code->tests_every_exit};
  if (code->is_unfused) {
    fits = fits && patch_places(code, layout, 0, code->count, &out, &(bool){false});
  }
  for (int64_t begin = 0; fits && !code->is_unfused && begin < code->count;
       begin = steps[begin].fused_end) {
    fits = patch_segment(code, layout, begin, &out);
  }
  sxl_emitter_free(&out);
  return fits;
}
