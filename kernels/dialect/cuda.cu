/* The scalar part of OpenCL C, in CUDA C++. NVRTC reads this file before kernels/entry.cl, so that
 * the kernels and users' elements are the same text on every GPU. It treats all that follows as
 * device code, and is told not to contract. */
#define __OPENCL_VERSION__ 120

/* CUDA's pointers have no address space: its compiler infers them. */
#define __global
#define __local
#define __private
#define __constant const
#define __kernel extern "C" __global__
#define reqd_work_group_size(x, y, z) launch_bounds(x)

/* These two place an array. */
#define CONSTANT static __constant__ const
#define TEAM_MEMORY __shared__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

/* ---- Threads -------------------------------------------------------------------------------- */

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE };

#define BUILT_IN static __forceinline__

/* Every launch has one dimension. */
BUILT_IN long get_group_id(int) {
  return blockIdx.x;
}

BUILT_IN long get_num_groups(int) {
  return gridDim.x;
}

BUILT_IN long get_local_id(int) {
  return threadIdx.x;
}

BUILT_IN long get_global_id(int) {
  return (long)blockIdx.x * blockDim.x + threadIdx.x;
}

BUILT_IN long get_global_size(int) {
  return (long)gridDim.x * blockDim.x;
}

BUILT_IN void barrier(int) {
  __syncthreads();
}

BUILT_IN void prefetch(const void *address, int) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

BUILT_IN int atomic_inc(int *counter) {
  return atomicAdd(counter, 1);
}

BUILT_IN int atomic_cmpxchg(int *word, int expected, int value) {
  return atomicCAS(word, expected, value);
}

BUILT_IN uint atomic_add(uint *total, uint amount) {
  return atomicAdd(total, amount);
}

BUILT_IN long atom_add(long *total, long amount) {
  return (long)atomicAdd((unsigned long long *)total, (unsigned long long)amount);
}

BUILT_IN ulong atom_max(ulong *greatest, ulong value) {
  return atomicMax((unsigned long long *)greatest, (unsigned long long)value);
}

/* ---- Numbers -------------------------------------------------------------------------------- */

#define as_long(a) ((long)__double_as_longlong(a))
#define as_ulong(a) ((ulong)__double_as_longlong(a))
#define as_double(a) __longlong_as_double((long long)(a))
#define convert_int(a) ((int)(a))
#define convert_long(a) ((long)(a))
#define convert_float(a) ((float)(a))
#define convert_double(a) ((double)(a))

#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define HUGE_VAL ((double)INFINITY)
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-LONG_MAX - 1)

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

/* ---- Functions that CUDA lacks, or gives another form --------------------------------------- */

/* With a subnormal argument this gives infinity, and saves the instructions that scale it. */
BUILT_IN float native_rsqrt(float a) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(a));
  return result;
}

/* CUDA's function returns nothing, and takes two addresses. */
BUILT_IN double sincos(double a, double *cosine) {
  double sine;
  sincos(a, &sine, cosine);
  return sine;
}

BUILT_IN double pown(double a, int power) {
  return pow(a, (double)power);
}

BUILT_IN double powr(double a, double power) {
  return a < 0.0 ? (double)NAN : pow(a, power);
}

BUILT_IN double mad(double a, double b, double c) {
  return fma(a, b, c);
}

BUILT_IN double mix(double from, double to, double part) {
  return from + (to - from) * part;
}

BUILT_IN double step(double edge, double a) {
  return a < edge ? 0.0 : 1.0;
}

BUILT_IN double sign(double a) {
  return a > 0.0 ? 1.0 : a < 0.0 ? -1.0 : a == 0.0 ? a : 0.0;
}

BUILT_IN double degrees(double a) {
  return 180.0 / M_PI * a;
}

BUILT_IN double radians(double a) {
  return M_PI / 180.0 * a;
}

template <typename Number, typename Low, typename High>
BUILT_IN Number clamp(Number a, Low low, High high) {
  return min(max(a, (Number)low), (Number)high);
}

template <typename Number, typename Condition>
BUILT_IN Number select(Number if_false, Number if_true, Condition condition) {
  return condition ? if_true : if_false;
}

/* ---- Words that C++ reserves, but that C leaves to a user's variables and parameters --------- */

#define catch catch_
#define class class_
#define concept concept_
#define delete delete_
#define explicit explicit_
#define export export_
#define friend friend_
#define mutable mutable_
#define namespace namespace_
#define new new_
#define operator operator_
#define protected protected_
#define public public_
#define template template_
#define this this_
#define throw throw_
#define try try_
#define using using_
#define virtual virtual_
#define requires requires_
#define restrict __restrict__
