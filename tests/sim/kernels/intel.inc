/* Kernels for what OpenCL spells its own way, and for Intel's messages and math unit. */
#include "groups.inc"
#include "rows.inc"

#ifdef __OPENCL_VERSION__
#define ATOMIC(operation, cell, value) atomic_##operation(cell, value)
#define EXCHANGED(cell, old, new) (atomic_cmpxchg(cell, old, new) == (old))
#else
#define global
#define ATOMIC(operation, cell, value) __atomic_fetch_##operation(cell, value, __ATOMIC_RELAXED)
#define EXCHANGED(cell, old, new) __sync_bool_compare_and_swap(cell, old, new)
#endif

ROW_KERNEL(exact_floats)
{
    float a = AS(float, in[0]), b = AS(float, in[1]), c = AS(float, in[2]);
    half h = AS(half, (u16)in[3]);
    PUT_FLOAT(a + b), PUT_FLOAT(a - c), PUT_FLOAT(a * b), PUT_FLOAT(FMA(a, -b, c));
    PUT_FLOAT(ON_GPU(floor(a), __builtin_floorf(a))),
        PUT_FLOAT(ON_GPU(ceil(b), __builtin_ceilf(b)));
    PUT_FLOAT(ON_GPU(trunc(c), __builtin_truncf(c))),
        PUT_FLOAT(ON_GPU(rint(a), __builtin_rintf(a)));
    PUT_FLOAT(a < b ? -c : a), PUT(RELATIONS(a, b)), PUT_FLOAT((float)in[4]);
    PUT_FLOAT((float)(i32)in[5]), PUT_FLOAT((float)h), PUT_HALF(a), PUT_FLOAT((float)WIDE(6));
    PUT(a > -2e9f && a < 2e9f ? (i32)a : 0);
}

ROW_KERNEL(math_unit)
{
    float x = (float)(in[0] % 1000 + 1) * 0.005f;
#define MATH(gpu, host) PUT((i32)(ON_GPU(native_##gpu, host) * 64 + 0.37f))
    MATH(sin(x), __builtin_sinf(x)), MATH(cos(x), __builtin_cosf(x));
    MATH(exp2(x), __builtin_exp2f(x)), MATH(log2(x), __builtin_log2f(x));
    MATH(sqrt(x), __builtin_sqrtf(x)), MATH(rsqrt(x), 1 / __builtin_sqrtf(x));
    MATH(recip(x), 1 / x);
}

#define UPDATE(space, cells, id)                                                        \
    do {                                                                                \
        u32 x = IN(id, 0), old;                                                         \
        ATOMIC(add, &cells[16 + x % 8], 1), ATOMIC(sub, &cells[0], x);                  \
        ATOMIC(xor, &cells[1], x), ATOMIC(or, &cells[2], x & x >> 9 & 0x1248);          \
        ATOMIC(max, &cells[4], x / 3), ATOMIC(min, (space i32 *)&cells[5], (i32)x / 3); \
        do                                                                              \
            old = ATOMIC(or, &cells[7], 0);                                             \
        while (!EXCHANGED(&cells[7], old, (old + 1) * (x | 1) - 1));                    \
    } while (0)

KERNEL(buffer_updates)
{
    FOR_ID(id, ID)
    {
        UPDATE(global, out, id);
        OUT(1, ATOMIC(add, &out[14], 1)) = 1;
    }
}

KERNEL(shared_updates)
{
#ifdef SHARED
    SHARED u32 cells[GROUP];
    cells[LOCAL_ID] = 0;
    barrier();
    UPDATE(local, cells, ID);
    barrier();
    out[ID] = cells[LOCAL_ID];
#else
    FOR_ID(id, ID) UPDATE(, (out + id - id % GROUP), id);
#endif
}

KERNEL(shuffles)
{
    FOR_ID(id, ID)
    {
        u32 x = IN(id, 0);
        OUT(id, 0) = ON_GPU(intel_sub_group_shuffle(x, id % SIMD ^ x % 8), IN(id ^ x % 8, 0));
        OUT(id, 1) = ON_GPU(intel_sub_group_shuffle_xor(x, 5), IN(id ^ 5, 0));
    }
}

/* More live values than there are registers. */
KERNEL(spills)
{
    FOR_ID(id, ID)
    {
        u32 values[OUTPUTS];
#pragma unroll
        for (u32 i = 0; i < OUTPUTS; i++)
            values[i] = IN(id, i % INPUTS) + i;
        for (u32 round = 0; round < in[0] % 2 + 2; round++)
#pragma unroll
            for (u32 i = 0; i < OUTPUTS; i++)
                values[i] += values[(i + 7) % OUTPUTS] >> 3;
#pragma unroll
        for (u32 i = 0; i < OUTPUTS; i++)
            OUT(id, i) = values[i];
    }
}
