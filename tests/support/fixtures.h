/* Lines, beams and tables in a few words. What these give is released at the end of the test, and
 * any failure ends it. Nothing here needs Check, so a cross-compiled program can use it too. */
#ifndef SXL_TESTS_FIXTURES_H
#define SXL_TESTS_FIXTURES_H

#include "sixlane.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Each program defines this. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...) PRINTF(3);
#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)

void require_success(const char *file, int line, const char *call, int32_t status);
#define OK(call) require_success(__FILE__, __LINE__, #call, call)

/* ---- Lifetimes ------------------------------------------------------------------------------ */

enum kept {
  KEPT_MEMORY,
  KEPT_TABLE,
  KEPT_ELEMENTS,
  KEPT_PARTICLES,
  KEPT_JOB,
  KEPT_SOURCE,
  KEPT_STUDY,
  KEPT_CONTROLLER,
  KEPT_PROGRAM,
  KEPT_CHARGES,
  KEPT_KERNEL,
  KEPT_BUFFER
};

void *keep(void *object, enum kept kind);
void release_kept(void);

/* Takes over the caller's reference, and returns the handle. */
#define KEEP(handle) \
  ((__typeof__(handle))keep(handle, _Generic(handle, sxl_table * \
                                             : KEPT_TABLE, sxl_elements * \
                                             : KEPT_ELEMENTS, sxl_particles * \
                                             : KEPT_PARTICLES, sxl_job * \
                                             : KEPT_JOB, sxl_source * \
                                             : KEPT_SOURCE, sxl_study * \
                                             : KEPT_STUDY, sxl_controller * \
                                             : KEPT_CONTROLLER, sxl_program * \
                                             : KEPT_PROGRAM, sxl_charges * \
                                             : KEPT_CHARGES, sxl_kernel * \
                                             : KEPT_KERNEL, sxl_buffer * \
                                             : KEPT_BUFFER)))

/* Zeroed memory. */
void *scratch(int64_t count, size_t item_size);
char *text_of(const char *format, ...) PRINTF(1);
char *vtext_of(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Formats the variable arguments of the function that it stands in. */
#define FORMAT_INTO(text, format) \
  do { \
    va_list arguments; \
    va_start(arguments, format); \
    (text) = vtext_of(format, arguments); \
    va_end(arguments); \
  } while (0)

/* ---- Lines ---------------------------------------------------------------------------------- */
/* A description lists elements as "Type [name] [attribute=value ...]", joined by semicolons:
 *
 *   line_of("Drift length=2 model=exact; Multipole q1 knl=0,%a", k1l)
 */

sxl_elements *line_of(const char *format, ...) PRINTF(1);
void add(sxl_elements *line, const char *format, ...) PRINTF(2);

/* As add(), for elements that exist: "name attribute=value ...; ...". */
void change(sxl_elements *line, const char *format, ...) PRINTF(2);

/* "1,2,3", exactly, for an array in a description. */
char *list_of(const double *values, int count);

sxl_elements *copy_of_line(const sxl_elements *line);
int64_t places_in(const sxl_elements *line);
double number_of(const sxl_elements *line, const char *name, const char *attribute);

/* ---- Beams ---------------------------------------------------------------------------------- */

struct species {
  const char *name;
  double p0c, mass0, q0, mass_ratio, charge_ratio;
};

/* Fast and slow protons, a negative charge, ions, and particles unlike their reference. */
enum { SPECIES = 7 };
extern const struct species all_species[SPECIES];
#define PROTONS (&all_species[0]) /* At 1 GeV/c. */
/* The loop declares `s`. NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH_SPECIES(s) for (const struct species *s = all_species; s < all_species + SPECIES; ++s)

typedef union {
  struct {
    double x, px, y, py, zeta, delta;
  };
  double axis[6];
} point;

extern const char *const axis_names[6];

/* `points` may be NULL, for particles on the reference orbit. */
sxl_particles *beam_of(const struct species *species, int64_t count, const point *points);

/* BEAM(PROTONS, {.x = 1e-3}, {.x = 2e-3}) */
#define BEAM(species, ...) \
  beam_of(species, COUNT_OF(((const point[]){__VA_ARGS__})), (const point[]){__VA_ARGS__})

/* A source from "shape [option=value ...]". */
sxl_source *source_of(const struct species *species, const char *format, ...) PRINTF(2);

/* An empty set of slots. */
sxl_particles *slots_of(const struct species *species, int64_t capacity);

sxl_particles *copy_of_beam(sxl_particles *beam);
int64_t particles_in(const sxl_particles *beam);
point point_of(sxl_particles *beam, int64_t index);
double real_of(sxl_particles *beam, const char *field, int64_t index);
int64_t integer_of(sxl_particles *beam, const char *field, int64_t index);
void set_real(sxl_particles *beam, const char *field, int64_t index, double value);
void set_integer(sxl_particles *beam, const char *field, int64_t index, int64_t value);

/* Every stored field's name and bits, as they are now. */
struct snapshot {
  int64_t particles;
  int fields;
  struct {
    const char *name;
    int is_real;
    uint64_t *bits;
  } field[32];
};

struct snapshot snapshot_of(sxl_particles *beam);

/* From -1 to 1, and the same on every machine. */
double noise(uint64_t key);

/* ---- Tables --------------------------------------------------------------------------------- */

const double *reals_in(const sxl_table *table, const char *column);
const int64_t *integers_in(const sxl_table *table, const char *column);
const char *text_in(const sxl_table *table, const char *column, int64_t row);

/* The optics of a line, with one option set. */
sxl_table *optics_with(sxl_elements *line, const char *option, double value);

/* The size of a column along one of its axes. */
int64_t extent_of(const sxl_table *table, const char *column, int axis);

/* The first row whose text is `text`, or -1. */
int64_t row_of(const sxl_table *table, const char *column, const char *text);

/* ---- Workloads (ring.c) --------------------------------------------------------------------- */

/* Appends a short, gentle stretch that lowers to the ops of all thin elements and apertures. The
 * tests of equal bits cover each kind that is here, and OpenCL builds no other kernel for it. */
void add_common_ops(sxl_elements *line);

/* Clears absolute_time in the cavities from `begin` on, since a line with a ramp refuses it. */
void clear_absolute_time(sxl_elements *line, int64_t begin);

/* Appends a stretch that lowers to the ops of the thick magnets, the lenses and the maps. */
void add_thick_ops(sxl_elements *line);

/* Appends space charge of each profile, with the LineDensity "even", and beam-beam lenses. */
void add_beam_field_ops(sxl_elements *line);

/* A ring with the common ops, and several segments and runs. */
sxl_elements *busy_ring(void);

/* A mixed beam that is lost on that ring bit by bit, for every cause. A particle depends only on
 * its id. `ids` may be NULL, for 0, 1, 2, ... */
sxl_particles *busy_beam(int64_t count, const int64_t *ids);

#endif
