#include "io/suffixes.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* Any other suffix may be the user's own way to tell files apart. */
static const char known[] =
    " json csv tsv tfs sdds xlsx xls ods parquet feather npy npz h5 hdf5 mat root pkl pickle xml "
    "yaml yml toml sxl madx seq lte png pdf svg zip bz2 xz zst ";

int32_t sxl_check_suffix(const char *path, const char *own) {
  size_t end = strlen(path);
  end -= end > 3 && strcmp(path + end - 3, ".gz") == 0 ? 3 : 0;
  size_t begin = end;
  while (begin > 0 && path[begin - 1] != '.' && path[begin - 1] != '/') {
    --begin;
  }
  char word[16];
  if (begin == 0 || path[begin - 1] != '.' || end - begin + sizeof "  " > sizeof word) {
    return SXL_OK;
  }
  (void)snprintf(word, sizeof word, " %.*s ", (int)(end - begin), path + begin);
  const bool is_own = end - begin == strlen(own) && sxl_text_contains(word, own);
  SXL_CHECK(is_own || !sxl_text_contains(known, word), SXL_ERROR_ARGUMENT,
            "its name asks for the format .%.*s, but this call writes .%s", (int)(end - begin),
            path + begin, own);
  return SXL_OK;
}
