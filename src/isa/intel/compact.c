/* A compact instruction keeps its register numbers, and replaces each group of other fields by an
 * index into a table that is fixed in the hardware. */
#include "isa/intel/compact.h"

/* An entry's index is found by a perfect hash. The C compiler fills the slots, and warns if a
 * multiplier sends two entries to the same one. */
typedef struct {
    uint32_t count, multiplier, entries[32];
    uint8_t slots[64];
} Table;

#define SLOT(m, entry) ((uint32_t)(entry) * (m) >> 26)
#define SLOTS_4(m, i, a, b, c, d) \
    [SLOT(m, a)] = (i), [SLOT(m, b)] = (i) + 1, [SLOT(m, c)] = (i) + 2, [SLOT(m, d)] = (i) + 3
#define SLOTS_8(m, i, a, b, c, d, ...) SLOTS_4(m, i, a, b, c, d), SLOTS_4(m, (i) + 4, __VA_ARGS__)
#define SLOTS_16(m, i, a, b, c, d, e, f, g, h, ...) \
    SLOTS_8(m, i, a, b, c, d, e, f, g, h), SLOTS_8(m, (i) + 8, __VA_ARGS__)
#define SLOTS_32(m, i, a, b, c, d, e, f, g, h, j, k, l, n, o, p, q, r, ...) \
    SLOTS_16(m, i, a, b, c, d, e, f, g, h, j, k, l, n, o, p, q, r),         \
        SLOTS_16(m, (i) + 16, __VA_ARGS__)
#define ENTRIES(count, multiplier, ...)           \
    count, multiplier, {__VA_ARGS__},             \
    {                                             \
        SLOTS_##count(multiplier, 0, __VA_ARGS__) \
    }

/* Size, predicate, condition and other controls. */
static const Table controls = {ENTRIES(
    32, 0x911f3a07U, 0x4, 0x3, 0x2000, 0x2004, 0x2003, 0x80004, 0x24, 0xa0004, 0x0, 0x10004, 0x13,
    0x60004, 0x20004, 0x22004, 0x40004, 0x104, 0xa0003, 0x184, 0x2001, 0x144, 0x1c4, 0x82004, 0x23,
    0x33, 0xa2004, 0x80003, 0x22000, 0x10003, 0xa0084, 0x20003, 0x8003, 0x2024)};
/* Files, types and the stride of the destination. */
static const Table types = {ENTRIES(32, 0x73737a1U, 0xd6954, 0x6954, 0x2b54, 0x56d54, 0xd4954,
                                    0xd2954, 0x54d54, 0x800, 0xd0954, 0x2eccc, 0xb68cc, 0x52d54,
                                    0x96844, 0x50d54, 0x36ccc, 0x16c44, 0x7154, 0x2cccc, 0x822,
                                    0x2844, 0x26c2a, 0xec22, 0x97044, 0x694c, 0x8c8cc, 0x6854,
                                    0x2ec4c, 0x2822, 0x6834, 0x6814, 0x68d4, 0x2954)};
/* Subregisters. */
static const Table offsets = {ENTRIES(32, 0xafa0c8bbU, 0x0, 0x4000, 0x1000, 0x3000, 0x80, 0x2000,
                                      0x5000, 0x8, 0x100, 0x6000, 0x7000, 0x200, 0x4, 0x300, 0x280,
                                      0x180, 0x380, 0x1c, 0x10, 0xc, 0x18, 0x14, 0x2, 0x140, 0x40,
                                      0x84, 0x5c, 0x42, 0x18c, 0x20, 0x60, 0x6300)};
/* A source's region and modifiers. */
static const Table first_regions = {ENTRIES(16, 0x3315c639U, 0x464, 0x0, 0x466, 0x465, 0x2, 0x200,
                                            0x240, 0x340, 0x224, 0x300, 0x226, 0x344, 0x467, 0x100,
                                            0x1, 0xf10)};
static const Table second_regions = {ENTRIES(16, 0x7c860905U, 0x119, 0x0, 0x919, 0x800, 0x519,
                                             0x8d0, 0x80, 0x89, 0x889, 0xd0, 0xd1, 0xc0, 0xd19,
                                             0x400, 0xc00, 0x8d1)};

/* Controls and types. */
static const Table ternary_controls = {
    ENTRIES(32, 0x5989680fU, 0x4a540004, 0x4a540003, 0x48540003, 0x4a542003, 0x48542003, 0x48540013,
            0x4a540013, 0x48542013, 0x4a542013, 0x4a542004, 0x48540004, 0x4a550004, 0x4a540024,
            0x48542004, 0x4a542000, 0x4a550003, 0x48542033, 0x48542023, 0x4a542033, 0x4a542023,
            0x48540023, 0x48540033, 0x4a540023, 0x4a540033, 0x48550004, 0x4a552004, 0x4a542024,
            0x4a442000, 0x48540024, 0x4a550024, 0x4a542002, 0x48550003)};
/* Files, regions and modifiers. */
static const Table ternary_regions = {ENTRIES(
    32, 0xd6d16e75U, 0x12c300, 0x12c242, 0x16c343, 0x12c343, 0x160143, 0x16c34b, 0x14c343, 0x10c300,
    0x16c300, 0x16cb43, 0x16e343, 0x160100, 0x10c343, 0x12e300, 0x12e343, 0x12c34b, 0x120143,
    0x12c308, 0x120100, 0x16e300, 0x12cb00, 0x14c300, 0x12cb43, 0x16cb4b, 0x14c34b, 0x16e34b,
    0x162143, 0x160943, 0x16c308, 0x16cb00, 0x120943, 0x14cb43)};
static const Table ternary_offsets = {ENTRIES(
    32, 0x49e07283U, 0x0, 0x20000, 0x180, 0xa0000, 0x80380, 0x60000, 0x40000, 0x2000, 0x1000,
    0xc0000, 0x80000, 0xe0000, 0x6000, 0x80, 0x4000, 0x3000, 0x5000, 0x7000, 0x100, 0x200, 0x300,
    0x280, 0x380, 0xc0380, 0x20100, 0x20180, 0x40180, 0x80300, 0x80280, 0x60080, 0xa0380, 0x40080)};

/* Size, predicate, flag and other controls. */
static const Table haswell_controls = {ENTRIES(
    32, 0x968ab285U, 0x2, 0x4000, 0x4001, 0x4002, 0x4003, 0x4004, 0x4005, 0x4007, 0x4008, 0x4009,
    0x400d, 0x6000, 0x6001, 0x6002, 0x6003, 0x6004, 0x6005, 0x6007, 0x6009, 0x600d, 0x6010, 0x6100,
    0x8000, 0x8002, 0x8004, 0x8100, 0x16000, 0x16010, 0x18000, 0x18100, 0x28000, 0x28100)};
static const Table haswell_types = {ENTRIES(
    32, 0xbf98e707U, 0x8001, 0x8020, 0x8021, 0x8061, 0x80bd, 0x82fd, 0x83a1, 0x83a5, 0x83bd, 0x8421,
    0x8c20, 0x8c21, 0x94a5, 0x9ca4, 0x9ca5, 0xf3bd, 0xf79d, 0xf7bc, 0xf7bd, 0xffbc, 0x20c, 0x803d,
    0x80a5, 0x8420, 0x94a4, 0x9c84, 0xa509, 0xdfbd, 0xffbd, 0xbdac, 0xa528, 0xad28)};
/* Subregisters, which in Align16 hold the write mask and half of each swizzle. */
static const Table haswell_offsets = {
    ENTRIES(32, 0xa3ec9ab1U, 0x0, 0x1, 0x8, 0xf, 0x10, 0x80, 0x100, 0x180, 0x200, 0x210, 0x500,
            0x1000, 0x1001, 0x1081, 0x1082, 0x1083, 0x1084, 0x1087, 0x1088, 0x108e, 0x108f, 0x1180,
            0x11e8, 0x2000, 0x2180, 0x3000, 0x3c87, 0x4000, 0x5000, 0x6000, 0x7000, 0x701c)};
static const Table haswell_regions = {
    ENTRIES(32, 0x74f5493bU, 0x0, 0x2, 0x10, 0x12, 0x18, 0x20, 0x28, 0x48, 0x50, 0x70, 0x78, 0x300,
            0x302, 0x308, 0x310, 0x312, 0x320, 0x328, 0x338, 0x340, 0x342, 0x348, 0x350, 0x360,
            0x368, 0x370, 0x371, 0x378, 0x468, 0x469, 0x46a, 0x588)};

typedef struct {
    uint8_t high, low;
} Range;

typedef struct {
    const Table *table;
    uint8_t position; /* of the index */
    Range ranges[8];  /* where an entry's bits go, lowest first */
} Index;

typedef struct {
    uint8_t compact, native, width;
} Copy;

/* The last index is the second source's, whose place an immediate takes. */
typedef struct {
    Index indices[5];
    Copy copies[7];
} Form;

static const Form basic = {
    {{&controls, 24, {{28, 16}, {34, 31}, {95, 92}}},
     {&types, 30, {{43, 35}, {50, 46}, {66, 66}, {91, 88}, {98, 98}}},
     {&offsets, 35, {{55, 51}, {71, 67}, {103, 99}}},
     {&first_regions, 48, {{45, 44}, {65, 64}, {87, 80}}},
     {&second_regions, 52, {{97, 96}, {121, 112}}}},
    {{0, 0, 7}, {7, 30, 1}, {8, 8, 8}, {16, 56, 8}, {40, 72, 8}, {56, 104, 8}}};
static const Form ternary = {
    {{&ternary_controls,
      24,
      {{28, 16}, {34, 31}, {42, 36}, {48, 48}, {50, 50}, {82, 80}, {90, 88}, {95, 92}}},
     {&ternary_regions,
      30,
      {{35, 35}, {47, 43}, {66, 64}, {87, 83}, {91, 91}, {98, 96}, {114, 112}}},
     {&ternary_offsets, 35, {{55, 51}, {71, 67}, {103, 99}, {119, 115}}}},
    {{0, 0, 7}, {7, 30, 1}, {8, 8, 8}, {16, 56, 8}, {40, 72, 8}, {56, 104, 8}, {48, 120, 8}}};
static const Form haswell = {
    {{&haswell_controls, 8, {{23, 8}, {31, 31}, {90, 89}}},
     {&haswell_types, 13, {{46, 32}, {63, 61}}},
     {&haswell_offsets, 18, {{52, 48}, {68, 64}, {100, 96}}},
     {&haswell_regions, 30, {{88, 77}}},
     {&haswell_regions, 35, {{120, 109}}}},
    {{0, 0, 7}, {7, 30, 1}, {23, 28, 1}, {24, 24, 4}, {40, 53, 8}, {48, 69, 8}, {56, 101, 8}}};

enum { NATIVE_IMMEDIATE = 96, GEN12LP_IMMEDIATE = 52, NOP_BITS = 0xffff };

static unsigned width_of(Range range)
{
    return range.high ? range.high - range.low + 1 : 0;
}

static IntelBits expand(const Form *form, uint64_t compact)
{
    IntelBits native = 0;
    for (size_t i = 0; i < COUNT_OF(form->indices) && form->indices[i].table; i++) {
        const Index *index = &form->indices[i];
        uint64_t entry =
            index->table->entries[compact >> index->position & (index->table->count - 1)];
        for (size_t j = 0; j < COUNT_OF(index->ranges); j++) {
            native |= (IntelBits)(entry & low_mask(width_of(index->ranges[j])))
                      << index->ranges[j].low;
            entry >>= width_of(index->ranges[j]);
        }
    }
    for (const Copy *copy = form->copies; copy < form->copies + COUNT_OF(form->copies); copy++)
        native |= (IntelBits)(compact >> copy->compact & low_mask(copy->width)) << copy->native;
    return native;
}

/* Moves bits down from their place, and notes that they have been seen to. */
static uint64_t take(IntelBits native, IntelBits *taken, unsigned low, unsigned width, unsigned to)
{
    *taken |= (IntelBits)low_mask(width) << low;
    return ((uint64_t)(native >> low / 64 * 64) >> low % 64 & low_mask(width)) << to;
}

/* Every loop is unrolled, which leaves shifts and masks by constants. */
static uint64_t shrink(const Form *form, IntelBits native, bool has_immediate)
{
    uint64_t compact = 1 << INTEL_COMPACT_BIT;
    IntelBits taken = 0;
    if (has_immediate)
        native &= ((IntelBits)1 << NATIVE_IMMEDIATE) - 1;
#pragma GCC unroll 5
    for (size_t i = 0; i < COUNT_OF(form->indices); i++) {
        const Index *index = &form->indices[i];
        if (!index->table || (has_immediate && i + 1 == COUNT_OF(form->indices)))
            break;
        uint64_t entry = 0;
        unsigned filled = 0;
#pragma GCC unroll 8
        for (size_t j = 0; j < COUNT_OF(index->ranges); j++) {
            entry |= take(native, &taken, index->ranges[j].low, width_of(index->ranges[j]), filled);
            filled += width_of(index->ranges[j]);
        }
        uint64_t found = index->table->slots[SLOT(index->table->multiplier, entry)];
        if (index->table->entries[found] != entry)
            return 0;
        compact |= found << index->position;
    }
#pragma GCC unroll 7
    for (size_t i = 0; i < COUNT_OF(form->copies); i++)
        compact |= take(native, &taken, form->copies[i].native, form->copies[i].width,
                        form->copies[i].compact);
    return native & ~taken ? 0 : compact;
}

static IntelBits with_immediate(IntelBits native, uint32_t immediate)
{
    return (native & (((IntelBits)1 << NATIVE_IMMEDIATE) - 1)) | (IntelBits)immediate
                                                                     << NATIVE_IMMEDIATE;
}

enum { TYPE_UW = 1, TYPE_W = 5, TYPE_D = 6, TYPE_HF = 9, TYPE_F = 10 };

static unsigned immediate_type(IntelBits native)
{
    return intel_bits(native, 46, 46) ? intel_bits(native, 43, 40) : intel_bits(native, 91, 88);
}

/* The 12 bits are the top of a float, or the bottom of anything else. */
static uint32_t expand_immediate(uint32_t bits, unsigned type)
{
    switch (type) {
    case TYPE_F: return bits << 20;
    case TYPE_HF: return (bits << 4) * 0x10001;
    case TYPE_D: return (uint32_t)sign_extend(bits, 12);
    case TYPE_W: return (uint16_t)sign_extend(bits, 12) * 0x10001U;
    case TYPE_UW: return bits * 0x10001;
    default: return bits;
    }
}

static bool has_haswell_immediate(IntelBits native)
{
    return intel_bits(native, 38, 37) == 3 || intel_bits(native, 43, 42) == 3;
}

IntelBits intel_expand(IntelGeneration generation, uint64_t compact, IntelFormat format)
{
    if (format == INTEL_FORMAT_BARE)
        return compact & NOP_BITS;
    if (generation == INTEL_HASWELL) {
        IntelBits native = expand(&haswell, compact);
        uint32_t immediate = (uint32_t)sign_extend((compact >> 35 & 31) << 8 | compact >> 56, 13);
        return has_haswell_immediate(native) ? with_immediate(native, immediate) : native;
    }
    if (format == INTEL_FORMAT_TERNARY)
        return expand(&ternary, compact);
    IntelBits native = expand(&basic, compact);
    uint32_t immediate = expand_immediate(compact >> GEN12LP_IMMEDIATE, immediate_type(native));
    return intel_bits(native, 47, 46) ? with_immediate(native, immediate) : native;
}

static uint64_t compact_gen12lp(IntelBits native)
{
    if (intel_bits(native, 6, 0) == intel_opcodes[INTEL_MATH].codes[INTEL_GEN12LP])
        return 0; /* Intel's decoder has no compact form of it */
    if (!intel_bits(native, 47, 46))
        return shrink(&basic, native, false);
    uint32_t immediate = intel_bits(native, 127, NATIVE_IMMEDIATE), type = immediate_type(native);
    uint64_t bits = bit_field(immediate, type == TYPE_F || type == TYPE_HF ? 20 : 0, 12);
    uint64_t compact = expand_immediate(bits, type) == immediate ? shrink(&basic, native, true) : 0;
    return compact ? compact | bits << GEN12LP_IMMEDIATE : 0;
}

/* An immediate of any type has 13 bits with a sign. */
static uint64_t compact_haswell(IntelBits native)
{
    if (!has_haswell_immediate(native))
        return shrink(&haswell, native, false);
    uint64_t bits = intel_bits(native, 127, NATIVE_IMMEDIATE);
    uint64_t compact = (uint32_t)sign_extend(bits, 13) == bits ? shrink(&haswell, native, true) : 0;
    return compact ? compact | (bits >> 8 & 31) << 35 | bits << 56 : 0;
}

__attribute__((flatten)) uint64_t intel_compact(IntelGeneration generation, IntelBits native,
                                                IntelFormat format)
{
    if (format == INTEL_FORMAT_BARE)
        return native > NOP_BITS ? 0 : 1 << INTEL_COMPACT_BIT | (uint64_t)native;
    if (generation == INTEL_HASWELL)
        return format == INTEL_FORMAT_TERNARY ? 0 : compact_haswell(native);
    if (format == INTEL_FORMAT_TERNARY)
        return shrink(&ternary, native, false);
    return format > INTEL_FORMAT_SYNC ? 0 : compact_gen12lp(native);
}
