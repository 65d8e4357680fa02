/* Kernels whose invocations work together. The host computes the same results another way. */
#include "kernel.h"

#define IN(id, word) in[(id)*INPUTS + (word)]
#define OUT(id, word) out[(id)*OUTPUTS + (word)]

#ifdef SHARED
#define ON_GPU(gpu, host) (gpu)
#else
#define ON_GPU(gpu, host) (host)
#endif

KERNEL(prefix_sum)
{
#ifdef SHARED
    SHARED u64 sums[GROUP];
    u32 me = LOCAL_ID;
    sums[me] = IN(ID, 0);
    for (u32 step = 1; step < GROUP; step *= 2) {
        barrier();
        u64 earlier = me >= step ? sums[me - step] : 0;
        barrier();
        sums[me] += earlier;
    }
    OUT(ID, 0) = sums[me] >> 8;
#else
    u64 sum = 0;
    FOR_ID(id, ID) OUT(id, 0) = (sum = (id % GROUP ? sum : 0) + IN(id, 0)) >> 8;
#endif
}

KERNEL(bitonic_sort)
{
#ifdef SHARED
    SHARED i16 keys[GROUP];
    u32 me = LOCAL_ID;
    keys[me] = IN(ID, 0);
    for (u32 size = 2; size <= GROUP; size *= 2) {
        for (u32 step = size / 2; step; step /= 2) {
            barrier();
            i16 mine = keys[me], other = keys[me ^ step];
            barrier();
            keys[me] = !(me & size) == !(me & step) ? MIN(mine, other) : MAX(mine, other);
        }
    }
    OUT(ID, 0) = keys[me];
#else
    FOR_ID(id, ID)
    {
        u32 first = id - id % GROUP, rank = first;
        for (u32 i = first; i < first + GROUP; i++)
            rank += (i16)IN(i, 0) < (i16)IN(id, 0) || ((i16)IN(i, 0) == (i16)IN(id, 0) && i < id);
        OUT(rank, 0) = (i16)IN(id, 0);
    }
#endif
}

/* Each workgroup's rows, times the first 16 of them. */
KERNEL(tiled_product)
{
#ifdef SHARED
    SHARED float tile[INPUTS][INPUTS];
    for (u32 i = LOCAL_ID; i < INPUTS * INPUTS; i += GROUP)
        tile[i / INPUTS][i % INPUTS] = (i8)IN(GROUP_ID * GROUP, i);
    barrier();
#endif
    FOR_ID(id, ID)
    {
        for (u32 column = 0; column < INPUTS; column++) {
            float sum = 0;
            for (u32 k = 0; k < INPUTS; k++)
                sum = __builtin_fmaf((i8)IN(id, k),
                                     ON_GPU(tile[k][column], (i8)IN(id - id % GROUP + k, column)),
                                     sum);
            OUT(id, column) = (i32)sum;
        }
    }
}

#ifndef __OPENCL_VERSION__ /* the rest has twins in intel.inc, or is AMD's alone */
/* Only results that do not depend on the order of the invocations are kept. */
#define COMBINE(space, cells, id)                                                        \
    do {                                                                                 \
        u32 x = IN(id, 0), old = 0;                                                      \
        u64 wide = (u64)IN(id, 1) << 32 | x;                                             \
        __atomic_fetch_add(&cells[16 + x % 8], 1, __ATOMIC_RELAXED);                     \
        __atomic_fetch_sub(&cells[0], x, __ATOMIC_SEQ_CST);                              \
        __atomic_fetch_xor(&cells[1], x, __ATOMIC_RELAXED);                              \
        __atomic_fetch_or(&cells[2 + x % 2], x &x >> 9 & 0x1248, __ATOMIC_RELAXED);      \
        __atomic_fetch_max(&cells[4], x / 3, __ATOMIC_RELAXED);                          \
        __atomic_fetch_min((space i32 *)&cells[5], (i32)x / 3, __ATOMIC_RELAXED);        \
        __atomic_fetch_add((space float *)&cells[6], (float)(x % 9), __ATOMIC_RELAXED);  \
        __atomic_fetch_add((space u64 *)&cells[8 + x % 2 * 2], wide, __ATOMIC_RELAXED);  \
        __atomic_fetch_max((space i64 *)&cells[12], (i64)wide, __ATOMIC_RELAXED);        \
        while (!__atomic_compare_exchange_n(&cells[7], &old, (old + 1) * (x | 1) - 1, 0, \
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {       \
        }                                                                                \
    } while (0)

KERNEL(global_atomics)
{
    FOR_ID(id, ID)
    {
        COMBINE(, out, id);
        OUT(1, __atomic_fetch_add(&out[14], 1, __ATOMIC_RELAXED)) = 1;
    }
}

KERNEL(shared_atomics)
{
#ifdef __AMDGPU__
    SHARED u64 storage[GROUP / 2];
    LDS u32 *cells = (LDS u32 *)storage;
    cells[LOCAL_ID] = 0;
    barrier();
    COMBINE(LDS, cells, ID);
    barrier();
    out[ID] = cells[LOCAL_ID];
#else
    FOR_ID(id, ID) COMBINE(, (out + id - id % GROUP), id);
#endif
}

/* The first wave waits for the last, with no barrier. */
KERNEL(spin_wait)
{
#ifdef __AMDGPU__
    if (LOCAL_ID == GROUP - 1)
        __atomic_store_n(&OUT(ID, 0), IN(ID, 0) | 1, __ATOMIC_RELEASE);
    if (LOCAL_ID == 0)
        while (!(OUT(ID, 0) = __atomic_load_n(&OUT(ID + GROUP - 1, 0), __ATOMIC_ACQUIRE))) {
        }
#else
    for (u32 id = 0; id < ITEMS; id += GROUP)
        OUT(id, 0) = OUT(id + GROUP - 1, 0) = IN(id + GROUP - 1, 0) | 1;
#endif
}

#ifndef __AMDGPU__
static u32 ballot(const u32 *in, u32 id)
{
    u32 mask = 0;
    for (u32 lane = 0; lane < 32; lane++)
        mask |= (IN(id - id % 32 + lane, 0) & 1) << lane;
    return mask;
}
#endif

#define DPP(control, rows, banks, zero) \
    __builtin_amdgcn_update_dpp(7, x, control, rows, banks, zero)
#if defined(__GFX9__) || defined(__GFX12__)
#define IN_HALF(index) ((lane & 32) | (index) % 32)
#else /* hardware ignores the half */
#define IN_HALF(index) (index)
#endif
#define BALLOT ON_GPU(__builtin_amdgcn_ballot_w64(x & 1) >> (lane & 32), ballot(in, id))

KERNEL(lane_exchanges)
{
    FOR_ID(id, ID)
    {
        u32 x = IN(id, 0), place = id % 16, *row = &OUT(id, 0);
        u32 lane = ON_GPU(__builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)), id);
#define FROM(gpu, source) *row++ = ON_GPU(gpu, IN(source, 0))
        FROM(DPP(0x1b, 15, 15, 0), id ^ 3);
        FROM(DPP(0x123, 15, 15, 0), id - place + (place + 13) % 16);
        FROM(DPP(0x140, 15, 15, 0), id ^ 15);
        FROM(DPP(0x141, 15, 15, 0), id ^ 7);
#ifdef __GFX9__ /* the same results, from what it has */
        u32 previous_row = DPP(0x142, 10, 15, 0), middle = DPP(0x143, 12, 15, 0);
        u32 down = DPP(0x130, 15, 15, 0), up = DPP(0x138, 15, 15, 0);
        u32 round_down = DPP(0x134, 15, 15, 0), round_up = DPP(0x13c, 15, 15, 0);
#define LANE(source) __builtin_amdgcn_ds_bpermute((source) * 4, x)
        u32 wrong = previous_row != (LANE((lane & 48) - 1) * !!(lane & 16) + 7 * !(lane & 16));
        wrong |= middle != (LANE(31) * (lane > 31) + 7 * (lane <= 31));
        wrong |= round_down != LANE(lane + 1) | round_up != LANE(lane - 1);
        wrong |= down != (lane < 63 ? round_down : 7) | up != (lane ? round_up : 7);
        *row++ = LANE(lane - place + 5) + wrong;
        *row++ = LANE(lane ^ 9);
        *row++ = LANE((lane & ~7) | (lane + 1) % 8);
        *row++ = LANE(lane ^ 15);
        *row++ = LANE(lane ^ 16);
#else
        FROM(DPP(0x155, 15, 15, 0), id - place + 5);
        FROM(DPP(0x169, 15, 15, 0), id ^ 9);
        FROM(__builtin_amdgcn_mov_dpp8(x, 007654321), (id & ~7) | (id + 1) % 8);
        FROM(__builtin_amdgcn_permlane16(0, x, 0x89abcdef, 0x01234567, 0, 0), id ^ 15);
        FROM(__builtin_amdgcn_permlanex16(0, x, 0x76543210, 0xfedcba98, 0, 0), id ^ 16);
#endif
        FROM(__builtin_amdgcn_ds_swizzle(x, 5 << 10 | 31), id ^ 5);
        FROM(__builtin_amdgcn_ds_bpermute(IN_HALF(x) * 4, x), id - id % 32 + x % 32);
        FROM(__builtin_amdgcn_ds_permute(IN_HALF(id + 1) * 4, x), id - id % 32 + (id + 31) % 32);
        FROM(lane & 32 ? __builtin_amdgcn_readlane(x, 35) : __builtin_amdgcn_readlane(x, 3),
             id - id % 32 + 3);
        *row++ = ON_GPU(DPP(0x112, 15, 15, 0), place >= 2 ? IN(id - 2, 0) : 7);
        *row++ = x + ON_GPU(DPP(0x101, 15, 15, 1), place < 15 ? IN(id + 1, 0) : 0);
        *row++ = ON_GPU(DPP(0xe4, 5, 6, 0), id % 32 < 16 && place >= 4 && place < 12 ? x : 7);
        *row++ = BALLOT;
        *row++ = lane % 32;
    }
}

#define BYTE_DOT(A, B)                                                       \
    ((A)a * (B)b + (A)(a >> 8) * (B)(b >> 8) + (A)(a >> 16) * (B)(b >> 16) + \
     (A)(a >> 24) * (B)(b >> 24))

#if defined(__AMDGPU__) && !defined(__gfx900__)
#define WITH_DOT(gpu, other) (gpu)
#else
#define WITH_DOT(gpu, other) (other)
#endif
#if defined(__GFX11__) || defined(__GFX12__)
#define MIXED_DOT __builtin_amdgcn_sudot4(1, a, 0, b, c, 0)
#define SIGNED_DOT(clamp) __builtin_amdgcn_sudot4(1, a, 1, b, c, clamp)
#else
#define MIXED_DOT (BYTE_DOT(i8, u8) + c)
#define SIGNED_DOT(clamp) __builtin_amdgcn_sdot4(a, b, c, clamp)
#endif

KERNEL(dot_products)
{
    typedef half half2 __attribute__((ext_vector_type(2)));
    FOR_ID(id, ID)
    {
        u32 a = IN(id, 0), b = IN(id, 1), c = IN(id, 2);
        half2 p = {(i8)a, (i8)b}, q = {(i8)c, (u8)(a >> 8)};
        OUT(id, 0) = WITH_DOT(__builtin_amdgcn_udot4(a, b, c, 0), BYTE_DOT(u8, u8) + c);
        OUT(id, 1) = WITH_DOT(MIXED_DOT, BYTE_DOT(i8, u8) + c);
        OUT(id, 2) =
            WITH_DOT(SIGNED_DOT(1), __builtin_elementwise_add_sat(BYTE_DOT(i8, i8), (i32)c));
        OUT(id, 3) = (i32)WITH_DOT(__builtin_amdgcn_fdot2(p, q, (i16)c, 0),
                                   (float)p.x * (float)q.x + (float)p.y * (float)q.y + (i16)c);
        OUT(id, 4) = WITH_DOT(SIGNED_DOT(0), BYTE_DOT(i8, i8) + c);
    }
}

/* The descriptor covers 100 words of the input. */
KERNEL(buffer_ranges)
{
    FOR_ID(id, ID)
    {
        u32 at = IN(id, 0) % 128;
#ifdef __AMDGPU__
        __amdgpu_buffer_rsrc_t buffer =
            __builtin_amdgcn_make_buffer_rsrc((void *)in, 0, 400, 0x31016fac);
#endif
        for (u32 i = 0; i < 4; i++)
            OUT(id, i) = ON_GPU(__builtin_amdgcn_raw_buffer_load_b128(buffer, at * 4, 0, 0)[i],
                                at + i < 100 ? in[at + i] : 0);
    }
}
#endif
