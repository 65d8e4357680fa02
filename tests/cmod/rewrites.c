/* Lifts each case to machine IR, runs `cmod` on it, and compares both the text and the results. */
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"
#include "intel/bundle.h"
#include "intel/lower.h"
#include "intel/zebin.h"
#include "lathe/simulator.h"
#include "sim/iga.h"

enum { FIRST_TEMPORARY = 10, TEMPORARIES = 10, INPUTS_END = 7 };

static const uint32_t edges[] = {
    0,          1,          4,          0xffffffff, 0x7fffffff, 0x80000000, 0x10000,    0x3f800000,
    0xbf800000, 0x3f000000, 0x40400000, 0x7f800000, 0xff800000, 0x00800000, 0x00800001, 0xc0400000};
enum { LANES = COUNT_OF(edges) * COUNT_OF(edges) };

typedef struct {
    uint32_t words[LANES][4];
} Buffer;

static const char before_case[] =
    "shl r6:d r1.0<8;8,1>:uw 4:d; send.dc1 r2 r6 null 0x0 0x02406000 {$0}; mov r23:d 0:d;"
    "(W) mov (1|M0) f0.0:ud 0x00A5003C:ud;";
static const char after_case[] =
    "; mov r20:d r10:d; (f0.0) sel r21:d r4:d 0:d; (f0.1) sel r22:d r4:d 0:d;"
    "send.dc1 null r6 r20 0x100 0x02026000 {$0}; (W) mov r127:d r0:d;"
    "(W) send.ts null r127 null 0x0 0x02000010 {EOT}";

/* Fills in what the cases leave unsaid. */
static File assemble(const char *code)
{
    write_file(NAME ".in", "%s%s%s\n", before_case, code, after_case);
    run_tool("sed -E 's/; */\\n/g; s/<([0-9]+)\\n/<\\1;/g' " NAME ".in | sed -E '"
             "/\\|M0/!s/^((\\([^)]*\\) )?[a-z0-9.]+) /\\1 (8|M0) /;"
             "s/(r[0-9]+|null|f0\\.0)(:[a-z]+)(.*)/\\1<1>\\2\\3/;"
             "s/(r[0-9]+):/\\1<8;8,1>:/g' >" NAME ".full && printf '\\0' >>" NAME ".full");
    File text = read_file(NAME ".full");
    File code_file = iga_assemble((const char *)text.bytes);
    free(text.bytes);
    return code_file;
}

typedef struct {
    Context context;
    Switches switches;
    IrShader shader;
    IntelProgram program;
    MirTemp temps[TEMPORARIES];
    uint16_t registers[TEMPORARIES + 1]; /* by temporary */
} Kernel;

static bool is_lifted(const IntelOperand *operand)
{
    return operand->file == INTEL_GRF && operand->number - (unsigned)FIRST_TEMPORARY < TEMPORARIES;
}

static void lift(Kernel *k, IntelInstr instr)
{
    IntelProgram *program = &k->program;
    bool writes_flag =
        (instr.condition && instr.opcode != INTEL_SEL) || intel_is_arf(&instr.dst, INTEL_FLAG);
    intel_begin_bundle(program, (writes_flag ? MIR_WRITES_FLAG : 0) |
                                    (instr.predicate ? MIR_READS_FLAG : 0));
    instr.distance = instr.token = instr.token_use = 0;
    if (is_lifted(&instr.dst)) {
        unsigned number = instr.dst.number;
        instr.dst = intel_define(program, MIR_VECTOR, 1, 0, instr.dst.type);
        k->temps[number - FIRST_TEMPORARY] = instr.dst.immediate;
        k->registers[instr.dst.immediate] = number;
    }
    for (IntelOperand *source = instr.src; source < instr.src + 3; source++) {
        if (!is_lifted(source))
            continue;
        Operand lifted =
            temporary(MIR_VECTOR, k->temps[source->number - FIRST_TEMPORARY], source->type);
        lifted.negate = source->negate;
        lifted.absolute = source->absolute;
        *source = lifted;
    }
    IntelTemplate *template = intel_add_template(program, instr.opcode);
    template->instr = instr;
    intel_bind(program, &template->instr.dst, 1);
    intel_bind(program, template->instr.src, 3);
}

/* Each temporary goes back to the register that it came from. */
static void finish(Kernel *k)
{
    IntelProgram *program = &k->program;
    Mir *mir = &program->mir;
    for (uint32_t i = 0; i < mir->operands.count; i++)
        mir->operands.items[i].reg = k->registers[mir->operands.items[i].value];
    xe_add_prologue(program);
    for (uint32_t i = 0; i < mir->instrs.count; i++)
        intel_issue_bundle(program, &mir->instrs.items[i]);
    xe_add_dependencies(program);
    intel_assemble(program);
}

static Kernel *build(const CmodCase *c, const char *code, Switch disabled)
{
    static IrBinding binding = {.count = 1, .kind = LATHE_BINDING_BUFFER};
    static IrTarget target = {.has_surfaces = true};
    Kernel *k = calloc(1, sizeof *k);
    if (!k)
        abort();
    if (setjmp(k->context.escape))
        fail_msg("%s", k->context.message);
    k->shader = (IrShader){&k->context,
                           &target,
                           .name = "main",
                           .workgroup_size = {LANES, 1, 1},
                           .bindings = {&binding, 1, 1},
                           .slot_count = 1};
    k->program =
        (IntelProgram){&k->context,
                       &k->shader,
                       .width = 8,
                       .validate = true,
                       .arguments = intel_lay_out_arguments(&k->shader),
                       .compute.local_id_axes = 1,
                       .lasting_registers = INPUTS_END,
                       .control_bits = c->keeps_denormals ? INTEL_KEEP_FLOAT_DENORMALS : 0};
    mir_begin(&k->program.mir, &k->context, &k->switches, 0);
    File file = assemble(code);
    for (size_t place = 0, length; place < file.size; place += length) {
        IntelInstr instr;
        length = intel_decode(file.bytes + place, file.size - place, &instr);
        assert_true(length);
        lift(k, instr);
    }
    free(file.bytes);
    mir_finish(&k->program.mir);
    k->switches.off[disabled] = true;
    intel_propagate_conditions(&k->program);
    finish(k);
    return k;
}

static void release(Kernel *k)
{
    context_release(&k->context);
    free(k);
}

static const char *text_of(Kernel *k)
{
    Text text = {0};
    for (uint32_t i = 0; i < k->program.instrs.count; i++) {
        intel_print(&k->context, &text, &k->program.instrs.items[i]);
        text_add(&k->context, &text, "\n", 1);
    }
    return text.items;
}

static Buffer run(Kernel *k)
{
    Buffer buffer;
    for (unsigned i = 0; i < LANES; i++)
        memcpy(buffer.words[i],
               (uint32_t[4]){edges[i % COUNT_OF(edges)], edges[i / COUNT_OF(edges)], i + 1},
               sizeof *buffer.words);
    lathe_simulator *simulator = lathe_simulator_create();
    lathe_buffer_argument argument = {lathe_simulator_map(simulator, &buffer, sizeof buffer),
                                      sizeof buffer, 0};
    lathe_dispatch dispatch = {
        .groups = {1, 1, 1}, .arguments = &argument, .argument_size = sizeof argument};
    dispatch.object = intel_build_zebin(&k->program, &dispatch.object_size);
    if (!lathe_simulator_run(simulator, &dispatch, NULL))
        fail_msg("%s", lathe_simulator_error(simulator));
    lathe_simulator_destroy(simulator);
    return buffer;
}

static bool agree(Kernel *a, Kernel *b)
{
    Buffer first = run(a), second = run(b);
    return !memcmp(&first, &second, sizeof first);
}

static void check_case(void **state)
{
    const CmodCase *c = *state;
    bool fires = c->rule != SWITCH_CMOD;
    Kernel *plain = build(c, c->before, c->rule);
    Kernel *optimised = build(c, c->before, SWITCH_COMBINE);
    Kernel *written = c->after ? build(c, c->after, SWITCH_CMOD) : NULL;
    assert_string_equal(text_of(optimised), text_of(written && fires ? written : plain));
    assert_int_equal(optimised->switches.fired[c->rule], fires);
    assert_int_equal(plain->program.instruction_count,
                     optimised->program.instruction_count + fires);
    assert_true(agree(plain, optimised));
    if (written) {
        assert_int_equal(agree(plain, written), fires);
        release(written);
    }
    release(plain);
    release(optimised);
}

int main(void)
{
    struct CMUnitTest *tests = calloc(cmod_case_count, sizeof *tests);
    for (unsigned i = 0; i < cmod_case_count; i++)
        tests[i] = (struct CMUnitTest){cmod_cases[i].name, check_case,
                                       .initial_state = (void *)&cmod_cases[i]};
    int failed = _cmocka_run_group_tests("cmod", tests, cmod_case_count, NULL, NULL);
    free(tests);
    return failed;
}
