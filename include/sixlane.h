/* sixlane: particle tracking through accelerators, on CPU vector units and GPUs.
 *
 * This header is the whole contract. These rules hold for every function in it.
 *
 * Names      Prefix, object, verb. Each `describe` and `list` gives a table with a row for each
 *            item, and each `identify` gives a few facts of one item.
 * Order      The object comes first, and results last. A count comes before the arrays that it
 *            measures, and a function before its `user`. Pointers must not be NULL unless stated.
 * Results    A call that can fail returns SXL_OK or another status. On failure, sxl_error_message()
 *            names the cause, and objects and results are left as they were, unless stated.
 * Handles    They are opaque and counted. Each handle among a call's results is one reference,
 *            which the caller releases. Objects keep what they use alive, so any order of release
 *            is right, on any thread. Retaining or releasing NULL does nothing. Getters take const
 *            handles, but for those that occupy their object, and so may answer SXL_ERROR_BUSY.
 * Memory     Strings are UTF-8. Strings and arrays that are passed in are not kept, unless stated.
 *            Those that are given back are borrowed for the time stated; the caller frees none.
 * Options    They are numbers that go by name. A switch is 0 or 1, and 0 by default unless stated.
 * Callbacks  `user` is passed back untouched, and must stay valid while its function is set. The
 *            other arguments are borrowed for the one call. A callback must return: no longjmp() or
 *            exception may cross the library.
 * Threads    Any call may be made from any thread. A job that is tracking, and its particle sets,
 *            answer SXL_ERROR_BUSY to other calls, except where stated.
 * Ranges     Indices start at 0, and ranges are half-open: [begin, end).
 * Units      Metres, radians, volts, hertz; energy, mass and momentum in eV; charge in elementary
 *            charges. Coordinates are Xsuite's: x, px, y, py, zeta, delta.
 * Growth     Later releases add statuses, states, options, element types, attributes, fields and
 *            columns. Take any status but SXL_OK for a failure, and find rows and columns by name.
 *            A program that was built for one release runs with every later one: see
 *            docs/internals/abi.md.
 *
 * The library never prints, exits or aborts, and leaves the caller's locale, signal handlers and
 * floating-point modes as it found them. An OpenCL driver may keep a handler of SIGFPE.
 */
#ifndef SIXLANE_H
#define SIXLANE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sxl_table sxl_table;           /* A result: named arrays that never change. */
typedef struct sxl_controller sxl_controller; /* The devices to work on. */
typedef struct sxl_elements sxl_elements;     /* A beam-element buffer: a line of elements. */
typedef struct sxl_particles sxl_particles;   /* A particle set. */
typedef struct sxl_job sxl_job;               /* Tracks particle sets through one line. */
typedef struct sxl_optics sxl_optics;         /* Computes the optics of one line. */
typedef struct sxl_match sxl_match;           /* Varies knobs until the optics meet targets. */
typedef struct sxl_taylor_map sxl_taylor_map; /* A line's map, as power series. */
typedef struct sxl_source sxl_source;         /* Describes a beam of primaries. */
typedef struct sxl_study sxl_study;           /* A whole study of a line and its variants. */
typedef struct sxl_charges sxl_charges;       /* Point charges, and their field. */
typedef struct sxl_poisson sxl_poisson;       /* Finds the field of charges on a grid. */
typedef struct sxl_program sxl_program;       /* A user's OpenCL program, for one device. */
typedef struct sxl_buffer sxl_buffer;         /* An array of numbers on a device. */
typedef struct sxl_kernel sxl_kernel;         /* One kernel of a program, and its arguments. */

/* ---- Versions and errors --------------------------------------------------------------------- */

enum {
  SXL_OK = 0,
  SXL_ERROR_ARGUMENT = 1,    /* A value is out of range, or of the wrong kind. */
  SXL_ERROR_NOT_FOUND = 2,   /* No device, element, type, attribute, field or column of the name. */
  SXL_ERROR_MEMORY = 3,      /* The host or the device is out of memory. */
  SXL_ERROR_FILE = 4,        /* A file cannot be opened, read or written. */
  SXL_ERROR_FORMAT = 5,      /* A file's content is damaged or invalid. */
  SXL_ERROR_UNSUPPORTED = 6, /* The input is valid, but sixlane cannot honour it. */
  SXL_ERROR_DEVICE = 7,      /* A device or its driver failed. */
  SXL_ERROR_BUSY = 8,        /* The object is in use, or a rule of sharing forbids the call. */
  SXL_CANCELLED = 9,         /* Tracking stopped early, on request, at the end of a turn. */
  SXL_ERROR_NO_SOLUTION = 10 /* The ring has no closed orbit, or is unstable about it. */
};

/* The release, as "major.minor.patch". The string is static. */
const char *sxl_version(void);

/* The ABI's major number changes if old programs break; its minor number grows with additions. */
int32_t sxl_abi_major(void);
int32_t sxl_abi_minor(void);

/* The name of a status, such as "SXL_ERROR_FILE". The string is static. */
const char *sxl_status_name(int32_t status);

/* Why this thread's last failing call failed, or "". Valid until its next failing call. */
const char *sxl_error_message(void);

/* ---- Tables ---------------------------------------------------------------------------------- */

/* What a column of a table holds. */
enum { SXL_REAL = 1, SXL_INTEGER = 2, SXL_TEXT = 3 };

void sxl_table_retain(sxl_table *table);
void sxl_table_release(sxl_table *table);

/* The number of columns. */
int32_t sxl_table_count(const sxl_table *table, int64_t *count);

/* A column's name, its type, and the `rank` extents of its `shape`; rank 0 is a single value.
 * Values lie in C order. `name` and `shape` live as long as the table. */
int32_t sxl_table_identify(const sxl_table *table, int64_t column, const char **name, int32_t *type,
                           int32_t *rank, const int64_t **shape);

/* A column's values and their number. They live as long as the table. */
int32_t sxl_table_get_reals(const sxl_table *table, const char *name, const double **values,
                            int64_t *count);
int32_t sxl_table_get_integers(const sxl_table *table, const char *name, const int64_t **values,
                               int64_t *count);

/* One value of a text column, counted in C order. It lives as long as the table. */
int32_t sxl_table_get_text(const sxl_table *table, const char *name, int64_t index,
                           const char **text);

/* Writes a table in the TFS format of MAD-X, with `title` as its NAME and TYPE, gzipped if `path`
 * ends in ".gz". Single values make the header, and arrays of rank 1 the columns; those of higher
 * rank have no place in TFS. Names are in upper case, and reals read back exactly. In a text, each
 * blank, control character, any of " ' \ @ % and a leading = + or - is written as % and two
 * hexadecimal digits. A failure leaves an existing file as it was. */
int32_t sxl_table_save_tfs(const sxl_table *table, const char *path, const char *title);

/* Writes a whole table, in the form of a checkpoint, and reads it back with every bit. Optics that
 * were read serve wherever computed ones do. */
int32_t sxl_table_save(const sxl_table *table, const char *path);
int32_t sxl_table_load(const char *path, sxl_table **table);

/* Reads finite reals from up to 128 MiB of text, in the forms that sxl_particles_load() takes. The
 * table has the `columns`: up to 64 names in lower case, such as "x,y,z,charge". The header must
 * name each and no other, in any order and case, but those that `optional` lists hold zeros if left
 * out. With "header" in that list, a file may have none, and then has all the columns in order. */
int32_t sxl_table_load_csv(const char *path, const char *columns, const char *optional,
                           sxl_table **table);

/* ---- Devices and controllers ----------------------------------------------------------------- */

/* Lists every device, a row each, with the text columns
 *   id        the string that selects it, such as "cpu:avx2", "opencl:0.1" or "cuda:0"
 *   kind      "cpu", "gpu" or "accelerator"; or "unknown", where a driver fails
 *   name, platform, version
 *   problem   why it cannot be used, or ""
 * and the integer columns compute_units and memory (bytes). A host without a GPU lists its CPU. */
int32_t sxl_devices_list(sxl_table **list);

/* Opens the devices that `selection` names:
 *   "cpu"                          the fastest instruction set of this host
 *   "cpu:portable", "cpu:avx2", "cpu:avx512", "cpu:neon"
 *   "opencl"                       the first usable OpenCL GPU, or else the first usable device
 *   "opencl:P.D"                   device D of platform P
 *   "opencl:TEXT"                  the first whose name or platform holds TEXT, in any case
 *   "cuda", "cuda:N", "cuda:TEXT"  the first usable CUDA GPU, the one of that number, or by name
 *   "gpu"                          the first usable OpenCL GPU, or else the first of CUDA
 * or several, joined by commas. A device that is not there is SXL_ERROR_NOT_FOUND, with a list of
 * those that are. Selecting only the CPU starts no driver, and so is safe before fork(). */
int32_t sxl_controller_create(const char *selection, sxl_controller **controller);
void sxl_controller_retain(sxl_controller *controller);
void sxl_controller_release(sxl_controller *controller);

/* The controller's own devices, with the columns of sxl_devices_list(). */
int32_t sxl_controller_describe(const sxl_controller *controller, sxl_table **devices);

/* Options take effect from the next track call. None changes a bit of any result.
 *   "threads"               CPU threads; 0, the default, is one for each CPU that we may use
 *   "launch_seconds"        the time that one launch aims at, and so the delay of progress reports
 *                           and of cancellation; 0.2 by default, and 0.5 for several devices
 *   "particles_per_thread"  from 1 to 4 (on a CPU, 4 is several vectors and less is one); 0, the
 *                           default, follows the size of the job
 *   "emulate_gpu"           1 drives an OpenCL CPU as a discrete GPU is driven, with its own copy
 *                           of all data and the GPU's form of the kernel; set it before tracking */
int32_t sxl_controller_set_option(sxl_controller *controller, const char *name, double value);
int32_t sxl_controller_get_option(const sxl_controller *controller, const char *name,
                                  double *value);

/* The cl_context, cl_device_id and cl_command_queue of a controller of one OpenCL device. They are
 * borrowed. Work put on that queue, which is in-order, needs no other synchronisation with ours. */
int32_t sxl_controller_get_opencl(const sxl_controller *controller, void **context, void **device,
                                  void **queue);

/* Creates a controller that works in the caller's cl_context, through the caller's in-order
 * cl_command_queue. It retains both. The context's errors keep going to the caller's own callback.
 */
int32_t sxl_controller_adopt_opencl(void *context, void *queue, sxl_controller **controller);

/* Receives what an OpenCL driver reports about the controller's contexts, and a warning when one of
 * several devices fails, on any thread. It must not call sixlane. A NULL callback removes it. */
typedef void (*sxl_error_callback)(void *user, const char *message);
int32_t sxl_controller_set_error_callback(sxl_controller *controller, sxl_error_callback callback,
                                          void *user);

/* Replaces each value by its sum over all ranks, as MPI_Allreduce() does in place, and returns 0;
 * any other result is SXL_ERROR_DEVICE. It runs on the calling thread, with `count` up to 2^24. */
typedef int32_t (*sxl_sum_callback)(void *user, int64_t count, int64_t *values);

/* Makes the controller number `rank` of `size`, which other processes or threads hold. All must
 * then make the same track calls and run the same studies, one at a time. Each rank's particle sets
 * are shares of the whole, perhaps empty. Moments, collective elements and progress span the
 * shares, with the bits of one rank; a Callback is called on every rank. Other results of a job are
 * the rank's own. If the call fails or is cancelled on one rank, it is on all, unless a handle is
 * bad or busy. With a `size` of 1, the default, `sum` may be NULL. */
int32_t sxl_controller_set_ranks(sxl_controller *controller, int32_t rank, int32_t size,
                                 sxl_sum_callback sum, void *user);

/* ---- Element types --------------------------------------------------------------------------- */

/* Lists the types of element, with the text columns name and summary. */
int32_t sxl_types_list(sxl_table **list);

/* Lists a type's attributes, a row each, with the text columns
 *   name, unit, summary
 *   kind      "real", "integer" or "flag" (set as numbers), "array", "choice", "name" or "text"
 *   choices   for a choice, its values joined by commas, the default first
 *   alias_of  for one that is computed from others, and so is no part of a copy, the chief of them
 *   pass_methods   of an ATElement, those that read it, joined by commas
 * and the real columns default, minimum and maximum. An array is empty by default, and its limits
 * hold for each entry. */
int32_t sxl_types_describe(const char *type, sxl_table **attributes);

/* ---- Beam-element buffers -------------------------------------------------------------------- */
/* A buffer is a line of named elements. As in Xsuite, one element may stand at several places, and
 * a change to it shows at all of them. Every call here is allowed while jobs use the buffer: each
 * job applies the changes at the start of its next track call. Rules that tie several attributes
 * together are checked then, and when a file is loaded. */

/* Creates an empty line, with no reference particle. */
int32_t sxl_elements_create(sxl_elements **elements);

/* Reads Xsuite's JSON, plain or gzipped: a Line, {"line": ..., "particle": ...} or an Environment.
 * `line` picks one line of an Environment, and may be NULL where there is only one. Whatever would
 * affect tracking and is not supported is SXL_ERROR_UNSUPPORTED, with a list of all such items. */
int32_t sxl_elements_load(const char *path, const char *line, sxl_elements **elements);

/* As sxl_elements_load(), from JSON text in memory. */
int32_t sxl_elements_parse(const char *json, const char *line, sxl_elements **elements);

/* Writes Xsuite's JSON with the knobs, gzipped if `path` ends in ".gz". All else that the loaded
 * file held is kept. A failure leaves an existing file as it was.
 *
 * If `path` ends in ".sxl", this and sxl_elements_load() use the form of a checkpoint instead. That
 * holds any buffer exactly, with its elements that have no place, but Xsuite cannot read it. */
int32_t sxl_elements_save(const sxl_elements *elements, const char *path);

/* Makes an independent copy. */
int32_t sxl_elements_copy(const sxl_elements *elements, sxl_elements **copy);
void sxl_elements_retain(sxl_elements *elements);
void sxl_elements_release(sxl_elements *elements);

/* The number of places in the line. */
int32_t sxl_elements_count(const sxl_elements *elements, int64_t *count);

/* Makes a new element with default attributes, and gives it no place in the line. It replaces an
 * element of that name, which must have no place, and to which no other may refer. */
int32_t sxl_elements_define(sxl_elements *elements, const char *type, const char *name);

/* Defines a KickMapTable, as sxl_elements_define() does, from up to 128 MiB of text in the format
 * of Radia, plain or gzipped. A fault of the file leaves the line as it was. */
int32_t sxl_elements_load_kick_map(sxl_elements *elements, const char *path, const char *name);

/* Defines an element and puts it before `index`, which may equal the count. A NULL name makes one
 * up from the type. */
int32_t sxl_elements_insert(sxl_elements *elements, int64_t index, const char *type,
                            const char *name);

/* As sxl_elements_insert(), at the end. `index` receives the place, and may be NULL. */
int32_t sxl_elements_append(sxl_elements *elements, const char *type, const char *name,
                            int64_t *index);

/* Gives the existing element `name` one more place, before `index`. */
int32_t sxl_elements_repeat(sxl_elements *elements, int64_t index, const char *name);

/* Takes the places [begin, end) out of the line. Their elements stay defined. */
int32_t sxl_elements_remove(sxl_elements *elements, int64_t begin, int64_t end);

/* The first place of `name` at or after `begin`, or SXL_ERROR_NOT_FOUND. If no element has the
 * name, it stands for its family: NAME:1, NAME:2 and so on. */
int32_t sxl_elements_find(const sxl_elements *elements, const char *name, int64_t begin,
                          int64_t *index);

/* The name and type of the element at `index`. They live as long as the buffer. */
int32_t sxl_elements_identify(const sxl_elements *elements, int64_t index, const char **name,
                              const char **type);

/* The type of the element `name`, which need not have a place. The string is static. */
int32_t sxl_elements_get_type(const sxl_elements *elements, const char *name, const char **type);

/* Attributes of the element `name`, of the kinds real, integer and flag. */
int32_t sxl_elements_set_number(sxl_elements *elements, const char *name, const char *attribute,
                                double value);
int32_t sxl_elements_get_number(const sxl_elements *elements, const char *name,
                                const char *attribute, double *value);

/* Array attributes. Getting copies at most `capacity` entries, and gives the whole length in
 * `count`. `values` may be NULL where there is nothing to copy. */
int32_t sxl_elements_set_array(sxl_elements *elements, const char *name, const char *attribute,
                               int64_t count, const double *values);
int32_t sxl_elements_get_array(const sxl_elements *elements, const char *name,
                               const char *attribute, int64_t capacity, double *values,
                               int64_t *count);

/* Attributes of the kinds choice, name and text. The text given back lives as long as the buffer,
 * or, for the kind text, until the attribute is set again. */
int32_t sxl_elements_set_text(sxl_elements *elements, const char *name, const char *attribute,
                              const char *text);
int32_t sxl_elements_get_text(const sxl_elements *elements, const char *name, const char *attribute,
                              const char **text);

/* Knobs are variables. A knob, or a number of an element, may follow an expression, such as
 * "kqf0 + 2 * trim". The calls below name either: "kqf", "qf.k1" or "mq.knl[1]". A change reaches
 * all that follows from it, or fails and changes nothing. Setting a number, in any way, ends that
 * number's expression, and setting an array ends those of its entries. docs/reference/knobs.md has
 * the syntax and its limits.
 *
 * Only defining makes a new knob; for the other calls an unknown name is SXL_ERROR_NOT_FOUND. An
 * expression of constants, such as "0.1", gives a plain number, and one such as "+= 1e-5" or "*= a"
 * acts on what is there. The three calls that assign also take a family, "QF.k1", or a pattern. */
int32_t sxl_elements_define_knob(sxl_elements *elements, const char *name, const char *expression);
int32_t sxl_elements_set_expression(sxl_elements *elements, const char *name,
                                    const char *expression);
int32_t sxl_elements_set_knob(sxl_elements *elements, const char *name, double value);
int32_t sxl_elements_get_knob(const sxl_elements *elements, const char *name, double *value);

/* Fails while an expression reads the knob. */
int32_t sxl_elements_remove_knob(sxl_elements *elements, const char *name);

/* Replaces the knobs, functions and expressions by those of `source`, a line with the same names,
 * along with its option "freeze_time". No expression is evaluated for that, so a number that has
 * another value here than in `source` stays, and follows nothing. */
int32_t sxl_elements_copy_knobs(sxl_elements *elements, const sxl_elements *source);

/* Gives the element `name`, a new copy of the element `source`, the expressions of those numbers
 * that it has in common with that. Fails if their types differ, or if an expression reads the copy.
 * If memory runs out, the copy may have only some of them. */
int32_t sxl_elements_copy_expressions(sxl_elements *elements, const char *name, const char *source);

/* Defines a function for expressions to call, or gives it new points. It is linear between the
 * points, whose `x` ascend, and constant beyond them. */
int32_t sxl_elements_define_function(sxl_elements *elements, const char *name, int64_t count,
                                     const double *x, const double *y);

/* Lists all knobs if `name` is NULL, and otherwise that knob or number alone; "qf->" lists the
 * numbers of qf that have expressions. The columns are the texts name and expression (empty for a
 * plain number), the real value, and the integer readers, which counts the expressions that read
 * it. */
int32_t sxl_elements_describe_knobs(const sxl_elements *elements, const char *name,
                                    sxl_table **knobs);

/* Lists in that way all that follows from `name`, with the real column derivative. The derivatives
 * are NaN if one of them is not finite. */
int32_t sxl_elements_trace_knob(const sxl_elements *elements, const char *name,
                                sxl_table **reached);

/* The line's reference particle. Getting is SXL_ERROR_NOT_FOUND where it has none. Tracking uses
 * each particle set's own reference, for which this one is the usual choice. */
int32_t sxl_elements_set_reference(sxl_elements *elements, double p0c, double mass0, double q0);
int32_t sxl_elements_get_reference(const sxl_elements *elements, double *p0c, double *mass0,
                                   double *q0);

/* Settings of the whole line. All but the last two are saved with it.
 *   "global_limit"    the |x| or |y| past which a particle is lost; 1 m by default; may be infinite
 *   "exact_drifts"    1 makes every Drift exact, whatever its model
 *   "radiation"       1 lets elements radiate by their radiation_flag, and applies their tapers
 *   "speed_of_light"  1 moves every particle at that speed whatever its mass, as the Accelerator
 *                     Toolbox does: a gain in energy over the reference's energy adds to delta
 *   "converged_optics"  1 gives sxl_optics_compute() converged steps in place of the magnets' own,
 *                     as elegant has matrices for its optics. All else keeps the magnets' steps
 *   "freeze_zeta"     1 keeps zeta at its value, and leaves the line only 4-D optics
 *   "freeze_energy"   1 does so for delta. With both, the line is tracked in 4-D
 *   "freeze_time"     1 makes t_turn_s a plain knob. Otherwise it is the time of each turn's start
 *   "trust_source"    1 lets the source of UserElements that came from a file be built and run
 *   "ignore_unsupported"  1 lets jobs and optics go on without the settings of the line's file that
 *                     they do not follow, such as a reference of another species. Otherwise they
 *                     are SXL_ERROR_UNSUPPORTED */
int32_t sxl_elements_set_option(sxl_elements *elements, const char *name, double value);
int32_t sxl_elements_get_option(const sxl_elements *elements, const char *name, double *value);

/* With the model "mean" or "quantum", gives it to every magnet and sets the option "radiation".
 * "none" clears that option, and leaves the elements as they are. Where a lumped element gives the
 * ring's radiation, only the magnets that radiate already take the model. */
int32_t sxl_elements_configure_radiation(sxl_elements *elements, const char *model);

/* Matches a radiating ring to the energy that its reference particle has at each place. It sets
 * each magnet's delta_taper, and each cavity's phase_taper so that the cavities give the loss back
 * in proportion to their voltages. delta then has a mean of 0 round the ring. A magnet that stands
 * at two places is SXL_ERROR_ARGUMENT, and too little voltage is SXL_ERROR_NO_SOLUTION. */
int32_t sxl_elements_taper(sxl_elements *elements);

/* Sets one part of the line's model, whatever elements make it up, as the command's flags do:
 *   "rf"         "off" takes every voltage away; "on" makes each ATCavity active, and fails unless
 *                the line then has RF
 *   "radiation"  "off", "mean" or "quantum"; "on", for its own or else the mean; or "natural",
 *                which gives an electron ring that has RF and no radiation the mean loss, and
 *                tapers it unless it has the option "speed_of_light". All but "off" switch on RF
 *                that is "off"
 *   "taper"      "off"; or "on", which brings radiation, and gives a repeated magnet a copy, NAME:2
 *                and so on, at each later place
 *
 * A failure may leave a part of the change made. */
int32_t sxl_elements_set_model(sxl_elements *elements, const char *part, const char *value);

/* Names one such part, with a static string. The RF is "on", "off", "absent", "no_voltage" or
 * "no_frequency"; the radiation "off", "mean" or "quantum"; and the taper "off" or "on". */
int32_t sxl_elements_get_model(const sxl_elements *elements, const char *part, const char **value);

/* Lists the line, a row for each place: the text columns name, type, kind and family, and the real
 * columns s (at the entrance) and length (along the line: 0 for a thin element). The kind is the
 * type, except that an ATElement or ATCavity is called what it is, such as "Quadrupole". The family
 * is the name, less any endings such as ":2". */
int32_t sxl_elements_describe(const sxl_elements *elements, sxl_table **places);

/* Compiles the line and reports single values: the real `length`, and the integers `segments`,
 * `ops` and `bytes` of the op stream that one whole turn reads, and the fp64 `instructions` that a
 * particle spends on it. */
int32_t sxl_elements_summarize(const sxl_elements *elements, sxl_table **summary);

/* ---- Selections ------------------------------------------------------------------------------ */

/* Selects the line's elements by `name`, `type` (or kind) and `family`, each of which may be NULL.
 * Each is a regular expression that must match the whole word, in either case; but a text that is
 * exactly some element's word stands for that alone. The table has a row for each element, in the
 * order of the line, with the text columns name and type, and the integer column place, its first.
 * A slice or a replica gives its parent. If nothing is selected, that is SXL_ERROR_NOT_FOUND. */
int32_t sxl_elements_select(const sxl_elements *elements, const char *name, const char *type,
                            const char *family, sxl_table **selection);

/* One number of each selected element, such as "k1" or "knl[1]". `count` is the number of rows; in
 * setting it may be 1, for the same value in all. A number takes the place of any expression. */
int32_t sxl_elements_get_selected(const sxl_elements *elements, const sxl_table *selection,
                                  const char *attribute, int64_t count, double *values);
int32_t sxl_elements_set_selected(sxl_elements *elements, const sxl_table *selection,
                                  const char *attribute, int64_t count, const double *values);

/* Gives each selected element the same choice, or the same expression for a number. */
int32_t sxl_elements_set_selected_text(sxl_elements *elements, const sxl_table *selection,
                                       const char *attribute, const char *text);

/* ---- Geometry -------------------------------------------------------------------------------- */
/* docs/reference/geometry.md states the conventions, and what each call refuses. */

/* Follows the reference frame through space, from its position and its angles at the entrance of
 * `place`, which may equal the count. The table has a row for the entrance of each element, and one
 * for the end: name, s, length, X, Y, Z, theta, phi, psi, E_matrix[3][3], rot_s_rad, and the
 * strengths angle, k1l, k1sl, k2l, k3l, ksi and voltage. Its single values are gap and gap_angle,
 * by which the end misses the start, and the integer is_ring. */
int32_t sxl_elements_survey(const sxl_elements *elements, int64_t place, double x0, double y0,
                            double z0, double theta0, double phi0, double psi0, sxl_table **survey);

/* Makes a copy of a ring that starts at `place`. Its cavities keep their phases to the beam. */
int32_t sxl_elements_cycle(const sxl_elements *elements, int64_t place, sxl_elements **cycled);

/* Makes the mirror image of a line: its elements are in the opposite order, each with its ends
 * exchanged. With `retrace`, solenoids and RF are reversed too, so that a particle whose px, py and
 * zeta are negated goes back along its path. An element that cannot be reversed is
 * SXL_ERROR_UNSUPPORTED. */
int32_t sxl_elements_reverse(const sxl_elements *elements, int32_t retrace,
                             sxl_elements **reversed);

/* Replaces thick elements by slices, which follow them. The `style` is "thick"; "teapot", for thin
 * kicks between drifts in all but bends; or "teapot_all". Each element gets `count` slices, or more
 * if they would be longer than `max_length`, which may be infinite. A `selection` of NULL takes all
 * that can be sliced; otherwise an element that cannot is SXL_ERROR_UNSUPPORTED. */
int32_t sxl_elements_slice(sxl_elements *elements, const sxl_table *selection, const char *style,
                           int64_t count, double max_length);

/* Makes thick slices, so that an element begins or ends at each of the positions `s`. */
int32_t sxl_elements_cut(sxl_elements *elements, int64_t count, const double *s);

/* Gives the existing element `name` a place with its centre at `s`, and cuts what is there. No
 * other element moves: one that has a length takes that of the drifts, and must meet nothing else.
 * `index` receives the place. */
int32_t sxl_elements_place_at(sxl_elements *elements, double s, const char *name, int64_t *index);

/* ---- Particle sets --------------------------------------------------------------------------- */

/* Values of the field `state`. Any positive value is alive; any other is lost and never changes.
 * Those from -32 to -62 are left for users' own causes of loss. */
enum {
  SXL_STATE_ALIVE = 1,
  SXL_STATE_APERTURE = 0,
  SXL_STATE_GLOBAL_LIMIT = -1,
  SXL_STATE_LONGITUDINAL_LIMIT = -2,
  /* The element's map has no finite result; the coordinates are those at its entrance. */
  SXL_STATE_UNPHYSICAL = -3,
  SXL_STATE_DECAYED = -4,
  SXL_STATE_STRIPPED = -5, /* A foil changed its charge, and it goes on as a secondary. */
  /* Secondaries that are recorded when emitted, and not tracked. The momenta of one whose
   * mass_ratio is 0 are over p0 alone. One that flies backwards may be massless too. */
  SXL_STATE_MASSLESS = -6,
  SXL_STATE_BACKWARD = -7,
  SXL_STATE_OUTSIDE_MAP = -11, /* Off the grid of a field map. */
  /* Seen only after a track call has failed: the next lets it emit at its element, and go on. */
  SXL_STATE_EMITTING = -63,
  /* A vacant slot; or, in a record, a sample that was not taken, for a reason other than a loss. */
  SXL_STATE_ABSENT = -999999999
};

/* The kinds of view. Writing also allows reading. */
enum { SXL_READ = 1, SXL_WRITE = 2, SXL_DEVICE_READ = 3, SXL_DEVICE_WRITE = 4 };

/* Lists the fields of a particle, with the text columns name, unit, summary and kind, which is
 * "real" or "integer" for a stored field and "derived" for one that is computed on request. The
 * stored ones come first, and keep their rows in later releases. */
int32_t sxl_fields_list(sxl_table **list);

/* Creates `count` live particles on the reference orbit, with ids from 0 and weight 1. */
int32_t sxl_particles_create(int64_t count, double p0c, double mass0, double q0,
                             sxl_particles **particles);

/* Reads a table of text, plain or gzipped, in the forms of docs/reference/files.md. Its header
 * names any of the stored fields; the others are as sxl_particles_create() sets them. It also
 * reads Xsuite's particles, as JSON or as the table of their to_pandas(). */
int32_t sxl_particles_load(const char *path, double p0c, double mass0, double q0,
                           sxl_particles **particles);

/* Writes every stored field, in digits that read back exactly, gzipped if `path` ends in ".gz". A
 * failure leaves an existing file as it was. */
int32_t sxl_particles_save(sxl_particles *particles, const char *path);

/* Makes an independent copy. */
int32_t sxl_particles_copy(sxl_particles *particles, sxl_particles **copy);
void sxl_particles_retain(sxl_particles *particles);
void sxl_particles_release(sxl_particles *particles);

/* The number of particles, lost ones included, and their reference species. Neither ever changes,
 * and both may be asked for during tracking. */
int32_t sxl_particles_count(const sxl_particles *particles, int64_t *count);
int32_t sxl_particles_get_species(const sxl_particles *particles, double *mass0, double *q0);

/* Borrows a stored field as a host array with one value for each particle, in input order, brought
 * up to date. `access` is SXL_READ or SXL_WRITE. A field stays at its address, and a view keeps
 * the set alive. While a writable view lives, each track call applies what was written to it and
 * leaves it current; a read-only view is current only until the next track call. Touch no view
 * during tracking. */
int32_t sxl_particles_view_reals(sxl_particles *particles, const char *field, int32_t access,
                                 double **values);
int32_t sxl_particles_view_integers(sxl_particles *particles, const char *field, int32_t access,
                                    int64_t **values);

/* Ends one view, given as it was asked for. This is allowed during tracking. */
int32_t sxl_particles_end_view(sxl_particles *particles, const char *field, int32_t access);

/* Computes a derived field into `values`, an array for exactly `count` particles. */
int32_t sxl_particles_derive(sxl_particles *particles, const char *field, int64_t count,
                             double *values);

/* ---- Sharing particle memory ----------------------------------------------------------------- */
/* Breaking one of these rules is SXL_ERROR_BUSY:
 *   1. No view or mapping begins during tracking, except in a Callback element.
 *   2. A field has writable views on the host or on a device, never on both.
 *   3. A set with a view on a device is worked on only through that controller; or, on CUDA, any
 *      controller of that device alone.
 *   4. A mapped set is not tracked, nor given to a kernel. */

/* Borrows a stored field as the cl_mem that holds it on a controller's OpenCL device, at `offset`
 * bytes, in input order. `access` is SXL_DEVICE_READ or SXL_DEVICE_WRITE. Each track call leaves
 * the view current, and applies what was written through the controller's queue, with no copy.
 * sxl_particles_end_view() ends it.
 *
 * On a CUDA device, `memory` is the field's address in the device's primary context, and `offset`
 * is 0. Work on any stream needs no synchronisation with ours: a call waits for all that was queued
 * before it, and has finished with the field when it returns or calls a Callback element. */
int32_t sxl_particles_view_device(sxl_particles *particles, const sxl_controller *controller,
                                  const char *field, int32_t access, void **memory,
                                  int64_t *offset);

/* Gives the host address of each stored field, in the order of sxl_fields_list(), up to `capacity`
 * of them, brought up to date. `access` is SXL_READ or SXL_WRITE. The set's own arrays are aligned
 * to 4096 bytes. Nothing is copied unless the set is on a device with memory of its own. The
 * mapping keeps the set alive; unmapping applies what was written. */
int32_t sxl_particles_map(sxl_particles *particles, int32_t access, int64_t capacity,
                          void **addresses);
int32_t sxl_particles_unmap(sxl_particles *particles);

/* Makes the caller's array of doubles or int64_t, one for each particle, the field itself, with the
 * values that it holds. It counts as a writable host view, and must last as long as the set, or
 * until another is wrapped in its place. The field must have no other view. */
int32_t sxl_particles_wrap(sxl_particles *particles, const char *field, void *values);

/* As sxl_particles_wrap(), for an array in a CUDA device's memory, which counts as a writable view
 * on that device: see sxl_particles_view_device(). The address tells the device. It is
 * SXL_ERROR_ARGUMENT if the array is not in a device's primary context, does not fit in its
 * allocation, or overlaps a field. The library never frees it. */
int32_t sxl_particles_wrap_device(sxl_particles *particles, const char *field, void *address);

/* An uninitialised array, aligned so that any device that can share host memory shares it. The
 * caller frees it with sxl_array_free(), which ignores NULL. */
int32_t sxl_array_allocate(int64_t bytes, void **array);
void sxl_array_free(void *array);

/* A set has one option:
 *   "explicit_copies"  1 stops track calls from applying and refreshing writable host views; the
 *                      user then pushes after writing, and collects before reading */
int32_t sxl_particles_set_option(sxl_particles *particles, const char *name, double value);
int32_t sxl_particles_get_option(const sxl_particles *particles, const char *name, double *value);

/* Makes what was written on the host the field's value, and sends it to the set's device; or brings
 * the field up to date on the host. NULL pushes each field that has a writable host view, and
 * collects every field. */
int32_t sxl_particles_push(sxl_particles *particles, const char *field);
int32_t sxl_particles_collect(sxl_particles *particles, const char *field);

/* ---- Users' elements ------------------------------------------------------------------------- */
/* A UserElement is a thin map. With OpenCL and CUDA it is its attribute `source`, which is built
 * into the tracking kernel: OpenCL C that may change x, px, y, py, zeta, delta and state, and may
 * read p0c, chi, mass_ratio, beta0, mass0, q0, turn, table, table_count and the parameters by their
 * names. On the CPU back end it is a function. Either loses a particle by setting its state to 0,
 * or down to -62; see the states.
 *
 * Each name in `parameter_names` is also a real attribute, which stands for one of `parameters`. */

/* Indices into an element function's `variables`, of which the first six and the state may be
 * changed, and into its `constants`. */
enum {
  SXL_VARIABLE_X = 0,
  SXL_VARIABLE_PX = 1,
  SXL_VARIABLE_Y = 2,
  SXL_VARIABLE_PY = 3,
  SXL_VARIABLE_ZETA = 4,
  SXL_VARIABLE_DELTA = 5,
  SXL_VARIABLE_P0C = 6,
  SXL_VARIABLE_CHI = 7,
  SXL_VARIABLE_BETA0 = 8,
  SXL_VARIABLE_STATE = 9,
  SXL_VARIABLE_MASS_RATIO = 10
};
enum { SXL_CONSTANT_MASS0 = 0, SXL_CONSTANT_Q0 = 1, SXL_CONSTANT_TURN = 2 };

/* Maps a block of `count` particles; variables[i] is an array of that many. It runs on several
 * threads at once, and may see a particle more than once, so it must have no
 * side effect. It may call only the sxl_math and sxl_element functions. In a transverse element,
 * zeta is NaN. */
typedef void (*sxl_element_function)(void *user, int64_t count, double **variables,
                                     const double *constants, int64_t parameter_count,
                                     const double *parameters, int64_t table_count,
                                     const double *table);

/* For an element function, with the `variables` that it was given and one of its particles. A
 * source calls them as random(draw) and emit(px, py, delta, mass_ratio, charge_ratio).
 *
 * The first gives a number in (0, 1) that depends on the job's seed, the set, the particle's id and
 * lineage, the turn, the place, and `draw`, from 0 to 2^32 - 1. The second emits a secondary at the
 * particle's present x, y and zeta, with its weight, up to the element's `max_secondaries`. */
double sxl_element_random(double **variables, int64_t index, int64_t draw);
void sxl_element_emit(double **variables, int64_t index, double px, double py, double delta,
                      double mass_ratio, double charge_ratio);

/* Gives a UserElement its function, or takes it away with NULL. Copies of the buffer share it;
 * files do not hold it. It must stay valid until the track calls that began before its removal end.
 */
int32_t sxl_elements_set_function(sxl_elements *elements, const char *name,
                                  sxl_element_function function, void *user);

/* Called on the tracking thread, once for each set and turn, when all of the set's particles that
 * pass the element on that turn stand just behind it. The set is free meanwhile: it can be viewed,
 * mapped and given to kernels. Changes to the coordinates, and losses, take effect at once;
 * reviving a particle is an error, and the job itself is busy. Any result but 0 ends the track call
 * there, with SXL_CANCELLED. */
typedef int32_t (*sxl_element_callback)(void *user, sxl_particles *particles, int64_t turn);

/* Gives a Callback element its function, on the terms of sxl_elements_set_function(). */
int32_t sxl_elements_set_callback(sxl_elements *elements, const char *name,
                                  sxl_element_callback callback, void *user);

/* The kernels' own maths, which a UserElement's source calls by the same names. Each is within 2
 * ulp and has the same bits everywhere, in the default floating-point modes: sin and cos for |x| <=
 * 1e9, exp from -708 to 709, log for positive normal numbers, and atan2 from 1e-150 to 1e150, or 0.
 */
double sxl_math_sin(double x);
double sxl_math_cos(double x);
double sxl_math_exp(double x);
double sxl_math_log(double x);
double sxl_math_atan2(double y, double x);

/* ---- Track jobs ------------------------------------------------------------------------------ */
/* Each particle has its own position: it is about to enter element `at_element` on turn `at_turn`.
 * Track calls start from there, move every set of the job, and return when they are done. A failure
 * in mid-run leaves the particles on their way. Its message says whether the job can be tracked on
 * from there, or is undefined, as after SXL_ERROR_DEVICE. Such a job cannot be tracked or saved. */

/* As the `begin` of a range: each particle starts at its own `at_element`. */
enum { SXL_OWN_ELEMENT = -1 };

/* Creates a job that shares the line and the particles with the caller; it copies neither.
 * `particles` becomes set 0, and may be NULL.
 *
 * Several devices share each launch by their measured speed, and the particles stay on the host
 * between launches. If one fails, the others redo its share and the job uses it no more; the
 * controller's error callback is told. */
int32_t sxl_job_create(sxl_controller *controller, sxl_elements *elements, sxl_particles *particles,
                       sxl_job **job);
void sxl_job_retain(sxl_job *job);
void sxl_job_release(sxl_job *job);

/* Adds a particle set. `set` receives its number, and may be NULL. */
int32_t sxl_job_add_particles(sxl_job *job, sxl_particles *particles, int64_t *set);

/* Adds a variant of the line, such as another error seed or working point. `variant` receives its
 * number, and may be NULL; the job's own line is variant 0. Each particle follows the variant that
 * its field `variant` names, with the bits that a job of that line alone would give, and one launch
 * moves them all. Changes to a variant's line take effect at the next call.
 *
 * Variants need the same number of places, the same monitors and kinds of collective element at the
 * same places, the same source in their UserElements, and no callback. Each is a beam of its own at
 * a collective element. A set has one record, and unless by_variant one sum of moments, for all. */
int32_t sxl_job_add_variant(sxl_job *job, sxl_elements *elements, int64_t *variant);

/* The job's line, which is variant 0, or another variant: the line itself, and no copy. */
int32_t sxl_job_get_elements(sxl_job *job, int64_t variant, sxl_elements **elements);

/* One of the job's sets, likewise. */
int32_t sxl_job_get_particles(sxl_job *job, int64_t set, sxl_particles **particles);

/* A job's options:
 *   "freeze_longitudinal"  1 tracks in 4-D: zeta and delta act on the particle and never change
 *   "coasting"             1 leaves out the energy kicks of RF, while zeta still slips
 *   "seed"                 of the elements' random numbers: a whole number up to 2^53; 0 by default
 *   "keep_finished"        0 keeps no record of the tracks that leave their slots; 1 by default
 *   "host_limit"           the bytes, at 8 for each stored field of a track, that this record and
 *                          the spilled queue of a set may take; 2^32 by default
 *   "run"                  a whole number up to 2^53 that ties the job's checkpoints to other files
 *                          of the same run; it changes no result */
int32_t sxl_job_set_option(sxl_job *job, const char *name, double value);
int32_t sxl_job_get_option(sxl_job *job, const char *name, double *value);

/* Tracks each particle to the end of the line `turns` times; a turn under way is the first. */
int32_t sxl_job_track(sxl_job *job, int64_t turns);

/* Tracks each particle until its `at_turn` is `turn`. Those already past it stay. */
int32_t sxl_job_track_until(sxl_job *job, int64_t turn);

/* Puts every live particle at element `begin` and tracks it through [begin, end). If `finish_turn`
 * is not 0, it then goes to element 0 of its next turn. With SXL_OWN_ELEMENT, particles past `end`
 * stay. A turn tracked in parts agrees with a whole one to rounding. */
int32_t sxl_job_track_range(sxl_job *job, int64_t begin, int64_t end, int32_t finish_turn);

/* As sxl_job_track_range(), element by element, keeping the coordinates at each. */
int32_t sxl_job_trace(sxl_job *job, int64_t begin, int64_t end, int32_t finish_turn);

/* As sxl_job_track(), and also differentiates where the particles of `set` end by where they began,
 * and by `knobs`. That lists up to 100 knobs or attributes, such as "ko,qf.k1", or is "". The
 * derivatives are found on the CPU, whatever the device. A cancelled call gives none.
 *
 * The table has the texts knobs [knobs], and a row for each particle: the final x, px, y, py, zeta,
 * delta, state and at_turn, and the reals jacobian [particles, 6, 6] and knob_jacobian [particles,
 * 6, knobs]. Their second index is the final coordinate. They are NaN for a lost particle.
 *
 * A user's element, a Callback, a Foil, a collective element, quantum radiation and a set of slots
 * are SXL_ERROR_UNSUPPORTED. So is a knob that reaches a length, a table or a driven element. */
int32_t sxl_job_track_tangents(sxl_job *job, int64_t set, int64_t turns, const char *knobs,
                               sxl_table **tangents);

/* Called between launches, and once at the end, on the thread that is tracking, with the turns done
 * and asked for and the particles alive. Any result but 0 cancels the run. NULL removes it. */
typedef int32_t (*sxl_progress_callback)(void *user, int64_t turns_done, int64_t turns,
                                         int64_t alive);
int32_t sxl_job_set_progress_callback(sxl_job *job, sxl_progress_callback callback, void *user);

/* Asks the track call under way to return SXL_CANCELLED, with the particles valid at the end of a
 * turn; tracking on from there gives the bits of an unbroken run. It does nothing to an idle job.
 * It may be called from any thread, and from a signal handler. */
int32_t sxl_job_cancel(sxl_job *job);

/* ---- What a job records ---------------------------------------------------------------------- */

/* What the last sxl_job_trace() saw of a set, with the columns of a particle record (below). There
 * is a sample at the entrance of each element of the range, and one at its end; the integer column
 * at_element [samples] says where. With SXL_OWN_ELEMENT, samples start at element 0. */
int32_t sxl_job_get_trace(sxl_job *job, int64_t set, sxl_table **trace);

/* What the monitor at place `index` has recorded of a set in this job so far. Changing a monitor's
 * attributes starts its record afresh. Through other changes to the line, each place keeps its own.
 *
 * A particle record has the integer column particle_id [particles] and, each of the shape
 * [samples, particles], the real columns x, px, y, py, zeta, delta and p0c and the integer columns
 * at_turn and state. Where no sample was taken, the reals are NaN, at_turn is -1, and state is the
 * cause of the loss that prevented it, or else SXL_STATE_ABSENT. A rolling monitor gives each
 * particle's own last samples, oldest first.
 *
 * A record of moments has the integer columns at_turn and count [samples], and the real columns
 * weight [samples], mean [samples, 6] and covariance [samples, 6, 6], weighted, over the live
 * particles. Where no sample was taken, at_turn is -1, count is 0 and the moments are NaN. A sample
 * is of all the particles that have passed on its turn, in one track call or in several. With
 * by_variant, the rows of one variant follow another's, and the integer column variant says whose.
 * The records of Xsuite's other monitors have its names: see docs/reference/xsuite.md.
 *
 * A collective element's record has the integers kicks (so far), and at_turn and count (particles)
 * of the last kick, and its type's own values. They are single, or [variants] if there are more. */
int32_t sxl_job_get_record(sxl_job *job, int64_t set, int64_t index, sxl_table **record);

/* What the monitors at `count` places hold of the turns [begin, end), with the columns of a record.
 * Each monitor in turn has a row for each of those turns that it samples, and a sample that it no
 * longer holds is absent. All must record moments, or all the same particles. */
int32_t sxl_job_get_samples(sxl_job *job, int64_t set, int64_t count, const int64_t *places,
                            int64_t begin, int64_t end, sxl_table **samples);

/* Empties the records of all monitors, and the records and histograms of finished tracks. */
int32_t sxl_job_clear_records(sxl_job *job);

/* What the job has cost since it was made, or since the profile was cleared, as single values:
 *   lower_seconds, compile_seconds    turning elements into ops, and building kernels
 *   run_seconds, launches             tracking; a driver that builds late adds that time here
 *   callback_seconds                  inside Callback elements
 *   to_device_seconds, to_device_bytes, to_host_seconds, to_host_bytes     all copies
 *   particle_bytes_to_device, particle_bytes_to_host    those of its sets, whoever asked for them
 *   instructions, instructions_per_second    fp64 instructions, as the op stream counts them for
 *                                     the particles launched, and that over run_seconds */
int32_t sxl_job_get_profile(sxl_job *job, sxl_table **profile);
int32_t sxl_job_clear_profile(sxl_job *job);

/* ---- Checkpoints ----------------------------------------------------------------------------- */

/* Writes a checkpoint: the job's lines, options, sets, records, queues and finished tracks. `note`
 * is the caller's own text, or NULL. The file is on the disk when the call returns, and a failure
 * or a crash leaves an existing one as it was. Every later release reads it. */
int32_t sxl_job_save(sxl_job *job, const char *path, const char *note);

/* Makes a saved job again, on any controller. With the release that saved it, tracking on gives the
 * bits of an unbroken run. The profile, functions and callbacks are not saved, and all source needs
 * its line's "trust_source" anew. A damaged file is SXL_ERROR_FORMAT, and one that needs a newer
 * release SXL_ERROR_UNSUPPORTED. `contents`, which may be NULL, receives the single integers sets
 * and variants, and the text columns note and release, of one row. */
int32_t sxl_job_load(sxl_controller *controller, const char *path, sxl_job **job,
                     sxl_table **contents);

/* ---- Optics ---------------------------------------------------------------------------------- */
/* The optics of a ring or an open line, for its reference particle, on one turn. They come from
 * the tracking maps, ignore apertures, monitors and the global limit, and have the same bits on
 * every host. Names and definitions are Xsuite's. */

/* Creates the optics of a line, which it shares with the caller. Nothing is computed yet. */
int32_t sxl_optics_create(sxl_elements *elements, sxl_optics **optics);
void sxl_optics_retain(sxl_optics *optics);
void sxl_optics_release(sxl_optics *optics);

/* The options of the optics:
 *   "synchrotron_motion"  1 gives the optics in 6-D; 0, the default, in 4-D, for a coasting beam
 *   "turn"                the turn whose driven values and reference momentum hold; 0 by default
 *   "x", "px", "y", "py", "zeta", "delta"
 *                         where the search for the closed orbit starts, 0 by default; in 4-D the
 *                         orbit keeps this zeta and delta at the start of the line
 *   "num_turns"           the turns after which the orbit closes, as in an island; the rows and the
 *                         tunes are those of all of them. Until it is set, a search that starts in
 *                         an island is SXL_ERROR_NO_SOLUTION
 *   "only_orbit"          1 gives only the orbit and R_matrix, also of an unstable fixed point
 *   "start", "end"        the first and the last index of a range, which may run across the end of
 *                         the line; -1, the default, is none. With only a start, the periodic
 *                         solution is of a whole turn, and an open line runs to the line's end
 *   "reverse"             1 gives the table against the beam's direction, as Xsuite does; ranges
 *                         and initial values are then in that direction too
 *   "betx", "bety"        initial values, which make the line an open one. It starts on the orbit
 *                         "x" to "delta", and is in 6-D unless "synchrotron_motion" is set to 0
 *   "alfx", "alfy", "dx", "dpx", "dy", "dpy", "mux", "muy", "muzeta", "ax_chrom", "bx_chrom",
 *   "ay_chrom", "by_chrom", "ddx", "ddpx", "ddy", "ddpy", "bets"
 *                         further initial values; "bets" is 1 m by default, and the others 0
 *   "init_at"             the index at whose entrance they hold; the start by default. The number
 *                         of elements stands for the end of the range
 *   "radiation_integrals" 1 adds the single values that start with rad_int_
 *   "nemitt_x", "nemitt_y", "gemitt_x", "gemitt_y", "sigma_delta"
 *                         normalised or geometric emittances and the rms spread of delta, which add
 *                         the beam's sizes in their planes; those of an equilibrium, or for
 *                         electrons of the radiation integrals, are the defaults
 *   "population"          the particles in a bunch, which adds the rates of intrabeam scattering
 *   "sigma_zeta"          that bunch's rms length; the RF gives it or sigma_delta from the other
 *   "coasting"            1 spreads the population evenly around the ring
 *   "coulomb_log"         takes the place of the Coulomb logarithm that the beam gives
 *   "steady_state"        1 takes the sizes for those of a vanishing current, and finds the beam in
 *                         which scattering and radiation balance
 *   "coupled_share"       the part of that beam's vertical emittance which follows the horizontal
 * The twiss_default of an Xsuite line takes the place of these defaults. */
int32_t sxl_optics_set_option(sxl_optics *optics, const char *name, double value);
int32_t sxl_optics_get_option(const sxl_optics *optics, const char *name, double *value);

/* Makes the line an open one, with the initial values of a row of other optics, coupling included.
 * It is in 4-D or 6-D as those are. Options that are set take the place of the row's values;
 * setting a beta, an alpha or a dispersion leaves the coupling out. */
int32_t sxl_optics_set_initial(sxl_optics *optics, const sxl_table *twiss, int64_t row);

/* Asks for a row at each of up to 1e6 positions, in metres and in any order, in place of one for
 * each element. A count of 0 undoes that. Such a table has no chromatic columns. */
int32_t sxl_optics_set_positions(sxl_optics *optics, int64_t count, const double *s);

/* Computes the optics of the line as it is now. Without a stable closed orbit it is
 * SXL_ERROR_NO_SOLUTION, and the message names the plane, or the element that lost a probe
 * particle.
 *
 * There is a row for the entrance of each element, and a last one, "_end_point". Beside the text
 * columns name and type, all are real:
 *   s, local_p0c                           the position, and the reference momentum there
 *   x, px, y, py, zeta, delta, ptau, pzeta the closed orbit
 *   betx, alfx, gamx, bety, alfy, gamy     each mode in its own plane, after Mais and Ripken
 *   bety1, alfy1, gamy1, betx2, alfx2, gamx2  mode 1 in y, and mode 2 in x
 *   betx_edw_teng, alfx_edw_teng, bety_edw_teng, alfy_edw_teng  after Edwards and Teng
 *   mux, muy, muzeta                       phases, in turns
 *   dx, dpx, dy, dpy                       dispersion, per pzeta
 *   dx_zeta, dpx_zeta, dy_zeta, dpy_zeta   the same, per zeta
 *   W_matrix [rows, 6, 6]                  from normalised coordinates to offsets from the orbit
 *   betx_inside, bety_inside, dx_inside, dy_inside [rows, 7]  at each eighth of the element
 *   dmux, dmuy, ax_chrom, bx_chrom, wx_chrom, ay_chrom, by_chrom, wy_chrom  changes with delta
 *   ddx, ddpx, ddy, ddpy                   the orbit's second derivatives by delta
 *   sigma_x, sigma_px, sigma_y, sigma_py, sigma_pzeta, and in 6-D sigma_zeta  rms sizes
 * A table of a range or of positions also has the integer column place, with each row's index.
 * R_matrix [6, 6] is the one-turn matrix at the start. Matrices act on x, px, y, py, zeta, pzeta.
 * The single values are the tunes qx, qy and qs (0 in 4-D), the chromaticities dqx, dqy, ddqx and
 * ddqy, the closest tune approach c_minus, momentum_compaction_factor and slip_factor (NaN for a
 * line of no length), length, t_rev0, turn, and the reference's p0c, mass0, q0, beta0 and gamma0;
 * and betx_max, bety_max, dx_max and dy_max, the largest in magnitude, inside elements too.
 *
 * An open line has its whole advance in qx and qy, its whole map in R_matrix, the single value
 * synchrotron_motion, and nothing that needs a period.
 *
 * Most columns are computed when they are first read, from any thread, and still show the line as
 * it was. Reading one can run out of memory. The line keeps its compiled form for the next call.
 *
 * In 6-D the orbit is that of the synchronous particle, with any loss, ramp and offset of the RF
 * frequency, and bucket_height is the greatest offset of pzeta that its bucket holds.
 *
 * In 4-D nothing radiates. In 6-D radiation is the mean and noise is left out, and a line that has
 * either gets these too, with x, y and zeta for each *: energy_loss, in eV a turn; damping_time_*,
 * of amplitudes in seconds; partition_number_*; and the equilibrium emittances eq_gemitt_* and
 * eq_nemitt_*, which are infinite for a mode that is not damped. eq_sigma_delta is the rms energy
 * spread, and eq_sigma_zeta the rms length of such a bunch in the whole RF potential.
 *
 * A population adds ibs_amplitude_rate_*, the growth rates in 1/s of the rms amplitudes, which are
 * half those of the emittances; ibs_coulomb_log; and the beam that they are for: ibs_gemitt_x,
 * ibs_gemitt_y, ibs_sigma_delta and, unless it is coasting, ibs_sigma_zeta. */
int32_t sxl_optics_compute(const sxl_optics *optics, sxl_table **twiss);

/* Gives each particle's coordinates in sigmas of the three modes, by the optics at its own
 * `at_element`. `emittances` holds the three normalised emittances. `values` has the shape
 * [6, count], for exactly `count` particles. A lost particle gives NaN. */
int32_t sxl_particles_normalize(sxl_particles *particles, const sxl_table *twiss,
                                const double *emittances, int64_t count, double *values);

/* The reverse: sets the coordinates and p0c of each live particle. */
int32_t sxl_particles_denormalize(sxl_particles *particles, const sxl_table *twiss,
                                  const double *emittances, int64_t count, const double *values);

/* Looks at what is most often wrong in a lattice. The table has the text columns topic, verdict
 * ("ok", "warning" or "skipped") and finding, which is a sentence for people. The topics are
 *   "optics"        whether the ring is stable
 *   "steps"         whether the step counts that the lattice names have converged
 *   "rf_frequency", "rf_phase", "rf_voltage"
 *                   whether the RF is on its harmonic, on the stable side, and covers the loss
 *   "apertures"     the magnets that have none */
int32_t sxl_elements_check(const sxl_elements *elements, sxl_table **findings);

/* Spreads `count` copies of the SpaceChargeBiGaussian `model` evenly around a ring, and names them
 * MODEL.0, MODEL.1 and so on. The model needs no place, and gives the intensity and the profile.
 * Each copy gets its share of the ring as its length. Its centre and sizes come from the present
 * 4-D optics, the normalised emittances and the r.m.s. spread of delta. A kick that falls inside a
 * drift cuts it into slices; inside any other element, it moves to the nearer end. The model may
 * also be a SpaceCharge3D: where it has no x_range or y_range, each copy's spans six sigmas on
 * either side. */
int32_t sxl_elements_place_space_charge(sxl_elements *elements, const char *model, int64_t count,
                                        double nemitt_x, double nemitt_y, double sigma_delta);

/* Gives the element `name` the periodic optics of a ring as they are now. The ring may be another
 * line, with the same reference.
 *   A LineSegmentMap       becomes one turn, from the optics' "start": with their orbit, uncoupled
 *                          modes, chromaticity and slip; and in 6-D, which is the default of a ring
 *                          with RF, with its RF and any radiation
 *   An IntrabeamScattering takes the optics around that ring, and those of its own line at its
 *                          place. A line has only one */
int32_t sxl_elements_take_optics(sxl_elements *elements, const char *name,
                                 const sxl_optics *optics);

/* ---- Matching and response matrices ---------------------------------------------------------- */
/* Values, targets and variables are texts, in the notation of docs/reference/matching.md:
 *   a value     "qx"; "betx@ip1"; "x@bpm.*", by pattern; "betx@a/b", each row of a range;
 *               "mux@a/b", a phase advance; "b2:qx", in one line of several
 *   a target    a value and a goal: "qx=62.28", "qx+=0.01", "betx@a/b<200",
 * "dqx>1,tol=0.1,weight=2" a variable  a knob or an attribute, or a pattern: "kqf",
 * "qf.k1,min=0,max=1,scale=2", "c.*.hkick" Results have the same bits on every host. */

/* Gives the derivatives of values by parameters, which are variables without settings. Commas
 * separate the items of each list. The table has the text columns name [values] and parameter
 * [parameters], and the real columns value [values] and matrix [values, parameters]. */
int32_t sxl_optics_compute_response(const sxl_optics *optics, const char *values,
                                    const char *parameters, sxl_table **response);

/* Creates an empty match. Each call that uses it looks its names up anew, and starts from the lines
 * as they are then. Such a call sets trial values in the lines, so no other thread should use them
 * meanwhile; and it occupies the match. */
int32_t sxl_match_create(sxl_match **match);
void sxl_match_retain(sxl_match *match);
void sxl_match_release(sxl_match *match);

/* Adds a line, through optics that it shares with the caller. The name of an only line may be "". A
 * variable is one number in all the lines that have it, and a target that names no line holds for
 * each. */
int32_t sxl_match_add_line(sxl_match *match, sxl_optics *optics, const char *name);
int32_t sxl_match_add_variable(sxl_match *match, const char *variable);
int32_t sxl_match_add_target(sxl_match *match, const char *target);

/* The options of a match:
 *   "max_trials"  the most trial values of the variables; 500 by default
 *   "best_fit"    1 accepts the least sum of squared residuals, where the targets cannot all be met
 */
int32_t sxl_match_set_option(sxl_match *match, const char *name, double value);
int32_t sxl_match_get_option(const sxl_match *match, const char *name, double *value);

/* Changes the variables until every target is within its tolerance. A variable keeps any
 * expression, to which its change is added. If that cannot be done, the call is
 * SXL_ERROR_NO_SOLUTION, and its message names the targets missed and the variables at their
 * bounds.
 *
 * `progress` may be NULL. It receives the trials made, "max_trials", and the number of values that
 * miss their goals. If it cancels, the call is SXL_CANCELLED. The result has
 *   for each variable  the text variable, and the reals start, value, minimum and maximum
 *   for each value     the text target; the reals reached, goal, tolerance and residual, which is
 *                      weight * miss / tolerance; and the integer met
 * the single integers trials and jacobians, and the text column report, whose one row is for
 * people. */
int32_t sxl_match_solve(sxl_match *match, sxl_progress_callback progress, void *user,
                        sxl_table **result);

/* As sxl_match_solve(), but puts the change into a new knob, in which the variables are linear. The
 * knob is left at `before`, where the lines are as they were; at `after` they meet the targets. */
int32_t sxl_match_make_knob(sxl_match *match, const char *name, double before, double after,
                            sxl_progress_callback progress, void *user, sxl_table **result);

/* For other solvers. Gives the columns of the variables and of the values, for `count` values of
 * the variables; or for the present ones, if `count` is 0, when `values` may be NULL. The switch
 * adds the residuals' jacobian [values, variables]. The lines are left as they were. */
int32_t sxl_match_evaluate(sxl_match *match, int64_t count, const double *values,
                           int32_t with_jacobian, sxl_table **result);

/* Sets the variables as sxl_match_solve() does, whatever their bounds and the targets. */
int32_t sxl_match_apply(sxl_match *match, int64_t count, const double *values);

/* ---- Taylor maps ----------------------------------------------------------------------------- */
/* A Taylor map gives x, px, y, py, zeta and pzeta at the exit of a range, as power series in their
 * offsets from its origin at the entrance, and in the offsets of knobs from their values. It never
 * changes, so threads may share it, and it has the same bits on every host.
 *
 * `progress` may be NULL. It receives the steps done, their number, and 1. If it cancels, the call
 * is SXL_CANCELLED. */

/* Computes the map of the optics' range up to `order`, about the optics' orbit and in the beam's
 * direction. `knobs` lists up to 100 knobs or attributes, such as "ko,qf.k1", or is "". Terms are
 * kept up to `knob_order` in those, whatever their degree in the coordinates.
 *
 * A map that would not fit is SXL_ERROR_MEMORY, at once. A user's element, a Callback, a Foil and a
 * collective element are SXL_ERROR_UNSUPPORTED. */
int32_t sxl_taylor_map_compute(const sxl_optics *optics, int32_t order, const char *knobs,
                               int32_t knob_order, sxl_progress_callback progress, void *user,
                               sxl_taylor_map **map);
void sxl_taylor_map_retain(sxl_taylor_map *map);
void sxl_taylor_map_release(sxl_taylor_map *map);

/* The table has the integers order, knob_order and synchrotron_motion; the texts knobs [knobs]; and
 * the reals knob_values [knobs], origin [6], its image [6], R_matrix [6, 6], length, p0c, exit_p0c,
 * mass0 and q0. */
int32_t sxl_taylor_map_describe(const sxl_taylor_map *map, sxl_table **description);

/* The table has a row for each monomial with a coefficient other than 0: the integers
 * powers [rows, 6 + knobs], and the coefficients x, px, y, py, zeta and pzeta. */
int32_t sxl_taylor_map_list_terms(const sxl_taylor_map *map, sxl_table **terms);

/* The coefficient of one monomial in the series of `coordinate`, such as "px". `powers` has those
 * of the six coordinates, and may go on with those of all knobs. */
int32_t sxl_taylor_map_get_coefficient(const sxl_taylor_map *map, const char *coordinate,
                                       int64_t count, const int64_t *powers, double *value);

/* Gives the images of points. Both arrays have the shape [6, count], and may be the same.
 * `knob_values` has the values of all knobs; or `knob_count` is 0, and they keep their own. */
int32_t sxl_taylor_map_evaluate(const sxl_taylor_map *map, int64_t knob_count,
                                const double *knob_values, int64_t count, const double *points,
                                double *images);

/* As sxl_taylor_map_evaluate(), on the coordinates and p0c of the live particles, which must have
 * the map's reference. One whose image is not physical is lost, and stays where it was. */
int32_t sxl_taylor_map_track(const sxl_taylor_map *map, int64_t knob_count,
                             const double *knob_values, sxl_particles *particles);

/* Makes the map of `first` followed by `second`, to the lower of their orders. They must have the
 * same knobs, at the same values. */
int32_t sxl_taylor_map_compose(const sxl_taylor_map *first, const sxl_taylor_map *second,
                               sxl_progress_callback progress, void *user, sxl_taylor_map **map);

/* Makes the inverse, whose origin is the image of the map's. */
int32_t sxl_taylor_map_invert(const sxl_taylor_map *map, sxl_progress_callback progress, void *user,
                              sxl_taylor_map **inverse);

/* Writes a map, in the form of a checkpoint, and reads it back. */
int32_t sxl_taylor_map_save(const sxl_taylor_map *map, const char *path);
int32_t sxl_taylor_map_load(const char *path, sxl_taylor_map **map);

/* ---- Normal forms ---------------------------------------------------------------------------- */
/* docs/reference/normal-form.md has the conventions, the names and the columns. */

/* Gives the normal form of a one-turn map: its fractional tunes as series in the actions, in delta
 * and in the knobs, its driving terms, and the resonances that are near. A term that the map's
 * order does not fix is NaN, and a single value such as det_xx is then left out. A map that is not
 * about a closed orbit is SXL_ERROR_ARGUMENT, and an unstable one SXL_ERROR_NO_SOLUTION. */
int32_t sxl_taylor_map_compute_normal_form(const sxl_taylor_map *map, sxl_table **normal_form);

/* Gives driving terms along a ring, in the beam's direction. `names` lists up to 1000, such as
 * "f3000,h20001". The table has name and s, and the real and imaginary parts [rows, 2] of each. A
 * name may end in _re, _im or _abs, for one part, or be that of a single value such as det_xx. A
 * term that a resonance makes infinite is SXL_ERROR_NO_SOLUTION. */
int32_t sxl_optics_compute_driving_terms(const sxl_optics *optics, const char *names,
                                         sxl_table **terms);

/* ---- Sources of primaries -------------------------------------------------------------------- */
/* A primary is a pure function of its source and its id, with the same bits on every device. */

/* Creates a source about a reference particle. In sigmas of the two transverse modes, `shape` is
 *   "gaussian"
 *   "waterbag", "kv"  uniform in a 4-D ball, or on its shell; each coordinate has the rms 1
 *   "halo"            uniform between the amplitudes x_min and x_max, and likewise in y
 *   "pencil"          uniform over the part of a disc that lies between the positions x_min and
 *                     x_max, which have one sign, and the further of which is its radius
 *   "cartesian"       x_count positions from x_min to x_max, for each of y_count likewise
 *   "polar"           r_count radii from r_min to r_max, for each of angle_count angles likewise
 * A halo or a pencil is Gaussian in a plane whose two limits are 0. A grid repeats once it is full.
 */
int32_t sxl_source_create(const char *shape, double p0c, double mass0, double q0,
                          sxl_source **source);
void sxl_source_retain(sxl_source *source);
void sxl_source_release(sxl_source *source);

/* Beside those of its shape, a source has these options. They are 0 by default, unless stated.
 *   "seed"                      a whole number up to 2^53
 *   "nemitt_x", "nemitt_y"      normalised emittances
 *   "sigma_zeta", "sigma_delta" rms sizes of a Gaussian
 *   "length"                    the full width of a uniform spread in zeta
 *   "x", "px", "y", "py", "zeta", "delta"   offsets of the centre
 *   "mass_ratio", "charge_ratio", "weight"  1 by default
 *   "at_element"                where the primaries start
 *   "variant"                   the variant of a job's line that they follow
 *   "bunches"                   1 by default; the primary with the id i is in bunch i % bunches
 *   "bunch_spacing_zeta"        by which each slot follows the last; one RF bucket by default
 *   "bunches_per_train", "train_gap"  so many bunches are followed by so many empty slots
 *   "betx", "alfx", "dx", "dpx", "bety", "alfy", "dy", "dpy"
 *                               the optics of a source that is not matched; beta is 1 by default
 * Rules that tie several together are checked when primaries are asked for. */
int32_t sxl_source_set_option(sxl_source *source, const char *name, double value);
int32_t sxl_source_get_option(const sxl_source *source, const char *name, double *value);

/* Takes the closed orbit and the optics, with dispersion and coupling, at the entrance of `index`,
 * as they are now, and sets "at_element". The optics are in 6-D if the ring has an RF bucket,
 * unless their options say otherwise. Then the bunch is centred at the synchronous point; and if it
 * has only one of sigma_zeta and sigma_delta, and no length, it is matched to the bucket. */
int32_t sxl_source_match(sxl_source *source, const sxl_optics *optics, int64_t index);

/* Makes the primaries with the ids [begin, end), on the controller's first device. */
int32_t sxl_source_generate(const sxl_source *source, sxl_controller *controller, int64_t begin,
                            int64_t end, sxl_particles **particles);

/* ---- Track slots ----------------------------------------------------------------------------- */
/* In a set of slots, tracks come and go. Primaries and secondaries wait in a queue for a vacant
 * slot, and a track that has finished leaves its slot for a record or a histogram. The tracks have
 * the same ids and bits for any capacity; only their order in the slots is not defined.
 *
 * Such a set is tracked in whole turns, and sxl_job_track() counts them from the last turn that the
 * job has reached. Collective elements, callbacks and monitors of moments need every live track in
 * a slot, or the run fails with SXL_ERROR_UNSUPPORTED. Past the option "host_limit", it fails with
 * SXL_ERROR_MEMORY; without such elements it can then go on, with no track lost. */

/* Creates a set of `capacity` slots: a copy of `first`, which may be empty, and then vacant ones.
 * Only such a set can be tracked through elements that make secondaries. */
int32_t sxl_particles_create_slots(sxl_particles *first, int64_t capacity, sxl_particles **slots);

/* Queues the primaries with the ids [begin, end), to start on `turn`, from the source as it is now.
 * They take no memory until each has a slot. No id can be injected twice. */
int32_t sxl_job_inject(sxl_job *job, int64_t set, const sxl_source *source, int64_t begin,
                       int64_t end, int64_t turn);

/* Queues copies of the live `particles`, such as those of a file, to start at the entrance of
 * `index` on `turn`. They keep their real fields, and get the ids from `first_id` on, in order. */
int32_t sxl_job_inject_particles(sxl_job *job, int64_t set, sxl_particles *particles,
                                 int64_t first_id, int64_t index, int64_t turn);

/* As sxl_job_track_until(), but a track in a set of slots that reaches `turn` is finished, alive.
 * So all that are queued to start before it pass through, however few the slots. */
int32_t sxl_job_finish(sxl_job *job, int64_t turn);

/* Counts a set's tracks, as single integers: born, which is the sum of alive, finished and queued;
 * spilled, the part of the queue that is on the host; and turn, the last that the job has reached.
 */
int32_t sxl_job_get_census(sxl_job *job, int64_t set, sxl_table **census);

/* A copy of the record of finished tracks, in order of particle_id. */
int32_t sxl_job_get_finished(sxl_job *job, int64_t set, sxl_particles **particles);

/* Gives a set's histogram of finished tracks another axis, up to three, and empties it. The
 * axis divides the range [low, high) of a stored field into equal bins. */
int32_t sxl_job_add_histogram_axis(sxl_job *job, int64_t set, const char *field, double low,
                                   double high, int64_t bins);

/* The integer columns counts [bins of each axis] and outside, and the real columns weights and
 * outside_weight, of the same shapes. Each weight is an exact sum, rounded once. */
int32_t sxl_job_get_histogram(sxl_job *job, int64_t set, sxl_table **histogram);

/* ---- Studies --------------------------------------------------------------------------------- */
/* A study tracks independent particles, in pieces, and gives one table. That has the same bits for
 * any device and memory budget, and however often the run is stopped and resumed. Monitors are
 * ignored. A callback is SXL_ERROR_UNSUPPORTED, as is a collective element outside instability. */

/* Creates a study of a line, which is its variant 0 and is shared with the caller.
 * docs/reference/studies.md has the options and the columns of each `kind`:
 *   "da"          the dynamic aperture about the closed orbit, by angle and by number of turns
 *   "fma"         tunes, their diffusion and the fast Lyapunov indicator, on a grid of amplitudes
 *   "acceptance"  the momentum acceptance along the ring, and the Touschek lifetime
 *   "lossmap"     the weight that a beam loses at each element
 *   "instability" a bunch's growth rates, threshold and modes, by intensity or chromaticity */
int32_t sxl_study_create(const char *kind, sxl_elements *elements, sxl_study **study);
void sxl_study_retain(sxl_study *study);
void sxl_study_release(sxl_study *study);

/* Beside those of its kind, a study has the options
 *   "turns"                        the turns that a particle is tracked for
 *   "seed", "freeze_longitudinal"  as for a job
 *   "ignore_apertures"             1 leaves them out as the optics do, but keeps the global limit
 *   "memory"                       the bytes that one piece may take; 2^30 by default
 *   "checkpoint_seconds"           the time between checkpoints; 300 by default
 *   "same_lattice"                 1 says that the lines are those of a checkpoint that another
 *                                  release began, although that imported or built them otherwise */
int32_t sxl_study_set_option(sxl_study *study, const char *name, double value);
int32_t sxl_study_get_option(const sxl_study *study, const char *name, double *value);

/* Adds another version of the line, such as an error seed. Each has its own closed orbit. `variant`
 * receives its number, and may be NULL. */
int32_t sxl_study_add_variant(sxl_study *study, sxl_elements *elements, int64_t *variant);

/* "lossmap" and "instability" take a beam, and no variants: a particle set, or a source's primaries
 * with the ids [begin, end), as either is now. Each call replaces the beam. */
int32_t sxl_study_set_particles(sxl_study *study, sxl_particles *particles);
int32_t sxl_study_set_source(sxl_study *study, const sxl_source *source, int64_t begin,
                             int64_t end);

/* Runs the study with its lines and options as they are now; later changes do not affect the run.
 *
 * `progress` may be NULL. It receives the turns that all particles together have gone, an estimate
 * of their final number, and the particles being tracked. If it cancels, the run is SXL_CANCELLED.
 *
 * `checkpoint` is a path, or NULL. The run resumes from that file if it exists, and saves to it at
 * intervals, when it is cancelled, and at its end. Every later release resumes it, with the
 * plan that it began with, and the text column releases, of one row, names all that had a part. A
 * file of other inputs is SXL_ERROR_UNSUPPORTED, a damaged one SXL_ERROR_FORMAT, and one that
 * another run is using SXL_ERROR_BUSY; none is changed. */
int32_t sxl_study_run(sxl_study *study, sxl_controller *controller, const char *checkpoint,
                      sxl_progress_callback progress, void *user, sxl_table **result);

/* ---- Point charges --------------------------------------------------------------------------- */
/* Charges at rest in free space, and their field by direct summation. In double precision, a result
 * has the same bits on every device, and does not depend on the other places or seeds of its call.
 * Calls from several threads take turns. An array of points has the shape [count, 3], and may be
 * NULL if count is 0. No number may exceed 1e90 in size. */

/* Copies `count` positions, and as many `values` of charge, to a controller. Its devices share
 * field lines as they share a job; the first computes fields. */
int32_t sxl_charges_create(sxl_controller *controller, int64_t count, const double *positions,
                           const double *values, sxl_charges **charges);
void sxl_charges_retain(sxl_charges *charges);
void sxl_charges_release(sxl_charges *charges);

/* The options of charges:
 *   "softening"         a length whose square is added to that of each distance; 0 by default
 *   "single_precision"  1 sums in single precision, whose bits depend on the device
 * These are powers of two that a GPU builds into the kernel, or 0 to follow the device:
 *   "block_size"        the threads of a GPU's work-group, and the charges in a tile; up to 1024
 *   "vector_width"      the places or lines of an OpenCL work-item; up to 8
 * These are for field lines:
 *   "backward"          1 traces against the field
 *   "max_angle"         the most that a line turns in one step; 0.05 by default
 *   "max_step"          the longest step; 0, the default, is 1% of the box's diagonal
 *   "charge_radius"     a line ends when it moves towards a charge and is this near, or within the
 *                       softening; 0, the default, is 1e-4 of the box's diagonal
 *   "max_points"        the most points that a line has; 10,000 by default */
int32_t sxl_charges_set_option(sxl_charges *charges, const char *name, double value);
int32_t sxl_charges_get_option(const sxl_charges *charges, const char *name, double *value);

/* Gives the real columns field [count, 3], in V/m, and potential [count]. Without softening, a
 * charge adds nothing at its own position. */
int32_t sxl_charges_compute_field(sxl_charges *charges, int64_t count, const double *places,
                                  sxl_table **field);

/* Traces a field line from each seed, inside the box whose lower and upper corners are `bounds`
 * [2, 3]. The columns are
 *   points [rows, 3]   real: each line's in turn, from its seed on
 *   first [count + 1]  integer: line i has the rows [first[i], first[i + 1])
 *   end [count]        text: "charge", "boundary", "null" (the field vanishes) or "max_points"
 *   charge [count]     integer: the index of the charge at which it ends, or -1 */
int32_t sxl_charges_trace_lines(sxl_charges *charges, int64_t count, const double *seeds,
                                const double *bounds, sxl_table **lines);

/* ---- The Poisson solver ---------------------------------------------------------------------- */
/* The solver of the element SpaceCharge3D, by itself, for charges at rest with open boundaries. Its
 * results are the same on every device, bit for bit. */

/* Creates a solver for nx by ny by nz nodes, each from 2 to 1024, on a controller of one device.
 * `dimensions` is 3, or 2 to solve each plane of z by itself, as if its charges were endless lines
 * with a potential of 0 at 1 m; then nz may be 1. */
int32_t sxl_poisson_create(sxl_controller *controller, int32_t dimensions, int64_t nx, int64_t ny,
                           int64_t nz, sxl_poisson **poisson);
void sxl_poisson_retain(sxl_poisson *poisson);
void sxl_poisson_release(sxl_poisson *poisson);

/* Solves for `count` charges of the shape [nz, ny, nx], each spread evenly over the cell of dx by
 * dy by dz about its node. The solution has the real columns potential (in V) and ex, ey and ez (in
 * V/m), of the same shape. Calls from several threads take turns. */
int32_t sxl_poisson_solve(sxl_poisson *poisson, double dx, double dy, double dz, int64_t count,
                          const double *charges, sxl_table **solution);

/* ---- Users' programs ------------------------------------------------------------------------- */
/* Programs and buffers belong to a controller of one OpenCL device; any other controller is
 * SXL_ERROR_UNSUPPORTED. Calls return when the device has finished. The types of number are
 * OpenCL's: "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float" and
 * "double". */

/* Creates a program that is not yet built. `source` is OpenCL C, and `options` are for its
 * compiler. Either may be NULL; a program without source can only be loaded. */
int32_t sxl_program_create(sxl_controller *controller, const char *source, const char *options,
                           sxl_program **program);
void sxl_program_retain(sxl_program *program);
void sxl_program_release(sxl_program *program);

/* Defines a macro, before the program is built. `name` is an identifier, and `value` is any one
 * line of text: it becomes the macro's body, and is never read as an option. */
int32_t sxl_program_define(sxl_program *program, const char *name, const char *value);

/* Compiles the source. If the source or an option is at fault, it is SXL_ERROR_ARGUMENT, and the
 * message holds the log. Once built or loaded, a program never changes and threads may share it. */
int32_t sxl_program_build(sxl_program *program);

/* What the compiler said, on success too. It is valid until the next attempt to build or load. */
int32_t sxl_program_get_log(sxl_program *program, const char **log);

/* Writes the binary of a built program, gzipped if `path` ends in ".gz". A failure leaves an
 * existing file as it was. */
int32_t sxl_program_save(const sxl_program *program, const char *path);

/* Takes a saved binary in place of building. A damaged file is SXL_ERROR_FORMAT, and one for
 * another device or driver is SXL_ERROR_UNSUPPORTED. A program that has source is built instead
 * where the file is any of these, cannot be read, or came from other source, defines or options;
 * its log then starts with the reason. `rebuilt` receives 1 in that case and otherwise 0, and may
 * be NULL. The file is never changed. It holds code, so load only what you trust. */
int32_t sxl_program_load(sxl_program *program, const char *path, int32_t *rebuilt);

/* Lists a built program's kernels, with the text column name. */
int32_t sxl_program_describe(const sxl_program *program, sxl_table **kernels);

/* Creates `count` zeros of a type of number on the device. Threads may share a buffer. */
int32_t sxl_buffer_create(sxl_controller *controller, const char *type, int64_t count,
                          sxl_buffer **buffer);
void sxl_buffer_retain(sxl_buffer *buffer);
void sxl_buffer_release(sxl_buffer *buffer);

/* A buffer's type, which is static, and its number of items. Neither ever changes. */
int32_t sxl_buffer_identify(const sxl_buffer *buffer, const char **type, int64_t *count);

/* The buffer's cl_mem, for other OpenCL code. It is borrowed. */
int32_t sxl_buffer_get_opencl(const sxl_buffer *buffer, void **memory);

/* Copy the items [begin, end) from or to `values`, an array of end - begin of the buffer's type. */
int32_t sxl_buffer_write(sxl_buffer *buffer, int64_t begin, int64_t end, const void *values);
int32_t sxl_buffer_read(sxl_buffer *buffer, int64_t begin, int64_t end, void *values);

/* Sets the items [begin, end) to `value`, which points to one number of the buffer's type. */
int32_t sxl_buffer_fill(sxl_buffer *buffer, int64_t begin, int64_t end, const void *value);

/* Copies the items [begin, end) of `source` to `target`, from its item `at` on, within the device.
 * The two have the same type and controller, and the ranges do not overlap. */
int32_t sxl_buffer_copy(const sxl_buffer *source, int64_t begin, int64_t end, sxl_buffer *target,
                        int64_t at);

/* The buffer's writes and reads so far, in the columns of sxl_kernel_get_profile(). */
int32_t sxl_buffer_get_profile(const sxl_buffer *buffer, sxl_table **profile);

/* Finds a kernel of a built program. Each call gives a new one, with no argument set. While one
 * thread uses a kernel, it answers SXL_ERROR_BUSY to the others. */
int32_t sxl_kernel_create(sxl_program *program, const char *name, sxl_kernel **kernel);
void sxl_kernel_retain(sxl_kernel *kernel);
void sxl_kernel_release(sxl_kernel *kernel);

/* Lists the parameters in order, with the text columns name, type (such as "double*") and space
 * ("private", "global", "constant" or "local"), and the integer column read_only. */
int32_t sxl_kernel_describe(const sxl_kernel *kernel, sxl_table **parameters);

/* These set an argument, which then holds for every launch; the kernel keeps it alive. `parameter`
 * is a name, or a position in decimal digits, from "0". A value that does not suit the parameter
 * is SXL_ERROR_ARGUMENT.
 *
 * An integer suits any type of number that holds it exactly. A real suits half, float and double,
 * and is rounded to the nearest, but never to infinity. Bytes serve all else that is passed by
 * value: a vector, a ulong from 2^63 up, a struct or a typedef. Drivers tell only the names of the
 * last two, so their size is the caller's to get right. */
int32_t sxl_kernel_set_integer(sxl_kernel *kernel, const char *parameter, int64_t value);
int32_t sxl_kernel_set_real(sxl_kernel *kernel, const char *parameter, double value);
int32_t sxl_kernel_set_bytes(sxl_kernel *kernel, const char *parameter, int64_t bytes,
                             const void *value);

/* For a global or constant pointer to the buffer's type, to vectors of it, or to a struct or
 * typedef. */
int32_t sxl_kernel_set_buffer(sxl_kernel *kernel, const char *parameter, sxl_buffer *buffer);

/* For a local pointer: gives each work-group this many bytes. */
int32_t sxl_kernel_set_local(sxl_kernel *kernel, const char *parameter, int64_t bytes);

/* For a pointer to double, or to long for an integer field: a stored field, with a value for each
 * particle in input order. Each launch brings it up to date on the device and leaves it there, as
 * a track call does, and the same rules hold for views. Unless the pointer is to const, the next
 * track call or view sees what the kernel wrote. */
int32_t sxl_kernel_set_field(sxl_kernel *kernel, const char *parameter, sxl_particles *particles,
                             const char *field);

/* Sets the size of a work-group along 1 to 3 `dimensions`. With 0, the default, `sizes` may be NULL
 * and the driver chooses, unless the source requires a size. */
int32_t sxl_kernel_set_work_group(sxl_kernel *kernel, int32_t dimensions, const int64_t *sizes);

/* `sizes` receives three values, which are 0 if the driver chooses. `largest` is the most items
 * that a work-group of this kernel may have; it runs best with a multiple of `multiple`. */
int32_t sxl_kernel_get_work_group(sxl_kernel *kernel, int64_t *sizes, int64_t *largest,
                                  int64_t *multiple);

/* Runs the kernel on a grid of 1 to 3 `dimensions`, whose `sizes` the work-group's must divide. An
 * empty grid runs nothing. Keeping within its arrays is the kernel's own duty. */
int32_t sxl_kernel_launch(sxl_kernel *kernel, int32_t dimensions, const int64_t *sizes);

/* Reports single values: the reals compile_seconds (of its program), run_seconds, to_device_seconds
 * and to_host_seconds, and the integers launches, to_device_bytes and to_host_bytes. The copies are
 * those of particle fields that its launches caused. */
int32_t sxl_kernel_get_profile(sxl_kernel *kernel, sxl_table **profile);

#ifdef __cplusplus
}
#endif

#endif
