/* The order of parallel copies,
 * and that the allocation checker finds each fault that is planted. */
#include "codegen/allocator.h"
#include "sim/tools.h"

enum { REGISTERS = 4, SLOTS = 6, PLACES = REGISTERS + SLOTS, VALUES = 7 };

static Context context;
static Switches switches;
static Mir mir;

static int release(void **state)
{
    (void)state;
    context_release(&context);
    return 0;
}

/* ---- Parallel copies ---- */

static MirPlace place_at(unsigned index)
{
    return index < REGISTERS ? index : slot_of(1 + index - REGISTERS);
}

/* A permutation, in which a few moves then take another source. */
static unsigned random_moves(MirMove moves[PLACES])
{
    unsigned sources[PLACES] = {0};
    for (unsigned i = 0; i < PLACES; i++) {
        unsigned other = random_word() % (i + 1);
        sources[i] = sources[other];
        sources[other] = i;
    }
    unsigned count = 0;
    for (unsigned i = 0; i < PLACES; i++) {
        unsigned source = random_word() % 8 ? sources[i] : random_word() % PLACES;
        if (source != i)
            moves[count++] = (MirMove){.to = place_at(i), .from = place_at(source)};
    }
    return count;
}

static void copies_act_at_once(void **state)
{
    (void)state;
    unsigned swaps = 0;
    unsigned cycles_through_memory = 0;
    for (unsigned trial = 0; trial < 2000; trial++) {
        context_reset(&context);
        mir_begin(&mir, &context, &switches, 16);
        mir_new_temps(&mir, SLOTS);
        Allocator a = {.mir = &mir, .graph = &mir.graphs[MIR_VECTOR]};
        MirMove moves[PLACES];
        unsigned count = random_moves(moves);
        MirPlace holds[MIR_MAX_REGISTERS + SLOTS + 2];
        MirPlace expected[COUNT_OF(holds)];
        for (unsigned place = 0; place < COUNT_OF(holds); place++)
            holds[place] = expected[place] = place;
        for (unsigned i = 0; i < count; i++)
            expected[moves[i].to] = moves[i].from;

        sequence_moves(&a, moves, count);
        for (uint32_t i = 0; i < a.graph->edge_moves.count; i++) {
            MirMove move = a.graph->edge_moves.items[i];
            MirPlace old = holds[move.to];
            holds[move.to] = holds[move.from];
            if (move.swaps) {
                assert_true(move.to < REGISTERS && move.from < REGISTERS);
                holds[move.from] = old;
                swaps++;
            }
        }
        assert_memory_equal(holds, expected, sizeof holds - sizeof *holds); /* but for the spare */
        cycles_through_memory += a.spare != 0;
    }
    assert_true(swaps > 0 && cycles_through_memory > 0);
}

/* ---- The checker ---- */

static MirRegisterFile registers;

static void add_use(const MirTemp *temps, unsigned size)
{
    MirOperand members[2];
    for (unsigned i = 0; i < size; i++)
        members[i] = (MirOperand){.value = temps[i], .kind = MIR_VECTOR};
    mir_add_use(&mir, mir_add_instr(&mir, 0, MIR_HAS_EFFECT), members, size);
}

static void add_edges(uint32_t waiting[MIR_FILE_COUNT], const MirTemp *sources, unsigned count)
{
    mir_add_edge(&mir, MIR_SCALAR, &waiting[MIR_SCALAR], NULL, 0);
    mir_add_edge(&mir, MIR_VECTOR, &waiting[MIR_VECTOR], sources, count);
}

static void join(const uint32_t waiting[MIR_FILE_COUNT], MirTemp *joined, unsigned count)
{
    mir_join(&mir, MIR_SCALAR, waiting[MIR_SCALAR], NULL, 0);
    mir_join(&mir, MIR_VECTOR, waiting[MIR_VECTOR], joined, count);
}

/* A loop that rotates more values than there are registers. A constant lives through it. */
static MirTemp allocate_loop(void)
{
    context_reset(&context);
    mir_begin(&mir, &context, &switches, 64);
    MirTemp values[VALUES + 1];
    for (unsigned i = 0; i <= VALUES; i++)
        values[i] = mir_add_def(&mir, mir_add_instr(&mir, 0, 0), MIR_VECTOR, 1)->value;
    MirTemp constant = values[VALUES];
    mir.temps.items[constant].is_constant = true;

    uint32_t entry[MIR_FILE_COUNT] = {0};
    uint32_t leave[MIR_FILE_COUNT] = {0};
    uint32_t stay[MIR_FILE_COUNT] = {0};
    add_edges(entry, values, VALUES);
    mir_add_block(&mir);
    mir_begin_loop(&mir);
    join(entry, values, VALUES);
    for (unsigned i = 0; i + 1 < VALUES; i++)
        add_use(values + i, 2);
    add_edges(leave, NULL, 0);
    add_edges(stay, NULL, 0);
    mir_add_block(&mir);
    join(stay, NULL, 0);
    values[VALUES] = values[0];
    mir_repeat_loop(&mir, MIR_SCALAR, NULL);
    mir_repeat_loop(&mir, MIR_VECTOR, values + 1);
    mir_end_loop(&mir);
    mir_add_block(&mir);
    join(leave, NULL, 0);
    add_use(values, 1);
    add_use(&constant, 1);
    mir_finish(&mir);

    registers = (MirRegisterFile){
        .usable = set_below(REGISTERS), .limit = REGISTERS, .step = REGISTERS, .max_align = 2};
    mir_find_liveness(&mir);
    mir_allocate(&mir, MIR_VECTOR, &registers);
    return constant;
}

static const char *complaint(void)
{
    if (setjmp(context.escape))
        return context.message;
    mir_check_allocation(&mir, MIR_VECTOR, &registers);
    return "none";
}

static void a_constant_takes_no_slot(void **state)
{
    (void)state;
    MirTemp constant = allocate_loop();
    const MirGraph *graph = &mir.graphs[MIR_VECTOR];
    assert_string_equal(complaint(), "none");
    assert_true(graph->spills > 0);
    assert_int_equal(mir.temps.items[constant].slot, 0);
    assert_int_equal(LIST_LAST(graph->moves).from, slot_of(constant));
}

static void each_wrong_use_is_found(void **state)
{
    (void)state;
    allocate_loop();
    for (const MirInstr *instr = mir.instrs.items; instr <= &LIST_LAST(mir.instrs); instr++)
        for (unsigned i = instr->def_count; i < instr->operand_count; i++) {
            MirOperand *use = mir_operands(&mir, instr) + i;
            use->reg ^= 1;
            assert_contains(complaint(), instr->operand_count == 1 ? "another value" : "a tuple");
            use->reg ^= 1;
        }
}

static void a_wrong_move_on_the_back_edge_is_found(void **state)
{
    (void)state;
    allocate_loop();
    MirGraph *graph = &mir.graphs[MIR_VECTOR];
    const MirEdge *back = &graph->edges.items[mir_node(&mir, MIR_VECTOR, 1)->first_in];
    assert_true(back->from > back->to && back->end_move > back->first_move);
    for (uint32_t i = back->first_move; i < back->end_move; i++) {
        MirMove *move = &graph->edge_moves.items[i];
        MirPlace from = move->from;
        move->from = move->to;
        assert_contains(complaint(), "a phi finds another value");
        move->from = from;
    }
}

static void a_shared_slot_is_found(void **state)
{
    (void)state;
    allocate_loop();
    for (uint32_t i = 0; i < mir.temps.count; i++)
        mir.temps.items[i].slot = mir.temps.items[i].slot != 0;
    assert_contains(complaint(), "another value");
}

static void a_reserved_register_is_found(void **state)
{
    (void)state;
    allocate_loop();
    set_remove(&registers.usable, 1);
    assert_contains(complaint(), "a reserved register");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_act_at_once),
        cmocka_unit_test(a_constant_takes_no_slot),
        cmocka_unit_test(each_wrong_use_is_found),
        cmocka_unit_test(a_wrong_move_on_the_back_edge_is_found),
        cmocka_unit_test(a_shared_slot_is_found),
        cmocka_unit_test(a_reserved_register_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
