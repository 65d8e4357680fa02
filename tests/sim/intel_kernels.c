/* Code from Intel's compiler must give the host's results, and raise no alarm. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"
#include "iga.h"
#include "intel_code.h"
#include "sim/intel/zebin.h"
#include "sim/memory.h"

#define SOURCE "'" KERNELS "/intel.inc'"

static const char *const row_kernels[] = {"integers",        "bits",           "division",
                                          "wide_integers",   "short_integers", "packed",
                                          "divergent_loops", "private_arrays", "narrow_memory",
                                          "calls",           "exact_floats",   "math_unit"};
static const char *const group_kernels[] = {"prefix_sum",     "bitonic_sort",   "tiled_product",
                                            "buffer_updates", "shared_updates", "shuffles",
                                            "spills"};

static const lathe_dispatch by_lane = {.groups = {2}, .workgroup_size = {ITEMS / 2, 1, 1}};
static const lathe_dispatch by_group = {.groups = {ITEMS}, .workgroup_size = {1, 1, 1}};

static void *references;
static Context context;

static int load_references(void **state)
{
    (void)state;
    run_tool("'" CLANG "' -ffp-contract=off -fno-strict-aliasing -O1 -shared -fPIC -x c " SOURCE
             " -lm -o intel.so");
    references = dlopen("./intel.so", RTLD_NOW);
    return !references;
}

static int release(void **state)
{
    (void)state;
    context_release(&context);
    return 0;
}

static File compile(const char *source, const char *options)
{
    run_tool("'" OCLOC "' compile -q -device tgllp --format zebin -output intel_kernels.zebin "
             "-output_no_suffix -file %s "
             "-options '-w -cl-std=CL2.0 -I \"" KERNELS "\" %s'",
             source, options);
    return read_file("intel_kernels.zebin");
}

static Slice find_code(File object, const char *name)
{
    context_reset(&context);
    if (setjmp(context.escape))
        fail_msg("%s", context.message);
    return intel_load_kernel(&context, (Slice){(const char *)object.bytes, object.size}, name).code;
}

static bool is_sound(File object, const char *name, lathe_dispatch dispatch)
{
    Slice code = find_code(object, name);
    const char *fault = verify_intel_code(&context, (const uint8_t *)code.data, code.size);
    if (fault)
        print_error("%s: %s\n", name, fault);
    return agrees_with_host(references, object, name, dispatch) && !fault;
}

static void kernels_agree_with_the_host(void **state)
{
    File object = compile(SOURCE, *state);
    unsigned failures = 0;
    randomise_input();
    for (size_t i = 0; i < COUNT_OF(row_kernels); i++) {
        char uniform[64];
        (void)snprintf(uniform, sizeof uniform, "%s_uniform", row_kernels[i]);
        failures += !is_sound(object, row_kernels[i], by_lane);
        failures += !is_sound(object, uniform, by_group);
    }
    for (size_t i = 0; i < COUNT_OF(group_kernels); i++)
        failures += !is_sound(object, group_kernels[i], by_lane);
    free(object.bytes);
    assert_int_equal(failures, 0);
}

/* In this chain, each wait is the only one that protects some register. */
static File compile_chain(void)
{
    write_file("chain.cl",
               "#include \"kernel.h\"\nKERNEL(chain) { out[in[in[LOCAL_ID] %% 9] %% 7] = 1; }\n");
    return compile("chain.cl", "-DSIMD=8");
}

static void every_removed_dependency_is_caught(void **state)
{
    (void)state;
    File object = compile_chain();
    Slice code = find_code(object, NULL);
    uint8_t *bytes = (uint8_t *)code.data;
    unsigned distances = 0, tokens = 0;
    assert_success(simulate(object, by_lane));
    IntelInstr instr = {0};
    for (size_t at = 0; !instr.ends_thread; at += intel_length(&instr)) {
        assert_true(intel_decode(bytes + at, code.size - at, &instr));
        IntelInstr hasty = instr;
        /* The compiler also waits around its write to cr0, and before the end. */
        bool is_ritual = at < 3 * INTEL_NATIVE_SIZE || instr.ends_thread;
        if (instr.token_use == INTEL_AWAIT_DESTINATION)
            hasty.token_use = INTEL_NO_TOKEN, tokens++;
        else if (instr.distance == 1 && !is_ritual)
            hasty.distance = 0, distances++;
        else
            continue;
        assert_true(intel_encode(&hasty, bytes + at));
        assert_contains(simulate(object, by_lane), "before its wait");
        assert_contains(verify_intel_code(&context, bytes, code.size), "before its wait");
        assert_true(intel_encode(&instr, bytes + at));
    }
    assert_true(distances >= 4 && tokens >= 2);
    free(object.bytes);
}

static void arguments_and_ids_arrive(void **state)
{
    (void)state;
    write_file(
        "ids.cl",
        "kernel __attribute__((reqd_work_group_size(3, 5, 2)))\n"
        "void ids(short a, global uint *out, uint b, ulong c) {\n"
        "out[get_global_linear_id()] = a + b * get_local_id(1) + (c >> 32) * get_global_id(2)"
        " + get_num_groups(1) * get_global_id(0) + get_work_dim(); }\n");
    File object = compile("ids.cl", "");
    lathe_simulator *simulator = lathe_simulator_create();
    struct {
        int16_t a;
        uint64_t out;
        uint32_t b;
        uint64_t c;
    } arguments = {-9, lathe_simulator_map(simulator, output, sizeof output), 100,
                   (uint64_t)1000 << 32};
    lathe_dispatch dispatch = {object.bytes, object.size, .groups = {2, 4, 3},
                               .arguments = &arguments, .argument_size = sizeof arguments};
    if (!lathe_simulator_run(simulator, &dispatch, NULL))
        fail_msg("%s", lathe_simulator_error(simulator));
    for (uint32_t i = 0; i < 6 * 20 * 6; i++)
        assert_int_equal(output[i], 100 * (i / 6 % 5) + 1000 * (i / 120) + 4 * (i % 6) + 3 - 9);
    dispatch.argument_size--;
    assert_false(lathe_simulator_run(simulator, &dispatch, NULL));
    assert_contains(lathe_simulator_error(simulator), "argument 3 ends at byte 32");
    lathe_simulator_destroy(simulator);
    free(object.bytes);
}

/* ---- Code of our own, in the place of a kernel's ---- */

static File carrier;

#define END                                                                                       \
    "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud\n(W) send.ts (8|M0) null r127 null 0 0x02000010 " \
    "{EOT,@1}\n"
#define IF_BELOW(id) \
    "cmp (8|M0) (lt)f0.0 null<1>:uw r1.0<8;8,1>:uw " #id ":uw\n(f0.0) if (8|M0) L L\n"
#define ENDIF "L:\nendif (8|M0) M\nM:\n"
#define FENCE " send.dc0 (8|M0) r9 r0 null 0 0x0219E000 {$1}\n"
#define STORE                                                                                   \
    "shl (8|M0) r10.0<1>:ud r1.0<8;8,1>:uw 2:uw\nsend.dc1 (8|M0) null r10 r20 0x40 0x02026E01 " \
    "{@1,$0}\n"

/* Runs two threads of eight channels. The input and the output are surfaces 0 and 1. */
static const char *run_assembly(const char *text)
{
    if (!carrier.bytes) {
        write_file(
            "carrier.cl",
            "#include \"kernel.h\"\nKERNEL(carrier) { out[LOCAL_ID] = in[1] / WIDE(LOCAL_ID); }\n");
        carrier = compile("carrier.cl", "-DSIMD=8");
    }
    Slice code = find_code(carrier, NULL);
    File ours = iga_assemble(text);
    assert_true(ours.size <= code.size);
    memcpy(memset((char *)code.data, 0, code.size), ours.bytes, ours.size);
    free(ours.bytes);
    return simulate(carrier, (lathe_dispatch){.workgroup_size = {16, 1, 1}, .max_steps = 1000});
}

static void faults_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {IF_BELOW(3) "(W)" FENCE ENDIF END, "Wa_1407528679: a send that ignores the mask needs a "
                                            "predicate here, because the channels"},
        {IF_BELOW(8) "(W)" FENCE ENDIF END, "fused with it"},
        {"(W) send.ts (8|M0) null r0 null 0 0x02000010 {EOT}", "r112 to r127"},
        {STORE "mov (8|M0) r20.0<1>:d 0:d\n" END, "r20 is written before its wait: the send at "
                                                  "byte 16 may still read it; this needs $0.src"},
        {"mov (8|M0) r20.0<1>:d r9.0<8;8,1>:d\n(W)" FENCE END, "r9 is written before its wait"},
        {"math.inv (8|M0) r8.0<1>:f r9.0<8;8,1>:f {$2}\nmov (8|M0) r7.0<1>:f r8.0<8;8,1>:f "
         "{$2.src}\n" END,
         "needs $2.dst"},
        {"mov (8|M0) r8.0<1>:d 0:d\nmov (8|M0) r7.0<1>:d r8.0<8;8,1>:d {@2}\n" END, "needs @1"},
        {"mov (8|M0) r7.0<1>:d r[a0.0]<1,0>:d\n" END, "out of range"},
        {"send.dc1 (8|M0) r8 r20 null 0 0x041101FF {$0}\n" END, "does not know this message"},
        {"send.dc1 (8|M0) r8 r20 null 0 0x041400FF {$0}\n" END, "outside mapped memory"},
        {"send.dc1 (8|M0) r8 r20 null 0 0x02206E00 {$0}\n" END, "takes 1 registers and returns 1"},
        {"send.dc0 (8|M0) r8 r20 null 0 0x02110007 {$0}\n" END, "entry 7 of the binding table"},
        {"send.dc0 (8|M0) r8 r20 null 0 0x021100FE {$0}\n" END, "outside shared memory"},
        {"(W) send.gtwy (1|M0) null r0 null 0 0x02000004 {$0}\n" END, "declares no barrier"},
        {"sync.bar null\n" END, "has not signalled"},
        {IF_BELOW(3) END ENDIF END, "ends while channel 3 waits"},
        {"L:\n(W) jmpi L", "step limit"},
        {"nop", "carrier+0x10, workgroup 0,0,0, thread 0: illegal: the instruction is illegal"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(run_assembly(cases[i][0]), cases[i][1]);
    assert_success(run_assembly(IF_BELOW(3) "(W&f0.0.any8h)" FENCE ENDIF END));
}

#define SET(number, value) "mov (8|M0) r" #number ".0<1>:ud " #value ":ud\n"
#define R(number, type) " r" #number ".0<8;8,1>:" #type
#define TO(type) " (8|M0) r20.0<1>:" #type
#define THREE(type) TO(type) " r11.0<8;1>:" #type " r12.0<8;1>:" #type " r13.0<1>:" #type " {@1}\n"
#define ROUNDING(mode) "(W) or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud " #mode ":uw {@1}\n"

/* What Intel's compiler did not bring about, with the result of the last channel. */
static void instructions_compute_as_documented(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint32_t result;
    } cases[] = {
        {"", SIM_POISON},
        {SET(11, 4) SET(12, 8) SET(13, 0x1a00) "bfe" THREE(d), 0xfffffffa},
        {SET(11, 0xf0) SET(12, 0x15) SET(13, 0xabc) "bfi2" THREE(ud), 0xa5c},
        {SET(11, 4) "bfi1" TO(ud) R(11, ud) " 8:ud {@1}\n", 0xf00},
        {SET(11, 1) SET(12, 0xff02) SET(13, 0x0304) "dp4a" THREE(d), 6},
        {SET(11, 0xffff0000) "fbh" TO(ud) R(11, d) " {@1}\n", 16},
        {SET(11, 0xfffffffb) "avg" TO(d) R(11, d) " 2:d {@1}\n", 0xffffffff},
        {SET(11, 0x81) "ror" TO(ud) R(11, ud) " 1:ud {@1}\n", 0x80000040},
        {SET(11, 17) "math.idiv (8|M0) r19.0<1>:d" R(11, d) " 5:d {@1,$3}\nsync.allwr null\n", 2},
        {"mov" TO(f) " 0xc8000000:vf\n", 0xc0400000},
        {SET(11, 0xbe800000) "frc" TO(f) R(11, f) " {@1}\n", 0x3f400000},
        {SET(11, 1) "add" TO(f) R(11, f) " 0.0:f {@1}\n", 0},
        {ROUNDING(0x10) SET(11, 0x3f800000) "add" TO(f) R(11, f) " 1e-30:f {@1}\n", 0x3f800001},
        {ROUNDING(0x20) SET(11, 0x3f800000) "add" TO(f) R(11, f) " -1e-30:f {@1}\n", 0x3f7fffff},
        {SET(11, 0x40000000) "mov (8|M0) acc0.0<1>:f 1.0:f\nmac" TO(f) R(11, f) " 3.0:f {@1}\n",
         0x40e00000},
        {SET(20, 5) "cmp (8|M0) (gt)f1.1 null<1>:uw" R(1, uw) " 9:uw\n(f1.1) halt (8|M0) L L\n" SET(
             20, 6) "L:\n",
         5},
        {SET(20, 0) "L:\nadd" TO(d) R(20, d) " 1:d {@1}\ncmp (8|M0) (lt)f0.0 null<1>:d" R(20, d)
             R(1, uw) " {@1}\n"
                      "(f0.0) cont (8|M0) M M\nadd" TO(d)
                          R(20, d) " 100:d\nM:\n(f0.0) while (8|M0) L\n",
         115},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[1024];
        (void)snprintf(text, sizeof text, "%s" STORE END, cases[i].text);
        assert_success(run_assembly(text));
        assert_int_equal(output[15], cases[i].result);
    }
}

/* Under the sanitizers, this shows that nothing in an object is trusted. */
static void damaged_objects_fail_cleanly(void **state)
{
    (void)state;
    File object = compile_chain();
    unsigned refusals = 0;
    for (unsigned i = 0; i < 3000; i++) {
        uint8_t *byte = &object.bytes[random_word() % object.size], before = *byte;
        *byte ^= 1 << random_word() % 8;
        refusals += simulate(object, (lathe_dispatch){.workgroup_size = {8, 1, 1},
                                                      .max_steps = 1000}) != NULL;
        *byte = before;
    }
    assert_true(refusals > 100);
    assert_contains(simulate((File){object.bytes, object.size / 2}, by_lane), "cut short");
    assert_contains(simulate(object, (lathe_dispatch){.kernel = "other"}), "no kernel named other");
    free(object.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"SIMD8", kernels_agree_with_the_host, NULL, NULL, "-DSIMD=8"},
        {"SIMD16", kernels_agree_with_the_host, NULL, NULL, "-DSIMD=16"},
        {"SIMD32", kernels_agree_with_the_host, NULL, NULL, "-DSIMD=32"},
        {"SIMD16, stateless", kernels_agree_with_the_host, NULL, NULL,
         "-DSIMD=16 -cl-intel-greater-than-4GB-buffer-required"},
        cmocka_unit_test(every_removed_dependency_is_caught),
        cmocka_unit_test(arguments_and_ids_arrive),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(instructions_compute_as_documented),
        cmocka_unit_test(damaged_objects_fail_cleanly),
    };
    return cmocka_run_group_tests(tests, load_references, release);
}
