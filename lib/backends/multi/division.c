#include "backends/multi/division.h"

#include "backends/cpu/threads.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* Each share has room to grow by this part of all particles. */
enum { PARTICLES_PER_SPARE = 16 };

static void forget_listings(struct sxl_division *division) {
  for (int list = 0; list < SXL_LISTS; ++list) {
    free(division->listings[list].groups);
    division->listings[list] = (struct sxl_listing){0};
  }
}

void sxl_division_clear(struct sxl_division *division) {
  for (int64_t member = 0; division->shares != NULL && member < division->balancer->count;
       ++member) {
    sxl_share_free(&division->shares[member]);
  }
  forget_listings(division);
  free(division->homes);
  division->homes = NULL;
}

/* ---- Dividing ------------------------------------------------------------------------------- */

/* An index list may still name particles that were lost. A replay's are not yet lost for good. */
static bool needs_home(const struct sxl_division *division, int32_t particle, bool is_replayed) {
  return is_replayed || ((const int64_t *)division->fields[FIELD_STATE].host)[particle] > 0;
}

static void house(struct sxl_division *division, int64_t member, const int32_t *particles,
                  int64_t count) {
  struct sxl_share *share = &division->shares[member];
  for (int64_t i = 0; i < count; ++i) {
    division->homes[particles[i]] = (struct sxl_home){(int32_t)member, (int32_t)share->count};
    share->indices[share->count++] = particles[i];
  }
}

/* The launch's particles, and then the other live ones. Each kind is divided by itself. */
struct tenants {
  int32_t *particles;
  int64_t launched, others;
};

static void list_tenants(struct sxl_division *division, const struct sxl_launch *launch,
                         struct tenants *tenants) {
  const struct sxl_group *groups = launch->buffers[BUFFER_GROUPS]->host;
  const int32_t *order = launch->buffers[BUFFER_ORDER]->host;
  for (int64_t i = 0; i < division->particles; ++i) {
    division->homes[i].member = SXL_NONE;
  }
  for (int32_t i = 0; i < launch->settings.group_count; ++i) {
    for (int32_t entry = groups[i].first; entry < groups[i].first + groups[i].count; ++entry) {
      if (needs_home(division, order[entry], launch->settings.replay)) {
        tenants->particles[tenants->launched++] = order[entry];
        division->homes[order[entry]].member = 0;
      }
    }
  }
  for (int32_t i = 0; i < division->particles; ++i) {
    if (division->homes[i].member == SXL_NONE && needs_home(division, i, false)) {
      tenants->particles[tenants->launched + tenants->others++] = i;
    }
  }
}

/* The launch's particles come last in a share, from where they can move to another. */
static int32_t house_tenants(struct sxl_division *division, const struct tenants *tenants) {
  const struct sxl_balancer *balancer = division->balancer;
  const int64_t spare = (tenants->launched + tenants->others) / PARTICLES_PER_SPARE;
  for (int64_t member = 0; member < balancer->count; ++member) {
    const struct sxl_range launched = sxl_balancer_cut(balancer, member, tenants->launched);
    const struct sxl_range others = sxl_balancer_cut(balancer, member, tenants->others);
    SXL_TRY(sxl_share_reset(&division->shares[member],
                            launched.end - launched.begin + others.end - others.begin,
                            balancer->members[member].failed ? 0 : spare));
    house(division, member, tenants->particles + tenants->launched + others.begin,
          others.end - others.begin);
    house(division, member, tenants->particles + launched.begin, launched.end - launched.begin);
  }
  return SXL_OK;
}

int32_t sxl_divide(struct sxl_division *division, const struct sxl_launch *launch) {
  forget_listings(division);
  division->held = 0;
  if (division->homes == NULL) {
    SXL_NEW(division->homes, division->particles);
  }
  struct tenants tenants = {0};
  SXL_NEW(tenants.particles, division->particles);
  list_tenants(division, launch, &tenants);
  const int32_t status = house_tenants(division, &tenants);
  free(tenants.particles);
  return status;
}

struct filling {
  struct sxl_division *division;
  unsigned fields;
};

static void fill_share(const void *context, int64_t member) {
  const struct filling *filling = context;
  sxl_share_gather(&filling->division->shares[member], filling->division->fields, filling->fields);
}

int32_t sxl_division_fill(struct sxl_division *division, const struct sxl_launch *launch) {
  struct filling filling = {division, sxl_fields_of(launch) & ~division->held};
  if (filling.fields == 0) {
    return SXL_OK;
  }
  const int64_t members = division->balancer->count;
  for (int64_t member = 0; member < members; ++member) {
    SXL_TRY(sxl_share_reserve(&division->shares[member], filling.fields));
  }
  sxl_run_in_parallel(fill_share, &filling, members, members);
  division->held |= filling.fields;
  return SXL_OK;
}

/* ---- Listing -------------------------------------------------------------------------------- */

static bool is_listed(const struct sxl_listing *listing, const struct sxl_launch *launch) {
  const struct sxl_group *groups = launch->buffers[BUFFER_GROUPS]->host;
  bool is_same = listing->stamp == launch->buffers[BUFFER_ORDER]->stamp &&
                 listing->count == launch->settings.group_count;
  for (int64_t i = 0; is_same && i < listing->count; ++i) {
    is_same =
        groups[i].first == listing->groups[i].first && groups[i].count == listing->groups[i].count;
  }
  return is_same;
}

/* Returns whether every particle that needs a share has one. */
static bool fill_lists(struct sxl_division *division, const struct sxl_launch *launch) {
  const struct sxl_group *groups = launch->buffers[BUFFER_GROUPS]->host;
  const int32_t *order = launch->buffers[BUFFER_ORDER]->host;
  for (int32_t i = 0; i < launch->settings.group_count; ++i) {
    for (int32_t entry = groups[i].first; entry < groups[i].first + groups[i].count; ++entry) {
      const struct sxl_home home = division->homes[order[entry]];
      if (home.member != SXL_NONE) {
        struct sxl_share_list *list = &division->shares[home.member].lists[sxl_list_of(launch)];
        ((int32_t *)list->order.host)[list->count++] = home.index;
        ++list->counts[i];
      } else if (needs_home(division, order[entry], launch->settings.replay)) {
        return false;
      }
    }
  }
  return true;
}

int32_t sxl_division_list(struct sxl_division *division, const struct sxl_launch *launch,
                          bool *fits) {
  struct sxl_listing *listing = &division->listings[sxl_list_of(launch)];
  const int32_t groups = launch->settings.group_count;
  *fits = division->homes != NULL;
  if (!*fits || is_listed(listing, launch)) {
    return SXL_OK;
  }
  listing->stamp = 0;
  for (int64_t member = 0; member < division->balancer->count; ++member) {
    struct sxl_share *share = &division->shares[member];
    struct sxl_share_list *list = &share->lists[sxl_list_of(launch)];
    SXL_TRY(sxl_mirror_reserve(&list->order,
                               launch->teams < share->capacity ? launch->teams : share->capacity,
                               sizeof(int32_t)));
    sxl_mirror_wrote(&list->order, NULL);
    SXL_RESERVE(list->counts, list->capacity, groups + 1);
    memset(list->counts, 0, (size_t)groups * sizeof *list->counts);
    list->count = 0;
  }
  SXL_RESERVE(listing->groups, listing->capacity, groups + 1);
  memcpy(listing->groups, launch->buffers[BUFFER_GROUPS]->host,
         (size_t)groups * sizeof *listing->groups);
  listing->count = groups;
  *fits = fill_lists(division, launch);
  listing->stamp = *fits ? launch->buffers[BUFFER_ORDER]->stamp : 0;
  return SXL_OK;
}

/* ---- Balancing ------------------------------------------------------------------------------ */

static int64_t count_listed(const struct sxl_division *division) {
  int64_t listed = 0;
  for (int64_t member = 0; member < division->balancer->count; ++member) {
    listed += division->shares[member].lists->count;
  }
  return listed;
}

/* It is negative for a member that should have more. */
static int64_t surplus_of(const struct sxl_division *division, int64_t member, int64_t listed) {
  const struct sxl_range due = sxl_balancer_cut(division->balancer, member, listed);
  return division->shares[member].lists->count - (due.end - due.begin);
}

struct sxl_imbalance sxl_division_imbalance(const struct sxl_division *division) {
  const int64_t listed = count_listed(division);
  struct sxl_imbalance imbalance = {0};
  for (int64_t member = 0; member < division->balancer->count; ++member) {
    const int64_t surplus = surplus_of(division, member, listed);
    if (surplus > 0) {
      imbalance.saving =
          fmax(imbalance.saving, (double)surplus / (double)division->shares[member].lists->count);
      imbalance.particles += surplus;
    }
  }
  return imbalance;
}

/* Moves the end of a share that holds `wanted` of its listed particles. */
static int32_t move(struct sxl_division *division, int64_t giver, int64_t taker, int64_t wanted,
                    const bool *is_in_list, bool *fits) {
  struct sxl_share *from = &division->shares[giver];
  struct sxl_share *to = &division->shares[taker];
  int64_t first = from->count;
  for (int64_t found = 0; found < wanted;) {
    found += is_in_list[--first];
  }
  const int64_t count = from->count - first;
  *fits = to->count + count <= to->capacity;
  if (!*fits) {
    return SXL_OK;
  }
  SXL_TRY(sxl_balancer_blame(division->balancer, giver, sxl_share_fetch(from, first)));
  SXL_TRY(sxl_balancer_blame(division->balancer, taker,
                             sxl_share_take(to, from, count, division->held)));
  for (int64_t i = to->count - count; i < to->count; ++i) {
    division->homes[to->indices[i]] = (struct sxl_home){(int32_t)taker, (int32_t)i};
  }
  from->lists->count -= wanted;
  to->lists->count += wanted;
  return SXL_OK;
}

static int32_t give_surplus(struct sxl_division *division, int64_t giver, int64_t listed,
                            bool *fits) {
  const struct sxl_share *share = &division->shares[giver];
  bool *is_in_list = NULL;
  SXL_NEW(is_in_list, share->count);
  for (int64_t i = 0; i < share->lists->count; ++i) {
    is_in_list[((const int32_t *)share->lists->order.host)[i]] = true;
  }
  int32_t status = SXL_OK;
  for (int64_t taker = 0; status == SXL_OK && *fits && taker < division->balancer->count; ++taker) {
    const int64_t surplus = surplus_of(division, giver, listed);
    const int64_t lack = -surplus_of(division, taker, listed);
    if (surplus > 0 && lack > 0) {
      status = move(division, giver, taker, surplus < lack ? surplus : lack, is_in_list, fits);
    }
  }
  free(is_in_list);
  return status;
}

int32_t sxl_division_balance(struct sxl_division *division, const struct sxl_launch *launch,
                             bool *fits) {
  const int64_t listed = count_listed(division);
  forget_listings(division);
  for (int64_t giver = 0; *fits && giver < division->balancer->count; ++giver) {
    if (surplus_of(division, giver, listed) > 0) {
      SXL_TRY(give_surplus(division, giver, listed, fits));
    }
  }
  return *fits ? sxl_division_list(division, launch, fits) : SXL_OK;
}
