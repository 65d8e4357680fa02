/* Finds where components are, and brings them into one operand or one register. */
#include "intel/vec4/selector.h"

Lane vec4_lane(const Vec4Selector *s, IrRef ref, unsigned component)
{
    Lane lane = {0};
    for (const Value *value; ir_id(ref);) {
        value = &s->values[ir_id(ref)];
        component = ir_swizzle(ref, component);
        if (value->storage != IS_VIEW) {
            uint32_t byte = value->at + 4 * component;
            lane.storage = value->storage;
            lane.leader = value->leader;
            lane.at = value->storage == IS_UNIFORM ? byte & ~15U : s->values[value->leader].at;
            lane.channel = value->storage == IS_UNIFORM ? byte / 4 % 4
                                                        : swizzle_at(value->channels, component);
            return lane;
        }
        const IrInstr *view = &s->instrs[ir_id(ref)];
        lane.negate ^= view->op == IR_FNEG && !lane.absolute;
        lane.absolute |= view->op == IR_FABS;
        ref = view->src[view->op == IR_VEC ? component : 0];
        component = view->op == IR_VEC ? 0 : component;
    }
    const IrInstr *pooled = ref ? ir_pooled(s->shader, ref) : NULL;
    if (!pooled || pooled->op == IR_UNDEF)
        return (Lane){0};
    uint32_t bits = pooled->bits == 1 ? -(uint32_t)pooled->constant : (uint32_t)pooled->constant;
    return constant_lane((bits & ~((uint32_t)lane.absolute << 31)) ^ (uint32_t)lane.negate << 31);
}

static unsigned defined_channels(const Lane lanes[4])
{
    unsigned mask = 0;
    for (unsigned channel = 0; channel < 4; channel++)
        mask |= (lanes[channel].storage != IS_UNDEFINED) << channel;
    return mask;
}

/* ---- Immediates ---- */

/* What one instruction can read of some lanes: the channels, and the type that it must write. */
typedef struct {
    Operand operand;
    unsigned mask;
    IntelType type;
} Part;

static Part packed_constants(const Lane lanes[4], unsigned mask, IntelType type)
{
    Part part = {immediate(INTEL_VF, 0), 0, type};
    for (; mask; mask &= mask - 1) {
        const Lane *lane = &lanes[lowest_bit(mask)];
        int code = intel_pack_constant(lane->at,
                                       type == INTEL_F ? POOL_SHORT_FLOATS : POOL_SMALL_INTEGERS);
        if (lane->storage == IS_CONSTANT && code >= 0) {
            part.operand.immediate |= (uint32_t)code << 8 * lowest_bit(mask);
            part.mask |= mask & -mask;
        }
    }
    return part;
}

/* ---- Operands ---- */

static Operand operand_at(Lane lane)
{
    Operand operand = lane.storage == IS_CONSTANT  ? dword(lane.at)
                      : lane.storage == IS_UNIFORM ? uniform_at(lane.at, INTEL_UD)
                                                   : vec4_temporary(lane.at, INTEL_UD);
    operand.negate = lane.negate;
    operand.absolute = lane.absolute;
    operand.type = is_modified(operand) ? INTEL_F : INTEL_UD;
    return operand;
}

/* The channels of `mask` that can be read along with one of them. */
static Part part_with(const Lane lanes[4], unsigned mask, unsigned first)
{
    const Lane *one = &lanes[first];
    Part part = {operand_at(*one), 0, INTEL_UD};
    unsigned swizzle = 0;
    for (unsigned channel = 0, last = one->channel; channel < 4; channel++) {
        const Lane *lane = &lanes[channel];
        if (mask >> channel & 1 && lane->at == one->at && lane->storage == one->storage &&
            lane->negate == one->negate && lane->absolute == one->absolute) {
            part.mask |= 1U << channel;
            last = lane->channel;
        }
        swizzle |= last << 2 * channel;
    }
    part.type = part.operand.type;
    if (one->storage != IS_CONSTANT) {
        part.operand.swizzle = swizzle;
        return part;
    }
    for (unsigned i = 0; i < 2 && part.mask != mask; i++) {
        Part packed = packed_constants(lanes, mask, i ? INTEL_D : INTEL_F);
        part = count_bits(packed.mask) > count_bits(part.mask) ? packed : part;
    }
    return part;
}

/* ---- Gathering ---- */

static unsigned channels_in_place(const Lane lanes[4], MirTemp temp)
{
    unsigned mask = 0;
    for (unsigned channel = 0; channel < 4; channel++) {
        const Lane *lane = &lanes[channel];
        mask |= (lane->storage >= IS_INPUT && lane->at == temp && lane->channel == channel &&
                 !lane->negate && !lane->absolute)
                << channel;
    }
    return mask;
}

/* The lane whose register is best completed, or NULL. An input would have to move anyway. */
static const Lane *find_base(const Lane lanes[4], unsigned wanted)
{
    for (unsigned channel = 0; channel < 4; channel++) {
        const Lane *lane = &lanes[channel];
        unsigned mask = lane->channel == channel ? channels_in_place(lanes, lane->at) : 0;
        if (mask >> channel & 1 && (mask == wanted || lane->storage == IS_COMPUTED))
            return lane;
    }
    return NULL;
}

/* Also gives the leader whose register has become the result, or 0. */
static MirTemp gather(Vec4Selector *s, const Lane lanes[4], IrId *leader)
{
    unsigned left = defined_channels(lanes);
    const Lane *base = find_base(lanes, left);
    MirTemp temp = base ? base->at : 0;
    left &= ~(base ? channels_in_place(lanes, temp) : 0);
    Value *host = base && base->leader ? &s->values[base->leader] : NULL;
    bool grows = host && host->run == s->run && !(host->taken & left);

    /* What moves within the register goes first, while the old temporary still lives. */
    unsigned first = 0;
    while (first < 4 && !(left >> first & 1 && lanes[first].leader && lanes[first].at == temp))
        first++;
    for (; left; first = 4) {
        Part part = part_with(lanes, left, first < 4 ? first : lowest_bit(left));
        vec4_begin(s, 0);
        Operand dst = vec4_define(s, temp, part.mask, part.type);
        vec4_add(s, INTEL_MOV, dst, part.operand, no_operand());
        temp = dst.immediate;
        left &= ~part.mask;
    }
    if (grows)
        host->at = temp;
    *leader = grows ? base->leader : 0;
    return temp;
}

MirTemp vec4_gather(Vec4Selector *s, const Lane lanes[4])
{
    IrId leader;
    return gather(s, lanes, &leader);
}

MirTemp vec4_gather_value(Vec4Selector *s, IrRef ref, unsigned components)
{
    Lane lanes[4] = {0};
    for (unsigned i = 0; i < components; i++)
        lanes[i] = vec4_lane(s, ref, i);
    return vec4_gather(s, lanes);
}

/* Whether the lanes are one operand of this type as they stand. */
static bool are_together(const Lane lanes[4], IntelType type, Operand *operand)
{
    unsigned mask = defined_channels(lanes);
    Part part = mask ? part_with(lanes, mask, lowest_bit(mask)) : (Part){dword(0), 0, INTEL_UD};
    *operand = part.operand;
    operand->type = operand->type == INTEL_VF ? INTEL_VF : type;
    return part.mask == mask && (part.type == INTEL_UD || (part.type == type && type == INTEL_F));
}

Operand vec4_join(Vec4Selector *s, const Lane lanes[4], IntelType type)
{
    Operand operand;
    if (are_together(lanes, type, &operand))
        return operand;
    return vec4_temporary(vec4_gather(s, lanes), type);
}

/* A channel outside the shape reads what the last one in it does. */
static unsigned swizzle_for(const Value *value, IrRef ref, Shape shape)
{
    if (shape.mask == 1 || !shape.components)
        return replicated(swizzle_at(value->channels, ir_swizzle(ref, shape.components & 3)));
    if (shape.mask == INTEL_ALL_CHANNELS && shape.components == INTEL_XYZW &&
        !(ref & IR_REF_SWIZZLE))
        return value->channels;
    unsigned swizzle = 0;
    for (unsigned channel = 0, used = lowest_bit(shape.mask); channel < 4; channel++) {
        used = shape.mask >> channel & 1 ? channel : used;
        unsigned component = ir_swizzle(ref, swizzle_at(shape.components, used));
        swizzle |= swizzle_at(value->channels, component) << 2 * channel;
    }
    return swizzle;
}

Operand vec4_source_in(Vec4Selector *s, IrRef ref, Shape shape, IntelType type)
{
    const Value *value = &s->values[ir_id(ref)];
    bool is_uniform = value->storage == IS_UNIFORM && value->at % 16 == 0;
    if (value->storage == IS_COMPUTED || value->storage == IS_INPUT || is_uniform) {
        Operand operand = is_uniform ? uniform_at(value->at, type)
                                     : vec4_temporary(s->values[value->leader].at, type);
        operand.swizzle = swizzle_for(value, ref, shape);
        return operand;
    }
    Lane lanes[4] = {0};
    for (unsigned left = shape.mask; left; left &= left - 1)
        lanes[lowest_bit(left)] = vec4_lane(s, ref, swizzle_at(shape.components, lowest_bit(left)));
    return vec4_join(s, lanes, type);
}

void vec4_set_temporary(Vec4Selector *s, IrId id, MirTemp temp)
{
    Value *value = &s->values[id];
    value->storage = IS_COMPUTED;
    value->at = temp;
    value->leader = id;
    value->taken = low_mask(s->instrs[id].components);
}

void vec4_select_vector(Vec4Selector *s, const IrInstr *instr)
{
    Lane lanes[4] = {0};
    Operand operand;
    for (unsigned i = 0; i < instr->components; i++)
        lanes[i] = vec4_lane(s, instr->src[i], 0);
    if (are_together(lanes, INTEL_F, &operand))
        return;
    IrId leader;
    vec4_set_temporary(s, s->id, gather(s, lanes, &leader));
    if (leader) {
        s->values[s->id].leader = leader;
        s->values[leader].taken |= low_mask(instr->components);
    }
}
