#include "studies/starts.h"

#include "base/memory.h"
#include "lattice/at_attributes.h"
#include "lattice/geometry.h"
#include "lattice/parents.h"
#include "lattice/periods.h"
#include "studies/orbit.h"

/* A particle that has changed its momentum follows the orbit until that is deflected. This
 * deflection, in radians, moves the particle by about 10 um at a delta of 10%. */
#define MOST_DEFLECTION 1e-5

/* If a group has more searches than this, the longest stretches of all groups could be alike. So
 * the choice within each group then follows the golden section. */
enum { WIDE_STRIDE = 4 };
#define GOLDEN_SECTION 0.6180339887498949

static int64_t common_divisor(int64_t a, int64_t b) {
  while (b != 0) {
    const int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/* A stretch that the caller gave is taken as it is. */
static int32_t count_periods(const struct sxl_study_run *run, struct sxl_starts_request request,
                             int64_t *periods) {
  int64_t shared = request.has_stretch ? 1 : 0;
  for (int64_t variant = 0; shared != 1 && variant < run->variants; ++variant) {
    int64_t own = 1;
    SXL_TRY(sxl_count_periods(run->lines[variant], &own));
    shared = common_divisor(shared, own);
  }
  *periods = shared > 1 ? shared : 1;
  return SXL_OK;
}

/* Particles scatter only along elements that have a length. */
static int32_t list_elements(const struct sxl_twiss *twiss, struct sxl_starts_request request,
                             struct sxl_starts *starts) {
  const double *s = twiss->s;
  for (int64_t place = 0; place + 1 < twiss->rows; ++place) {
    const double middle = 0.5 * (s[place] + s[place + 1]);
    if (s[place + 1] > s[place] && middle >= request.s_min && middle < request.s_max) {
      starts->points[starts->count++].place = place;
    }
  }
  SXL_CHECK(starts->count > 0, SXL_ERROR_ARGUMENT,
            "no element with a length lies between s_min = %g and s_max = %g, in a line of %g m",
            request.s_min, request.s_max, s[twiss->rows - 1]);
  starts->count /= starts->periods;
  starts->begin = starts->points[0].place;
  starts->end = starts->points[starts->count - 1].place + 1;
  return SXL_OK;
}

/* Maps hold their bends and their dispersion where the orbit does not show them. */
static bool is_map(const struct sxl_element *element) {
  const enum sxl_type_id type = element->type->id;
  return type == TYPE_LineSegmentMap || type == TYPE_FirstOrderTaylorMap ||
         type == TYPE_SecondOrderTaylorMap || type == TYPE_SlopeTaylorMap ||
         type == TYPE_UserElement || sxl_is_at_map(element) || sxl_is_set(element, ATTR_AT_INV_RHO);
}

static double deflection_by(const sxl_elements *line, const struct sxl_twiss *twiss,
                            int64_t place) {
  const struct sxl_element *element = sxl_resolve(line->places[place]);
  double sum = is_map(element) ? INFINITY : fabs(sxl_bending_angle(element));
  for (int field = FIELD_PX; field < SXL_PHASE_SPACE; field += 2) {
    sum += fabs(twiss->orbit[field][place + 1] - twiss->orbit[field][place]);
  }
  return sum;
}

/* Variants have orbits of their own, so a study with variants shares no search. */
static void share_searches(const struct sxl_study_run *run, const struct sxl_twiss *twiss,
                           struct sxl_starts *starts) {
  double deflection = INFINITY;
  int64_t place = starts->begin;
  for (int64_t point = 0; point < starts->count; ++point) {
    for (; place < starts->points[point].place; ++place) {
      deflection += deflection_by(run->lines[0], twiss, place);
    }
    if (deflection > MOST_DEFLECTION || run->variants > 1) {
      starts->origins[starts->searches++] = place;
      deflection = 0.0;
    }
    starts->points[point].search = starts->searches - 1;
  }
}

/* The length of the ring that a search stands for. */
static double reach_of(const struct sxl_starts *starts, const double *s, int64_t search) {
  const int64_t end = search + 1 < starts->searches ? starts->origins[search + 1] : starts->end;
  return s[end] - s[starts->origins[search]];
}

/* Takes one search from each of `wanted` equal groups of them, and one point for each. */
static void drop_searches(struct sxl_starts *starts, const double *s, int64_t wanted) {
  const int64_t found = starts->searches;
  for (int64_t point = 0; point < wanted; ++point) {
    const int64_t first = point * found / wanted;
    const int64_t end = (point + 1) * found / wanted;
    int64_t taken = first;
    for (int64_t search = first; search < end; ++search) {
      taken = reach_of(starts, s, search) > reach_of(starts, s, taken) ? search : taken;
    }
    if (found > WIDE_STRIDE * wanted) {
      const double turns = GOLDEN_SECTION * (double)point;
      taken = first + (int64_t)((turns - floor(turns)) * (double)(end - first));
    }
    starts->points[point] = (struct sxl_start){starts->origins[taken], point};
  }
  for (int64_t point = 0; point < wanted; ++point) {
    starts->origins[point] = starts->points[point].place;
  }
  starts->count = starts->searches = wanted;
}

/* Keeps the first point of each search, and an even share of the rest. */
static void drop_points(struct sxl_starts *starts, int64_t wanted) {
  const int64_t spare = starts->count - starts->searches;
  const int64_t extra = wanted - starts->searches;
  int64_t kept = 0;
  for (int64_t point = 0, passed = 0; point < starts->count; ++point) {
    const struct sxl_start start = starts->points[point];
    const bool is_first = start.place == starts->origins[start.search];
    passed += !is_first;
    if (is_first || passed * extra / spare > (passed - 1) * extra / spare) {
      starts->points[kept++] = start;
    }
  }
  starts->count = kept;
}

/* Release 0.1 spread its starts evenly over the elements, with a search for each. */
static int32_t choose_as_release_0_1(const struct sxl_twiss *twiss,
                                     struct sxl_starts_request request, struct sxl_starts *starts) {
  starts->periods = 1;
  SXL_TRY(list_elements(twiss, request, starts));
  const int64_t found = starts->count;
  starts->searches = request.points > 0 && request.points < found ? request.points : found;
  starts->count = starts->searches;
  for (int64_t point = 0; point < starts->count; ++point) {
    starts->origins[point] = starts->points[point * found / starts->count].place;
    starts->points[point] = (struct sxl_start){starts->origins[point], point};
  }
  return SXL_OK;
}

static int32_t allocate_starts(struct sxl_study_run *run) {
  const size_t places = (size_t)run->lines[0]->count;
  struct sxl_starts *starts =
      sxl_allocate(1, sizeof *starts + places * (sizeof(struct sxl_start) + sizeof(int64_t)));
  if (starts == NULL) {
    return SXL_ERROR_MEMORY;
  }
  run->state = starts;
  starts->origins = &starts->points[places].place;
  return SXL_OK;
}

int32_t sxl_choose_starts(struct sxl_study_run *run, struct sxl_starts_request request) {
  const sxl_table *table = NULL;
  struct sxl_twiss twiss;
  SXL_TRY(sxl_blame_variant(run, 0, sxl_study_optics(run, 0, 0.0, &table)));
  SXL_TRY(sxl_read_twiss(table, &twiss));
  SXL_TRY(allocate_starts(run));
  struct sxl_starts *starts = run->state;
  if (run->is_of_0_1) {
    return choose_as_release_0_1(&twiss, request, starts);
  }
  SXL_TRY(count_periods(run, request, &starts->periods));
  SXL_TRY(list_elements(&twiss, request, starts));
  share_searches(run, &twiss, starts);
  const int64_t most = request.points > 0 ? request.points : request.most_searches;
  if (most < starts->searches) {
    drop_searches(starts, twiss.s, most);
  } else if (request.points > 0 && request.points < starts->count) {
    drop_points(starts, request.points);
  }
  return SXL_OK;
}

static int32_t check_starts(const struct sxl_starts *starts) {
  for (int64_t i = 0; i < starts->count; ++i) {
    const struct sxl_start start = starts->points[i];
    const int64_t least = i > 0 ? starts->points[i - 1].place + 1 : starts->begin;
    SXL_CHECK(start.place >= least && start.place < starts->end && start.search >= 0 &&
                  start.search < starts->searches &&
                  (i >= starts->searches ||
                   (starts->origins[i] >= starts->begin && starts->origins[i] < starts->end)),
              SXL_ERROR_FORMAT, "its start points are out of order, or outside the line");
  }
  return SXL_OK;
}

int32_t sxl_walk_starts(struct sxl_container *file, struct sxl_study_run *run) {
  SXL_TRY(sxl_container_is_reading(file) ? allocate_starts(run) : SXL_OK);
  struct sxl_starts *starts = run->state;
  const int64_t places = run->lines[0]->count;
  sxl_container_enter(file, "starts", SXL_NONE);
  sxl_container_integer(file, "periods", &starts->periods, 1, places);
  SXL_TRY(sxl_container_integer(file, "begin", &starts->begin, 0, places));
  sxl_container_integer(file, "end", &starts->end, starts->begin, places);
  SXL_TRY(sxl_container_integer(file, "count", &starts->count, 1, places));
  SXL_TRY(sxl_container_integer(file, "searches", &starts->searches, 1, starts->count));
  sxl_container_words(file, "place", SXL_INTEGER, &starts->points->place, starts->count,
                      sizeof *starts->points);
  sxl_container_words(file, "search", SXL_INTEGER, &starts->points->search, starts->count,
                      sizeof *starts->points);
  SXL_TRY(sxl_container_integers(file, "origin", starts->origins, starts->searches));
  sxl_container_leave(file);
  return check_starts(starts);
}
