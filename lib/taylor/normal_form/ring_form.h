/* Named results of the normal form of a line, at its start and along it. */
#ifndef SXL_TAYLOR_NORMAL_FORM_RING_FORM_H
#define SXL_TAYLOR_NORMAL_FORM_RING_FORM_H

#include "taylor/expansion/row_expander.h"
#include "taylor/maps/preparation.h"
#include "taylor/normal_form/names.h"

/* It starts zeroed, must stay where it is, and is to be closed even after a failure. */
struct sxl_ring_form {
  struct sxl_preparation preparation;
  struct sxl_normalization form;
  struct sxl_result *results;
  int64_t count;
  struct sxl_series *centre; /* How the closed orbit follows the knobs. */
  struct sxl_series *offsets;
};

/* Finds the normal form at the least order that fixes the results, and their first derivatives by
 * the knobs. Unless the optics say otherwise it is in 4-D, or in 6-D if a result needs that. The
 * caller sets the default arithmetic. */
int32_t sxl_ring_form_open(struct sxl_ring_form *ring, const sxl_optics *optics,
                           struct sxl_name_array results, struct sxl_name_array knobs);
void sxl_ring_form_close(struct sxl_ring_form *ring);

/* These serve a caller that has opened `form` and the preparation itself. The second starts from
 * the linear form of a turn about the fixed origin. If a knob moves the orbit, it expands the turn
 * again about that `centre`, which leaves no term incomplete. */
int32_t sxl_ring_form_allocate(struct sxl_ring_form *ring);
int32_t sxl_ring_form_follow_knobs(struct sxl_ring_form *ring);

/* Starts a pass at the closed orbit plus `map`, which holds the basis's variables. */
int32_t sxl_ring_form_start(const struct sxl_ring_form *ring, struct sxl_row_expander *rows,
                            const struct sxl_series *map);

#endif
