/* Loads, stores and atomics. Each format gives every lane an address; the data then moves a word at
 * a time, since that is how hardware checks ranges. docs/simulator.md has the rules. */
#include <inttypes.h>

#include "sim/amd/wave.h"

typedef enum { SPACE_GLOBAL, SPACE_BUFFER, SPACE_LDS, SPACE_SCRATCH, SPACE_FLAT } Space;

typedef struct {
    uint64_t base, size;
} Buffer;

typedef struct {
    Wave *wave;
    const AmdInstr *instr;
    uint32_t flags;
    Space space;
    Buffer buffer;
    SimRegion region; /* the last one used */
    uint64_t addresses[MAX_LANES];
} Access;

/* ---- From addresses to bytes ---- */

static uint8_t *find_global(const Wave *wave, SimRegion *region, uint64_t address, uint64_t size)
{
    bool writes = !(wave->step->info->flags & AMD_LOAD);
    *region = sim_region_below(wave->machine->memory, address);
    uint8_t *bytes = sim_region_bytes(region, address, size);
    if (!bytes && address - region->address < 2 * region->size + 4096 && region->address)
        wave_fail(wave,
                  "%s of unmapped memory: %" PRIu64 " bytes at offset %" PRIu64
                  " of a mapping of %" PRIu64,
                  writes ? "a write" : "a read", size, address - region->address, region->size);
    if (!bytes)
        wave_fail(wave, "%s of unmapped memory at 0x%" PRIx64, writes ? "a write" : "a read",
                  address);
    if (writes && !region->writable)
        wave_fail(wave, "a write to read-only memory at 0x%" PRIx64, address);
    return bytes;
}

uint8_t *wave_memory(const Wave *wave, uint64_t address, uint64_t size)
{
    SimRegion region;
    return find_global(wave, &region, address, size);
}

static inline uint8_t *global_bytes(Access *access, uint64_t address, unsigned size)
{
    uint8_t *bytes = sim_region_bytes(&access->region, address, size);
    return bytes ? bytes : find_global(access->wave, &access->region, address, size);
}

static inline uint8_t *lds_bytes(const Access *access, uint64_t address, unsigned size)
{
    const Machine *machine = access->wave->machine;
    if (address + size > machine->lds_size)
        return NULL;
    if (!(access->flags & AMD_LOAD))
        waits_note_lds_write(access->wave, (uint32_t)address);
    else if (machine->lds_in_flight)
        waits_check_lds_read(access->wave, (uint32_t)address);
    return machine->lds + address;
}

static inline uint8_t *scratch_bytes(const Wave *wave, size_t lane, uint64_t address, unsigned size)
{
    uint32_t limit = wave->machine->scratch_size;
    if (address >= limit || address + size > limit)
        wave_fail(wave, "scratch address %" PRId64 " is outside the %u bytes that a lane has",
                  (int64_t)address, limit);
    return wave->scratch + lane * limit + address;
}

static void check_flat_scratch(const Wave *wave)
{
    AmdGeneration generation = wave->machine->isa.generation;
    const uint32_t *words =
        generation == AMD_GFX9 ? &wave->sgprs[AMD_FLAT_SCRATCH] : wave->flat_scratch;
    if (generation < AMD_GFX11 &&
        (words[0] | (uint64_t)(uint16_t)words[1] << 32) != wave_scratch_base(wave->index))
        wave_fail(wave, "flat scratch is not the sum of its initial value and the wave's offset");
}

/* NULL when out of a range that hardware checks. */
static inline uint8_t *locate(Access *access, size_t lane, unsigned offset, unsigned size)
{
    uint64_t address = access->addresses[lane] + offset;
    switch (access->space) {
    case SPACE_BUFFER:
        if (address + size > access->buffer.size)
            return NULL;
        return global_bytes(access, access->buffer.base + address, size);
    case SPACE_LDS: return lds_bytes(access, address, size);
    case SPACE_SCRATCH: return scratch_bytes(access->wave, lane, address, size);
    case SPACE_FLAT:
        if (address >> 32 == SHARED_APERTURE)
            return lds_bytes(access, (uint32_t)address, size);
        if (address >> 32 != PRIVATE_APERTURE)
            return global_bytes(access, address, size);
        check_flat_scratch(access->wave);
        return scratch_bytes(access->wave, lane, (uint32_t)address, size);
    default: return global_bytes(access, address, size);
    }
}

/* ---- Moving data ---- */

static uint64_t read_bytes(const uint8_t *bytes, unsigned size)
{
    uint64_t value = 0;
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static void move_words(Access *access, uint32_t *row, unsigned offset)
{
    bool loads = access->flags & AMD_LOAD;
    FOR_EACH_LANE (lane, exec_mask(access->wave)) {
        uint8_t *bytes = locate(access, lane, offset, sizeof *row);
        if (loads)
            row[lane] = (uint32_t)read_bytes(bytes, sizeof *row);
        else if (bytes)
            memcpy(bytes, &row[lane], sizeof *row);
    }
}

static void move_small(Access *access, uint32_t *row, unsigned size)
{
    unsigned shift = access->flags & AMD_D16_HI ? 16 : 0;
    uint32_t mask = access->flags & (AMD_D16_LO | AMD_D16_HI) ? 0xffffU << shift : UINT32_MAX;
    uint32_t kept = access->wave->machine->isa.features & AMD_FEATURE_SRAM_ECC ? 0 : ~mask;
    FOR_EACH_LANE (lane, exec_mask(access->wave)) {
        uint8_t *bytes = locate(access, lane, 0, size);
        if (access->flags & AMD_LOAD) {
            uint64_t value = size == 1 ? read_bytes(bytes, 1) : read_bytes(bytes, 2);
            if (access->flags & AMD_SIGN_EXTENDS)
                value = (uint64_t)sign_extend(value, 8 * size);
            row[lane] = (row[lane] & kept) | ((uint32_t)value << shift & mask);
        } else if (bytes) {
            uint32_t value = row[lane] >> shift;
            memcpy(bytes, &value, size);
        }
    }
}

static uint64_t read_lane(const Wave *wave, unsigned first, unsigned count, size_t lane)
{
    uint64_t high = count > 1 ? vgpr(wave, first + 1)[lane] : 0;
    return vgpr(wave, first)[lane] | high << 32;
}

void run_lane_atomic(const Wave *wave, const AmdOpcodeInfo *info, size_t lane, uint8_t *bytes,
                     unsigned second)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    unsigned size = info->bytes, count = size / 4;
    uint64_t old = read_bytes(bytes, size);
    uint64_t value =
        apply_atomic(info, old, read_lane(wave, instr->src[1], count, lane),
                     second == AMD_NO_OPERAND ? 0 : read_lane(wave, second, count, lane));
    if (bytes)
        memcpy(bytes, &value, size);
    for (unsigned i = 0; instr->dst != AMD_NO_OPERAND && i < count; i++, old >>= 32)
        vgpr(wave, instr->dst + i)[lane] = (uint32_t)old;
}

static void run_atomic(Access *access)
{
    const Wave *wave = access->wave;
    const AmdInstr *instr = access->instr;
    const AmdOpcodeInfo *info = wave->step->info;
    unsigned size = info->bytes, count = size / 4;
    unsigned second = info->format == AMD_FORMAT_DS ? instr->src[2]
                      : info->src[1] != info->dst   ? instr->src[1] + count
                                                    : AMD_NO_OPERAND;
    FOR_EACH_LANE (lane, exec_mask(wave)) {
        uint8_t *bytes = locate(access, lane, 0, size);
        if (bytes && (access->buffer.base + access->addresses[lane]) % size)
            wave_fail(wave, "the address of an atomic is not a multiple of %u", size);
        run_lane_atomic(wave, info, lane, bytes, second);
    }
}

static void transfer(Access *access, unsigned first)
{
    unsigned size = access->wave->step->info->bytes;
    if (access->flags & AMD_ATOMIC)
        run_atomic(access);
    else if (size < 4)
        move_small(access, vgpr(access->wave, first), size);
    else
        for (unsigned i = 0; i < size / 4; i++)
            move_words(access, vgpr(access->wave, first + i), 4 * i);
}

/* ---- Addresses ---- */

static void set_addresses(Access *access, uint64_t base, uint32_t wrapping_offset)
{
    const Wave *wave = access->wave;
    const AmdInstr *instr = access->instr;
    unsigned count = amd_src_registers(wave->machine->isa, instr, 0);
    for (unsigned lane = 0; lane < wave->size; lane++) {
        uint64_t address = count ? read_lane(wave, instr->src[0], count, lane) : 0;
        access->addresses[lane] =
            base + (count > 1 ? address : (uint32_t)(address + wrapping_offset));
    }
}

static Buffer read_buffer(const Wave *wave, AmdOperand descriptor)
{
    return (Buffer){read_sgprs(wave, descriptor, 2) & low_mask(48), wave->sgprs[descriptor + 2]};
}

/* In the private segment buffer lanes' words alternate, so scalar offsets count a wave's bytes. */
static void address_private_buffer(Access *access)
{
    const Wave *wave = access->wave;
    uint64_t offset =
        access->buffer.base + read_scalar_source(wave, 3) - wave_scratch_base(wave->index);
    if (offset >= SCRATCH_WAVE_STRIDE || offset % (sizeof(uint32_t) * wave->size))
        wave_fail(wave, "a swizzled buffer access does not start at a word of the wave's scratch");
    access->space = SPACE_SCRATCH;
    set_addresses(access, offset / wave->size, (uint32_t)access->instr->fields.memory.offset);
}

static bool is_raw_descriptor(AmdGeneration generation, const uint32_t *words)
{
    enum {
        GFX9_FORMAT = 0xf << 15,
        FORMAT = 0x3f << 12,
        RESOURCE_LEVEL = 1 << 24,
        RAW_RANGE_CHECK = 3
    };
    if (words[1] >> 30 || words[3] & DESCRIPTOR_ADD_LANE)
        return false;
    if (generation == AMD_GFX9) /* it has no stride, and the type of a buffer */
        return !(words[1] >> 16) && words[3] & GFX9_FORMAT && !(words[3] >> 30);
    return words[3] >> 28 == RAW_RANGE_CHECK && words[3] & FORMAT &&
           (generation != AMD_GFX10_3 || words[3] & RESOURCE_LEVEL);
}

void check_descriptor(const Wave *wave, AmdOperand first, const char *complaint)
{
    const uint32_t *words = &wave->sgprs[first];
    if (complaint)
        wave_fail(wave, "%08x %08x %08x %08x %s", words[0], words[1], words[2], words[3],
                  complaint);
}

static void address_buffer(Access *access)
{
    const Wave *wave = access->wave;
    const AmdInstr *instr = access->instr;
    const uint32_t *words = &wave->sgprs[instr->src[2]];
    access->space = SPACE_BUFFER;
    access->buffer = read_buffer(wave, instr->src[2]);
    if (words[1] >> DESCRIPTOR_SWIZZLE_SHIFT && words[3] & DESCRIPTOR_ADD_LANE &&
        wave->machine->isa.generation < AMD_GFX11) {
        address_private_buffer(access);
        return;
    }
    if (access->buffer.size && !is_raw_descriptor(wave->machine->isa.generation, words))
        check_descriptor(wave, instr->src[2],
                         "is not the descriptor of a raw buffer with a format");
    set_addresses(access, read_scalar_source(wave, 3), (uint32_t)instr->fields.memory.offset);
}

static void check_scratch_carry(const Access *access, uint64_t base)
{
    const Wave *wave = access->wave;
    const AmdOperand *src = access->instr->src;
    if (src[0] != AMD_NO_OPERAND && src[2] != AMD_NO_OPERAND &&
        has_hazard(wave->machine, AMD_HAZARD_SCRATCH_CARRY))
        FOR_EACH_LANE (lane, exec_mask(wave))
            if (vgpr(wave, src[0])[lane] % 4 + base % 4 >= 4)
                wave_fail(wave, "hazard: a scratch address's two parts carry out of bit 1");
}

static void run_two_addresses(Access *access)
{
    const AmdInstr *instr = access->instr;
    unsigned size = access->wave->step->info->bytes;
    uint32_t unit = access->flags & AMD_STRIDE64 ? 64 * size : size;
    uint32_t first = (instr->fields.memory.offset & 0xff) * unit;
    uint32_t second = (uint32_t)(instr->fields.memory.offset >> 8) * unit;
    bool loads = access->flags & AMD_LOAD;
    set_addresses(access, 0, first);
    transfer(access, loads ? instr->dst : instr->src[1]);
    for (unsigned lane = 0; lane < access->wave->size; lane++)
        access->addresses[lane] = (uint32_t)(access->addresses[lane] + second - first);
    transfer(access, loads ? instr->dst + size / 4 : instr->src[2]);
}

/* Each part of a scalar address loses its two low bits. In gfx12's narrow loads clang counts on the
 * parts being added first. */
static void run_scalar_load(Access *access)
{
    Wave *wave = access->wave;
    const AmdInstr *instr = access->instr;
    const AmdOpcodeInfo *info = wave->step->info;
    unsigned size = min_u32(info->bytes, 4);
    uint64_t aligned = size < 4 ? UINT64_MAX : ~3ULL;
    access->addresses[0] =
        (read_scalar_source(wave, 1) & aligned) + ((uint64_t)instr->fields.memory.offset & aligned);
    if (info->src[0] == AMD_TYPE_B128) {
        access->space = SPACE_BUFFER;
        access->buffer = read_buffer(wave, instr->src[0]);
        access->buffer.base &= aligned;
        access->buffer.size *= max_u32(wave->sgprs[instr->src[0] + 1] >> 16 & 0x3fff, 1);
    } else {
        access->addresses[0] += read_scalar_source(wave, 0) & aligned;
    }
    access->addresses[0] &= -(uint64_t)size;
    for (unsigned i = 0; i < info->bytes / size; i++) {
        uint64_t value = read_bytes(locate(access, 0, 4 * i, size), size);
        if (info->flags & AMD_SIGN_EXTENDS)
            value = (uint64_t)sign_extend(value, 8 * size);
        if (instr->dst != AMD_NULL)
            wave->sgprs[instr->dst + i] = (uint32_t)value;
    }
}

void run_memory(Wave *wave)
{
    const AmdOpcodeInfo *info = wave->step->info;
    const AmdInstr *instr = wave->step->decoded.instrs;
    if (!info->bytes)
        return; /* there are no caches to invalidate */
    Access access;
    memset(&access, 0, offsetof(Access, addresses));
    access.wave = wave;
    access.instr = instr;
    access.flags = info->flags;
    uint64_t offset = (uint64_t)instr->fields.memory.offset;
    switch (info->format) {
    case AMD_FORMAT_SMEM: run_scalar_load(&access); return;
    case AMD_FORMAT_MUBUF: address_buffer(&access); break;
    case AMD_FORMAT_DS:
        access.space = SPACE_LDS;
        if (info->flags & AMD_TWO_ADDRESSES) {
            run_two_addresses(&access);
            return;
        }
        set_addresses(&access, 0, (uint32_t)offset);
        break;
    default:
        offset += read_scalar_source(wave, 2);
        if (info->format == AMD_FORMAT_SCRATCH) {
            access.space = SPACE_SCRATCH;
            check_flat_scratch(wave);
            check_scratch_carry(&access, offset);
        } else if (info->format == AMD_FORMAT_FLAT) {
            access.space = SPACE_FLAT;
        }
        /* On gfx12 the registers of a scratch address are signed. */
        if (access.space == SPACE_SCRATCH && wave->machine->isa.generation == AMD_GFX12)
            set_addresses(&access, 0, (uint32_t)offset);
        else
            set_addresses(&access, offset, 0);
    }
    if (access.space == SPACE_GLOBAL || access.space == SPACE_BUFFER)
        check_helpers(wave);
    transfer(&access, info->flags & AMD_LOAD ? instr->dst : instr->src[1]);
}
