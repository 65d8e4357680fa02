/* Takes an access's address apart into what the instructions of its path can add up. */
#include "amd/select/memory.h"

#include "ir/known.h"

static void set_base(Place *place, const Unit base[2])
{
    memcpy(place->base, base, 2 * sizeof *base);
    place->base_size = 2;
}

/* A uniform address plus a 32-bit one is what the global instructions take best. */
static void find_global_place(Selector *s, IrRef address, Place *place)
{
    const IrInstr *sum = made_by(s, address, IR_IADD);
    place->address = get(s, address);
    Source base = place->address;
    for (unsigned i = 0; i < 2 && sum && in_vgprs(place->address); i++) {
        base = get(s, sum->src[i]);
        Source rest = get(s, sum->src[1 - i]);
        if (!in_vgprs(base) && is_constant(rest.hi) && !rest.hi.value) {
            set_base(place, (Unit[]){base.lo, base.hi});
            place->address = from_unit(rest.lo);
            return;
        }
    }
    if (!in_vgprs(place->address)) {
        set_base(place, (Unit[]){base.lo, base.hi});
        place->address = constant(0);
    }
}

Place find_place(Selector *s, const IrInstr *instr)
{
    Place place = {.path = VIA_GLOBAL,
                   .offset = instr->access.offset,
                   .address_max = ir_known_of(definition(s, instr->src[0])).max};
    if (instr->access.space == IR_SPACE_GLOBAL) {
        find_global_place(s, instr->src[0], &place);
        return place;
    }
    place.address = get(s, instr->src[0]);
    switch (instr->access.space) {
    case IR_SPACE_BUFFER:
        get_descriptor(s, instr->src[1], place.base);
        place.path = s->shader->unchecked_buffers ? VIA_GLOBAL : VIA_BUFFER;
        place.base_size = s->shader->unchecked_buffers ? 2 : 4;
        /* Without checks, the IR only splits off offsets whose sum does not wrap. */
        place.address_max = s->shader->unchecked_buffers ? 0 : place.address_max;
        break;
    case IR_SPACE_SHARED: place.path = VIA_LDS; break;
    case IR_SPACE_PRIVATE:
        place.path = VIA_SCRATCH;
        place.offset += s->private_offsets[constant_value(s, instr->src[1])];
        break;
    case IR_SPACE_PUSH:
        place.offset += s->program->arguments.push;
        set_base(&place, s->arguments);
        break;
    default: set_base(&place, s->constant_data); break;
    }
    if (is_constant(place.address.lo)) {
        place.offset += place.address.lo.value;
        place.address = constant(0);
        place.address_max = 0;
    }
    return place;
}

/* Moves into the address what the offset field cannot hold. Neighbours round alike, and so share
 * the sum. Only buffer and LDS addresses wrap in hardware as they do in the IR. */
static uint32_t excess_offset(const Place *place, uint32_t limit, bool wraps)
{
    bool safe = wraps || (uint64_t)place->address_max + place->offset <= INT32_MAX;
    return safe ? place->offset & -limit : place->offset;
}

static void fit_global_offset(Selector *s, Place *place, uint32_t limit)
{
    uint32_t excess = place->offset & -limit;
    place->offset -= excess;
    if (!excess)
        return;
    Source address = place->base_size ? from_units(place->base, 2) : place->address;
    RecentAddress *far = &s->far_address;
    if (!is_recent(s, far->instr) || far->excess != excess ||
        !same_unit(far->address.lo, address.lo) || !same_unit(far->address.hi, address.hi))
        *far = (RecentAddress){address, add_64(s, false, address, constant(excess)), excess, 0};
    far->instr = s->mir->instrs.count;
    if (place->base_size)
        set_base(place, (Unit[]){far->sum.lo, far->sum.hi});
    else
        place->address = far->sum;
}

void fit_offset(Selector *s, const IrInstr *instr, Place *place, MirFile file, uint32_t limit)
{
    if (instr->access.space == IR_SPACE_GLOBAL) {
        fit_global_offset(s, place, limit);
        return;
    }
    bool wraps = file == MIR_VECTOR && (place->path == VIA_BUFFER || place->path == VIA_LDS);
    uint32_t excess = excess_offset(place, limit, wraps);
    place->offset -= excess;
    if (excess)
        place->address = from_unit(add_in_file(s, file, place->address.lo, excess));
}
