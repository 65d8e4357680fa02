#include "sim/intel/scoreboard.h"

#include <stdio.h>

static Pending begin(const Access *access)
{
    return (Pending){*access, .is_reading = access->reads.touched,
                     .is_writing = access->writes.touched};
}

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
    if (is_unordered(earlier->access.instr)) {
        uint32_t own = 1U << earlier->access.instr->token,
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
        is_busy
            ? find_overlap(was_written ? &earlier->access.writes : &earlier->access.reads, later)
            : -1;
    if (number < 0)
        return true;
    bool has_token = is_unordered(earlier->access.instr);
    (void)snprintf(
        cause, CAUSE_SIZE,
        "r%d is %s before its wait: the %s at byte %u may still %s it; this needs %c%u%s", number,
        verb, intel_opcodes[earlier->access.instr->opcode].name, earlier->access.place,
        was_written ? "write" : "read", has_token ? '$' : '@',
        has_token ? earlier->access.instr->token : min_u32(earlier->age + 1, INTEL_MAX_DISTANCE),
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

static bool check_order(const Pending *earlier, const Access *later, char *cause)
{
    if (!is_clear(earlier, true, &later->reads, "read", cause))
        return false;
    if (is_ordered(earlier->access.instr) && is_ordered(later->instr))
        return true;
    return is_clear(earlier, true, &later->writes, "written", cause) &&
           (reads_first(earlier->access.instr, later->instr) ||
            is_clear(earlier, false, &later->writes, "written", cause));
}

/* Takes `earlier` past the later instruction. */
static bool pass(Pending *earlier, const Access *later, char *cause)
{
    const Access *own = &earlier->access;
    apply_waits(earlier, later->instr);
    RegisterBits shared = (own->writes.touched & later->reads.touched) |
                          ((own->writes.touched | own->reads.touched) & later->writes.touched);
    if (shared && !is_finished(earlier) && !check_order(earlier, later, cause))
        return false;
    earlier->age += is_ordered(own->instr) && is_ordered(later->instr);
    earlier->followers |= reads_first(own->instr, later->instr) << later->instr->token;
    return true;
}

static bool complain(char *cause, RegisterBits registers, const char *complaint)
{
    (void)snprintf(cause, CAUSE_SIZE, "r%u %s", first_register(registers), complaint);
    return false;
}

/* A register stays locked after NoDDClr, until a write with NoDDChk alone. */
static bool issue_on_haswell(Scoreboard *scoreboard, const Access *access, char *cause)
{
    const IntelInstr *instr = access->instr;
    RegisterBits written = access->writes.touched;
    RegisterBits awaited = access->reads.touched | (instr->no_dependency_check ? 0 : written);
    if (awaited & scoreboard->uncleared)
        return complain(cause, awaited & scoreboard->uncleared,
                        "is still locked by a write with NoDDClr, so the thread would hang");
    scoreboard->in_flight &= ~awaited;
    if (written & scoreboard->in_flight)
        return complain(cause, written & scoreboard->in_flight,
                        "is written with NoDDChk while a send or math may still write it");
    scoreboard->in_flight |= is_unordered(instr) ? written : 0;
    scoreboard->uncleared &= ~written;
    scoreboard->uncleared |= instr->no_dependency_clear ? written : 0;
    return true;
}

__attribute__((flatten)) bool scoreboard_issue(Scoreboard *scoreboard, const Access *access,
                                               char cause[CAUSE_SIZE])
{
    const IntelInstr *instr = access->instr;
    if (instr->generation == INTEL_HASWELL)
        return issue_on_haswell(scoreboard, access, cause);
    for (uint32_t left = scoreboard->unfinished; left; left &= left - 1) {
        Pending *earlier = &scoreboard->pending[lowest_bit(left)];
        if (!pass(earlier, access, cause))
            return false;
        if (is_finished(earlier))
            scoreboard->unfinished ^= left & -left;
    }
    if (instr->opcode == INTEL_SYNC)
        return true;
    unsigned index = is_unordered(instr) ? PIPELINE_DEPTH + (unsigned)instr->token
                                         : scoreboard->next_ordered++ % PIPELINE_DEPTH;
    scoreboard->pending[index] = begin(access);
    scoreboard->unfinished |= 1U << index;
    return true;
}

void scoreboard_jump(Scoreboard *scoreboard)
{
    scoreboard->unfinished &= ~(uint32_t)low_mask(PIPELINE_DEPTH);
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
    Access *instructions;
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
static void visit_successors(Paths *paths, uint32_t origin, const Access *from,
                             const Pending *state)
{
    const IntelInstr *instr = from->instr;
    IntelOpcode opcode = instr->opcode;
    bool always_jumps = !instr->predicate && (opcode == INTEL_JMPI || opcode == INTEL_RET ||
                                              opcode == INTEL_CALL || opcode == INTEL_WHILE);
    if (!always_jumps && !instr->ends_thread)
        visit(paths, origin, from->place + intel_length(instr), state);
    if (!intel_is_branch(instr) || instr->src->file != INTEL_IMMEDIATE || opcode == INTEL_ENDIF ||
        opcode == INTEL_JOIN || !is_unordered(state->access.instr))
        return;
    uint32_t target =
        from->place +
        instr->src[intel_format(instr) == INTEL_FORMAT_FORK && opcode != INTEL_IF].immediate;
    visit(paths, origin, target + (opcode == INTEL_BREAK ? INTEL_NATIVE_SIZE : 0), state);
}

static bool follow(Paths *paths, uint32_t origin, uint32_t *place, char *cause)
{
    Pending state = begin(&paths->instructions[origin]);
    visit_successors(paths, origin, &paths->instructions[origin], &state);
    while (paths->stack.count) {
        Visit next = paths->stack.items[--paths->stack.count];
        const Access *later = &paths->instructions[next.index];
        state.age = next.age;
        state.followers = next.followers;
        state.is_reading = next.is_reading;
        state.is_writing = state.access.writes.touched;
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
    Paths paths = {context, NEW_ARRAY(context, Access, count), count,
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
        paths.instructions[i] =
            describe_access(&code[i], paths.size, (Circumstances){.lengths = lengths});
        for (unsigned at = 0; at < intel_length(&code[i]); at += INTEL_COMPACT_SIZE)
            paths.indices[(paths.size + at) / INTEL_COMPACT_SIZE] = at ? count : i;
        paths.size += intel_length(&code[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!follow(&paths, i, place, cause))
            return false;
    return true;
}
