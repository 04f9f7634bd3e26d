#include "lattice/drives.h"

#include "base/memory.h"
#include "base/options.h"
#include "lattice/at_aliases.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parameters.h"
#include "lattice/parents.h"
#include "lattice/signals.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void sxl_drives_free(struct sxl_drives *drives) {
  sxl_snapshot_free(&drives->snapshot);
  free(drives->channels);
  free(drives->undriven);
  free(drives->first_channel);
  free(drives->targets);
  free(drives->timed_targets);
  sxl_timed_knobs_free(&drives->timed);
  *drives = (struct sxl_drives){0};
}

/* Reads "k1" or "knl[1]" into the channel's id and entry. */
static int32_t read_attribute(const char *text, struct sxl_channel *channel) {
  channel->entry = sxl_parameter_named(channel->element, text);
  if (channel->entry >= 0) {
    channel->id = ATTR_PARAMETERS;
    return SXL_OK;
  }
  char name[64];
  const size_t length = strcspn(text, "[");
  (void)snprintf(name, sizeof name, "%.*s", (int)length, text);
  SXL_TRY(sxl_attribute_find(channel->element->type, name, &channel->id));
  const struct sxl_attribute *attribute = &sxl_attributes[channel->id];
  const char *index = text + length;
  channel->entry = 0;
  if (attribute->kind == KIND_REAL && *index == '\0') {
    return SXL_OK;
  }
  SXL_CHECK(attribute->kind == KIND_ARRAY && attribute->longest <= SXL_LONGEST_ADDRESSED_ARRAY,
            SXL_ERROR_ARGUMENT,
            "%s cannot be driven: only a real can, or one entry of an array that is not a table",
            text);
  const size_t digits = *index != '\0' ? strspn(index + 1, "0123456789") : 0;
  channel->entry = digits > 0 && strcmp(index + 1 + digits, "]") == 0 ? strtoll(index + 1, NULL, 10)
                                                                      : attribute->longest;
  SXL_CHECK(channel->entry < attribute->longest, SXL_ERROR_ARGUMENT,
            "%s must name one entry, from %s[0] to %s[%" PRId64 "]", text, name, name,
            attribute->longest - 1);
  /* Where an array is short, its missing entries are not always zeros. */
  SXL_CHECK((attribute->longest >= SXL_MAX_TERMS && attribute->rank == 0) ||
                channel->entry < sxl_array(channel->element, channel->id).count,
            SXL_ERROR_ARGUMENT, "%s must be set before it is driven", text);
  return SXL_OK;
}

static double value_of(const struct sxl_channel *channel) {
  if (sxl_attributes[channel->id].kind == KIND_ARRAY) {
    return sxl_entry(sxl_array(channel->element, channel->id), channel->entry);
  }
  return channel->id == ATTR_K0 ? sxl_dipole_strength(channel->element)
                                : sxl_number(channel->element, channel->id);
}

static int32_t store(struct sxl_element *element, const struct sxl_channel *channel, double value) {
  return sxl_attributes[channel->id].kind == KIND_ARRAY
             ? sxl_element_set_entry(element, channel->id, channel->entry, value)
             : sxl_element_set_number(element, channel->id, value);
}

/* Turns k1 and its like, of an ATElement, into the entry that they are `factor` times. */
static int32_t resolve_alias(struct sxl_channel *channel, double *factor) {
  const int order = sxl_at_order_of(channel->id);
  const enum sxl_attribute_id stored = sxl_at_roles[channel->id].stored;
  SXL_CHECK(order > 0, SXL_ERROR_UNSUPPORTED,
            "%s cannot be driven, since it is computed; drive what it stands for, such as %s",
            sxl_attributes[channel->id].name, sxl_attributes[stored].name);
  SXL_TRY(sxl_check_at_reads(channel->element, channel->id));
  channel->id = stored;
  channel->entry = order;
  *factor = sxl_factorial(order);
  return SXL_OK;
}

static int32_t find_channel(struct sxl_drives *drives, struct sxl_channel channel, int64_t *found,
                            double *factor) {
  struct sxl_element *copy = channel.element;
  channel.next = drives->first_channel[copy->number];
  *factor = 1.0;
  SXL_TRY(sxl_is_at_alias(channel.id) ? resolve_alias(&channel, factor) : SXL_OK);
  if (sxl_is_at_gradient(copy, channel.id)) {
    channel.id = ATTR_AT_POLYNOM_B;
    channel.entry = 1;
  }
  for (*found = channel.next; *found != SXL_NO_CHANNEL; *found = drives->channels[*found].next) {
    const struct sxl_channel *known = &drives->channels[*found];
    if (known->id == channel.id && known->entry == channel.entry) {
      return SXL_OK;
    }
  }
  SXL_TRY(sxl_check_at_reads(copy, channel.id));
  SXL_TRY(store(copy, &channel, value_of(&channel)));
  SXL_TRY(sxl_admit_at_order(copy, channel.id, channel.entry));
  SXL_RESERVE(drives->channels, drives->channel_capacity, drives->channel_count + 1);
  drives->channels[drives->channel_count] = channel;
  *found = drives->first_channel[copy->number] = drives->channel_count++;
  return SXL_OK;
}

struct collection {
  struct sxl_drives *drives;
  const sxl_elements *elements;
  bool *in_use; /* By the number of the element: it has a place, or is a parent of one that has. */
};

static int32_t add_target(const struct collection *c, const struct sxl_element *drive,
                          const char *name, double weight) {
  struct sxl_drives *drives = c->drives;
  struct sxl_element *target = NULL;
  SXL_TRY(sxl_element_find(c->elements, name, &target));
  SXL_CHECK(c->in_use[target->number], SXL_ERROR_ARGUMENT,
            "its target '%s' is not in the line, nor the parent of an element that is", name);
  SXL_CHECK(target->type->id != TYPE_Drive && !sxl_stands_alone(target), SXL_ERROR_UNSUPPORTED,
            "its target '%s' is a %s, which cannot be driven", name, target->type->name);
  SXL_TRY(sxl_snapshot_element(&drives->snapshot, c->elements, target, &target));
  struct sxl_drive_target driven = {drive, SXL_NO_CHANNEL, weight};
  struct sxl_channel channel = {.element = target};
  double factor = 1.0;
  SXL_TRY(sxl_element_prefix_error(
      target, read_attribute(sxl_text_of(drive, ATTR_DRIVE_ATTRIBUTE), &channel)));
  SXL_TRY(
      sxl_element_prefix_error(target, find_channel(drives, channel, &driven.channel, &factor)));
  driven.weight /= sxl_choice(drive, ATTR_DRIVE_MODE) != DRIVE_RELATIVE ? factor : 1.0;
  SXL_RESERVE(drives->targets, drives->target_capacity, drives->target_count + 1);
  drives->targets[drives->target_count++] = driven;
  return SXL_OK;
}

/* `names` is cut up in place. */
static int32_t add_targets(const struct collection *c, const struct sxl_element *drive,
                           char *names) {
  const struct sxl_array weights = sxl_array(drive, ATTR_DRIVE_WEIGHTS);
  int64_t count = 0;
  for (char *name = names; *(name += strspn(name, " ")) != '\0'; ++count) {
    char *rest = name + strcspn(name, ",");
    if (*rest != '\0') {
      *rest++ = '\0';
    }
    SXL_TRY(add_target(c, drive, name, weights.count > 0 ? sxl_entry(weights, count) : 1.0));
    name = rest;
  }
  SXL_CHECK(count > 0, SXL_ERROR_ARGUMENT, "targets names no element");
  SXL_CHECK(weights.count == 0 || weights.count == count, SXL_ERROR_ARGUMENT,
            "weights has %" PRId64 " entries, but targets has %" PRId64, weights.count, count);
  return SXL_OK;
}

static int32_t add_drive(const struct collection *c, const struct sxl_element *original) {
  struct sxl_element *drive = NULL;
  SXL_TRY(sxl_snapshot_element(&c->drives->snapshot, c->elements, original, &drive));
  SXL_TRY(sxl_check_signal(drive));
  char *names = sxl_duplicate(sxl_text_of(drive, ATTR_DRIVE_TARGETS));
  const int32_t status = names != NULL ? add_targets(c, drive, names) : SXL_ERROR_MEMORY;
  free(names);
  return status;
}

static int32_t add_timed_target(const struct collection *c, int64_t item) {
  struct sxl_drives *drives = c->drives;
  const struct sxl_address address = drives->timed.reach.items[item].address;
  const struct sxl_attribute *attribute = &sxl_attributes[address.id];
  const bool is_table =
      attribute->kind == KIND_ARRAY && attribute->longest > SXL_LONGEST_ADDRESSED_ARRAY;
  SXL_CHECK(address.element->type->id != TYPE_Drive && !sxl_stands_alone(address.element) &&
                !(address.element->type->traits & SHARED) && !is_table &&
                (attribute->kind == KIND_REAL || attribute->kind == KIND_ARRAY),
            SXL_ERROR_UNSUPPORTED, "its %s cannot follow " SXL_TIME_KNOB, attribute->name);
  struct sxl_channel channel = {.id = address.id, .entry = address.entry};
  struct sxl_timed_target target = {.item = item};
  SXL_TRY(sxl_snapshot_element(&drives->snapshot, c->elements, address.element, &channel.element));
  SXL_TRY(find_channel(drives, channel, &target.channel, &target.divisor));
  SXL_RESERVE(drives->timed_targets, drives->timed_capacity, drives->timed_count + 1);
  drives->timed_targets[drives->timed_count++] = target;
  return SXL_OK;
}

static int32_t add_timed_targets(const struct collection *c) {
  const struct sxl_timed_knobs *timed = &c->drives->timed;
  SXL_TRY(sxl_timed_knobs_collect(&c->drives->timed, c->elements));
  for (int64_t i = 0; i < timed->reach.count; ++i) {
    const struct sxl_element *element = timed->reach.items[i].address.element;
    if (element != NULL && (c->in_use[element->number] || (element->type->traits & SHARED))) {
      SXL_TRY(sxl_element_prefix_error(element, add_timed_target(c, i)));
    }
  }
  return SXL_OK;
}

/* Adding a channel may move the values in the snapshot, so their addresses are taken only when all
 * channels are known. */
static int32_t locate_channels(struct sxl_drives *drives) {
  SXL_NEW(drives->undriven, drives->channel_count);
  drives->least = -DBL_MAX;
  drives->greatest = DBL_MAX;
  for (int64_t i = 0; i < drives->channel_count; ++i) {
    struct sxl_channel *channel = &drives->channels[i];
    channel->value = sxl_element_storage(channel->element, channel->id) + channel->entry;
    drives->undriven[i] = *channel->value;
    drives->least = fmax(drives->least, sxl_attributes[channel->id].minimum);
    drives->greatest = fmin(drives->greatest, sxl_attributes[channel->id].maximum);
  }
  return SXL_OK;
}

static int32_t add_drives(const struct collection *c) {
  const sxl_elements *elements = c->elements;
  struct sxl_drives *drives = c->drives;
  SXL_NEW(drives->first_channel, elements->defined_count);
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    drives->first_channel[i] = SXL_NO_CHANNEL;
  }
  for (int64_t place = 0; place < elements->count; ++place) {
    for (const struct sxl_element *element = elements->places[place];
         element != NULL && !c->in_use[element->number];
         element = sxl_linked(element, ATTR_PARENT_NAME)) {
      c->in_use[element->number] = true;
    }
  }
  for (int64_t place = 0; place < elements->count; ++place) {
    const struct sxl_element *element = sxl_resolve(elements->places[place]);
    /* However many places it has, a Drive acts once. */
    if (element->type->id == TYPE_Drive &&
        (drives->snapshot.of == NULL || drives->snapshot.of[element->number] == NULL)) {
      SXL_TRY(sxl_element_prefix_error(element, add_drive(c, element)));
    }
  }
  SXL_TRY(add_timed_targets(c));
  return locate_channels(drives);
}

int32_t sxl_drives_collect(struct sxl_drives *drives, const sxl_elements *elements) {
  bool any = sxl_follows_time(elements);
  for (int64_t i = 0; i < elements->defined_count; ++i) {
    any |= elements->defined[i]->type->id == TYPE_Drive;
  }
  if (!any) {
    return SXL_OK;
  }
  struct collection collection = {drives, elements, NULL};
  SXL_NEW(collection.in_use, elements->defined_count);
  const int32_t status = add_drives(&collection);
  free(collection.in_use);
  return status;
}

static int32_t refuse_value(const struct sxl_channel *channel, int64_t turn, double value) {
  const struct sxl_attribute *attribute = &sxl_attributes[channel->id];
  const int32_t status =
      sxl_check_range(attribute->name, value, attribute->minimum, attribute->maximum, false);
  sxl_error_prefix("as driven on turn %" PRId64 ", ", turn);
  return sxl_element_prefix_error(channel->element, status);
}

static double timed_value(const struct sxl_drives *drives, const struct sxl_timed_target *target) {
  return drives->timed.reach.items[target->item].value / target->divisor;
}

static int32_t follow_time(const struct sxl_drives *drives, int64_t turn, double *values) {
  double time = 0.0;
  SXL_TRY(sxl_time_of_turn(&drives->timed, turn, &time));
  const int32_t status = sxl_timed_knobs_evaluate(&drives->timed, time);
  if (status != SXL_OK) {
    sxl_error_prefix("on turn %" PRId64 ": ", turn);
    return status;
  }
  for (int64_t i = 0; i < drives->timed_count; ++i) {
    values[drives->timed_targets[i].channel] = timed_value(drives, &drives->timed_targets[i]);
  }
  return SXL_OK;
}

/* Receives a value that the knobs give a channel. */
typedef void sample_sink(const struct sxl_drives *drives, int64_t channel, double value,
                         void *context);

static void sample_at(const struct sxl_drives *drives, double time, sample_sink *sink,
                      void *context) {
  const bool has_values = sxl_timed_knobs_evaluate(&drives->timed, time) == SXL_OK;
  for (int64_t i = 0; has_values && i < drives->timed_count; ++i) {
    const int64_t channel = drives->timed_targets[i].channel;
    const double value = timed_value(drives, &drives->timed_targets[i]);
    if (sxl_channel_allows(&drives->channels[channel], value)) {
      sink(drives, channel, value, context);
    }
  }
}

static void sample_knobs(const struct sxl_drives *drives, int64_t last_turn, sample_sink *sink,
                         void *context) {
  enum { MOST_KNOTS = 1000 };
  if (drives->timed_count == 0) {
    return;
  }
  double time = 0.0;
  for (int64_t turn = 0;
       turn <= last_turn && sxl_time_of_turn(&drives->timed, turn, &time) == SXL_OK;
       turn += 1 + turn / 32) {
    sample_at(drives, time, sink, context);
  }
  const struct sxl_graph *graph = drives->timed.knobs.graph;
  for (int64_t i = 0, left = MOST_KNOTS; i < graph->count && left > 0; ++i) {
    const struct sxl_knob_node *function = &graph->nodes[i];
    for (int64_t knot = 0; knot < function->knot_count; knot += 1 + function->knot_count / 250) {
      sample_at(drives, graph->knots[function->first_knot + knot], sink, context);
      --left;
    }
  }
}

static void raise_peak(const struct sxl_drives *drives, int64_t channel, double value,
                       void *context) {
  (void)context;
  double *peak = drives->channels[channel].value;
  *peak = fabs(value) > fabs(*peak) ? value : *peak;
}

void sxl_drives_find_peaks(const struct sxl_drives *drives, int64_t last_turn) {
  for (int64_t i = 0; i < drives->channel_count; ++i) {
    *drives->channels[i].value = drives->undriven[i];
  }
  for (int64_t i = 0; i < drives->timed_count; ++i) {
    *drives->channels[drives->timed_targets[i].channel].value = 0.0;
  }
  sample_knobs(drives, last_turn, raise_peak, NULL);
}

static void widen_range(const struct sxl_drives *drives, int64_t channel, double value,
                        void *context) {
  (void)drives;
  struct sxl_interval *ranges = context;
  ranges[channel] = sxl_interval_with(ranges[channel], value);
}

static double driven_value(double value, int mode, double term) {
  return mode == DRIVE_SET ? term : value + (mode == DRIVE_ADD ? term : value * term);
}

/* The result is linear in the value and in the term, so it is extreme where both are. */
static struct sxl_interval driven_range(struct sxl_interval values, int mode, double weight,
                                        struct sxl_interval signal) {
  struct sxl_interval range = {INFINITY, -INFINITY};
  for (int corner = 0; corner < 4; ++corner) {
    const double value = corner < 2 ? values.least : values.greatest;
    const double term = weight * (corner % 2 == 0 ? signal.least : signal.greatest);
    range = sxl_interval_with(range, driven_value(value, mode, term));
  }
  return range;
}

int32_t sxl_drives_find_ranges(const struct sxl_drives *drives, int64_t last_turn,
                               struct sxl_interval **ranges) {
  SXL_NEW(*ranges, drives->channel_count);
  for (int64_t i = 0; i < drives->channel_count; ++i) {
    (*ranges)[i] = (struct sxl_interval){drives->undriven[i], drives->undriven[i]};
  }
  sample_knobs(drives, last_turn, widen_range, *ranges);
  for (int64_t i = 0; i < drives->target_count;) {
    const struct sxl_element *drive = drives->targets[i].drive;
    const struct sxl_interval signal = sxl_signal_range(drive);
    const int mode = sxl_choice(drive, ATTR_DRIVE_MODE);
    for (; i < drives->target_count && drives->targets[i].drive == drive; ++i) {
      struct sxl_interval *range = &(*ranges)[drives->targets[i].channel];
      *range = driven_range(*range, mode, drives->targets[i].weight, signal);
    }
  }
  return SXL_OK;
}

int32_t sxl_drives_evaluate(const struct sxl_drives *drives, int64_t turn, double *values) {
  for (int64_t i = 0; i < drives->channel_count; ++i) {
    values[i] = drives->undriven[i];
  }
  SXL_TRY(drives->timed_count > 0 ? follow_time(drives, turn, values) : SXL_OK);
  for (int64_t i = 0; i < drives->target_count;) {
    const struct sxl_element *drive = drives->targets[i].drive;
    const double signal = sxl_signal_on(drive, turn);
    const int mode = sxl_choice(drive, ATTR_DRIVE_MODE);
    for (; i < drives->target_count && drives->targets[i].drive == drive; ++i) {
      double *value = &values[drives->targets[i].channel];
      *value = driven_value(*value, mode, drives->targets[i].weight * signal);
    }
  }
  for (int64_t i = 0; i < drives->channel_count; ++i) {
    const bool safe = values[i] >= drives->least && values[i] <= drives->greatest;
    if (!safe && !sxl_channel_allows(&drives->channels[i], values[i])) {
      return refuse_value(&drives->channels[i], turn, values[i]);
    }
  }
  return SXL_OK;
}

static int32_t apply(const struct sxl_drives *drives, sxl_elements *elements, int64_t turn) {
  double *values = NULL;
  SXL_NEW(values, drives->channel_count);
  int32_t status = sxl_drives_evaluate(drives, turn, values);
  for (int64_t i = 0; status == SXL_OK && i < drives->channel_count; ++i) {
    const struct sxl_channel *channel = &drives->channels[i];
    status = store(elements->defined[channel->element->number], channel, values[i]);
    if (channel->id == ATTR_P0C && elements->reference.p0c != 0.0) {
      elements->reference.p0c = values[i];
    }
  }
  free(values);
  return status;
}

int32_t sxl_drives_freeze(sxl_elements *elements, int64_t turn) {
  SXL_TRY(sxl_hold_time(elements, turn));
  struct sxl_drives drives = {0};
  int32_t status = sxl_drives_collect(&drives, elements);
  if (status == SXL_OK) {
    status = apply(&drives, elements, turn);
  }
  sxl_drives_free(&drives);
  for (int64_t i = 0; status == SXL_OK && i < elements->defined_count; ++i) {
    if (elements->defined[i]->type->id == TYPE_Drive) {
      sxl_element_make_marker(elements->defined[i]);
    }
  }
  return status;
}
