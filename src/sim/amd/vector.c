/* Runs lane-wise vector instructions, 32 lanes at a time: reads the sources, has the integer or the
 * float unit compute, rounds, and writes. Nothing is written until everything has been read. */
#include <fenv.h>
#include <math.h>

#include "base/float.h"
#include "sim/amd/lanes.h"

enum { HARDWARE_ROUND_TOWARD_ZERO = 3 };

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `i`
#define FOR_ALL(i) for (unsigned i = 0; (i) < LANES; (i)++)

/* A table, because the host may have no vector shift with a count for each element. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const uint32_t lane_bits[LANES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                          FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                          FOUR_BITS(24), FOUR_BITS(28)};

static bool is_wide(AmdType type)
{
    return type == AMD_TYPE_B64 || type == AMD_TYPE_I64 || type == AMD_TYPE_F64;
}

static bool is_real(AmdType type)
{
    return type == AMD_TYPE_F16 || type == AMD_TYPE_F32 || type == AMD_TYPE_F64;
}

/* Unfused multiply-adds, and the f32 transcendentals but sine and cosine, never have denormals. */
static bool flushes(const Lanes *lanes, AmdType type, bool in_results)
{
    AmdOpcode opcode = lanes->operation->opcode;
    if ((opcode >= AMD_V_MAD_F32 && opcode <= AMD_V_MAD_MIXHI_F16) ||
        opcode == AMD_V_MAD_LEGACY_F16)
        return true;
    if (type == AMD_TYPE_F32 && amd_opcodes[opcode].flags & AMD_TRANSCENDENTAL &&
        opcode != AMD_V_SIN_F32 && opcode != AMD_V_COS_F32)
        return true;
    bool classifies = opcode >= AMD_V_CMP_CLASS_F16 && opcode <= AMD_V_CMPX_CLASS_F64;
    return !classifies && !keeps_denormals(lanes->wave, type, in_results);
}

static void flush_doubles(double *reals)
{
    FOR_ALL (i)
        if (fabs(reals[i]) < smallest_normal(AMD_TYPE_F64))
            reals[i] = copysign(0, reals[i]);
}

static uint32_t flushed(uint32_t value, AmdType type)
{
    uint32_t exponent = type == AMD_TYPE_F32 ? 0x7f800000 : 0x7c00;
    return value & exponent ? value : value & 0x80008000 & ~(exponent - 1);
}

/* ---- Sources ---- */

static uint64_t scalar_value(const Lanes *lanes, const Source *source)
{
    bool constant = source->operand == AMD_LITERAL || amd_is_inline(source->operand);
    return constant ? source->constant : read_scalar(lanes->wave, source->operand, source->type);
}

static void read_wide(const Lanes *lanes, const Source *source, Row *restrict row)
{
    if (amd_is_vgpr(source->operand)) {
        const uint32_t *low = vgpr(lanes->wave, source->operand) + lanes->first;
        const uint32_t *high = low + lanes->wave->size;
        FOR_ALL (i)
            row->wide[i] = low[i] | (uint64_t)high[i] << 32;
    } else {
        uint64_t value = scalar_value(lanes, source);
        FOR_ALL (i)
            row->wide[i] = value;
    }
    uint64_t cleared = (uint64_t)source->abs << 63, flipped = (uint64_t)source->neg << 63;
    FOR_ALL (i)
        row->wide[i] = (row->wide[i] & ~cleared) ^ flipped;
    if (source->type == AMD_TYPE_F64 && flushes(lanes, AMD_TYPE_F64, false))
        flush_doubles(row->reals);
}

static const uint32_t *read_words(Lanes *lanes, unsigned index, uint32_t *restrict words)
{
    const Source *source = &lanes->operation->sources[index];
    if (amd_is_vgpr(source->operand)) {
        const uint32_t *row = vgpr(lanes->wave, source->operand) + lanes->first;
        if (index || !(lanes->wave->step->decoded.instrs[0].form & AMD_FORM_DPP))
            return row;
        lanes->active &= apply_dpp(lanes->wave, row - lanes->first, lanes->first, words);
    } else if (source->type == AMD_TYPE_MASK) {
        uint32_t mask = (uint32_t)(scalar_value(lanes, source) >> lanes->first);
        FOR_ALL (i)
            words[i] = (mask & lane_bits[i]) != 0;
    } else {
        uint32_t value = (uint32_t)scalar_value(lanes, source);
        FOR_ALL (i)
            words[i] = value;
    }
    return words;
}

typedef struct {
    unsigned shift, bits;
} Part;

static Part place_of(unsigned part)
{
    part &= AMD_PART_MASK;
    return part < AMD_PART_WORD0   ? (Part){8 * part, 8}
           : part < AMD_PART_WHOLE ? (Part){16 * (part - AMD_PART_WORD0), 16}
                                   : (Part){0, 32};
}

static uint32_t extend(uint32_t word, unsigned bits, unsigned part)
{
    return (uint32_t)(part & AMD_PART_SIGNED ? (uint64_t)sign_extend(word, bits)
                                             : word & low_mask(bits));
}

static void modify_words(const Source *source, const uint32_t *in, uint32_t *restrict out)
{
    unsigned shift = source->high ? 16 : 0, second_shift = source->second_high ? 16 : 0;
    if (amd_type_is_packed(source->type)) {
        uint32_t kept = source->abs ? 0x7fff7fff : UINT32_MAX;
        uint32_t flipped = (uint32_t)source->neg << 15 | (uint32_t)source->second_neg << 31;
        FOR_ALL (i)
            out[i] = (((in[i] >> shift & 0xffff) | in[i] >> second_shift << 16) & kept) ^ flipped;
        return;
    }
    unsigned bits = amd_type_is_16_bit(source->type) ? 16 : 32;
    uint32_t kept = (uint32_t)low_mask(bits - source->abs);
    uint32_t flipped = (uint32_t)source->neg << (bits - 1);
    shift = bits == 16 ? shift : 0;
    FOR_ALL (i)
        out[i] = (in[i] >> shift & kept) ^ flipped;
}

static void widen(const uint32_t *words, AmdType type, bool flush, double *restrict reals)
{
    Row bits;
    uint32_t any_nan = 0;
    FOR_ALL (i) {
        bits.words[i] = flush ? flushed(words[i], type) : words[i];
        any_nan |= (words[i] & INT32_MAX) > 0x7f800000;
    }
    if (type == AMD_TYPE_F16) {
        FOR_ALL (i)
            reals[i] = float_to_double(bits.words[i], 16);
        return;
    }
    float singles[LANES];
    memcpy(singles, bits.words, sizeof singles);
    FOR_ALL (i)
        reals[i] = singles[i];
    for (unsigned i = 0; any_nan && i < LANES; i++)
        if (isnan(reals[i])) /* the host has made a signalling NaN quiet */
            reals[i] = float_to_double(words[i], 32);
}

/* `rows` is room for the stages of one source. */
static const void *read_source(Lanes *lanes, unsigned index, Row rows[2])
{
    const Source *source = &lanes->operation->sources[index];
    AmdType type = source->type;
    if (is_wide(type)) {
        read_wide(lanes, source, rows);
        return rows;
    }
    const uint32_t *words = read_words(lanes, index, rows[0].words);
    if (source->part != AMD_PART_WHOLE) {
        Part place = place_of(source->part);
        FOR_ALL (i)
            rows[0].words[i] = extend(words[i] >> place.shift, place.bits, source->part);
        words = rows[0].words;
    }
    if (source->neg || source->abs || amd_type_is_16_bit(type) || amd_type_is_packed(type)) {
        modify_words(source, words, rows[1].words);
        words = rows[1].words;
    }
    if (!is_real(type))
        return words;
    Row *free_row = &rows[words == rows[0].words];
    widen(words, type, flushes(lanes, type, false), free_row->reals);
    return free_row;
}

/* ---- Float results ---- */

static Rounding rounding_for(const Wave *wave, AmdType type)
{
    uint32_t mode = wave->mode >> (MODE_ROUNDING_SHIFT + (type == AMD_TYPE_F32 ? 0 : 2)) & 3;
    if (mode && mode != HARDWARE_ROUND_TOWARD_ZERO)
        wave_fail(wave, "the simulator does not model rounding toward an infinity");
    return mode ? ROUND_TOWARD_ZERO : ROUND_NEAREST_EVEN;
}

static void apply_output_modifiers(const Lanes *lanes, double *reals)
{
    static const double scales[] = {1, 2, 4, 0.5};
    const Wave *wave = lanes->wave;
    if (lanes->fields.omod) {
        if (wave->mode & MODE_IEEE || keeps_denormals(wave, lanes->operation->type, true))
            wave_fail(wave, "hardware ignores an output modifier with IEEE mode or denormals on");
        FOR_ALL (i)
            reals[i] = reals[i] * scales[lanes->fields.omod] + 0.0; /* it also turns -0 into 0 */
    }
    if (lanes->fields.clamp)
        FOR_ALL (i)
            if (!isnan(reals[i]) || wave->mode & MODE_DX10_CLAMP)
                reals[i] = reals[i] > 1 ? 1 : reals[i] > 0 ? reals[i] : 0;
}

static void narrow(const Lanes *lanes, Rounding rounding, Row *row)
{
    AmdType type = lanes->operation->type;
    bool flush = flushes(lanes, type, true);
    if (type == AMD_TYPE_F64) {
        if (flush)
            flush_doubles(row->reals);
        return;
    }
    uint32_t words[LANES];
    if (type == AMD_TYPE_F32 && rounding == ROUND_NEAREST_EVEN) {
        float singles[LANES];
        FOR_ALL (i)
            singles[i] = (float)row->reals[i];
        memcpy(words, singles, sizeof words);
    } else {
        unsigned bits = type == AMD_TYPE_F32 ? 32 : 16;
        FOR_ALL (i)
            words[i] = (uint32_t)float_from_double(row->reals[i], bits, rounding);
    }
    FOR_ALL (i)
        row->words[i] = flush ? flushed(words[i], type) : words[i];
}

/* Rounding twice does no harm: toward zero it never does, and doubles are over twice as precise
 * as the narrower types. */
static void compute_reals(const Lanes *lanes, Results *results)
{
    Rounding rounding = rounding_for(lanes->wave, lanes->operation->type);
    if (rounding == ROUND_TOWARD_ZERO)
        (void)fesetround(FE_TOWARDZERO);
    compute_floats(lanes, results);
    if (rounding == ROUND_TOWARD_ZERO)
        (void)fesetround(FE_TONEAREST);
    apply_output_modifiers(lanes, results->value.reals);
    narrow(lanes, rounding, &results->value);
}

/* ---- Whole instructions ---- */

/* Returns the lanes that write their results. */
static uint32_t compute(const Wave *wave, const Operation *operation, unsigned first,
                        Results *results)
{
    Row rows[3][2];
    Lanes lanes = {.wave = wave,
                   .operation = operation,
                   .fields = wave->step->decoded.instrs[0].fields.alu,
                   .first = first,
                   .active = wave->step->unit == UNIT_SCALAR_FLOAT
                                 ? 1
                                 : wave->sgprs[AMD_EXEC + first / LANES]};
    if (!lanes.active)
        return 0;
    for (unsigned i = 0; i < operation->source_count; i++)
        lanes.sources[i] = read_source(&lanes, i, rows[i]);
    if (!operation->on_floats)
        compute_integers(&lanes, results);
    else if (is_real(operation->type))
        compute_reals(&lanes, results);
    else
        compute_floats(&lanes, results);
    return lanes.active;
}

static void write_mask(Wave *wave, AmdOperand dst, unsigned half, const uint32_t *flags,
                       uint32_t active)
{
    uint32_t mask = 0;
    if (active)
        FOR_ALL (i)
            mask |= -flags[i] & lane_bits[i];
    if (amd_is_sgpr(dst))
        wave->sgprs[dst + half] = mask & active;
}

/* Writes the `bits` of each active lane. */
static void blend(uint32_t *restrict row, const uint32_t *restrict words, uint32_t bits,
                  uint32_t active)
{
    if ((bits & active) == UINT32_MAX)
        memcpy(row, words, LANES * sizeof *row);
    else
        FOR_ALL (i)
            row[i] ^= (row[i] ^ words[i]) & (active & lane_bits[i] ? bits : 0);
}

static void write_vector(Wave *wave, const Operation *operation, unsigned half, Row *value,
                         uint32_t active)
{
    uint32_t *row = vgpr(wave, operation->dst) + (size_t)half * LANES;
    if (is_wide(operation->type)) {
        uint32_t low[LANES], high[LANES];
        FOR_ALL (i) {
            low[i] = (uint32_t)value->wide[i];
            high[i] = (uint32_t)(value->wide[i] >> 32);
        }
        blend(row, low, UINT32_MAX, active);
        blend(row + wave->size, high, UINT32_MAX, active);
    } else if (operation->part == AMD_PART_WHOLE && !amd_type_is_16_bit(operation->type)) {
        blend(row, value->words, UINT32_MAX, active);
    } else {
        Part place = place_of(operation->part);
        unsigned bits = min_u32(place.bits, amd_type_is_16_bit(operation->type) ? 16 : 32);
        uint32_t written = (uint32_t)low_mask(place.bits) << place.shift;
        FOR_ALL (i)
            value->words[i] = extend(value->words[i], bits, operation->part) << place.shift;
        blend(row, value->words, operation->part & AMD_PART_PRESERVE ? written : UINT32_MAX,
              active);
    }
}

void run_scalar_float(Wave *wave)
{
    const Operation *operation = wave->step->operations;
    Results results = {0};
    compute(wave, operation, 0, &results);
    uint32_t value = results.value.words[0];
    if (operation->type == AMD_TYPE_MASK)
        wave->scc = value;
    else
        write_scalar(wave, operation->dst, 1,
                     amd_type_is_16_bit(operation->type) ? (uint16_t)value : value);
}

void run_vector(Wave *wave)
{
    const Step *step = wave->step;
    unsigned halves = wave->size == MAX_LANES ? 2 : 1, count = step->operation_count * halves;
    Results results[4];
    uint32_t active[4];
    for (unsigned i = 0; i < count; i++)
        active[i] = compute(wave, &step->operations[i / halves], i % halves * LANES, &results[i]);
    for (unsigned i = 0; i < count; i++) {
        const Operation *operation = &step->operations[i / halves];
        if (operation->type == AMD_TYPE_MASK)
            write_mask(wave, operation->dst, i % halves, results[i].value.words, active[i]);
        else if (active[i])
            write_vector(wave, operation, i % halves, &results[i].value, active[i]);
        if (step->info->flags & AMD_HAS_CARRY)
            write_mask(wave, step->decoded.instrs[0].carry, i % halves, results[i].carries,
                       active[i]);
        if (step->info->flags & AMD_WRITES_EXEC) /* on gfx9 `dst` may be another register */
            write_mask(wave, AMD_EXEC, i % halves, results[i].value.words, active[i]);
    }
}
