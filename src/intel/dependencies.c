/* Tells each instruction what to wait for (SWSB), in one forward walk.
 *
 * Ordered instructions are found by their distance, and every branch waits for them all, so no
 * distance crosses a label. Sends and math take the tokens in turn. What the tokens hold goes along
 * each forward branch to its label, and a loop waits for its own before it repeats.
 *
 * A fused thread may skip an instruction whose channels are all off, and its wait with it. So under
 * control flow, a wait for what ignores the mask stands on an instruction that does too.
 */
#include "intel/operands.h"

typedef unsigned __int128 Registers;

typedef struct {
    Registers read[INTEL_TOKEN_COUNT], written[INTEL_TOKEN_COUNT];
    Registers any_read, any_written; /* may have more than the tokens do */
    uint32_t busy;                   /* this and the rest have a bit for each token */
    uint32_t unmasked, addressed;    /* the last: it may still read a0 */
} Tokens;

typedef struct {
    Tokens *arriving;
    uint32_t turn; /* of a loop's header: the tokens that were set before it */
} Label;

/* A cell is a register, or one dword of the scalars, which are used apart. */
typedef struct {
    uint8_t first_register, end_register;
    uint16_t first, end; /* cells */
} Footprint;

typedef struct {
    IntelProgram *program;
    IntelInstrList out;
    const IntelInstr *at, *uncopied; /* those in between have yet to go to `out` */
    Tokens tokens;
    Label *labels;
    uint32_t turn;
    uint32_t now; /* counts ordered instructions */
    bool has_branched, follows_control;
    Registers shared; /* by the channels */
    struct {
        uint32_t written, touched;
    } * cells;
} Walk;

/* ---- What an instruction touches ---- */

static Registers run_of(unsigned first, unsigned count)
{
    return (((Registers)1 << count) - 1) << first;
}

static Registers registers_of(const Footprint *footprint)
{
    return run_of(footprint->first_register, footprint->end_register - footprint->first_register);
}

static inline Footprint footprint_at(const Walk *w, unsigned byte, unsigned size)
{
    const IntelProgram *program = w->program;
    unsigned first = byte / INTEL_REGISTER_SIZE;
    unsigned end = divide_up(byte + size, INTEL_REGISTER_SIZE);
    if (first < program->first_scalar || first >= program->first_vector)
        return (Footprint){first, end, first, end};
    byte += 4 * INTEL_REGISTER_COUNT - program->first_scalar * INTEL_REGISTER_SIZE;
    return (Footprint){first, end, byte / 4, divide_up(byte + size, 4)};
}

/* What an instruction reads, and then what it writes. */
typedef struct {
    Footprint reads[3], writes;
    unsigned read_count;
} Access;

static inline Footprint footprint_of(const Walk *w, const IntelInstr *instr,
                                     const IntelOperand *operand)
{
    unsigned reach = operand->vertical == operand->width * operand->horizontal || !operand->width
                         ? (instr->size - 1U) * operand->horizontal * type_size(operand->type)
                         : intel_element(operand, instr->size - 1);
    return footprint_at(w, operand->number * INTEL_REGISTER_SIZE + operand->offset,
                        reach + type_size(operand->type));
}

/* Nothing writes the uniform values of the payload. An indirect source is one, or in staging. */
static inline void find_operands(const Walk *w, const IntelInstr *instr, Access *access)
{
    const IntelProgram *program = w->program;
#pragma GCC unroll 3
    for (const IntelOperand *source = instr->src; source < instr->src + 3; source++) {
        if (source->file == INTEL_GRF && (source->number >= program->lasting_registers ||
                                          source->vertical || source->horizontal))
            access->reads[access->read_count++] = footprint_of(w, instr, source);
        else if (source->file == INTEL_INDIRECT)
            access->reads[access->read_count++] =
                footprint_at(w, program->payload_registers * INTEL_REGISTER_SIZE,
                             program->staging_registers * INTEL_REGISTER_SIZE);
    }
    access->writes =
        instr->dst.file == INTEL_GRF ? footprint_of(w, instr, &instr->dst) : (Footprint){0};
}

static Footprint payload_at(const Walk *w, const IntelOperand *operand, unsigned length)
{
    return footprint_at(w, operand->number * INTEL_REGISTER_SIZE, length * INTEL_REGISTER_SIZE);
}

/* A descriptor in a0 still has its lengths in the instruction. */
static void find_payloads(const Walk *w, const IntelInstr *send, Access *access)
{
    IntelLengths lengths = intel_lengths(send->descriptor, send->extended);
    *access = (Access){
        {payload_at(w, &send->src[0], lengths.first), payload_at(w, &send->src[1], lengths.second)},
        payload_at(w, &send->dst, lengths.response),
        2};
}

static bool is_control(const IntelOperand *operand)
{
    return intel_is_arf(operand, INTEL_CONTROL) || intel_is_arf(operand, INTEL_CHANNEL_ENABLE) ||
           intel_is_arf(operand, INTEL_STATE);
}

/* Whatever set a0 stands just before. */
static bool reads_address(const IntelInstr *instr)
{
    return instr->indirect_descriptor || instr->indirect_extended ||
           instr->src->file == INTEL_INDIRECT || intel_is_arf(instr->src, INTEL_ADDRESS);
}

/* ---- Distances ---- */

static inline unsigned find_distance(Walk *w, const Access *access, bool is_ordered)
{
    enum { PIPELINE_DEPTH = 10 };
    uint32_t latest = 0;
    uint32_t time = w->now + 1;
    for (const Footprint *read = access->reads; read < access->reads + access->read_count; read++) {
        for (unsigned cell = read->first; cell < read->end; cell++) {
            latest = max_u32(latest, w->cells[cell].written);
            w->cells[cell].touched = is_ordered ? time : w->cells[cell].touched;
        }
    }
    for (unsigned cell = access->writes.first; cell < access->writes.end; cell++) {
        if (is_ordered)
            w->cells[cell].written = w->cells[cell].touched = time;
        else
            latest = max_u32(latest, w->cells[cell].touched);
    }
    w->now += is_ordered;
    return latest && time - latest <= PIPELINE_DEPTH ? min_u32(time - latest, INTEL_MAX_DISTANCE)
                                                     : 0;
}

/* ---- Tokens ---- */

static void release(Tokens *tokens, unsigned token, IntelTokenUse use)
{
    tokens->read[token] = 0;
    tokens->addressed &= ~(1U << token);
    if (use != INTEL_AWAIT_SOURCES)
        tokens->written[token] = 0;
    if (!tokens->written[token])
        tokens->busy &= ~(1U << token);
}

static void catch_up(Walk *w)
{
    uint32_t count = w->at - w->uncopied;
    LIST_RESERVE(w->program->context, w->out, count);
    while (w->uncopied < w->at)
        w->out.items[w->out.count++] = *w->uncopied++;
}

static void add_sync(Walk *w, unsigned token, IntelTokenUse use)
{
    catch_up(w);
    *LIST_ADD(w->program->context, w->out) = (IntelInstr){.opcode = INTEL_SYNC,
                                                          .size = 1,
                                                          .no_mask = true,
                                                          .token = token,
                                                          .token_use = use,
                                                          .dst = discarded(INTEL_UB),
                                                          .src = {null_source()}};
    release(&w->tokens, token, use);
}

static bool could_skip_wait(const Walk *w, const IntelInstr *instr, unsigned token)
{
    return w->has_branched && !instr->no_mask && w->tokens.unmasked >> token & 1;
}

/* An ordered instruction holds one wait itself, but beside a distance only one for a result. */
static void await_tokens(Walk *w, IntelInstr *instr, Registers read, Registers written,
                         bool has_room)
{
    Tokens *tokens = &w->tokens;
    uint32_t addressed = intel_is_arf(&instr->dst, INTEL_ADDRESS) ? tokens->addressed : 0;
    if (!(tokens->any_written & (read | written)) && !(tokens->any_read & written) && !addressed)
        return;
    tokens->any_read = tokens->any_written = 0;
    for (uint32_t left = tokens->busy; left; left &= left - 1) {
        unsigned token = lowest_bit(left);
        IntelTokenUse use = tokens->written[token] & (read | written) ? INTEL_AWAIT_DESTINATION
                            : tokens->read[token] & written || addressed >> token & 1
                                ? INTEL_AWAIT_SOURCES
                                : INTEL_NO_TOKEN;
        if (use && has_room && !instr->token_use && !could_skip_wait(w, instr, token) &&
            (use == INTEL_AWAIT_DESTINATION || !instr->distance)) {
            instr->token = token;
            instr->token_use = use;
            release(tokens, token, use);
        } else if (use) {
            add_sync(w, token, use);
        }
        tokens->any_read |= tokens->read[token];
        tokens->any_written |= tokens->written[token];
    }
}

/* Setting a token waits for its last user. */
static void set_token(Walk *w, IntelInstr *instr, Registers read, Registers written)
{
    Tokens *tokens = &w->tokens;
    unsigned token = w->turn++ % INTEL_TOKEN_COUNT;
    uint32_t bit = 1U << token;
    if (tokens->busy & bit && could_skip_wait(w, instr, token))
        add_sync(w, token, INTEL_AWAIT_DESTINATION);
    instr->token = token;
    instr->token_use = INTEL_SET_TOKEN;
    tokens->any_read |= tokens->read[token] = read;
    tokens->any_written |= tokens->written[token] = written;
    tokens->busy |= bit;
    bool is_unmasked = instr->no_mask || (read | written) & w->shared || reads_address(instr);
    tokens->unmasked = (tokens->unmasked & ~bit) | (is_unmasked ? bit : 0);
    tokens->addressed = (tokens->addressed & ~bit) | (reads_address(instr) ? bit : 0);
}

/* ---- Control flow ---- */

static void merge(Tokens *into, const Tokens *from)
{
    for (uint32_t left = from->busy; left; left &= left - 1) {
        into->read[lowest_bit(left)] |= from->read[lowest_bit(left)];
        into->written[lowest_bit(left)] |= from->written[lowest_bit(left)];
    }
    into->any_read |= from->any_read;
    into->any_written |= from->any_written;
    into->busy |= from->busy;
    into->unmasked |= from->unmasked & from->busy;
    into->addressed |= from->addressed;
}

static void send_to(Walk *w, uint32_t label)
{
    Tokens **arriving = &w->labels[label].arriving;
    if (!label || !w->tokens.busy)
        return;
    *arriving = *arriving ? *arriving : NEW_ZEROED(w->program->context, Tokens, 1);
    merge(*arriving, &w->tokens);
}

static void settle(Walk *w, const Label *header)
{
    for (uint32_t turn = w->turn - min_u32(w->turn - header->turn, INTEL_TOKEN_COUNT);
         turn < w->turn; turn++) {
        unsigned token = turn % INTEL_TOKEN_COUNT;
        if (w->tokens.busy >> token & 1)
            add_sync(w, token,
                     w->tokens.written[token] ? INTEL_AWAIT_DESTINATION : INTEL_AWAIT_SOURCES);
    }
}

static void pass_branch(Walk *w, IntelInstr *branch)
{
    branch->distance = 1;
    w->now++;
    w->has_branched = true;
    send_to(w, branch->src[0].immediate);
    send_to(w, branch->src[1].immediate);
}

/* ---- The walk ---- */

static void pass_instr(Walk *w, IntelInstr *instr)
{
    bool is_await = instr->opcode == INTEL_PSEUDO_AWAIT;
    bool is_unordered = !is_await && intel_has_trait(instr, INTEL_UNORDERED);
    bool is_ordered = !is_await && !is_unordered && instr->opcode != INTEL_SYNC;
    Access access;
    access.read_count = 0;
    if (is_unordered && instr->opcode != INTEL_MATH)
        find_payloads(w, instr, &access);
    else
        find_operands(w, instr, &access);
    instr->distance = find_distance(w, &access, is_ordered);
    if (w->follows_control || is_control(instr->src) || reads_address(instr))
        instr->distance = 1;
    w->follows_control = is_control(&instr->dst) || (w->follows_control && !is_ordered);
    if (!w->tokens.busy && !is_unordered)
        return;
    Registers read = 0;
    Registers written = registers_of(&access.writes);
    for (unsigned i = 0; i < access.read_count; i++)
        read |= registers_of(&access.reads[i]);
    await_tokens(w, instr, read, written, is_ordered);
    if (is_unordered && !instr->ends_thread)
        set_token(w, instr, read, written);
}

void xe_add_dependencies(IntelProgram *program)
{
    Context *context = program->context;
    Walk w = {.program = program,
              .uncopied = program->instrs.items,
              .labels = NEW_ZEROED(context, Label, program->label_count + 1),
              .shared = run_of(program->payload_registers,
                               program->first_vector - program->payload_registers)};
    w.cells = arena_allocate_zeroed(
        context, sizeof *w.cells * (INTEL_REGISTER_COUNT + round_up(program->scalar_registers, 8)));
    LIST_RESERVE(context, w.out, program->instrs.count + program->instrs.count / 4);
    for (IntelInstr *instr = program->instrs.items, *end = instr + program->instrs.count;
         instr < end; instr++) {
        w.at = instr;
        if (instr->opcode == INTEL_PSEUDO_LABEL) {
            Label *label = &w.labels[instr->src->immediate];
            label->turn = w.turn;
            if (label->arriving)
                merge(&w.tokens, label->arriving);
        } else if (instr->opcode == INTEL_PSEUDO_SETTLE) {
            settle(&w, &w.labels[instr->src->immediate]);
        } else if (instr->opcode != INTEL_PSEUDO_AWAIT && intel_is_branch(instr)) {
            pass_branch(&w, instr);
        } else {
            pass_instr(&w, instr);
        }
        if (instr->opcode == INTEL_PSEUDO_SETTLE || instr->opcode == INTEL_PSEUDO_AWAIT) {
            catch_up(&w);
            w.uncopied++;
        }
    }
    if (w.uncopied == program->instrs.items && !w.out.count)
        return;
    w.at++;
    catch_up(&w);
    program->instrs = w.out;
}
