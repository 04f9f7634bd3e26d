#include "support/support.h"

sxl_study *study_of(sxl_elements *line, const char *format, ...) {
  char *text = NULL;
  FORMAT_INTO(text, format);
  sxl_study *study = NULL;
  OK(sxl_study_create(strtok(text, " "), line, &study));
  KEEP(study);
  for (char *name = strtok(NULL, "= "); name != NULL; name = strtok(NULL, "= ")) {
    OK(sxl_study_set_option(study, name, strtod(strtok(NULL, " "), NULL)));
  }
  return study;
}

sxl_table *result_on(const struct backend *which, sxl_study *study) {
  sxl_table *result = NULL;
  OK(sxl_study_run(study, which->controller, NULL, NULL, NULL, &result));
  return KEEP(result);
}

int32_t try_study(sxl_study *study, const char *checkpoint) {
  sxl_table *result = NULL;
  const int32_t status =
      sxl_study_run(study, reference_backend()->controller, checkpoint, NULL, NULL, &result);
  sxl_table_release(result);
  return status;
}
