#include "sim/intel/scoreboard.h"

#include <stdio.h>

int intel_locate(const IntelOperand *operand, unsigned channel, const uint16_t *addresses)
{
    int start = operand->number * INTEL_REGISTER_SIZE;
    if (operand->file == INTEL_INDIRECT) {
        bool by_row = operand->vertical == INTEL_ROW_ADDRESSES;
        start = addresses[operand->number + (by_row ? channel / operand->width : 0)];
    }
    return start + operand->offset + (int)intel_element(operand, channel);
}

/* ---- What an instruction touches ---- */

static void add_registers(Footprint *footprint, unsigned first, unsigned count, uint32_t bytes)
{
    if (footprint->count && count == 1 && footprint->parts[footprint->count - 1].first == first) {
        footprint->parts[footprint->count - 1].bytes |= bytes;
    } else if (count) {
        footprint->parts[footprint->count].first = first;
        footprint->parts[footprint->count].count = count;
        footprint->parts[footprint->count++].bytes = bytes;
    }
}

static void add_element(Footprint *footprint, unsigned start, unsigned size)
{
    add_registers(footprint, start / INTEL_REGISTER_SIZE % 256, 1,
                  (uint32_t)(low_mask(size) << start % INTEL_REGISTER_SIZE));
}

static void add_operand(Footprint *footprint, const IntelInstr *instr, const IntelOperand *operand,
                        Circumstances known)
{
    bool is_indirect = operand->file == INTEL_INDIRECT && known.addresses;
    if (operand->file != INTEL_GRF && !is_indirect)
        return;
    for (unsigned i = 0; i < instr->size; i++)
        if (!is_indirect || known.channels >> i & 1)
            add_element(footprint, intel_locate(operand, i, known.addresses),
                        intel_types[operand->type].size);
}

static void describe(Pending *pending, const IntelInstr *instr, uint32_t place, Circumstances known)
{
    const IntelOperand *dst = &instr->dst, *src = instr->src;
    Footprint *reads = &pending->reads, *writes = &pending->writes;
    pending->instr = instr;
    pending->place = place;
    pending->age = pending->followers = reads->count = writes->count = 0;
    if (intel_is_alu(instr)) {
        for (unsigned i = 0; i < intel_source_count(instr); i++)
            add_operand(reads, instr, &src[i], known);
        add_operand(writes, instr, dst, known);
        if (instr->opcode == INTEL_MATH && instr->function == INTEL_DIVIDE &&
            dst->file == INTEL_GRF)
            add_registers(writes, dst->number + 1, 1, UINT32_MAX);
    } else if (intel_format(instr) == INTEL_FORMAT_SEND) {
        add_registers(reads, src[0].number, known.lengths.first, UINT32_MAX);
        add_registers(reads, src[1].number, known.lengths.second, UINT32_MAX);
        add_registers(writes, dst->number, dst->file == INTEL_GRF ? known.lengths.response : 0,
                      UINT32_MAX);
    } else if (intel_is_branch(instr)) {
        if (src->file == INTEL_GRF)
            add_element(reads, src->number * INTEL_REGISTER_SIZE + src->offset,
                        instr->opcode == INTEL_RET ? 8 : 4);
        if (instr->opcode == INTEL_CALL)
            add_element(writes, dst->number * INTEL_REGISTER_SIZE + dst->offset, 8);
    }
    pending->is_reading = reads->count;
    pending->is_writing = writes->count;
}

/* A register that both have, or -1. */
static int find_overlap(const Footprint *a, const Footprint *b)
{
    for (unsigned i = 0; i < a->count; i++) {
        for (unsigned j = 0; j < b->count; j++) {
            unsigned first = max_u32(a->parts[i].first, b->parts[j].first);
            if (a->parts[i].bytes & b->parts[j].bytes &&
                first < a->parts[i].first + a->parts[i].count + 0U &&
                first < b->parts[j].first + b->parts[j].count + 0U)
                return (int)first;
        }
    }
    return -1;
}

/* ---- The rules ---- */

static bool is_unordered(const IntelInstr *instr)
{
    return intel_has_trait(instr, INTEL_UNORDERED);
}

static bool is_ordered(const IntelInstr *instr)
{
    return !is_unordered(instr) && instr->opcode != INTEL_SYNC;
}

static bool is_finished(const Pending *pending)
{
    return !pending->is_reading && !pending->is_writing;
}

/* The tokens for whose destinations, or for whose sources, an instruction waits. */
static uint32_t awaited_tokens(const IntelInstr *instr, IntelTokenUse use)
{
    uint32_t tokens =
        instr->token_use == use || instr->token_use == INTEL_SET_TOKEN ? 1U << instr->token : 0;
    if (instr->opcode == INTEL_SYNC &&
        instr->function == (use == INTEL_AWAIT_SOURCES ? INTEL_SYNC_READS : INTEL_SYNC_WRITES))
        tokens |= instr->src->file == INTEL_IMMEDIATE ? instr->src->immediate : UINT32_MAX;
    return tokens;
}

static void apply_waits(Pending *earlier, const IntelInstr *instr)
{
    bool finishes;
    if (is_unordered(earlier->instr)) {
        uint32_t own = 1U << earlier->instr->token,
                 written = awaited_tokens(instr, INTEL_AWAIT_DESTINATION);
        finishes = written & own;
        earlier->is_reading &=
            !((written | awaited_tokens(instr, INTEL_AWAIT_SOURCES)) & (own | earlier->followers));
    } else {
        finishes = earlier->age >= PIPELINE_DEPTH ||
                   (instr->distance && instr->distance <= earlier->age + 1);
    }
    if (finishes)
        earlier->is_reading = earlier->is_writing = false;
}

static bool is_clear(const Pending *earlier, bool was_written, const Footprint *later,
                     const char *verb, char *cause)
{
    bool is_busy = was_written ? earlier->is_writing : earlier->is_reading;
    int number =
        is_busy ? find_overlap(was_written ? &earlier->writes : &earlier->reads, later) : -1;
    if (number < 0)
        return true;
    bool has_token = is_unordered(earlier->instr);
    (void)snprintf(
        cause, CAUSE_SIZE,
        "r%d is %s before its wait: the %s at byte %u may still %s it; this needs %c%u%s", number,
        verb, intel_opcodes[earlier->instr->opcode].name, earlier->place,
        was_written ? "write" : "read", has_token ? '$' : '@',
        has_token ? earlier->instr->token : min_u32(earlier->age + 1, INTEL_MAX_DISTANCE),
        !has_token    ? ""
        : was_written ? ".dst"
                      : ".src");
    return false;
}

/* Messages to one unit read their sources in order, and so does math. */
static bool reads_first(const IntelInstr *earlier, const IntelInstr *later)
{
    return is_unordered(earlier) && earlier->opcode == later->opcode &&
           (earlier->opcode == INTEL_MATH || earlier->function == later->function);
}

/* Takes `earlier` past the later instruction. */
static bool pass(Pending *earlier, const Pending *later, char *cause)
{
    if (is_finished(earlier))
        return true;
    apply_waits(earlier, later->instr);
    bool keeps_order = is_ordered(earlier->instr) && is_ordered(later->instr);
    if (!is_clear(earlier, true, &later->reads, "read", cause))
        return false;
    if (!keeps_order && !is_clear(earlier, true, &later->writes, "written", cause))
        return false;
    if (!keeps_order && !reads_first(earlier->instr, later->instr) &&
        !is_clear(earlier, false, &later->writes, "written", cause))
        return false;
    earlier->age += keeps_order;
    earlier->followers |= reads_first(earlier->instr, later->instr) << later->instr->token;
    return true;
}

bool scoreboard_issue(Scoreboard *scoreboard, const IntelInstr *instr, uint32_t place,
                      Circumstances circumstances, char cause[CAUSE_SIZE])
{
    Pending issued;
    describe(&issued, instr, place, circumstances);
    for (unsigned i = 0; i < PIPELINE_DEPTH; i++)
        if (!pass(&scoreboard->ordered[i], &issued, cause))
            return false;
    for (unsigned i = 0; i < INTEL_TOKEN_COUNT; i++)
        if (!pass(&scoreboard->tokens[i], &issued, cause))
            return false;
    if (is_unordered(instr))
        scoreboard->tokens[instr->token] = issued;
    else if (is_ordered(instr))
        scoreboard->ordered[scoreboard->next_ordered++ % PIPELINE_DEPTH] = issued;
    return true;
}

void scoreboard_jump(Scoreboard *scoreboard)
{
    for (unsigned i = 0; i < PIPELINE_DEPTH; i++)
        scoreboard->ordered[i].is_reading = scoreboard->ordered[i].is_writing = false;
}

/* ---- Every path ---- */

typedef struct {
    uint32_t index;
    uint16_t followers;
    uint8_t age;
    bool is_reading;
} Visit;

typedef struct {
    Context *context;
    Pending *instructions;
    uint32_t count, size;
    uint32_t *indices; /* for each 8 bytes of code; `count` where no instruction starts */
    struct Seen {
        uint32_t origin;    /* plus one */
        uint32_t states;    /* a bit for each age, with and without reads */
        uint32_t followers; /* that every visit has had */
    } * seen;
    LIST(Visit) stack;
} Paths;

static void visit(Paths *paths, uint32_t origin, uint32_t place, const Pending *state)
{
    uint32_t index =
        place < paths->size ? paths->indices[place / INTEL_COMPACT_SIZE] : paths->count;
    if (index == paths->count || is_finished(state))
        return;
    struct Seen *seen = &paths->seen[index];
    uint32_t bit = 1U << (2 * min_u32(state->age, PIPELINE_DEPTH) + state->is_reading);
    if (seen->origin != origin + 1)
        *seen = (struct Seen){origin + 1, 0, state->followers};
    if (!(seen->states & bit) || seen->followers & ~state->followers)
        *LIST_ADD(paths->context, paths->stack) =
            (Visit){index, state->followers, state->age, state->is_reading};
    seen->states |= bit;
    seen->followers &= state->followers;
}

/* These are the paths of channels. A jump with none only cuts short what would do nothing. */
static void visit_successors(Paths *paths, uint32_t origin, const Pending *from,
                             const Pending *state)
{
    const IntelInstr *instr = from->instr;
    IntelOpcode opcode = instr->opcode;
    bool always_jumps = !instr->predicate && (opcode == INTEL_JMPI || opcode == INTEL_RET ||
                                              opcode == INTEL_CALL || opcode == INTEL_WHILE);
    if (!always_jumps && !instr->ends_thread)
        visit(paths, origin, from->place + intel_length(instr), state);
    if (!intel_is_branch(instr) || instr->src->file != INTEL_IMMEDIATE || opcode == INTEL_ENDIF ||
        opcode == INTEL_JOIN || !is_unordered(state->instr))
        return;
    uint32_t target =
        from->place +
        instr->src[intel_format(instr) == INTEL_FORMAT_FORK && opcode != INTEL_IF].immediate;
    visit(paths, origin, target + (opcode == INTEL_BREAK ? INTEL_NATIVE_SIZE : 0), state);
}

static bool follow(Paths *paths, uint32_t origin, uint32_t *place, char *cause)
{
    Pending state = paths->instructions[origin];
    visit_successors(paths, origin, &paths->instructions[origin], &state);
    while (paths->stack.count) {
        Visit next = paths->stack.items[--paths->stack.count];
        const Pending *later = &paths->instructions[next.index];
        state.age = next.age;
        state.followers = next.followers;
        state.is_reading = next.is_reading;
        state.is_writing = state.writes.count;
        *place = later->place;
        if (!pass(&state, later, cause))
            return false;
        visit_successors(paths, origin, later, &state);
    }
    return true;
}

bool scoreboard_check_paths(Context *context, const IntelInstr *code, size_t count, uint32_t *place,
                            char cause[CAUSE_SIZE])
{
    Paths paths = {context, NEW_ARRAY(context, Pending, count), count,
                   .indices = NEW_ARRAY(context, uint32_t, 2 * count),
                   .seen = NEW_ZEROED(context, struct Seen, count)};
    for (uint32_t i = 0; i < count; i++) {
        /* Of lengths in registers, the least that they can be is known. */
        IntelLengths lengths = intel_lengths(code[i].indirect_descriptor ? 0 : code[i].descriptor,
                                             code[i].indirect_extended ? 0 : code[i].extended);
        lengths.first = max_u32(lengths.first, 1);
        lengths.second =
            max_u32(lengths.second, code[i].indirect_extended && code[i].src[1].file == INTEL_GRF);
        lengths.response = max_u32(lengths.response, code[i].indirect_descriptor);
        describe(&paths.instructions[i], &code[i], paths.size, (Circumstances){.lengths = lengths});
        for (unsigned at = 0; at < intel_length(&code[i]); at += INTEL_COMPACT_SIZE)
            paths.indices[(paths.size + at) / INTEL_COMPACT_SIZE] = at ? count : i;
        paths.size += intel_length(&code[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!follow(&paths, i, place, cause))
            return false;
    return true;
}
