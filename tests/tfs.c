/* Tables that are saved as TFS. */
#include "support/support.h"

HOST_TEST(any_table_of_columns_can_be_saved_as_tfs) {
  sxl_elements *line = line_of("Drift d length=0.1");
  OK(sxl_elements_append(line, "Marker", "@a \"b\"\n5%", NULL));
  sxl_table *table = NULL;
  const char *path = path_for("table.tfs");
  OK(sxl_elements_describe(line, &table));
  OK(sxl_table_save_tfs(KEEP(table), path, "a line"));
  EXPECT_CONTAINS(read_file(path), "@ TYPE %s \"a%20line\"\n* NAME ", " FAMILY\n$ %s ",
                  "\n  \"%40a%20%22b%22%0A5%25\" \"Marker\" ", " 0.1 ");
  OK(sxl_elements_summarize(line, &table));
  OK(sxl_table_save_tfs(KEEP(table), path, "summary"));
  EXPECT_CONTAINS(read_file(path), "@ LENGTH %le 0.1\n@ SEGMENTS %d 1\n");
  EXPECT_ERROR(sxl_table_save_tfs(table, path_for("absent/table.tfs"), "summary"), SXL_ERROR_FILE,
               "absent/table.tfs");

  sxl_job *job = job_on(reference_backend(), line, beam_of(PROTONS, 2, NULL));
  OK(sxl_job_trace(job, 0, 2, 0));
  EXPECT_ERROR(sxl_table_save_tfs(trace_of(job, 0), path, "trace"), SXL_ERROR_UNSUPPORTED,
               "one length");
  EXPECT_CONTAINS(read_file(path), "@ SEGMENTS");
}
