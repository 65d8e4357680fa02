/* One LDS instruction can reach two places at any small distance from one address. The IR can only
 * merge neighbours, so a word that was just loaded or stored is paired here with an earlier one. */
#include "amd/select/selector.h"

enum { REACH = 24, OFFSET_LIMIT = 256, WORD = 4, WIDE_STRIDE = 64 * WORD };

static uint32_t offset_of(const MirInstr *instr)
{
    return (uint32_t)(AmdFields){.all = instr->fields}.memory.offset;
}

static MirOperand *address_of(const Selector *s, const MirInstr *instr)
{
    return mir_operands(s->mir, instr) + instr->def_count;
}

/* The unit in which both offsets fit their fields, or 0. */
static unsigned common_unit(uint32_t a, uint32_t b)
{
    for (unsigned unit = WORD; unit <= WIDE_STRIDE && a != b; unit *= WIDE_STRIDE / WORD)
        if ((a | b) % unit == 0 && max_u32(a, b) / unit < OFFSET_LIMIT)
            return unit;
    return 0;
}

/* A load moves up past other loads, and a store down past nothing that touches LDS. */
static MirInstr *find_partner(const Selector *s, MirInstr *last)
{
    unsigned barriers = MIR_IS_FENCE | MIR_WRITES_SHARED | (last->def_count ? 0 : MIR_READS_SHARED);
    MirInstr *first = s->mir->instrs.items + LIST_LAST(s->mir->blocks).first;
    for (MirInstr *instr = last; instr-- > first && last - instr <= REACH;) {
        if (instr->opcode == last->opcode && instr->traits == last->traits &&
            address_of(s, instr)->value == address_of(s, last)->value &&
            common_unit(offset_of(instr), offset_of(last)))
            return instr;
        if (instr->traits & barriers)
            break;
    }
    return NULL;
}

void pair_lds_word(Selector *s)
{
    MirInstr *last = &LIST_LAST(s->mir->instrs);
    MirInstr *earlier = find_partner(s, last);
    if (!earlier)
        return;
    bool loads = last->def_count;
    unsigned unit = common_unit(offset_of(earlier), offset_of(last)) == WORD ? WORD : WIDE_STRIDE;
    const MirOperand *own = mir_operands(s->mir, last);
    const MirOperand *other = mir_operands(s->mir, earlier);
    MirOperand operands[3] = {other[0], loads ? own[0] : other[1], own[1]};
    operands[0].size += loads;
    operands[1].size -= loads;
    s->mir->temps.items[address_of(s, last)->value].uses--;

    MirInstr pair = *last;
    pair.opcode = loads ? (unit == WORD ? AMD_DS_LOAD_2ADDR_B32 : AMD_DS_LOAD_2ADDR_STRIDE64_B32)
                        : (unit == WORD ? AMD_DS_STORE_2ADDR_B32 : AMD_DS_STORE_2ADDR_STRIDE64_B32);
    pair.fields = (AmdFields){.memory.offset = (int32_t)(offset_of(earlier) / unit |
                                                         offset_of(last) / unit << 8)}
                      .all;
    pair.def_count *= 2;
    pair.operand_count = COUNT_OF(operands);
    s->mir->operands.count = pair.first_operand + COUNT_OF(operands);
    memcpy(mir_operands(s->mir, &pair), operands, sizeof operands);
    /* The one that is left over has no result and no effect, and so is dead. */
    *(loads ? last : earlier) = (MirInstr){.opcode = AMD_PSEUDO_NOTHING};
    *(loads ? earlier : last) = pair;
    s->shader->switches->fired[SWITCH_LDS_PAIRS]++;
}
