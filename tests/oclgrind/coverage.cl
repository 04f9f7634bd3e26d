/* check.sh puts this before each kernel's source, so that the kernel prints what it runs. */
#define COVERAGE_QUOTE(text) #text
#define COVERAGE_TEXT(macro) COVERAGE_QUOTE(macro)

#if defined(SXL_PASS)
/* Every pass starts with this call. */
#define get_global_size(axis) (printf("ran " COVERAGE_TEXT(SXL_PASS) "\n"), get_global_size(axis))
#elif defined(SXL_THREADS)
/* The interpreter switches on the kind of each op. */
/* clang-format off */
#define switch(subject) switch (printf("ran " #subject "=%d\n", (int)(subject)), (subject))
/* clang-format on */
/* Only a superinstruction makes an assumption, which Oclgrind need not know. */
#define ASSUME(condition) printf("ran a superinstruction\n")
/* Only a team that stages the stream in local memory has barriers. */
#define barrier(fence) (printf("ran barrier\n"), barrier(fence))
#endif
