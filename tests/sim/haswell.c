/* Single Haswell threads: what Align16 means, and what stops a run.
 * Conformance has hasvk's code. */
#include <stdlib.h>

#include "isa/intel/sampler.h"
#include "isa/intel/urb_haswell.h"
#include "sim/intel/thread.h"
#include "tools.h"

enum { X = 1, Y = 2, Z = 4, W = 8, A = 1, B, RESULT, BUFFER_WORDS = 16 };

#define SWIZZLE(x, y, z, w) ((x) | (y) << 2 | (z) << 4 | (w) << 6)
#define TO(number, type, mask)                                                 \
    {                                                                          \
        INTEL_GRF, INTEL_##type, number, .horizontal = 1, .write_mask = (mask) \
    }
#define SWIZZLED(number, type, order)                                \
    {                                                                \
        INTEL_GRF, INTEL_##type, number, 4, 4, 1, .swizzle = (order) \
    }
#define FROM(number, type) SWIZZLED(number, type, INTEL_XYZW)
#define CONSTANT(type, bits)                               \
    {                                                      \
        INTEL_IMMEDIATE, INTEL_##type, .immediate = (bits) \
    }
#define OP(name, ...)                                                        \
    {                                                                        \
        INTEL_HASWELL, INTEL_##name, .size = 8, .align16 = true, __VA_ARGS__ \
    }
#define RUN(...) run((IntelInstr[]){__VA_ARGS__}, COUNT_OF(((IntelInstr[]){__VA_ARGS__})))
#define EXPECT(type, ...) assert_memory_equal(registers(RESULT), ((type[8]){__VA_ARGS__}), 32)
#define LOAD(number, type, ...) memcpy(registers(number), (type[8]){__VA_ARGS__}, 32)

static Context context;
static SimMemory memory;
static Device device;
static uint32_t buffer[BUFFER_WORDS];

static void *registers(unsigned number)
{
    return device.threads->registers + number * INTEL_REGISTER_SIZE;
}

static int start(void **state)
{
    static const lathe_dispatch dispatch;
    (void)state;
    context_reset(&context);
    memory.count = 0;
    SimRegion region = {sim_next_address(&memory), sizeof buffer, (uint8_t *)buffer, true};
    sim_map(&memory, region);
    device = (Device){&context,         &memory, &dispatch, INTEL_HASWELL, .kernel.name = "test",
                      .thread_count = 1};
    bindings_begin(&device.bindings, &context, &memory, NULL, 0);
    bindings_add_buffer(&device.bindings, 0, region.address, sizeof buffer);
    device_allocate(&device);
    thread_start(&device, 0, 0xff);
    for (unsigned i = 0; i < BUFFER_WORDS; i++)
        buffer[i] = 100 + i;
    LOAD(A, float, 1, 2, 3, 4, 5, 6, 7, 8);
    LOAD(B, float, 2, 2, 2, 2, 0.5F, -1, 0, 9);
    return 0;
}

/* Runs on in the same thread until control leaves the code. Returns the alarm, or "". */
static const char *run(const IntelInstr *code, size_t count)
{
    uint8_t *bytes = NEW_ARRAY(&context, uint8_t, count * INTEL_NATIVE_SIZE);
    for (size_t i = 0; i < count; i++)
        assert_true(intel_encode(&code[i], bytes + i * INTEL_NATIVE_SIZE));
    device.kernel.code = (Slice){(char *)bytes, count * INTEL_NATIVE_SIZE};
    device.steps = NEW_ZEROED(&context, Step *, 2 * count);
    device.threads->ip = 0;
    if (setjmp(context.escape))
        return context.message;
    while (device.threads->ip < device.kernel.code.size)
        thread_run(device.threads, &(uint32_t){1});
    return "";
}

#define RUN_WELL(...) assert_string_equal(RUN(__VA_ARGS__), "")

static void swizzles_and_masks(void **state)
{
    (void)state;
    RUN_WELL(OP(ADD, .dst = TO(RESULT, F, X | Z),
                .src = {SWIZZLED(A, F, SWIZZLE(3, 0, 1, 0)), CONSTANT(VF, 0x00400030)}));
    EXPECT(float, 5, 0, 4, 0, 9, 0, 8, 0);
    RUN_WELL(OP(
        MOV, .dst = TO(RESULT, F, 15),
        .src = {{INTEL_GRF, INTEL_F, A, 0, 4, 1, .swizzle = SWIZZLE(1, 1, 0, 3), .offset = 16}}));
    EXPECT(float, 6, 6, 5, 8, 6, 6, 5, 8);
}

static void dots_read_channels_that_they_do_not_write(void **state)
{
    (void)state;
    RUN_WELL(OP(DP2, .dst = TO(RESULT, F, X), .src = {FROM(A, F), FROM(B, F)}),
             OP(DP3, .dst = TO(RESULT, F, Y), .src = {FROM(A, F), FROM(B, F)}),
             OP(DP4, .dst = TO(RESULT, F, Z), .src = {FROM(A, F), FROM(B, F)}),
             OP(DPH, .dst = TO(RESULT, F, W), .src = {FROM(A, F), FROM(B, F)}));
    EXPECT(float, 6, 12, 20, 14, -3.5F, -3.5F, 68.5F, 5.5F);
    RUN_WELL(OP(LRP, .dst = TO(RESULT, F, 15), .src = {FROM(B, F), FROM(A, F), SWIZZLED(A, F, 0)}));
    EXPECT(float, 1, 3, 5, 7, 5, 4, 5, 32);
}

static void flags_follow_the_write_mask_and_saturation(void **state)
{
    (void)state;
    device.threads->flags[0] = 0x0f;
    RUN_WELL(OP(CMP, .condition = INTEL_GT, .dst = TO(RESULT, D, X | W),
                .src = {FROM(A, F), FROM(B, F)}));
    assert_int_equal(device.threads->flags[0], 0x1e);
    RUN_WELL(OP(MOV, .condition = INTEL_EQ, .saturate = true, .dst = TO(RESULT, F, 15),
                .src = {FROM(B, F)}));
    assert_int_equal(device.threads->flags[0], 0x60);
}

static void predicates_decide_for_four_channels(void **state)
{
    static const uint8_t cases[][3] = {{INTEL_PER_CHANNEL, 0x4f, 0x4f},
                                       {INTEL_REPLICATE_X, 0x1e, 0xf0},
                                       {INTEL_REPLICATE_X + 3, 0x78, 0x0f},
                                       {INTEL_ANY_4, 0x40, 0xf0},
                                       {INTEL_ALL_4, 0x7f, 0x0f}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        device.threads->flags[0] = cases[i][1];
        RUN_WELL(
            OP(MOV, .dst = TO(RESULT, UD, 15), .src = {CONSTANT(UD, 0)}),
            OP(MOV, .predicate = cases[i][0], .dst = TO(RESULT, UD, 15), .src = {CONSTANT(UD, 1)}));
        for (unsigned channel = 0; channel < 8; channel++)
            assert_int_equal(((uint32_t *)registers(RESULT))[channel], cases[i][2] >> channel & 1);
    }
}

static void vertices_take_different_branches(void **state)
{
    (void)state;
    device.threads->flags[0] = 0x10;
    RUN_WELL(OP(IF, .predicate = INTEL_REPLICATE_X, .src = {CONSTANT(D, 48), CONSTANT(D, 64)}),
             OP(MOV, .dst = TO(RESULT, F, 15), .src = {FROM(A, F)}),
             OP(ELSE, .src = {CONSTANT(D, 32), CONSTANT(D, 32)}),
             OP(MOV, .dst = TO(RESULT, F, 15), .src = {FROM(B, F)}),
             OP(ENDIF, .src = {CONSTANT(D, 16)}));
    EXPECT(float, 2, 2, 2, 2, 5, 6, 7, 8);
}

static void a_product_takes_half_of_its_second_factor(void **state)
{
    const IntelOperand accumulator = {INTEL_ARF, INTEL_D, INTEL_ACCUMULATOR, .horizontal = 1,
                                      .write_mask = 15};
    (void)state;
    LOAD(A, int32_t, 3, -3, 0x40000000);
    LOAD(B, int32_t, 0x10002, -1, -8);
    RUN_WELL(OP(MUL, .dst = TO(RESULT, D, 15), .src = {FROM(A, D), FROM(B, D)}));
    EXPECT(int32_t, 6, -3 * 0xffff);
    RUN_WELL(OP(MUL, .dst = accumulator, .src = {FROM(A, D), FROM(B, D)}),
             OP(MACH, .writes_accumulator = true, .dst = TO(RESULT, D, 15),
                .src = {FROM(A, D), FROM(B, D)}));
    EXPECT(int32_t, 0, 0, -2);
}

static void logic_negates_and_floats_flush(void **state)
{
    (void)state;
    LOAD(A, int32_t, 6, 1);
    RUN_WELL(OP(AND, .dst = TO(RESULT, D, X),
                .src = {{INTEL_GRF, INTEL_D, A, 4, 4, 1, .negate = true}, CONSTANT(D, 15)}),
             OP(MUL, .dst = TO(RESULT, F, Y), .src = {FROM(A, F), FROM(B, F)}),
             OP(F16TO32, .dst = TO(RESULT, F, Z), .src = {SWIZZLED(A, UD, SWIZZLE(1, 1, 1, 1))}));
    EXPECT(uint32_t, 10, 0, 0x33800000, 0, 0, 0x80000000);
}

static void an_address_register_picks_a_vector(void **state)
{
    (void)state;
    device.threads->addresses[0] = B * INTEL_REGISTER_SIZE;
    RUN_WELL(OP(MOV, .dst = TO(RESULT, F, 15),
                .src = {{INTEL_INDIRECT, INTEL_F, 0, 0, 4, 1, .swizzle = SWIZZLE(3, 2, 1, 0),
                         .offset = 16}}));
    EXPECT(float, 9, 0, -1, 0.5F, 9, 0, -1, 0.5F);
}

static IntelInstr send(IntelMessage message, unsigned mask)
{
    IntelInstr instr = OP(SEND, .dst = TO(RESULT, UD, mask), .src = {FROM(A, UD)});
    assert_true(intel_set_message(&instr, &message));
    return instr;
}

static void messages_ignore_the_write_mask_but_for_block_writes(void **state)
{
    (void)state;
    LOAD(A, uint32_t, 4, 9, 9, 9, 56, 9, 9, 9);
    RUN_WELL(send((IntelMessage){INTEL_DUAL_READ, 2, 4, 4, .components = X | Y | W}, X));
    EXPECT(uint32_t, 101, 102, 0, 104, 114, 115, 0, 0);
    LOAD(B, uint32_t, 101, 7, 0, 0, 0, 8);
    RUN_WELL(send((IntelMessage){INTEL_DUAL_ATOMIC, 2, 4, 1,
                                 .atomic = INTEL_ATOMIC_COMPARE_EXCHANGE, .responds = true},
                  X));
    EXPECT(uint32_t, 101, SIM_POISON, SIM_POISON, SIM_POISON, 114, SIM_POISON, SIM_POISON,
           SIM_POISON);
    LOAD(A, uint32_t, 0, 9, 9, 9, 3, 9, 9, 9);
    RUN_WELL(send((IntelMessage){INTEL_DUAL_BLOCK_WRITE, 2, 4, 4, .surface = 0}, X | W),
             send((IntelMessage){INTEL_DUAL_BLOCK_READ, 2, 4, 4, .surface = 0}, X));
    EXPECT(uint32_t, 101, 7, 102, 0, 0, 113, 114, 0);
}

static void wrong_messages_stop_a_run(void **state)
{
    IntelUrbSlots slots;
    IntelInstr instr = send((IntelMessage){INTEL_DUAL_WRITE, 2, 4, 4, .components = X | Y}, 15);
    (void)state;
    instr.descriptor |= X << 8;
    assert_contains(RUN(instr), "does not know this message");
    assert_contains(RUN(send((IntelMessage){INTEL_A64_READ, 8, 4, 1, .surface = 0}, 15)),
                    "does not know this message");
    intel_set_sampler_message(
        &instr, &(IntelSamplerMessage){INTEL_LD_LZ, 2, .parameters = 3, .response = 1}, 1);
    assert_contains(RUN(instr), "more than its type");
    intel_set_urb_slots(&instr, (IntelUrbSlots){4, 6});
    assert_true(intel_read_urb_slots(instr.descriptor, &slots) && slots.first == 4 &&
                slots.count == 6);
    intel_set_urb_slots(&instr, (IntelUrbSlots){4, 3});
    assert_false(intel_read_urb_slots(instr.descriptor, &slots));
}

static void dependency_control_must_pair_up(void **state)
{
    const IntelInstr locks = OP(MOV, .no_dependency_clear = true, .dst = TO(RESULT, F, X),
                                .src = {FROM(A, F)}),
                     frees = OP(MOV, .no_dependency_check = true, .dst = TO(RESULT, F, Y),
                                .src = {FROM(A, F)}),
                     reads = OP(MOV, .dst = TO(B, F, X), .src = {FROM(RESULT, F)});
    (void)state;
    RUN_WELL(locks, frees, reads);
    assert_contains(
        RUN(OP(MATH, .function = INTEL_INV, .dst = TO(RESULT, F, X), .src = {FROM(A, F)}), frees),
        "may still write it");
    assert_contains(RUN(locks, reads), "would hang");
}

static int release(void **state)
{
    (void)state;
    context_release(&context);
    free(memory.regions);
    return 0;
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, start)
    const struct CMUnitTest tests[] = {
        TEST(swizzles_and_masks),
        TEST(dots_read_channels_that_they_do_not_write),
        TEST(flags_follow_the_write_mask_and_saturation),
        TEST(predicates_decide_for_four_channels),
        TEST(vertices_take_different_branches),
        TEST(a_product_takes_half_of_its_second_factor),
        TEST(logic_negates_and_floats_flush),
        TEST(an_address_register_picks_a_vector),
        TEST(messages_ignore_the_write_mask_but_for_block_writes),
        TEST(wrong_messages_stop_a_run),
        TEST(dependency_control_must_pair_up),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
