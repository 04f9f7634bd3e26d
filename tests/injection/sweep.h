/* Takes a path through the library again and again, and fails its first call for a resource, then
 * its second, and so on: once, and from there on. Each failure must be reported or do no harm,
 * must leak nothing, and must leave the objects fit to give the results of a path with none. */
#ifndef SXL_TESTS_SWEEP_H
#define SXL_TESTS_SWEEP_H

#include "config.h"

#include "injection/injector.h"
#include "support/support.h"

struct tally {
  long faults;
  long undefined_jobs; /* The faults that left a job undefined. */
};

/* A path makes all its objects anew, since all that is kept is released after it. */
#define SWEEP(path, resource, controller) sweep(#path, path, resource, controller)
struct tally sweep(const char *name, void (*path)(sxl_controller *controller),
                   enum resource resource, sxl_controller *controller);

/* Makes a call under the plan, and says whether it has failed. */
#define FAILS(call) (begin_attempt(), end_attempt(HERE, #call, call))
void begin_attempt(void);
bool end_attempt(struct site site, const char *call, int32_t status);

/* Makes the call again if it fails. Once a job is undefined, calls need only return. */
#define ATTEMPT(call) (FAILS(call) ? expect_recovery(#call, call) : (void)0)
void expect_recovery(const char *call, int32_t status);
extern bool is_job_undefined;

/* As ATTEMPT(), for a call that writes `path`, which a failure must leave as it was. */
#define ATTEMPT_SAVE(path, call) \
  (write_old_file(path), \
   FAILS(call) ? (expect_old_file(path), expect_recovery(#call, call)) : (void)0)
void write_old_file(const char *path);
void expect_old_file(const char *path);

/* These take over a result, which must be that of the path with no fault. */
void expect_table(sxl_table *table);
void expect_beam(sxl_particles *beam);
void expect_text(const char *text);

#endif
