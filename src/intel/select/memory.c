/* Loads, stores and atomics.
 * A message has an address for each channel, and no offset of its own. */
#include "intel/select/memory.h"

enum { MAX_WORDS = 2 * IR_MAX_COMPONENTS };

static unsigned traits_of(const IrInstr *instr)
{
    bool is_shared = instr->access.space == IR_SPACE_SHARED;
    if (instr->op != IR_LOAD || instr->access.flags & IR_ACCESS_VOLATILE)
        return MIR_HAS_EFFECT | (is_shared ? MIR_WRITES_SHARED : MIR_WRITES_GLOBAL);
    unsigned reads = is_shared ? MIR_READS_SHARED : MIR_READS_GLOBAL;
    return (instr->access.flags & IR_ACCESS_READ_ONLY ? 0 : reads) |
           (is_shared ? MIR_IS_NEAR_LOAD : MIR_IS_FAR_LOAD);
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
        xe_find_address(s, instr, 4 * done, &t);
        send_transfer(s, instr, &t);
    }
}

static void select_load(Selector *s, const IrInstr *instr)
{
    Operand words[MAX_WORDS];
    unsigned count = instr->components << (instr->bits == 64);
    words[0] = no_operand();
    if (!xe_load_uniform(s, instr, words, count))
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
    Operand data[4] = {0};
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
    xe_find_address(s, instr, 0, &t);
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
