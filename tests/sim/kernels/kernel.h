/* Kernels in plain C, which clang compiles twice: for the GPU, and for the host as the reference.
 *
 * Each gets 256 rows of 16 input words, and as many rows of 64 output words that start as zeros.
 * A cooperative kernel runs as two workgroups of 128. */
#pragma once

enum { ITEMS = 256, GROUP = 128, INPUTS = 16, OUTPUTS = 64 };

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
#ifndef __OPENCL_VERSION__
typedef _Float16 half;
#endif

#define INLINE static inline __attribute__((always_inline))
#define AS(Type, value) __builtin_bit_cast(Type, value)
#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)

#ifdef __AMDGPU__
#define KERNEL(name)                                                                          \
    __attribute__((amdgpu_kernel, visibility("protected"))) void name(const u32 *restrict in, \
                                                                      u32 *restrict out)
#define LDS __attribute__((address_space(3)))
#define SHARED static LDS __attribute__((loader_uninitialized))
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_ID __builtin_amdgcn_workgroup_id_x()
#define ID (GROUP_ID * __builtin_amdgcn_workgroup_size_x() + LOCAL_ID)

INLINE void barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#elif defined(__OPENCL_VERSION__)
#include "opencl.h"
#else
#define KERNEL(name) void name(const u32 *restrict in, u32 *restrict out)
#endif

#ifdef SHARED /* on any GPU */
#define FOR_ID(id, value) for (u32 id = (value), once = 1; once; once = 0)
#else
#define FOR_ID(id, value) for (u32 id = 0; id < ITEMS; id++)
#endif

/* Starts a function of one row. It becomes two kernels: one with a row for each lane, and one with
 * a row for each workgroup, which the compiler gives to the scalar unit. */
#define ROW_KERNEL(name)                                                       \
    INLINE void name##_row(const u32 *restrict in, u32 *restrict out);         \
    KERNEL(name)                                                               \
    {                                                                          \
        FOR_ID(id, ID) name##_row(in + id * INPUTS, out + id * OUTPUTS);       \
    }                                                                          \
    KERNEL(name##_uniform)                                                     \
    {                                                                          \
        FOR_ID(id, GROUP_ID) name##_row(in + id * INPUTS, out + id * OUTPUTS); \
    }                                                                          \
    INLINE void name##_row(const u32 *restrict in, u32 *restrict out)

#define WIDE(i) (in[i] | (u64)in[(i) + 1] << 32)

/* Add to the output row. Hosts differ in the NaNs that they make, so all NaNs become one. */
#define PUT(value) (*out++ = (u32)(value))
#define PUT64(value) (PUT((u64)(value) >> 32), PUT(value))
#define PUT_HALF(value) PUT(__builtin_isnan((half)(value)) ? 1 : AS(u16, (half)(value)))
#define PUT_FLOAT(value) PUT(__builtin_isnan(value) ? 1 : AS(u32, (float)(value)))
#define PUT_DOUBLE(value) PUT64(__builtin_isnan(value) ? 1 : AS(u64, (double)(value)))
