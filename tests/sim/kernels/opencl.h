/* What lets Intel's OpenCL compiler read the kernels. SIMD is the width that it has to use. */
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL(name)                                                   \
    __attribute__((intel_reqd_sub_group_size(SIMD))) kernel void name( \
        global const u32 *restrict in, global u32 *restrict out)
#define SHARED local
#define TABLE static constant
#define LOCAL_ID (u32) get_local_id(0)
#define GROUP_ID (u32) get_group_id(0)
#define ID (u32) get_global_id(0)
#define HIGH_PRODUCT mul_hi
#define barrier() work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#undef MIN
#undef MAX
#define MIN(a, b) min(a, (__typeof__(a))(b))
#define MAX(a, b) max(a, (__typeof__(a))(b))

/* NOLINTBEGIN(bugprone-reserved-identifier): built-ins that are newer than this compiler */
#define __builtin_bit_cast(Type, value) __builtin_astype(value, Type)
#define __builtin_elementwise_add_sat add_sat
#define __builtin_elementwise_sub_sat sub_sat
#define __builtin_elementwise_fma fma
#define __builtin_fmaf(a, b, c) fma((float)(a), (float)(b), c)
#define __builtin_isnan isnan
#define __builtin_popcountll popcount
#define __builtin_clzg(x, zero) ((x) ? (int)clz(x) : (zero))
#define __builtin_ctzg(x, zero) ((x) ? (int)ctz(x) : (zero))
/* This compiler turns `rotate(x, 32 - count)` the wrong way. */
#define __builtin_rotateright32(x, count) (u32)(upsample(x, x) >> (count))
#define __builtin_bswap32(x) as_uint(as_uchar4(x).wzyx)
/* NOLINTEND(bugprone-reserved-identifier) */
