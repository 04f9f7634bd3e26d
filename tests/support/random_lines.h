/* Seeded lines that draw from every type of element. A seed gives the same line on every machine.
 */
#ifndef SXL_TESTS_RANDOM_LINES_H
#define SXL_TESTS_RANDOM_LINES_H

#include "support/fixtures.h"

#include <stdbool.h>

/* A line under construction, and the state of the random numbers that change it. */
struct draft {
  sxl_elements *line;
  const struct species *species;
  uint64_t throws;
  int names;
};

/* ---- One element (recipes.c) ---------------------------------------------------------------- */

/* A random integer from 0 to count - 1. */
int64_t draw_below(struct draft *draft, int64_t count);

/* Gentle, valid attributes for a type, as draw_attributes() takes them. */
const char *recipe_for(const char *type);

/* A recipe is words of the form attribute=value, and a ? before one leaves it out half the time.
 *   one|other   either value          *       any of the attribute's choices
 *   a,b,c       an array              entry*n so many entries
 *   low:high    a number between      ~size   a number up to this size, and now and then 0
 * A p after a number multiplies it by the reference momentum. */
void draw_attributes(struct draft *draft, const char *name, const char *recipe);

/* Draws one of the attributes of the element's recipe again, if there is any, and says which. */
const char *redraw_attribute(struct draft *draft, const char *name);

/* ---- Lines (random_lines.c) ----------------------------------------------------------------- */

/* Types that not every test can take. */
enum { WITH_DECAYS = 1, WITH_SOURCE = 2 };

/* This many consecutive seeds cover every type. */
enum { SEEDS_FOR_ALL_TYPES = 12 };

/* An empty line, with the seed's reference particle and options. */
struct draft begin_draft(uint64_t seed);

/* Appends an element of the type, after any others that it needs. */
void add_random_element(struct draft *draft, const char *type);

/* Appends the seed's share of the types, among stretches that the compiler has short cuts for. */
void add_random_stretch(struct draft *draft, uint64_t seed, int extras);

struct draft random_line(uint64_t seed, int extras);

/* Changes one attribute of one element, and says which. */
const char *change_at_random(struct draft *draft);

/* Gives UserElements and Callbacks the functions that no file holds. */
void give_functions(sxl_elements *line);

/* A beam of which the apertures of such lines take a part. */
sxl_particles *random_beam(const struct species *species, int64_t count);

#endif
