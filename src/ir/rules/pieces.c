/* Pieces: bits of a value, moved and masked in any pattern. Shaders unpack a word, work on its
 * parts and pack them again; where the parts moved together, the word need not come apart at all.
 */
#include "ir/rules/match.h"

#include <stdlib.h>

enum { MAX_CHAIN = 6 };

/* (value >> shift) & mask, where a negative shift goes left. The value has at most 32 bits. */
typedef struct {
    IrRef value;
    int shift;
    uint64_t mask;
} Piece;

static uint64_t shifted(uint64_t bits, int shift)
{
    return shift <= -32 || shift >= 32 ? 0 : shift < 0 ? bits << -shift : bits >> shift;
}

static inline Piece as_piece(const Match *m, const IrInstr *def)
{
    IrRef source = def->src[0];
    uint64_t all = low_mask(def->bits);
    int count = ir_is_constant(def->src[1]) ? (int)count_of(m, def) : -1;
    switch (def->op) {
    case IR_AND: return (Piece){count < 0 ? 0 : source, 0, count < 0 ? 0 : constant_of(m, def)};
    case IR_SHL: return (Piece){count < 0 ? 0 : source, -count, all & shifted(all, -count)};
    case IR_USHR: return (Piece){count < 0 ? 0 : source, count, shifted(all, count)};
    case IR_UBFE:
        if (count < 0 || !ir_is_constant(def->src[2]))
            break;
        return (Piece){source, count, low_mask(ir_value(m->b, def->src[2]) & 31) & all >> count};
    case IR_ZEXT: return (Piece){source, 0, low_mask(ir_bits(m->b, source))};
    case IR_TRUNC: return (Piece){source, 0, all};
    case IR_HIGH_HALF: return (Piece){source, def->bits, all};
    default: break;
    }
    return (Piece){0};
}

static Piece trace(const Match *m, Piece piece)
{
    for (unsigned steps = 0; steps < MAX_CHAIN; steps++) {
        Piece inner = as_piece(m, producer(m->b, piece.value));
        if (!inner.value || ir_bits(m->b, inner.value) > 32)
            break;
        piece = (Piece){inner.value, piece.shift + inner.shift,
                        piece.mask & shifted(inner.mask, piece.shift)};
    }
    return piece;
}

/* A value as it stands `place` bits up in the result. */
static Piece piece_of(const Match *m, IrRef ref, unsigned place)
{
    return trace(m, (Piece){ref, -(int)place, low_mask(ir_bits(m->b, ref)) << place});
}

static bool needs_mask(const Match *m, Piece piece)
{
    return shifted(bounds_of(m, piece.value).possible, piece.shift) & low_mask(m->bits) &
           ~piece.mask;
}

static IrRef build_piece(const Match *m, Piece piece)
{
    IrBuilder *b = m->b;
    if (!piece.mask)
        return constant(m, 0);
    IrRef moved = ir_resize(b, piece.value, max_u32(m->bits, ir_bits(b, piece.value)), false);
    if (piece.shift)
        moved = ir_op_constant(b, piece.shift < 0 ? IR_SHL : IR_USHR, moved, abs(piece.shift));
    moved = ir_resize(b, moved, m->bits, false);
    return needs_mask(m, piece) ? ir_op_constant(b, IR_AND, moved, piece.mask) : moved;
}

/* ubfe(x, 4, 3) << 4  ->  x & 0x70: a chain that one mask or one shift can do */
IrRef rule_piece_in_place(const Match *m)
{
    if (m->bits != 32 || (m->first->op != IR_UBFE && m->first->op != IR_AND))
        return 0;
    Piece piece = trace(m, as_piece(m, m->instr));
    if (piece.value == m->x || ir_bits(m->b, piece.value) != 32 ||
        (piece.shift && needs_mask(m, piece)))
        return 0;
    return build_piece(m, piece);
}

/* (x >> 2 << 4) & 16  ->  (x << 2) & 16 */
IrRef rule_merge_moves(const Match *m)
{
    if (m->bits != 32 || !is_by_constant(m->first, IR_SHL) || !has_one_use(m->first))
        return 0;
    Piece piece = trace(m, as_piece(m, m->instr));
    bool shorter = piece.value != m->first->src[0] && ir_bits(m->b, piece.value) == 32;
    return shorter ? build_piece(m, piece) : 0;
}

/* (x >> 4) & 8 == 0  ->  x & 128 == 0 */
IrRef rule_test_in_place(const Match *m)
{
    const IrInstr *mask = m->first;
    if (!is_by_constant(mask, IR_AND) || mask->bits != 32 || !has_one_use(mask) ||
        !ir_is_value(m->b, m->y, 0))
        return 0;
    Piece piece = piece_of(m, m->x, 0);
    if (!piece.shift || ir_bits(m->b, piece.value) != 32)
        return 0;
    return again(m, ir_op_constant(m->b, IR_AND, piece.value, shifted(piece.mask, -piece.shift)),
                 m->y);
}

/* The two as one piece, if they are parts of one value that moved alike. */
static Piece unite(const Match *m, IrRef low, IrRef high, unsigned place)
{
    Piece first = piece_of(m, low, 0);
    Piece second = piece_of(m, high, place);
    bool alike =
        first.value == second.value && first.shift == second.shift && first.mask && second.mask;
    return (Piece){alike ? first.value : 0, first.shift, first.mask | second.mask};
}

/* join(trunc(x), trunc(x >> 8))  ->  trunc(x)
 * (x & 3) << 4 | (x & 12) << 4  ->  (x & 15) << 4 */
IrRef rule_reunite(const Match *m)
{
    if (m->bits > 32 || m->bits == 1 || !may_build_integers(m, m->bits))
        return 0;
    Piece whole = unite(m, m->x, m->y, m->op == IR_JOIN ? m->bits / 2 : 0);
    if (!whole.value || (whole.shift && needs_mask(m, whole) && !has_one_use(m->first)))
        return 0;
    return build_piece(m, whole);
}

static bool joins_cheaply(const Match *m, IrRef low, IrRef high)
{
    return ir_is_constant(low & high) || unite(m, low, high, m->bits / 2).value;
}

/* join(a | c, b | d)  ->  join(a, b) | join(c, d), where those two come together again */
IrRef rule_join_logic(const Match *m)
{
    const IrInstr *low = m->first;
    const IrInstr *high = m->second;
    if (low->op < IR_AND || low->op > IR_XOR || high->op != low->op || m->bits > 32 ||
        !has_one_use(low) || !has_one_use(high) || !may_build_integers(m, m->bits))
        return 0;
    for (unsigned i = 0; i < 2; i++)
        if (joins_cheaply(m, low->src[0], high->src[i]) &&
            joins_cheaply(m, low->src[1], high->src[!i])) {
            IrRef left = again(m, low->src[0], high->src[i]);
            return ir_op2(m->b, low->op, left, again(m, low->src[1], high->src[!i]));
        }
    return 0;
}
