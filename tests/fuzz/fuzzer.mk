# Builds build/fuzz/fuzzer with clang, from the root of a tree that is configured in build/obj.
out := build/fuzz
CLANG ?= clang

library := $(wildcard lib/*/*.c lib/*/*/*.c)
kernels := $(addprefix lib/backends/cpu/,narrow.c passes.c wide.c)
harness := $(filter-out tests/fuzz/replay.c,$(wildcard tests/fuzz/*.c)) \
  $(addprefix tests/support/,backends.c beams.c expect.c lifetimes.c lines.c random_lines.c \
    recipes.c ring.c sources.c studies.c system.c tables.c)
objects_of = $(patsubst %.c,$(out)/obj/%.o,$(1))
# The maps on each kind of number with derivatives, as lib/Makefile.am has them.
numbers := $(addprefix $(out)/obj/maps_,recorder.o jets1.o jets3.o tangents.o varied.o)
$(out)/obj/maps_jets1.o: number := -DSXL_TERMS=1
$(out)/obj/maps_jets3.o: number := -DSXL_TERMS=3
$(out)/obj/maps_tangents.o: number := -DSXL_TERMS=1 -DSXL_FIXED_OPERANDS
$(out)/obj/maps_varied.o: number := -DSXL_TERMS=1 -DSXL_VARIED_OPERANDS
objects := $(call objects_of,$(library) $(harness)) $(numbers) $(out)/obj/kernel_source.o

common := -std=c11 -O1 -gline-tables-only -pthread -fno-math-errno -ffp-contract=off \
  -DHAVE_CONFIG_H -I$(out) -Iinclude -I. -Ilib -Itests \
  $(shell pkg-config --cflags json-c zlib check)
sanitizers := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

# Only the library's branches guide the search. The kernels have few, but they index memory with
# numbers from files.
checks := -fsanitize=address
$(call objects_of,$(filter-out $(kernels),$(library))): checks := $(sanitizers) -fsanitize=fuzzer-no-link

# The device strings choose among the mock's devices. The library's dlopen() finds it loaded.
$(out)/fuzzer: $(objects) $(out)/libOpenCL.so.1
	$(CLANG) $(sanitizers) -fsanitize=fuzzer -no-pie -pthread -o $@ $^ -Wl,--disable-new-dtags,-rpath,'$$ORIGIN' \
	  $(shell pkg-config --libs json-c zlib)

$(out)/libOpenCL.so.1: tests/mock/opencl.c tests/mock/others.c tests/mock/mock.h $(out)/config.h
	$(CLANG) $(common) -shared -fPIC -Wl,-soname,$(@F) -o $@ $(filter %.c,$^)

# Portable C alone: the readers are the same, and the build takes a third as long.
$(out)/config.h: build/obj/config.h
	mkdir -p $(@D)
	sed -E '/HAVE_(X86_KERNELS|NEON_KERNELS)/d' $< >$@

$(out)/obj/%.o: %.c $(out)/config.h
	mkdir -p $(@D)
	$(CLANG) $(common) $(checks) -MMD -MP -c -o $@ $<

$(numbers): lib/derivatives/compiled_maps.cpp $(out)/config.h
	mkdir -p $(@D)
	$(CLANG) $(filter-out -std=c11,$(common)) -std=gnu++17 -nostdinc++ -fno-exceptions -fno-rtti \
	  $(number) $(checks) -MMD -MP -c -o $@ $<

$(out)/obj/kernel_source.o: lib/backends/gpu/embed.awk $(wildcard kernels/*.* kernels/*/*) $(out)/config.h
	mkdir -p $(@D)
	awk -v folder=. -v file=kernels/entry.cl -v cuda_dialect=kernels/dialect/cuda.cu -f $< >$(@:.o=.c)
	$(CLANG) $(common) -c -o $@ $(@:.o=.c)

-include $(objects:.o=.d)
