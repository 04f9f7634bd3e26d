/* The name or the option that gives a column which a table of optics lacks. */
#ifndef SXL_OPTICS_ADVICE_H
#define SXL_OPTICS_ADVICE_H

#include "base/table.h"

sxl_column_advice sxl_advise_on_optics;

#endif
