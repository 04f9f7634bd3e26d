/* How elements emit secondaries.
 *
 * A launch cannot know how much memory its secondaries would need. So a particle that is about to
 * emit is only suspended, as a loss at the element's entrance. The job counts the suspended
 * particles and reserves memory. An `emitting` launch then takes them through that element again,
 * with the same random numbers, and stores their secondaries. */
#ifndef SXL_KERNELS_STATE_SECONDARIES_H
#define SXL_KERNELS_STATE_SECONDARIES_H

#include "kernels/state/storage.h"

/* A secondary's momenta are divided by p0 * mass_ratio, or by p0 alone if it is massless. */
struct secondary {
  double coordinates[SXL_PHASE_SPACE];
  double mass_ratio, charge_ratio;
  int backward;
};

/* The particle that emits: one lane of one way, at one place. */
struct parent {
  const struct batch *batch;
  int way, lane;
  int64_t place;
};

INLINE int64_t lane_of_bits(real_bits bits, int lane) {
  union bit_lanes lanes;
  lanes.all = bits;
  return lanes.lane[lane];
}

INLINE int64_t place_of_loss_code(scalar loss_code) {
  return (int64_t)loss_code / SXL_CAUSES;
}

/* Ends the tracks of `parents` for a cause, or suspends them until the emitting launch. */
INLINE void finish_or_suspend(const struct batch *batch, real *loss_code, mask parents,
                              scalar first_loss_code, int cause) {
  mark_lost(loss_code, parents, first_loss_code + (batch->emitting ? cause : CAUSE_EMITTING));
}

INLINE int64_t initial_state_of(const struct secondary *child) {
  double unsound = 0.0 * child->mass_ratio * child->charge_ratio;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    unsound += 0.0 * child->coordinates[field];
  }
  if (unsound != 0.0 || child->mass_ratio < 0.0) {
    return -CAUSE_UNPHYSICAL;
  }
  return child->backward ? -CAUSE_BACKWARD : child->mass_ratio == 0.0 ? -CAUSE_MASSLESS : 1;
}

/* The `ordinal` tells apart the secondaries of one passage. A child's id and lineage encipher its
 * parent's, with the turn, the place and the ordinal as keys. */
OUTLINE void emit_secondary(struct parent parent, int64_t ordinal, const struct secondary *child) {
  const struct memory *memory = parent.batch->memory;
  const int32_t index = parent.batch->lane_map->index[parent.way][parent.lane];
  const int64_t turn = (int64_t)parent.batch->turn;
  struct block identity = {spread_bits(memory->particle_id[index]),
                           spread_bits(memory->lineage[index])};
  identity = philox(philox(identity, spread_bits(turn)), spread_bits(parent.place << 32 | ordinal));

  const int64_t state = initial_state_of(child);
  GLOBAL struct sxl_track *list = state > 0 ? memory->queue : memory->finished;
  GLOBAL int32_t *count = &memory->counts[state > 0 ? COUNT_QUEUED : COUNT_FINISHED];
  GLOBAL union sxl_word *track = list[fetch_and_increment(count)].fields;
  for (int field = 0; field < SXL_PHASE_SPACE; ++field) {
    track[field].number = canonical(child->coordinates[field]);
  }
  track[FIELD_P0C].number =
      lane_of(parent.batch->particles[parent.way].now[FIELD_P0C], parent.lane);
  track[FIELD_MASS_RATIO].number = canonical(child->mass_ratio);
  track[FIELD_CHARGE_RATIO].number = canonical(child->charge_ratio);
  track[FIELD_WEIGHT].number = memory->reals[FIELD_WEIGHT][index];
  track[FIELD_PARTICLE_ID].integer = lane_of_bits(identity.low >> 2, 0) + SXL_PRIMARY_IDS;
  track[FIELD_LINEAGE].integer = lane_of_bits(identity.high, 0);
  track[FIELD_PARENT_ID].integer = memory->particle_id[index];
  track[FIELD_VARIANT].integer = memory->variant[index];
  track[FIELD_STATE].integer = state;
  track[FIELD_AT_TURN].integer = turn;
  track[FIELD_AT_ELEMENT].integer = parent.place + (state > 0);
}

#endif
