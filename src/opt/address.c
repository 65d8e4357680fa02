#include "opt/address.h"

#include "ir/known.h"

enum { MAX_DEPTH = 6 };

typedef struct {
    const IrShader *shader;
    Stream *stream;
    unsigned bits; /* of the address */
    uint64_t constant;
    bool too_long;
} Sum;

static const IrInstr *definition(const Sum *sum, IrRef ref)
{
    return ir_definition(sum->shader, &sum->shader->code, ref);
}

static void add_term(Sum *sum, IrRef value, uint32_t scale)
{
    Stream *stream = sum->stream;
    unsigned at = 0;
    while (at < stream->term_count && stream->terms[at].value < value)
        at++;
    if (at < stream->term_count && stream->terms[at].value == value) {
        bool wrapped = __builtin_add_overflow(stream->terms[at].scale, scale, &scale);
        sum->too_long |= wrapped && sum->bits > 32;
        stream->terms[at].scale = scale;
    } else if (stream->term_count == ADDRESS_TERMS) {
        sum->too_long = true;
    } else {
        for (unsigned i = stream->term_count++; i > at; i--)
            stream->terms[i] = stream->terms[i - 1];
        stream->terms[at] = (AddressTerm){value, scale};
    }
}

static void add_value(Sum *sum, IrRef ref, uint64_t scale, unsigned depth);

/* Under an extension, a step comes apart only if it cannot wrap. */
static bool comes_apart(const Sum *sum, const IrInstr *def, uint64_t largest)
{
    return def->bits == sum->bits || largest <= low_mask(def->bits);
}

static bool add_product(Sum *sum, const IrInstr *def, uint64_t scale, unsigned depth)
{
    if (!ir_is_constant(def->src[1]))
        return false;
    uint64_t factor = definition(sum, def->src[1])->constant;
    if (def->op == IR_SHL)
        factor = (uint64_t)1 << (factor & (def->bits - 1U));
    if (factor > UINT32_MAX || (sum->bits > 32 && scale * factor > UINT32_MAX) ||
        !comes_apart(sum, def, factor * ir_known_of(definition(sum, def->src[0])).max))
        return false;
    add_value(sum, def->src[0], (uint32_t)(scale * factor), depth);
    return true;
}

static bool add_parts(Sum *sum, const IrInstr *def, uint64_t scale, unsigned depth)
{
    if (def->op == IR_SHL || def->op == IR_IMUL)
        return add_product(sum, def, scale, depth);
    if (def->op == IR_ZEXT) {
        add_value(sum, def->src[0], scale, depth);
        return true;
    }
    if (def->op != IR_IADD && def->op != IR_OR && def->op != IR_ISUB)
        return false;
    IrKnown x = ir_known_of(definition(sum, def->src[0]));
    IrKnown y = ir_known_of(definition(sum, def->src[1]));
    bool is_sum = def->op == IR_OR     ? def->bits <= 32 && !(x.possible & y.possible)
                  : def->op == IR_ISUB ? def->bits == 32 && sum->bits == 32
                                       : comes_apart(sum, def, (uint64_t)x.max + y.max);
    if (is_sum) {
        add_value(sum, def->src[0], scale, depth);
        add_value(sum, def->src[1], def->op == IR_ISUB ? (uint32_t)-scale : scale, depth);
    }
    return is_sum;
}

static void add_value(Sum *sum, IrRef ref, uint64_t scale, unsigned depth)
{
    const IrInstr *def = definition(sum, ref);
    if (ir_is_constant(ref))
        sum->constant += scale * def->constant;
    else if (!depth || def->components > 1 || !add_parts(sum, def, scale, depth - 1))
        add_term(sum, ref, (uint32_t)scale);
}

int64_t opt_split_address(const IrShader *shader, const IrInstr *access, Stream *stream)
{
    Sum sum;
    for (unsigned depth = MAX_DEPTH;; depth /= 2) {
        *stream = (Stream){
            .object = access->src[1], .space = access->access.space, .flags = access->access.flags};
        sum = (Sum){shader, stream, stream->space == IR_SPACE_GLOBAL ? 64 : 32,
                    access->access.offset, false};
        add_value(&sum, access->src[0], 1, depth);
        if (!sum.too_long)
            break;
    }
    unsigned zeros = 4;
    for (unsigned i = 0; i < stream->term_count; i++) {
        uint64_t possible = ir_known_of(definition(&sum, stream->terms[i].value)).possible;
        zeros = min_u32(zeros, lowest_bit(possible | 16) + lowest_bit(stream->terms[i].scale | 16));
    }
    stream->align = 1 << zeros;
    return sign_extend(sum.constant, sum.bits);
}
