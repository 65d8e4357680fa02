/* A retargeted compare sets other bits of its flag, so nothing in between may read that. Selection
 * never leaves such a read, and so this builds the machine IR itself. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "intel/align16.h"
#include "intel/bundle.h"

static IntelInstr *add(IntelProgram *program, IntelOpcode opcode, Operand dst, Operand a, Operand b)
{
    IntelTemplate *template = intel_add_template(program, opcode);
    template->instr = vec4_instr(opcode, dst, a, b);
    intel_bind(program, &template->instr.dst, 1);
    intel_bind(program, template->instr.src, 1);
    return &template->instr;
}

/* cmp.lt.f0.0 c.x; a move under `read`; mov.ne.f0.0 null.xyzw, c.xxxx.
 * Returns the compare's mask. */
static unsigned mask_after_cmod(unsigned read)
{
    Context context = {0};
    Switches switches = {0};
    IntelProgram program = {&context, .generation = INTEL_HASWELL, .lasting_registers = 2};
    Operand pushed = uniform_at(INTEL_REGISTER_SIZE, INTEL_D);
    mir_begin(&program.mir, &context, &switches, 0);

    intel_begin_bundle(&program, MIR_WRITES_FLAG);
    Operand result = intel_define(&program, MIR_VECTOR, 1, 0, INTEL_D);
    add(&program, INTEL_CMP, masked(result, 1), pushed, immediate(INTEL_D, 4))->condition =
        INTEL_LT;
    intel_begin_bundle(&program, MIR_READS_FLAG);
    Operand other = masked(intel_define(&program, MIR_VECTOR, 1, 0, INTEL_D), INTEL_ALL_CHANNELS);
    set_guard(add(&program, INTEL_MOV, other, pushed, no_operand()),
              (IntelGuard){INTEL_PER_CHANNEL, read, false});
    intel_begin_bundle(&program, MIR_WRITES_FLAG);
    Operand tested = as_vector(result);
    tested.swizzle = replicated(0);
    add(&program, INTEL_MOV, nowhere(INTEL_D, INTEL_ALL_CHANNELS), tested, no_operand())
        ->condition = INTEL_NE;
    mir_finish(&program.mir);

    intel_propagate_conditions(&program);
    unsigned mask = program.templates.items->instr.dst.write_mask;
    assert_int_equal(switches.fired[SWITCH_RETARGET], mask != 1);
    context_release(&context);
    return mask;
}

static void a_read_of_the_flag_stops_it(void **state)
{
    (void)state;
    assert_int_equal(mask_after_cmod(0), 1);
}

static void a_read_of_another_does_not(void **state)
{
    (void)state;
    assert_int_equal(mask_after_cmod(1), INTEL_ALL_CHANNELS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_read_of_the_flag_stops_it),
                                       cmocka_unit_test(a_read_of_another_does_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
