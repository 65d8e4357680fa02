/* Loads, stores and atomics. A message has an address for each channel, and no offset of its own.
 */
#include "intel/select/selector.h"

#include "intel/graphics.h"

enum { MOST_WORDS = 4, MAX_WORDS = 2 * IR_MAX_COMPONENTS };

/* The operands of one message, for all the channels. */
typedef struct {
    IntelMessage message;
    Operand address[2]; /* the second: the upper word of one with 64 bits */
    Operand addends[2]; /* if given, added to those words on their way into the payload */
    Operand *data, *results;
    unsigned data_count, result_count;
} Transfer;

static bool is_wide(const IrInstr *instr)
{
    return instr->access.space == IR_SPACE_GLOBAL || instr->access.space == IR_SPACE_CONSTANT;
}

static unsigned traits_of(const IrInstr *instr)
{
    bool is_shared = instr->access.space == IR_SPACE_SHARED;
    if (instr->op != IR_LOAD || instr->access.flags & IR_ACCESS_VOLATILE)
        return MIR_HAS_EFFECT | (is_shared ? MIR_WRITES_SHARED : MIR_WRITES_GLOBAL);
    unsigned reads = is_shared ? MIR_READS_SHARED : MIR_READS_GLOBAL;
    return (instr->access.flags & IR_ACCESS_READ_ONLY ? 0 : reads) |
           (is_shared ? MIR_IS_NEAR_LOAD : MIR_IS_FAR_LOAD);
}

/* ---- Addresses ---- */

static void add_wide(Selector *s, Transfer *t, Operand addend)
{
    Operand carry;
    if (is_immediate(addend)) {
        carry = xe_compare(s, INTEL_GE, t->address[0], negated(addend));
        t->addends[0] = addend;
    } else {
        t->address[0] = xe_alu2(s, INTEL_ADD, INTEL_UD, t->address[0], addend);
        carry = xe_compare(s, INTEL_LT, t->address[0], addend);
    }
    t->addends[1] = negated(retyped(carry, INTEL_D));
}

/* Takes over the sums that only this address needs. */
static void absorb_sums(Selector *s, Transfer *t, IrRef address)
{
    const IrInstr *join = only_use_of(s, address, IR_JOIN);
    for (unsigned i = 0; join && i < 2; i++) {
        const IrInstr *sum = only_use_of(s, join->src[i], IR_IADD);
        if (!sum || only_use_of(s, sum->src[0], IR_IMUL) || only_use_of(s, sum->src[1], IR_IMUL))
            continue;
        Operand terms[2] = {xe_get_addend(s, sum->src[0]), xe_get_addend(s, sum->src[1])};
        if (type_size(terms[0].type) == 4 && type_size(terms[1].type) > 1) {
            t->address[i] = terms[0];
            t->addends[i] = terms[1];
        }
    }
}

static void find_wide_address(Selector *s, const IrInstr *instr, uint32_t offset, Transfer *t)
{
    Operand addend = dword(offset);
    if (instr->access.space == IR_SPACE_GLOBAL) {
        xe_get_words(s, instr->src[0], 1, t->address);
    } else {
        for (unsigned i = 0; i < 2; i++)
            t->address[i] =
                xe_copy(s, MIR_SCALAR, (Operand){INTEL_RELOCATION, INTEL_UD, .number = i});
        Operand index = xe_get(s, instr->src[0]);
        addend = is_immediate(index) ? dword(index.immediate + offset)
                 : offset            ? xe_alu2(s, INTEL_ADD, INTEL_UD, index, addend)
                                     : index;
    }
    if (!is_immediate(addend) || addend.immediate)
        add_wide(s, t, addend);
    else if (instr->access.space == IR_SPACE_GLOBAL)
        absorb_sums(s, t, instr->src[0]);
    for (unsigned i = 0; i < 2; i++)
        if (is_given(t->addends[i]))
            t->address[i] = retyped(xe_in_register(s, t->address[i]), INTEL_D);
}

/* The channels' dwords are interleaved. The address of a dword counts dwords. */
static Operand private_address(Selector *s, const IrInstr *instr, uint32_t offset)
{
    offset +=
        s->private_offsets[constant_value(s, instr->src[1])] + s->program->private_start / s->width;
    Operand place = xe_get_integer(s, instr->src[0], INTEL_UD);
    Operand scale = immediate(INTEL_UW, instr->bits >= 32 ? s->width / 4 : s->width);
    if (instr->bits >= 32 && is_immediate(place))
        return xe_add_in_vector(s, xe_lane_ids(), (place.immediate + offset) * (s->width / 4));
    if (instr->bits >= 32) {
        Value *value = &s->values[ir_id(instr->src[0])];
        if (!value->interleaved || value->interleaved_at != s->run_start) {
            value->interleaved =
                xe_alu3(s, INTEL_MAD, INTEL_UD, xe_lane_ids(), place, scale).immediate;
            value->interleaved_at = s->run_start;
        }
        return xe_add_in_vector(s, temporary(MIR_VECTOR, value->interleaved, INTEL_UD),
                                offset * (s->width / 4));
    }
    place = xe_alu2(s, INTEL_ADD, INTEL_UD, place, dword(offset));
    Operand within =
        xe_alu3(s, INTEL_MAD, INTEL_UD, xe_alu2(s, INTEL_AND, INTEL_UD, place, dword(3)),
                xe_lane_ids(), immediate(INTEL_UW, 4));
    return xe_alu3(s, INTEL_MAD, INTEL_UD, within,
                   xe_alu2(s, INTEL_AND, INTEL_UD, place, dword(~3U)), scale);
}

static void find_address(Selector *s, const IrInstr *instr, uint32_t offset, Transfer *t)
{
    Operand *address = t->address;
    offset += instr->access.offset;
    if (is_wide(instr))
        find_wide_address(s, instr, offset, t);
    else if (instr->access.space == IR_SPACE_PRIVATE)
        address[0] = private_address(s, instr, offset);
    else if (offset)
        address[0] = xe_add_in_vector(s, xe_get_integer(s, instr->src[0], INTEL_D), offset);
    else
        address[0] = xe_in_vector(s, xe_get(s, instr->src[0]));
}

/* ---- Messages ---- */

/* Lays pairs of words out as 64-bit elements, eight channels at a time: no operand spans more. */
static void interleave(Selector *s, uint32_t start, const Operand words[2], unsigned first,
                       bool reads)
{
    for (unsigned i = 0; i < 2; i++) {
        Operand row = row_at(start + 4 * i, INTEL_UD, 2);
        Operand word = retyped(words[i], INTEL_UD);
        xe_once(xe_add(s, INTEL_MOV, reads ? word : row, reads ? row : word, no_operand(),
                       no_operand()),
                8, first);
    }
}

static void stage_address(Selector *s, uint32_t start, const Transfer *t, unsigned first)
{
    for (unsigned i = 0; i < 2; i++) {
        IntelOpcode opcode = is_given(t->addends[i]) ? INTEL_ADD : INTEL_MOV;
        Operand row = row_at(start + 4 * i, t->address[i].type, 2);
        xe_once(xe_add(s, opcode, row, t->address[i], t->addends[i], no_operand()), 8, first);
    }
}

static void guard_writes(Selector *s, const IrInstr *instr, IntelTemplate *send)
{
    if (instr->op != IR_LOAD && instr->access.space != IR_SPACE_PRIVATE)
        set_guard(&send->instr, s->writers);
}

static Operand open_transfer(Selector *s, const IrInstr *instr, Transfer *t, unsigned flags)
{
    xe_begin(s, traits_of(instr));
    Operand response =
        t->result_count ? xe_define(s, MIR_VECTOR, t->result_count, flags, INTEL_UD) : no_operand();
    for (unsigned i = 0; i < t->result_count; i++)
        t->results[i] = temporary(MIR_VECTOR, response.immediate + i, INTEL_UD);
    return response;
}

/* These take eight channels, so a temporary's half is not where the next operand must be. */
static void send_wide_atomic(Selector *s, const IrInstr *instr, Transfer *t)
{
    unsigned words = instr->bits / 32;
    t->message.lanes = 8;
    IntelInstr message = xe_message(s, t->message);
    Operand response = open_transfer(s, instr, t, MIR_EARLY);
    uint32_t addresses = xe_staging(s, 2);
    uint32_t data = xe_staging(s, max_u32(t->data_count, words));
    for (unsigned first = 0; first < s->width; first += 8) {
        stage_address(s, addresses, t, first);
        for (unsigned i = 0; i < t->data_count; i += words) {
            uint32_t start = data + i * INTEL_REGISTER_SIZE;
            if (words == 2)
                interleave(s, start, t->data + i, first, false);
            else
                xe_once(xe_add(s, INTEL_MOV, row_at(start, INTEL_UD, 1), t->data[i], no_operand(),
                               no_operand()),
                        8, first);
        }
        Operand staged = element_at(data, INTEL_UD);
        IntelTemplate *send =
            xe_add_send(s, &message, words == 2 && t->result_count ? staged : response,
                        element_at(addresses, INTEL_UD), t->data_count ? staged : no_operand());
        xe_once(send, 8, first);
        guard_writes(s, instr, send);
        if (t->result_count == 2)
            interleave(s, data, t->results, first, true);
    }
}

static void send_transfer(Selector *s, const IrInstr *instr, Transfer *t)
{
    IrSpace space = instr->access.space;
    if (is_wide(instr) && instr->op > IR_STORE) {
        send_wide_atomic(s, instr, t);
        return;
    }
    Operand operands[1 + MOST_WORDS] = {t->address[0]};
    for (unsigned i = 0; i < t->data_count; i++)
        operands[1 + i] = xe_in_vector(s, t->data[i]);
    Surface surface = space == IR_SPACE_BUFFER ? xe_find_surface(s, instr->src[1]) : (Surface){0};
    t->message.lanes = s->piece;
    t->message.has_header = space == IR_SPACE_PRIVATE;
    t->message.surface = space == IR_SPACE_SHARED    ? INTEL_SHARED_MEMORY
                         : space == IR_SPACE_PRIVATE ? INTEL_INCOHERENT
                                                     : 0;
    IntelInstr message = xe_message(s, t->message);

    Operand response = open_transfer(s, instr, t, 0);
    Operand first;
    unsigned rest = space != IR_SPACE_PRIVATE;
    if (is_wide(instr)) {
        uint32_t start = xe_staging(s, s->width / 4);
        for (unsigned channel = 0; channel < s->width; channel += 8)
            stage_address(s, start + 8 * channel, t, channel);
        first = row_at(start, INTEL_UD, 2);
    } else {
        first = rest ? xe_use_tuple(s, operands, 1) : prepared(INTEL_SCRATCH_HEADER, 0, INTEL_UD);
    }
    unsigned count = 1 + t->data_count - rest;
    Operand second = count ? xe_use_tuple(s, operands + rest, count) : no_operand();
    if (space == IR_SPACE_BUFFER)
        xe_set_surface(s, &message, surface);
    guard_writes(s, instr, xe_add_send(s, &message, response, first, second));
}

/* ---- Loads and stores ---- */

static IntelMessage transfer_message(const IrInstr *instr, unsigned count)
{
    unsigned stores = instr->op == IR_STORE;
    if (instr->bits < 32 || instr->access.align < 4)
        return (IntelMessage){(is_wide(instr) ? INTEL_A64_BYTE_READ : INTEL_BYTE_READ) + stores,
                              .size = instr->bits / 8, .count = 1};
    if (instr->access.space == IR_SPACE_PRIVATE)
        return (IntelMessage){INTEL_DWORD_READ + stores, .size = 4, .count = 1};
    return (IntelMessage){(is_wide(instr) ? INTEL_A64_UNTYPED_READ : INTEL_UNTYPED_READ) + stores,
                          .size = 4, .count = 4, .components = low_mask(count)};
}

static void transfer_words(Selector *s, const IrInstr *instr, Operand *words, unsigned count)
{
    unsigned most = instr->access.space == IR_SPACE_PRIVATE ? 1 : MOST_WORDS;
    for (unsigned done = 0; done < count; done += most) {
        unsigned part = min_u32(count - done, most);
        Transfer t = {transfer_message(instr, part), .data = words + done, .results = words + done};
        *(instr->op == IR_STORE ? &t.data_count : &t.result_count) = part;
        find_address(s, instr, 4 * done, &t);
        send_transfer(s, instr, &t);
    }
}

/* Reads 4, 8 or 16 dwords into scalars. The header is built where the answer will go. */
static void read_block(Selector *s, const IrInstr *instr, unsigned first, unsigned count,
                       Operand *words)
{
    Operand address = xe_get(s, instr->src[0]);
    Operand offset = dword(instr->access.offset + 4 * first);
    Surface surface = xe_find_surface(s, instr->src[1]);
    IntelInstr message =
        xe_message(s, (IntelMessage){INTEL_UNALIGNED_CONSTANT_READ, 1, 16, .count = count / 4});
    xe_begin(s, MIR_IS_FAR_LOAD);
    Operand block = xe_define(s, MIR_SCALAR, max_u32(count, 8), 0, INTEL_UD);
    for (unsigned i = 0; i < count; i++)
        words[first + i] = temporary(MIR_SCALAR, block.immediate + i, INTEL_UD);
    xe_set_surface(s, &message, surface);
    if (is_immediate(address))
        xe_add_unmasked(s, 1, INTEL_MOV, words[first + 2],
                        dword(address.immediate + offset.immediate), no_operand());
    else
        xe_add_unmasked(s, 1, INTEL_ADD, words[first + 2], address, offset);
    xe_add_unmasked_send(s, &message, xe_guard_unmasked_send(s), block, block);
}

static bool suits_blocks(const Selector *s, const IrInstr *instr, unsigned count)
{
    return instr->access.space == IR_SPACE_BUFFER && instr->access.flags == IR_ACCESS_READ_ONLY &&
           count >= MOST_WORDS && !s->wants_vector && !is_per_channel(xe_get(s, instr->src[0]));
}

/* No block reaches past the last word, which may be the buffer's: a short one steps back instead.
 */
static void read_blocks(Selector *s, const IrInstr *instr, Operand *words, unsigned count)
{
    for (unsigned done = 0, part; done < count; done += part) {
        part = min_u32(2U << highest_bit(max_u32(count - done, MOST_WORDS) - 1), 16);
        part = part > count ? part / 2 : part;
        read_block(s, instr, min_u32(done, count - part), part, words);
    }
}

static IntelType element_type(const IrInstr *load)
{
    return load->bits >= 32 ? INTEL_UD : load->bits == 16 ? INTEL_UW : INTEL_UB;
}

static void read_push_constants(Selector *s, const IrInstr *instr, Operand *words, unsigned count)
{
    IntelType type = element_type(instr);
    Operand address = xe_get(s, instr->src[0]);
    uint32_t size = s->program->arguments.pushed;
    uint32_t offset = instr->access.offset;
    if (!is_immediate(address) && (offset >= size || offset % type_size(type))) {
        address = xe_alu2(s, INTEL_ADD, INTEL_UD, address, dword(offset));
        offset = 0;
    }
    for (unsigned i = 0; i < count; i++, offset += 4) {
        if (!is_immediate(address))
            words[i] = xe_read_indirect(s, s->push_start + offset, address, size - 1, type);
        else if (address.immediate + offset >= size)
            words[i] = dword(0);
        else
            words[i] = element_at(s->push_start + address.immediate + offset, type);
    }
}

static void select_load(Selector *s, const IrInstr *instr)
{
    Operand words[MAX_WORDS];
    unsigned count = instr->components << (instr->bits == 64);
    int32_t pushed = intel_find_pushed(s->program, instr);
    if (instr->access.space == IR_SPACE_PUSH)
        read_push_constants(s, instr, words, count);
    else if (pushed != INTEL_NOT_PUSHED)
        for (unsigned i = 0; i < count; i++)
            words[i] = element_at(s->push_start + (uint32_t)pushed + 4 * i, element_type(instr));
    else if (suits_blocks(s, instr, count))
        read_blocks(s, instr, words, count);
    else
        transfer_words(s, instr, words, count);
    if (type_size(words->type) < 4)
        xe_set_view(s, *words);
    else
        xe_set_words(s, s->id, words);
}

/* ---- Atomics ---- */

static IntelAtomic atomic_of(const IrInstr *instr, Operand operand)
{
    if (instr->op == IR_COMPARE_SWAP)
        return INTEL_ATOMIC_COMPARE_EXCHANGE;
    bool is_known = is_immediate(operand) && instr->bits == 32;
    return intel_atomic_operation(instr->access.atomic, is_known ? operand.immediate : 0);
}

static void select_atomic(Selector *s, const IrInstr *instr)
{
    Operand data[4];
    Operand results[2];
    Transfer t = {.data = data, .results = results};
    for (unsigned source = instr->source_count; source-- > 2;)
        t.data_count += xe_get_words(s, instr->src[source], 1, data + t.data_count);
    IntelAtomic atomic = atomic_of(instr, data[0]);
    bool is_float = instr->op == IR_ATOMIC && ir_op_is(instr->access.atomic, IR_IS_FLOAT);
    if (atomic == INTEL_ATOMIC_INCREMENT || atomic == INTEL_ATOMIC_DECREMENT)
        t.data_count = 0;
    t.result_count = s->uses[s->id] > 1 ? instr->bits / 32 : 0;
    t.message = (IntelMessage){(is_wide(instr) ? INTEL_A64_ATOMIC : INTEL_ATOMIC) + is_float,
                               .size = instr->bits / 8, .count = 1, .atomic = atomic,
                               .responds = t.result_count};
    find_address(s, instr, 0, &t);
    send_transfer(s, instr, &t);
    if (t.result_count)
        xe_set_words(s, s->id, results);
}

/* Level Zero makes a surface as long as its allocation, so a compute shader is told the sizes. */
static Operand buffer_size(Selector *s, IrRef handle)
{
    Surface surface = xe_find_surface(s, handle);
    Operand slot = surface.index;
    if (s->shader->stage != LATHE_STAGE_COMPUTE || is_given(surface.in_heap))
        return xe_query_buffer_size(s, surface);
    if (is_immediate(slot))
        return element_at(s->sizes_start + 4 * slot.immediate, INTEL_UD);
    return xe_read_indirect(s, s->sizes_start, xe_alu2(s, INTEL_SHL, INTEL_UD, slot, dword(2)),
                            4 * (s->shader->slot_count - 1), INTEL_UD);
}

void xe_select_memory(Selector *s, const IrInstr *instr)
{
    Operand words[MAX_WORDS];
    switch (instr->op) {
    case IR_LOAD: select_load(s, instr); break;
    case IR_STORE:
        transfer_words(s, instr, words, xe_get_words(s, instr->src[2], instr->components, words));
        break;
    case IR_BUFFER_SIZE: xe_set(s, buffer_size(s, instr->src[0])); break;
    default: select_atomic(s, instr);
    }
}
