/* A compact instruction keeps its register numbers, and replaces each group of other fields by an
 * index into a table that is fixed in the hardware. */
#include "isa/intel/compact.h"

typedef struct {
    uint8_t high, low;
} Range;

typedef struct {
    uint8_t position, width; /* of the index */
    Range ranges[17];        /* where an entry's bits go, lowest first, up to an empty range */
    uint64_t entries[32];
} Table;

static const Table basic_tables[] = {
    /* size, predicate, condition and other controls */
    {24, 5, {{28, 16}, {34, 31}, {95, 92}}, {0x4,     0x3,     0x2000,  0x2004,  0x2003,  0x80004,
                                             0x24,    0xa0004, 0x0,     0x10004, 0x13,    0x60004,
                                             0x20004, 0x22004, 0x40004, 0x104,   0xa0003, 0x184,
                                             0x2001,  0x144,   0x1c4,   0x82004, 0x23,    0x33,
                                             0xa2004, 0x80003, 0x22000, 0x10003, 0xa0084, 0x20003,
                                             0x8003,  0x2024}},
    /* files, types and the stride of the destination */
    {30,
     5,
     {{43, 35}, {50, 46}, {66, 66}, {91, 88}, {98, 98}},
     {0xd6954, 0x6954,  0x2b54,  0x56d54, 0xd4954, 0xd2954, 0x54d54, 0x800,
      0xd0954, 0x2eccc, 0xb68cc, 0x52d54, 0x96844, 0x50d54, 0x36ccc, 0x16c44,
      0x7154,  0x2cccc, 0x822,   0x2844,  0x26c2a, 0xec22,  0x97044, 0x694c,
      0x8c8cc, 0x6854,  0x2ec4c, 0x2822,  0x6834,  0x6814,  0x68d4,  0x2954}},
    /* subregisters */
    {35, 5, {{55, 51}, {71, 67}, {103, 99}}, {0x0,   0x4000, 0x1000, 0x3000, 0x80,  0x2000, 0x5000,
                                              0x8,   0x100,  0x6000, 0x7000, 0x200, 0x4,    0x300,
                                              0x280, 0x180,  0x380,  0x1c,   0x10,  0xc,    0x18,
                                              0x14,  0x2,    0x140,  0x40,   0x84,  0x5c,   0x42,
                                              0x18c, 0x20,   0x60,   0x6300}},
    /* the first source's region and modifiers */
    {48,
     4,
     {{45, 44}, {65, 64}, {87, 80}},
     {0x464, 0x0, 0x466, 0x465, 0x2, 0x200, 0x240, 0x340, 0x224, 0x300, 0x226, 0x344, 0x467, 0x100,
      0x1, 0xf10}},
    /* the second's, whose place an immediate takes */
    {52,
     4,
     {{97, 96}, {121, 112}},
     {0x119, 0x0, 0x919, 0x800, 0x519, 0x8d0, 0x80, 0x89, 0x889, 0xd0, 0xd1, 0xc0, 0xd19, 0x400,
      0xc00, 0x8d1}},
};

static const Table ternary_tables[] = {
    /* controls and types */
    {24,
     5,
     {{28, 16}, {34, 31}, {42, 36}, {48, 48}, {50, 50}, {82, 80}, {90, 88}, {95, 92}},
     {0x4a540004, 0x4a540003, 0x48540003, 0x4a542003, 0x48542003, 0x48540013, 0x4a540013,
      0x48542013, 0x4a542013, 0x4a542004, 0x48540004, 0x4a550004, 0x4a540024, 0x48542004,
      0x4a542000, 0x4a550003, 0x48542033, 0x48542023, 0x4a542033, 0x4a542023, 0x48540023,
      0x48540033, 0x4a540023, 0x4a540033, 0x48550004, 0x4a552004, 0x4a542024, 0x4a442000,
      0x48540024, 0x4a550024, 0x4a542002, 0x48550003}},
    /* files, regions and modifiers */
    {30,
     5,
     {{35, 35}, {47, 43}, {66, 64}, {87, 83}, {91, 91}, {98, 96}, {114, 112}},
     {0x12c300, 0x12c242, 0x16c343, 0x12c343, 0x160143, 0x16c34b, 0x14c343, 0x10c300,
      0x16c300, 0x16cb43, 0x16e343, 0x160100, 0x10c343, 0x12e300, 0x12e343, 0x12c34b,
      0x120143, 0x12c308, 0x120100, 0x16e300, 0x12cb00, 0x14c300, 0x12cb43, 0x16cb4b,
      0x14c34b, 0x16e34b, 0x162143, 0x160943, 0x16c308, 0x16cb00, 0x120943, 0x14cb43}},
    /* subregisters */
    {35,
     5,
     {{55, 51}, {71, 67}, {103, 99}, {119, 115}},
     {0x0,     0x20000, 0x180,   0xa0000, 0x80380, 0x60000, 0x40000, 0x2000,
      0x1000,  0xc0000, 0x80000, 0xe0000, 0x6000,  0x80,    0x4000,  0x3000,
      0x5000,  0x7000,  0x100,   0x200,   0x300,   0x280,   0x380,   0xc0380,
      0x20100, 0x20180, 0x40180, 0x80300, 0x80280, 0x60080, 0xa0380, 0x40080}},
};

/* Fields that both forms have. Three sources need them all, and two all but the last. */
static const struct {
    uint8_t compact, native, width;
} copies[] = {{0, 0, 7},   {7, 30, 1},   {8, 8, 8},   {16, 56, 8},
              {40, 72, 8}, {56, 104, 8}, {48, 120, 8}};

enum { COMPACT_IMMEDIATE = 52, NATIVE_IMMEDIATE = 96, NOP_BITS = 0xffff };

static IntelBits scatter(const Table *table, uint64_t entry)
{
    IntelBits bits = 0;
    for (const Range *range = table->ranges; range->high; range++) {
        unsigned width = range->high - range->low + 1;
        bits |= (IntelBits)(entry & low_mask(width)) << range->low;
        entry >>= width;
    }
    return bits;
}

static uint64_t gather(const Table *table, IntelBits bits)
{
    uint64_t entry = 0;
    unsigned filled = 0;
    for (const Range *range = table->ranges; range->high; range++) {
        entry |= (uint64_t)intel_bits(bits, range->high, range->low) << filled;
        filled += range->high - range->low + 1;
    }
    return entry;
}

static bool has_immediate(IntelBits native, IntelFormat format)
{
    return format != INTEL_FORMAT_TERNARY && intel_bits(native, 47, 46);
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

static IntelBits without_immediate(IntelBits native)
{
    return native & (((IntelBits)1 << NATIVE_IMMEDIATE) - 1);
}

static const Table *tables_of(IntelFormat format, size_t *count)
{
    bool is_ternary = format == INTEL_FORMAT_TERNARY;
    *count = is_ternary ? COUNT_OF(ternary_tables) : COUNT_OF(basic_tables);
    return is_ternary ? ternary_tables : basic_tables;
}

static size_t count_copies(IntelFormat format)
{
    return COUNT_OF(copies) - (format != INTEL_FORMAT_TERNARY);
}

IntelBits intel_expand(uint64_t compact, IntelFormat format)
{
    if (format == INTEL_FORMAT_BARE)
        return compact & NOP_BITS;
    IntelBits native = 0;
    size_t count;
    for (const Table *table = tables_of(format, &count); count--; table++)
        native |=
            scatter(table, table->entries[compact >> table->position & low_mask(table->width)]);
    for (size_t i = 0; i < count_copies(format); i++)
        native |= (IntelBits)(compact >> copies[i].compact & low_mask(copies[i].width))
                  << copies[i].native;
    if (!has_immediate(native, format))
        return native;
    uint32_t immediate = expand_immediate(compact >> COMPACT_IMMEDIATE, immediate_type(native));
    return without_immediate(native) | (IntelBits)immediate << NATIVE_IMMEDIATE;
}

/* 0 if there is none, which then fails to expand to the same bits. */
static uint64_t find_index(const Table *table, uint64_t entry)
{
    for (uint64_t index = 0; index < 1U << table->width; index++)
        if (table->entries[index] == entry)
            return index;
    return 0;
}

uint64_t intel_compact(IntelBits native, IntelFormat format)
{
    uint64_t compact = 1 << INTEL_COMPACT_BIT;
    if (format == INTEL_FORMAT_BARE)
        return native > NOP_BITS ? 0 : compact | (uint64_t)native;
    if (format > INTEL_FORMAT_SYNC)
        return 0;
    IntelBits fields = has_immediate(native, format) ? without_immediate(native) : native;
    size_t count;
    for (const Table *table = tables_of(format, &count); count--; table++)
        compact |= find_index(table, gather(table, fields)) << table->position;
    for (size_t i = 0; i < count_copies(format); i++)
        compact |= ((uint64_t)(fields >> copies[i].native) & low_mask(copies[i].width))
                   << copies[i].compact;
    if (has_immediate(native, format)) {
        unsigned type = immediate_type(native);
        unsigned low = NATIVE_IMMEDIATE + (type == TYPE_F || type == TYPE_HF ? 20 : 0);
        compact &= low_mask(COMPACT_IMMEDIATE);
        compact |= (uint64_t)intel_bits(native, low + 11, low) << COMPACT_IMMEDIATE;
    }
    return intel_expand(compact, format) == native ? compact : 0;
}
