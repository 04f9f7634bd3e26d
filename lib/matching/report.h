/* The results of a match, as tables and as text for people. */
#ifndef SXL_MATCHING_REPORT_H
#define SXL_MATCHING_REPORT_H

#include "base/table.h"
#include "matching/problem.h"
#include "matching/solver.h"

/* Adds the columns of the variables and of the conditions, as they are after the last move. */
void sxl_add_match_columns(struct sxl_table_builder *table, const struct sxl_problem *problem);

/* Adds the counts of a search, and the text `report`. `knob` is the one that it made, or NULL. */
void sxl_add_match_report(struct sxl_table_builder *table, const struct sxl_problem *problem,
                          const struct sxl_search *search, const char *knob);

/* Fails with a message that names the targets missed, and the variables that could not help. */
int32_t sxl_explain_failure(const struct sxl_problem *problem, const struct sxl_search *search);

#endif
