/* A thread takes the compiled line out of its original while it uses it, so another thread makes
 * its own. An updated copy has the values of a new one, and a patched code the ops of a new one: so
 * no result depends on earlier calls. */
#include "optics/compiled_line.h"

#include "base/table.h"
#include "compiler/elements/discretisation.h"
#include "compiler/elements/rf_systems.h"
#include "lattice/frozen.h"
#include "lattice/idle_cavities.h"
#include "lattice/lumps.h"
#include "lattice/parents.h"
#include "lattice/reference_changes.h"
#include "optics/transparency.h"

#include <math.h>
#include <stdlib.h>

enum { IGNORED = MONITOR | COLLECTIVE | APERTURE };

static void finalize(struct sxl_object *object) {
  struct sxl_compiled_line *compiled = (struct sxl_compiled_line *)object;
  sxl_code_free(&compiled->code);
  sxl_elements_release(compiled->line);
  sxl_release_bodies(compiled->bodies);
  sxl_table_release(compiled->names);
}

static const struct sxl_class compiled_class = {"sxl_compiled_line", finalize};

struct sxl_compiled_line *sxl_retain_compiled_line(struct sxl_compiled_line *compiled) {
  return sxl_object_retain(compiled, &compiled_class);
}

void sxl_release_compiled_line(struct sxl_compiled_line *compiled) {
  sxl_object_release(compiled, &compiled_class);
}

int32_t sxl_prepare_for_optics(sxl_elements *line, int planes) {
  struct sxl_reference reference;
  SXL_TRY(sxl_elements_get_reference(line, &reference.p0c, &reference.mass0, &reference.q0));
  SXL_TRY(sxl_make_transparent(line, IGNORED));
  line->options[LINE_GLOBAL_LIMIT] = INFINITY;
  line->noiseless = true;
  line->options[LINE_RADIATION] *= planes == SXL_PLANES;
  line->options[LINE_IGNORE_UNSUPPORTED] = 1.0; /* The optics have checked what bears on them. */
  /* The equilibrium counts a lump's diffusion under the mean model, as it counts photons. */
  return planes == SXL_PLANES && sxl_has_lumped_radiation(line) ? sxl_switch_diffusion(line, true)
                                                                : SXL_OK;
}

bool sxl_optics_ignore(const struct sxl_element *element, enum sxl_attribute_id id) {
  return (element->type->id == TYPE_ACDipole && id == ATTR_VOLT) || id == ATTR_AT_SIG_PHI ||
         id == ATTR_AT_SIG_VV || id == ATTR_AT_RECTANGLE || id == ATTR_AT_ELLIPSE;
}

static int32_t converge_steps(struct sxl_element *magnet) {
  if (sxl_type_has(magnet->type, ATTR_NUM_MULTIPOLE_KICKS) && !sxl_chooses_kicks(magnet)) {
    SXL_TRY(sxl_element_set_number(magnet, ATTR_DISCRETISATION, DISCRETISATION_CONVERGED));
    SXL_TRY(sxl_element_set_number(magnet, ATTR_INTEGRATOR, INTEGRATOR_ADAPTIVE));
    SXL_TRY(sxl_element_set_number(magnet, ATTR_NUM_MULTIPOLE_KICKS, 0.0));
  }
  return SXL_OK;
}

static int32_t list_names(const sxl_elements *line, sxl_table **names) {
  struct sxl_table_builder table = {0};
  const int64_t name = sxl_table_add_texts(&table, "name", line->count);
  const int64_t type = sxl_table_add_texts(&table, "type", line->count);
  for (int64_t place = 0; place < line->count; ++place) {
    sxl_table_set_text(&table, name, place, line->places[place]->name);
    sxl_table_set_text(&table, type, place, line->places[place]->type->name);
  }
  return sxl_table_finish(&table, names);
}

/* In 4-D no cavity gives the beam the reference's gain, so delta is held, as in 4-D tracking. */
static void follow_reference(sxl_elements *line) {
  for (struct sxl_line_cursor cursor = {0}; sxl_advance_cursor(line, &cursor);) {
    if (sxl_changes_reference(line, cursor.element)) {
      line->options[LINE_FREEZE_ENERGY] = 1.0;
    }
  }
}

static int32_t make_static_copy(struct sxl_compiled_line *compiled, const sxl_elements *original) {
  const struct sxl_line_use use = compiled->use;
  SXL_TRY(sxl_elements_create(&compiled->line));
  sxl_elements *line = compiled->line;
  sxl_elements_lock(original);
  compiled->revision = original->revision;
  compiled->reference = original->reference;
  SXL_TRY(sxl_elements_unlock(original, sxl_copy_contents(original, line)));
  free(line->json);
  line->json = NULL;

  SXL_TRY(sxl_check_supported(line, USE_OPTICS));
  if (use.planes == SXL_PLANES) {
    SXL_TRY(sxl_check_supported(line, USE_OPTICS_6D));
    SXL_TRY(sxl_check_synchrotron_motion(line));
    compiled->activates_cavities = sxl_has_idle_rf(line);
    SXL_TRY(compiled->activates_cavities ? sxl_activate_cavities(line) : SXL_OK);
    SXL_TRY(sxl_find_ramp(line, use.turn, &compiled->ramp));
  }
  line->options[LINE_FREEZE_ZETA] = 0.0; /* The slip and the momentum compaction are the ring's. */
  SXL_TRY(list_names(line, &compiled->names));
  for (int64_t i = 0; use.converges && i < line->defined_count; ++i) {
    SXL_TRY(converge_steps(line->defined[i]));
  }
  compiled->depends_on_turn = sxl_depends_on_turn(line);
  SXL_TRY(sxl_make_static(line, use.turn));
  if (use.planes < SXL_PLANES) {
    follow_reference(line);
  }
  SXL_TRY(use.ideal_rf ? sxl_remove_voltages(line) : SXL_OK);
  return sxl_prepare_for_optics(line, use.planes);
}

/* Whether the copy of a changed element follows from that element alone. A lump of radiation
 * decides whether others diffuse. */
static bool stands_for_itself(const struct sxl_element *original, const struct sxl_element *copy) {
  const int method = sxl_choice(original, ATTR_AT_METHOD);
  return original->type == copy->type && method == sxl_choice(copy, ATTR_AT_METHOD) &&
         method != AT_SimpleRadiation && !sxl_is_set(original, ATTR_AT_LMATP) &&
         sxl_most_secondaries(original) == 0 && !sxl_is_idle_cavity(original);
}

static int32_t copy_again(struct sxl_compiled_line *compiled, const struct sxl_element *original) {
  sxl_elements *line = compiled->line;
  struct sxl_element *copy = line->defined[original->number];
  SXL_TRY(sxl_element_overwrite(original, copy));
  for (int64_t i = 0; i < original->value_count; ++i) {
    if (original->values[i].element != NULL) {
      copy->values[i].element = line->defined[original->values[i].element->number];
      ++copy->values[i].element->uses;
    }
  }
  copy->revision = ++line->revision;
  if (original->table_revision > compiled->revision) {
    copy->table_revision = copy->revision;
  }
  SXL_TRY(compiled->use.converges ? converge_steps(copy) : SXL_OK);
  SXL_TRY(sxl_stop_excitation(copy));
  return sxl_make_element_transparent(copy, IGNORED);
}

static bool has_same_layout(const struct sxl_compiled_line *compiled, const sxl_elements *original,
                            struct sxl_line_use use) {
  const struct sxl_reference *reference = &original->reference;
  const bool is_unchanged = compiled->revision == original->revision;
  return compiled->use.planes == use.planes && compiled->use.converges == use.converges &&
         !use.ideal_rf &&
         (is_unchanged || use.planes != SXL_PLANES ||
          compiled->activates_cavities == sxl_has_idle_rf(original)) &&
         compiled->revision >= original->layout_revision &&
         compiled->line->defined_count == original->defined_count &&
         compiled->reference.p0c == reference->p0c &&
         compiled->reference.mass0 == reference->mass0 && compiled->reference.q0 == reference->q0 &&
         (compiled->depends_on_turn ? is_unchanged && compiled->use.turn == use.turn
                                    : is_unchanged || !sxl_depends_on_turn(original));
}

/* The original is locked. If not all changes can be copied, the copy is of no further use. */
static int32_t copy_changes(struct sxl_compiled_line *compiled, const sxl_elements *original,
                            bool *is_current) {
  for (int64_t i = 0; compiled->revision != original->revision && i < original->defined_count;
       ++i) {
    const struct sxl_element *element = original->defined[i];
    if (element->revision > compiled->revision) {
      const struct sxl_element *copy = compiled->line->defined[i];
      if (!stands_for_itself(element, copy) ||
          sxl_changes_reference(original, element) != sxl_changes_reference(original, copy)) {
        return SXL_OK;
      }
      SXL_TRY(copy_again(compiled, element));
    }
  }
  compiled->revision = original->revision;
  *is_current = true;
  return SXL_OK;
}

/* Gives NULL if the original keeps no line that can be brought up to date. */
static int32_t take_kept(const sxl_elements *original, struct sxl_line_use use,
                         struct sxl_compiled_line **compiled) {
  sxl_elements_lock(original);
  struct sxl_compiled_line *kept = (struct sxl_compiled_line *)original->optics_cache;
  if (kept == NULL || !has_same_layout(kept, original, use)) {
    return sxl_elements_unlock(original, SXL_OK);
  }
  ((sxl_elements *)original)->optics_cache = NULL;
  bool is_current = false;
  const int32_t status = sxl_elements_unlock(original, copy_changes(kept, original, &is_current));
  if (is_current) {
    *compiled = kept;
  } else {
    sxl_release_compiled_line(kept);
  }
  return status;
}

/* A knob touches most segments. Where they hold thick magnets, lowering them again costs more than
 * their fused steps save. Only types count, since a copy keeps those. */
static bool has_thick_magnets(const sxl_elements *line) {
  int64_t magnets = 0;
  for (int64_t place = 0; place < line->count; ++place) {
    const struct sxl_type *type = line->places[place]->type;
    const bool is_slice =
        (type->traits & (SLICE | UNMOVED)) == SLICE && type->id != TYPE_DriftSlice;
    magnets += (type->traits & THICK) && (is_slice || sxl_type_has(type, ATTR_RADIATION_FLAG));
  }
  return 16 * magnets > line->count;
}

static int32_t compile(struct sxl_compiled_line *compiled) {
  const int64_t revision = compiled->code.revision;
  if (compiled->bodies != NULL && revision == compiled->line->revision) {
    return SXL_OK;
  }
  SXL_TRY(sxl_code_prepare(&compiled->code, compiled->line));
  return sxl_update_bodies(&compiled->bodies, compiled->line, revision);
}

int32_t sxl_take_compiled_line(const sxl_elements *original, struct sxl_line_use use,
                               struct sxl_compiled_line **compiled) {
  struct sxl_compiled_line *own = NULL;
  SXL_TRY(take_kept(original, use, &own));
  if (own == NULL) {
    own = sxl_object_create(&compiled_class, sizeof *own);
    if (own == NULL) {
      return SXL_ERROR_MEMORY;
    }
    own->use = use;
    SXL_TRY(sxl_release_if_failed(own, make_static_copy(own, original)));
    own->code.is_unfused = has_thick_magnets(own->line);
  }
  SXL_TRY(sxl_release_if_failed(own, compile(own)));
  *compiled = own;
  return SXL_OK;
}

void sxl_keep_compiled_line(const sxl_elements *original, struct sxl_compiled_line *compiled) {
  sxl_elements_lock(original);
  struct sxl_object *older = original->optics_cache;
  ((sxl_elements *)original)->optics_cache = &compiled->object;
  sxl_elements_unlock(original, SXL_OK);
  sxl_object_release(older, &compiled_class);
}

struct sxl_passage sxl_whole_passage(const struct sxl_compiled_line *compiled) {
  struct sxl_passage passage = sxl_one_turn(compiled->line, &compiled->code, compiled->use.planes);
  passage.closure.zeta += compiled->ramp.zeta;
  passage.closure.delta += compiled->ramp.delta;
  return passage;
}
