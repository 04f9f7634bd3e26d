#include "derivatives/knob_code.h"

#include "base/memory.h"
#include "lattice/assignments.h"
#include "lattice/knobs.h"
#include "lattice/parents.h"

struct builder {
  struct sxl_knob_code *knob;
  struct sxl_flow flow;
  struct sxl_reach reach;
  /* Lists of the reach's items, by the number of their element. Each link is 1 + an index, or 0. */
  int64_t *first, *next;
  struct sxl_shared_tables tables;
  struct sxl_emitter out;
};

void sxl_knob_code_free(struct sxl_knob_code *knob) {
  free(knob->pieces);
  free(knob->varied.words);
  free(knob->varied.slopes);
  free(knob->fixed);
}

static struct sxl_varied varied_of(const struct sxl_reached *item) {
  return (struct sxl_varied){item->address.element, item->address.id, item->address.entry};
}

static int32_t index_reach(struct builder *builder) {
  SXL_NEW(builder->first, builder->flow.line->defined_count);
  SXL_NEW(builder->next, builder->reach.count);
  for (int64_t i = 0; i < builder->reach.count; ++i) {
    const struct sxl_element *element = builder->reach.items[i].address.element;
    /* Apertures and monitors move no survivor. */
    if (element != NULL && !(element->type->traits & (APERTURE | MONITOR))) {
      /* A table acts through the elements that name it, whether it has a place or not. */
      SXL_TRY(element->type->traits & SHARED
                  ? sxl_check_derivative(varied_of(&builder->reach.items[i]))
                  : SXL_OK);
      builder->next[i] = builder->first[element->number];
      builder->first[element->number] = i + 1;
    }
  }
  return SXL_OK;
}

/* What follows the turn may have a derivative of 0 now, and another later. */
static int32_t add_changes(const struct builder *builder, const struct sxl_element *element,
                           int64_t place, struct sxl_changes *changes) {
  const struct sxl_code *code = builder->flow.code;
  const bool is_driven = code->schedule.item_at != NULL && code->schedule.item_at[place] > 0;
  const bool is_end = place == 0 || place == code->count - 1;
  for (int64_t link = builder->first[element->number]; link > 0; link = builder->next[link - 1]) {
    const struct sxl_reached *item = &builder->reach.items[link - 1];
    const struct sxl_varied varied = varied_of(item);
    if (is_driven) {
      return sxl_refuse_derivative(varied, "belongs to an element that changes with the turn");
    }
    if (item->derivative == 0.0 && element->type->id != TYPE_Drive) {
      continue;
    }
    SXL_TRY(sxl_check_derivative(varied));
    if (is_end && code->schedule.program.count > 0) {
      return sxl_refuse_derivative(varied, "stands at an end of the line, where the energy program "
                                           "acts; put a Marker there");
    }
    if (changes->count == SXL_MOST_VARIED) {
      return sxl_refuse_derivative(varied, "is one too many for this element");
    }
    changes->attributes[changes->count] = varied;
    changes->rates[changes->count++] = item->derivative;
  }
  return SXL_OK;
}

static int32_t add_place(struct builder *builder, int64_t place) {
  const struct sxl_element *own = sxl_resolve(builder->flow.line->places[place]);
  struct sxl_changes changes;
  changes.count = 0;
  SXL_TRY(add_changes(builder, own, place, &changes));
  SXL_TRY(own->type->traits & SLICE ? add_changes(builder, sxl_parent(own), place, &changes)
                                    : SXL_OK);
  struct sxl_knob_piece *piece = &builder->knob->pieces[place];
  piece->end = (int32_t)place + 1;
  piece[1].varied_before = piece->varied_before + (changes.count > 0);
  return changes.count > 0 ? sxl_append_varied_step(&builder->flow, place, &changes,
                                                    &builder->knob->varied, &piece->offset)
                           : SXL_OK;
}

/* Fuses the places from `begin` up to the next that follows the knob. The line's own step finds the
 * losses, so a piece needs no test of the global limit. */
static int32_t add_stretch(struct builder *builder, int64_t begin, int64_t limit) {
  const struct sxl_code *code = builder->flow.code;
  const struct sxl_line_context line = {builder->flow.line, code->positions, &code->users};
  struct sxl_emitter *out = &builder->out;
  int64_t place = begin;
  sxl_begin_step(out);
  for (; place < limit && !sxl_knob_reaches(builder->knob, place, place + 1); ++place) {
    sxl_enter_place(out, line, place);
    SXL_TRY(sxl_schedule_lower(&code->schedule, line.elements, true, out));
  }
  builder->knob->pieces[begin].offset = sxl_end_step(out);
  builder->knob->pieces[begin].end = (int32_t)place;
  return out->status;
}

static int32_t cut_segment(struct builder *builder, int64_t begin, int64_t end) {
  const struct sxl_knob_code *knob = builder->knob;
  for (int64_t place = begin; place < end; place = knob->pieces[place].end) {
    SXL_TRY(sxl_knob_reaches(knob, place, place + 1) ? SXL_OK : add_stretch(builder, place, end));
  }
  return SXL_OK;
}

/* A family's name may also be that of its first member, whose derivative would then pass for the
 * family's. */
static int32_t refuse_family(sxl_elements *line, const char *name) {
  int32_t node = SXL_NO_NODE;
  struct sxl_selected_numbers numbers;
  const int32_t status = sxl_look_up_numbers(line, name, false, &node, &numbers);
  sxl_selection_free(&numbers.selection);
  SXL_TRY(status);
  SXL_CHECK(!numbers.is_family, SXL_ERROR_UNSUPPORTED,
            "'%.200s' stands for a family; let its members follow one knob, or name one of them "
            "as ELEMENT->ATTRIBUTE",
            name);
  return SXL_OK;
}

static int32_t build(struct builder *builder, sxl_elements *line, const char *name) {
  const struct sxl_code *code = builder->flow.code;
  int32_t node = 0;
  SXL_TRY(refuse_family(line, name));
  SXL_TRY(sxl_knobs_resolve(line, name, &node));
  SXL_TRY(sxl_knobs_differentiate(line, 1, &node, 0, &builder->reach));
  SXL_TRY(index_reach(builder));
  SXL_NEW(builder->knob->pieces, code->count + 1);
  for (int64_t place = 0; place < code->count; ++place) {
    SXL_TRY(add_place(builder, place));
  }
  for (int64_t begin = 0; begin < code->count;) {
    const int64_t end = sxl_stride_at(code, begin, code->count, true).end;
    SXL_TRY(sxl_knob_reaches(builder->knob, begin, end) ? cut_segment(builder, begin, end)
                                                        : SXL_OK);
    begin = end;
  }
  return SXL_OK;
}

int32_t sxl_knob_code_build(struct sxl_knob_code *knob, sxl_elements *line,
                            const struct sxl_code *code, const char *name) {
  struct builder builder = {
      .knob = knob, .flow = {.line = line, .code = code}, .tables = code->tables};
  builder.tables.is_borrowed = true;
  builder.out.tables = &builder.tables;
  const int32_t status = build(&builder, line, name);
  knob->fixed = builder.out.words;
  builder.out.words = NULL;
  sxl_emitter_free(&builder.out);
  free(builder.reach.items);
  free(builder.first);
  free(builder.next);
  return status;
}
