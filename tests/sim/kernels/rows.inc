/* Kernels whose invocations do not talk to each other. */
#include "kernel.h"

typedef u16 u16x2 __attribute__((ext_vector_type(2)));
typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef half half2 __attribute__((ext_vector_type(2)));

#define ADD_SAT(a, b) __builtin_elementwise_add_sat(a, b)
#define SUB_SAT(a, b) __builtin_elementwise_sub_sat(a, b)
#define FMA(a, b, c) __builtin_elementwise_fma(a, b, c)
#ifndef __OPENCL_VERSION__
#define TABLE static const
#define HIGH_PRODUCT(a, b) ((unsigned __int128)(a) * (b) >> 64)
#endif
#define RELATIONS(a, b) \
    ((a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | (a > b) << 4 | (a >= b) << 5)
#define FLOAT_RELATIONS(a, b)                                                                  \
    (RELATIONS(a, b) | __builtin_isunordered(a, b) << 6 | __builtin_islessgreater(a, b) << 7 | \
     __builtin_isinf(a) << 8 | __builtin_isnormal(a) << 9 | __builtin_isfpclass(b, 0x129) << 10)

ROW_KERNEL(integers)
{
    u32 a = in[0], b = in[1], c = in[2];
    i32 x = in[3], y = in[4], z = in[5];
    PUT(a + b), PUT(a - b), PUT(a * b), PUT(a * c + b), PUT(x + a + c), PUT((a ^ c) + b);
    PUT((u64)a * b >> 32), PUT((i64)x * y >> 32), PUT((a & 0xffffff) * (b & 0xffffff) + c);
    PUT((u32)(x >> 8) * (u32)(y >> 8) + z), PUT((i64)(x >> 8) * (z >> 8) >> 32);
    PUT((u64)(a >> 8) * (c >> 8) >> 32), PUT(((a + z) << 3)), PUT((b << 2) + x), PUT(1000 - a);
    PUT(MIN(a, b)), PUT(MAX(a, b)), PUT(MIN(x, y)), PUT(MAX(x, y)), PUT(MIN(MIN(b, c), in[6]));
    PUT(MAX(MAX(y, z), (i32)a)), PUT(MIN(MAX(x, -77), 99)), PUT(MAX(MIN(a, c), in[7]));
    PUT(MIN(MAX(x, z), (i32)b)), PUT(x < 0 ? -(u32)x : x), PUT(a > c ? a - c : c - a);
    PUT(ADD_SAT(a, b)), PUT(SUB_SAT(a, b)), PUT(ADD_SAT(x, y)), PUT(SUB_SAT(x, y));
    PUT(RELATIONS(a, b)), PUT(RELATIONS(x, y)), PUT(RELATIONS(z, -300)), PUT(RELATIONS(c, 40000));
}

ROW_KERNEL(bits)
{
    u32 a = in[0], b = in[1], c = in[2], d = in[3], n = in[4] % 32;
    PUT(a & b), PUT(a | b), PUT(a ^ b), PUT(~(a ^ c)), PUT(a & ~d), PUT(b | ~c), PUT(~(c & d));
    PUT(~(a | d)), PUT((a & c) | (~a & d)), PUT((b & d) | a), PUT(b ^ c ^ d), PUT(a << n | b);
    PUT(a >> n), PUT((i32)a >> n), PUT(b >> 5 & 0x7ff), PUT((i32)(b << 7) >> 20), PUT((i8)c);
    PUT((i16)d), PUT(c & ((1U << n) - 1)), PUT(((1U << n) - 1) << d % 32), PUT(d | 1U << n);
    PUT(__builtin_popcount(a) + b), PUT(__builtin_clzg(b, -1)), PUT(__builtin_ctzg(c, -1));
    PUT(__builtin_clrsb(d)), PUT(__builtin_bitreverse32(a)), PUT(__builtin_bswap32(b));
    PUT(__builtin_rotateright32(c, n)), PUT(WIDE(5) >> n), PUT(a >> 16 | b << 16);
    PUT((a & 0xff00) | (b >> 24) | (c & 0xff) << 16), PUT(d >> n & 1 ? a : b);
}

ROW_KERNEL(division)
{
    u32 a = in[0], b = in[1] >> in[2] % 32;
    u64 p = WIDE(3), q = WIDE(5) >> in[7] % 64;
    b += b == 0 || b == ~0U ? 3 : 0;
    q += q == 0 || q == ~0UL ? 3 : 0;
    PUT(a / b), PUT(a % b), PUT((i32)a / (i32)b), PUT((i32)a % (i32)b), PUT(a / 7),
        PUT((i32)a % 10);
    PUT((u16)a / ((u16)b | 1)), PUT((i8)a / (((i8)b & ~2) | 1));
    PUT64(p / q), PUT64(p % q), PUT64((i64)p / (i64)q), PUT64(p / 1000003);
}

ROW_KERNEL(wide_integers)
{
    u64 a = WIDE(0), b = WIDE(2);
    i64 x = WIDE(4), y = WIDE(6);
    u32 n = in[8] % 64;
    PUT64(a + b), PUT64(a - b), PUT64(a * b), PUT64(HIGH_PRODUCT(a, b));
    PUT64((u64)in[9] * in[10] + a), PUT64((i64)(i32)in[9] * (i32)in[11] + b), PUT64(a << n);
    PUT64(a >> n), PUT64(x >> n), PUT64(a & ~b), PUT64(a ^ 0x80000000), PUT64(x | -4000);
    PUT64(MIN(a, b)), PUT64(MAX(x, y)), PUT64(ADD_SAT(x, y)), PUT64(__builtin_bitreverse64(b));
    PUT64((i64)(a << 20) >> 20), PUT(RELATIONS(a, b)), PUT(RELATIONS(x, y));
    PUT(RELATIONS(x, -5000)), PUT(RELATIONS(a, 0x80000000)), PUT(__builtin_popcountll(a));
    PUT(__builtin_clzg(a, 64)), PUT(__builtin_ctzg(b, 64));
}

ROW_KERNEL(short_integers)
{
    u16 a = in[0], b = in[1] >> 16, c = in[2];
    i16 x = in[3], y = in[3] >> 16, z = in[4];
    PUT((u16)(a + b)), PUT((u16)(a - c)), PUT((u16)((u32)a * b + c)), PUT(x * y + in[5]);
    PUT((u32)b * c + in[6]), PUT((u16)(a << b % 16)), PUT(a >> c % 16), PUT((i16)(x >> a % 16));
    PUT(MIN(a, b)), PUT(MAX(x, y)), PUT(MAX(MAX(a, b), c)), PUT(MIN(MIN(x, y), z));
    PUT(MIN(MAX(z, (i16)-9), (i16)500)), PUT(ADD_SAT(a, b)), PUT(SUB_SAT(x, y));
    PUT(RELATIONS(a, b)), PUT(RELATIONS(x, z)), PUT((u16)(a < c ? b : x) | (u32)(u16)(a ^ y) << 16);
}

ROW_KERNEL(packed)
{
    u16x2 a = AS(u16x2, in[0]), b = AS(u16x2, in[1]);
    i16x2 x = AS(i16x2, in[2]), y = AS(i16x2, in[3]);
    half2 p = AS(half2, in[4]), q = AS(half2, in[5]), r = AS(half2, in[6]);
    u16x2 words[] = {a + b,
                     a - b.yx,
                     a * b + a.xx,
                     a << (b & (u16)15),
                     a >> (b & (u16)15),
                     MIN(a, b),
                     MAX(a, b),
                     ADD_SAT(a, b),
                     SUB_SAT(a, b),
                     a + (u16)1,
                     b * (u16x2){3, 0},
                     a + (u16x2){0x3c00, 0},
                     b - (u16x2){0xffff, 7}};
    i16x2 shorts[] = {x >> (y & (i16)15), MIN(x, y), MAX(x, y), ADD_SAT(x, y), SUB_SAT(x, y)};
    half2 halves[] = {p + q, p - r.yx, p * q.yy, FMA(p, -q, r), p * 2, q + (half2){1, 0}};
    for (int i = 0; i < 13; i++)
        PUT(AS(u32, words[i]));
    for (int i = 0; i < 5; i++)
        PUT(AS(u32, shorts[i]));
    for (int i = 0; i < 6; i++)
        PUT_HALF(halves[i].x), PUT_HALF(halves[i].y);
}

/* The same expressions in each size. Adding zero hides which zero a minimum gives. */
#define FLOAT_OPERATIONS(Type, put, a, b, c)                                                      \
    put(a + b), put(a - c), put(a *b), put(FMA(a, b, c)), put(FMA(-b, (Type)3.5, c)), put(a / b); \
    put(__builtin_elementwise_abs(a) * -c), put(__builtin_elementwise_sqrt(b));                   \
    put(__builtin_elementwise_floor(a)), put(__builtin_elementwise_ceil(b));                      \
    put(__builtin_elementwise_trunc(c)), put(__builtin_elementwise_roundeven(a));                 \
    put(__builtin_elementwise_minimumnum(a, b) + 0),                                              \
        put(__builtin_elementwise_maximumnum(b, c) + 0);                                          \
    put(__builtin_elementwise_minimumnum(__builtin_elementwise_maximumnum(a + c, (Type)0),        \
                                         (Type)1) +                                               \
        0);                                                                                       \
    put(__builtin_elementwise_copysign(a, b)), put(a < b ? -c : a),                               \
        put(a *(Type)0.15915494309189532);                                                        \
    PUT(FLOAT_RELATIONS(a, b))

#ifndef __OPENCL_VERSION__ /* OpenCL's division is not exact, and Gen12LP has no doubles */
ROW_KERNEL(floats)
{
    float a = AS(float, in[0]), b = AS(float, in[1]), c = AS(float, in[2]);
    FLOAT_OPERATIONS(float, PUT_FLOAT, a, b, c);
    int exponent;
    PUT_FLOAT(__builtin_ldexpf(a, (i8)in[3])), PUT_FLOAT(__builtin_frexpf(b, &exponent));
    PUT(__builtin_isfinite(b) ? exponent : 0);
    for (int i = 4; i < INPUTS; i++)
        PUT_FLOAT(AS(float, in[i - 1]) / AS(float, in[i]));
}

ROW_KERNEL(halves)
{
    half a = AS(half, (u16)in[0]), b = AS(half, (u16)(in[1] >> 16)), c = AS(half, (u16)in[2]);
    FLOAT_OPERATIONS(half, PUT_HALF, a, b, c);
    PUT_FLOAT(FMA((float)a, (float)b, AS(float, in[3]))), PUT_FLOAT(FMA(-(float)c, 2.0f, (float)b));
}

ROW_KERNEL(doubles)
{
    double a = AS(double, WIDE(0)), b = AS(double, WIDE(2)), c = AS(double, WIDE(4));
    FLOAT_OPERATIONS(double, PUT_DOUBLE, a, b, c);
    PUT_DOUBLE(__builtin_ldexp(a, (i32)in[6] >> 20));
    for (int i = 6; i < INPUTS; i += 2)
        PUT_DOUBLE(AS(double, WIDE(i - 2)) / AS(double, WIDE(i)));
}

#define CONVERT(Type, value, limit) ((value) > -(limit) && (value) < (limit) ? (Type)(value) : 0)

ROW_KERNEL(conversions)
{
    u32 a = in[0];
    float f = AS(float, in[1]);
    double d = AS(double, WIDE(2));
    half h = AS(half, (u16)in[4]);
    PUT_FLOAT((float)a), PUT_FLOAT((float)(i32)a), PUT_FLOAT((float)(u8)(a >> 8));
    PUT_FLOAT((float)(a >> 24)), PUT_FLOAT((float)WIDE(5)), PUT_FLOAT((float)(i64)WIDE(5));
    PUT_FLOAT((float)d), PUT_FLOAT((float)h), PUT_DOUBLE((double)f), PUT_DOUBLE((double)a);
    PUT_DOUBLE((double)(i32)a), PUT_DOUBLE((double)(i64)WIDE(7)), PUT_HALF(f), PUT_HALF(d);
    PUT_HALF((u16)a), PUT_HALF((i16)a), PUT(CONVERT(i32, f, 2e9f)), PUT(CONVERT(i32, d, 2e9));
    PUT(CONVERT(u32, __builtin_fabsf(f), 4e9f)), PUT(CONVERT(u32, __builtin_fabs(d), 4e9));
    PUT64(CONVERT(i64, f, 9e18f)), PUT64(CONVERT(i64, d, 9e18)), PUT(CONVERT(i16, h, (half)3e4));
}
#endif

ROW_KERNEL(divergent_loops)
{
    u32 steps = 0;
    for (u32 n = in[0] % 1000 + 1; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    PUT(steps);
    for (u32 i = 0; i < in[1] % 12; i++) {
        if (in[i] % 5 == 0)
            continue;
        for (u32 j = i; j < INPUTS; j++) {
            if (in[j] % 16 == 3)
                return;
            if (in[j] & 4)
                break;
            out[i] += in[j];
        }
        switch (in[i] >> 8 & 7) {
        case 0: out[20] ^= i; break;
        case 1: out[21] += steps;
        case 5: out[22] -= i; break;
        }
    }
}

ROW_KERNEL(private_arrays)
{
    u32 words[100], few[8];
    i8 bytes[37];
    for (u32 i = 0; i < 100; i++)
        words[i] = in[i % INPUTS] + i, bytes[i % 37] = (i8)words[i], few[i % 8] = ~words[i];
    for (u32 i = 0; i < INPUTS; i++) {
        words[in[i] % 100] += bytes[in[i] % 37];
        few[in[i] >> 29] ^= i;
        PUT(words[(in[i] >> 8) % 100] + few[in[i] % 8]);
    }
}

ROW_KERNEL(narrow_memory)
{
    TABLE u16 table[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
    const u8 *bytes = (const u8 *)in;
    u32 n = in[0] % 16;
    PUT(bytes[n]), PUT((i8)bytes[n + 9]), PUT(((const u16 *)in)[n]), PUT(((const i16 *)in)[n + 3]);
    PUT(table[n]), PUT(AS(u32, ((u16x2){((const u16 *)in)[n + 1], bytes[n + 30]})));
    ((u8 *)out)[n] = (u8)(in[1] >> 16);
    ((u16 *)out)[n + 8] = (u16)(in[2] >> 16);
    __builtin_memcpy((u8 *)out + 64 + n, bytes + in[3] % 8, 31);
}

static __attribute__((noinline)) u32 mix(const u32 *words, u32 count)
{
    u32 hash = count;
    while (count--)
        hash = hash * 31 + words[count];
    return hash;
}

/* One function reads global memory and scratch, through flat addresses. */
ROW_KERNEL(calls)
{
    u32 own[] = {in[3], in[2], mix(in, in[0] % INPUTS)};
    PUT(mix(in[1] & 1 ? own : in, 3));
}
