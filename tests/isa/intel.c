/* The Intel tables, with Intel's assembler as the witness. */
#include <stdlib.h>

#include "haswell_random.h"
#include "isa/intel/message.h"
#include "sim/iga.h"

enum { SAMPLES = 100 }; /* of each opcode in each form */

static Context context;

static unsigned below(unsigned limit)
{
    return random_word() % limit;
}

static bool rarely(void)
{
    return below(8) == 0;
}

static IntelOperand random_operand(IntelType type, unsigned size)
{
    IntelOperand operand = {.file = INTEL_GRF, .number = below(INTEL_REGISTER_COUNT)};
    operand.type = rarely() ? below(INTEL_UV) : type;
    operand.offset = below(2) ? 0 : below(INTEL_REGISTER_SIZE) & -intel_types[operand.type].size;
    operand.width = min_u32(1 << below(5), size);
    operand.horizontal = operand.width > 1 ? 1 << below(3) : 0;
    operand.vertical = size > 1 && below(4) ? operand.width * max_u32(operand.horizontal, 1) : 0;
    operand.negate = rarely();
    operand.absolute = rarely();
    if (rarely()) {
        operand.file = INTEL_INDIRECT;
        operand.number = below(16);
        operand.offset = (int16_t)below(1024) - 512;
        operand.vertical = below(2) ? operand.vertical : INTEL_ROW_ADDRESSES;
    } else if (rarely()) {
        operand.file = INTEL_ARF;
        operand.number = below(5) * 16 + below(2);
        operand.offset = 0;
    }
    return operand;
}

static IntelOperand immediate(IntelType type, uint32_t value)
{
    bool is_short = type == INTEL_UW || type == INTEL_W || type == INTEL_HF;
    return (IntelOperand){.file = INTEL_IMMEDIATE,
                          .type = type,
                          .immediate = is_short ? (value & 0xffff) * 0x10001 : value};
}

static IntelOperand whole_register(void)
{
    return (IntelOperand){.file = INTEL_GRF, .number = below(INTEL_REGISTER_COUNT)};
}

static void randomise_alu(IntelInstr *instr)
{
    IntelType type = below(INTEL_UV);
    unsigned count = intel_source_count(instr);
    IntelOperand dst = random_operand(type, 1);
    instr->dst = (IntelOperand){dst.file, dst.type, dst.number, .horizontal = 1 << below(3),
                                .offset = dst.offset};
    for (unsigned i = 0; i < count; i++)
        instr->src[i] = rarely() ? immediate(below(INTEL_TYPE_COUNT), random_word())
                                 : random_operand(type, instr->size);
    instr->src[2].width = instr->src[2].vertical = 0;
    instr->saturate = rarely();
    instr->writes_accumulator = rarely();
    instr->condition = instr->opcode == INTEL_MATH || below(2) ? 0 : below(10);
}

static void randomise_send(IntelInstr *instr)
{
    instr->dst = whole_register();
    instr->src[0] = whole_register();
    instr->src[1] = whole_register();
    instr->serialize = rarely();
    instr->ends_thread = rarely();
    instr->indirect_descriptor = rarely();
    instr->indirect_extended = rarely();
    instr->descriptor = instr->indirect_descriptor ? 0 : random_word();
    instr->extended = instr->indirect_extended ? below(8) : random_word() << 6;
}

static void randomise_branch(IntelInstr *instr)
{
    for (unsigned i = 0; i < intel_source_count(instr); i++)
        instr->src[i] = below(4) ? immediate(INTEL_UB, (below(2000) - 1000) * 8) : whole_register();
    if (instr->opcode == INTEL_CALL)
        instr->dst = whole_register();
    if (instr->opcode == INTEL_JMPI)
        instr->size = 1, instr->first_channel = 0;
    instr->branch_control = rarely();
}

static IntelInstr random_instruction(IntelOpcode opcode)
{
    IntelInstr instr = {
        .opcode = opcode, .size = 1, .distance = below(2) ? 0 : below(8), .token_use = below(4)};
    instr.token = instr.token_use ? below(INTEL_TOKEN_COUNT) : 0;
    if (opcode == INTEL_NOP)
        return instr;
    instr.function = below(16);
    instr.no_mask = rarely();
    instr.breakpoint = rarely();
    if (opcode == INTEL_SYNC) {
        instr.predicate = rarely() ? INTEL_ANY_16 : INTEL_ALWAYS;
        if (instr.function / 2 == INTEL_SYNC_READS / 2 && below(2))
            instr.src[0] = immediate(INTEL_UD, 1 + below(0xffff));
        else
            instr.src[0].width = 1;
        return instr;
    }
    instr.atomic = rarely();
    instr.size = 1 << below(6);
    instr.first_channel = below(2) * 4 * below(8);
    instr.flag = below(4);
    instr.predicate = below(2) ? 0 : below(INTEL_PREDICATE_COUNT);
    instr.invert = instr.predicate && below(2);
    if (intel_is_alu(&instr))
        randomise_alu(&instr);
    else if (intel_is_branch(&instr))
        randomise_branch(&instr);
    else
        randomise_send(&instr);
    return instr;
}

/* Any indices, which tries the entries of the compaction tables. */
static bool random_compact(IntelOpcode opcode, IntelInstr *instr)
{
    uint32_t token = opcode == INTEL_MATH ? 0x4000 : 0;
    uint32_t words[] = {(random_word() & 0xdf7f0000) | token |
                            intel_opcodes[opcode].codes[INTEL_GEN12LP] | 1 << 29,
                        random_word() & ~0x8000U};
    return intel_decode((const uint8_t *)words, sizeof words, instr);
}

typedef struct {
    LIST(uint8_t) code;
    Text text;
} Listing;

static void expect_shortest_form(IntelInstr instr)
{
    uint8_t shortest[INTEL_NATIVE_SIZE], checked[INTEL_NATIVE_SIZE];
    instr.compact = true;
    instr.compact = intel_format(&instr) < INTEL_FORMAT_SEND && intel_encode(&instr, checked);
    assert_int_equal(intel_encode_shortest(&instr, shortest), intel_encode(&instr, checked));
    assert_memory_equal(shortest, checked, intel_length(&instr));
}

static void haswell_has_one_shortest_form(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 2000; i++)
        expect_shortest_form(haswell_random_instruction());
    IntelInstr far = {INTEL_HASWELL, INTEL_WHILE, .size = 8,
                      .src = {{INTEL_IMMEDIATE, .immediate = 1 << 18}}};
    assert_int_equal(intel_encode_shortest(&far, (uint8_t[INTEL_NATIVE_SIZE]){0}), 0);
}

static bool add_if_legal(Listing *listing, const IntelInstr *instr)
{
    LIST_RESERVE(&context, listing->code, INTEL_NATIVE_SIZE);
    uint8_t *bytes = listing->code.items + listing->code.count;
    unsigned length = intel_encode(instr, bytes);
    if (!length || intel_check(instr))
        return false;
    expect_shortest_form(*instr);
    IntelInstr decoded;
    Text before = {0}, after = {0};
    assert_int_equal(intel_decode(bytes, length, &decoded), length);
    assert_int_equal(intel_decode(bytes, length - 1, &(IntelInstr){0}), 0);
    intel_print(&context, &before, instr);
    intel_print(&context, &after, &decoded);
    assert_string_equal(before.items, after.items);
    text_append(&context, &listing->text, "%s\n", before.items);
    listing->code.count += length;
    return true;
}

static void expect_same_lines(const char *ours, const char *theirs)
{
    unsigned failures = 0;
    for (; *ours && *theirs && failures < 20;
         ours = strchr(ours, '\n') + 1, theirs = strchr(theirs, '\n') + 1) {
        int length = (int)strcspn(ours, "\n");
        if (!strncmp(ours, theirs, length) &&
            (theirs[length] == '\n' || !strncmp(theirs + length, " //", 3)))
            continue;
        print_error("ours: %.*s\niga:  %.*s\n", length, ours, (int)strcspn(theirs, "\n"), theirs);
        failures++;
    }
    assert_int_equal(failures, 0);
    assert_string_equal(ours, theirs);
}

static void iga_reads_what_we_print(void **state)
{
    (void)state;
    Listing listing = {0};
    unsigned compact_count = 0;
    for (IntelOpcode opcode = INTEL_NOP; opcode < INTEL_OPCODE_COUNT; opcode++) {
        if (intel_opcodes[opcode].codes[INTEL_GEN12LP] == INTEL_ABSENT)
            continue;
        IntelInstr instr;
        for (unsigned found = 0; found < SAMPLES; found += add_if_legal(&listing, &instr))
            instr = random_instruction(opcode);
        for (unsigned i = 0; i < 20 * SAMPLES && intel_is_alu(&instr); i++)
            compact_count += random_compact(opcode, &instr) && add_if_legal(&listing, &instr);
    }
    assert_true(compact_count > 10 * SAMPLES);
    char *text = iga_disassemble(listing.code.items, listing.code.count);
    expect_same_lines(listing.text.items, text);
    free(text);
}

#define SOURCE " r4.0<8;8,1>:d"

static void broken_rules_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"mov (4|M0) r2.0<1>:d r4.0<8;8,1>:d", "wider than the instruction"},
        {"mov (8|M0) r2.0<1>:d r4.0<4;8,1>:d", "single row"},
        {"mov (8|M0) r2.0<1>:d r4.0<1;1,1>:d", "width 1"},
        {"mov (1|M0) r2.0<1>:d r4.0<1;1,0>:d", "one channel"},
        {"mov (8|M0) r2.0<1>:d r4.0<0;2,0>:d", "scalar region"},
        {"mov (8|M0) r2.0<1>:d r4.1<8;8,1>:d", "crosses into the next"},
        {"mov (8|M0) r2.0<1>:d r4.0<4;1,0>:d", "more than two registers"},
        {"mov (16|M0) r127.0<1>:d" SOURCE, "beyond r127"},
        {"mov (32|M0) r2.0<1>:d r4.0<0;1,0>:d", "fill more than two"},
        {"mov (8|M4) r2.0<1>:d" SOURCE, "multiple of the size"},
        {"mov (8|M0) r2.0<1>:w" SOURCE, "strided as wide"},
        {"mov (4|M0) r2.2<4>:b r4.0<1;1,0>:d", "aligned as the arithmetic"},
        {"mov (8|M0) r2.0<1>:hf r4.0<8;8,1>:w", "strided as wide"},
        {"mov (16|M0) r2.0<1>:hf r4.0<8;8,1>:f", "packed halves"},
        {"mov (8|M0) r2.1<1>:w 0x76543210:v", "vector immediate"},
        {"(f0.1) mov (16|M16) r2.0<1>:d" SOURCE, "beyond the flag"},
        {"add (8|M0) r2.0<1>:f" SOURCE " r6.0<8;8,1>:f", "mix integers and floats"},
        {"add (8|M0) r2.0<1>:d" SOURCE " r6.0<8;8,1>:b", "may be bytes"},
        {"mul (8|M0) r2.0<1>:d" SOURCE SOURCE, "second factor"},
        {"sel (8|M0) r2.0<1>:d" SOURCE SOURCE, "sel needs"},
        {"frc (8|M0) r2.0<1>:d" SOURCE, "takes floats"},
        {"math.iqot (16|M0) r2.0<1>:d" SOURCE SOURCE " {$1}", "8 channels"},
        {"send.dc1 (8|M0) r2 r4 null 0 0x02106E00", "must set a token"},
        {"send.dc1 (8|M0) null r4 r4 0x40 0x02026E00 {$1}", "overlap"},
        {"send.ts (8|M0) null r111 null 0 0x02000010 {EOT}", "r112 to r127"},
    };
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        text_append(&context, &text, "%s\n", cases[i][0]);
    File code = iga_assemble(text.items);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        IntelInstr instr;
        assert_true(intel_decode(code.bytes + i * INTEL_NATIVE_SIZE, INTEL_NATIVE_SIZE, &instr));
        assert_contains(intel_check(&instr), cases[i][1]);
    }
    free(code.bytes);
}

static void iga_describes_our_messages(void **state)
{
    (void)state;
    static const struct {
        IntelMessage message;
        const char *description;
    } cases[] = {
        {{INTEL_UNTYPED_READ, 16, 4, 4, .components = 5},
         "wr:2+0, rd:4; untyped surface read with xz"},
        {{INTEL_UNTYPED_WRITE, 8, 4, 4, .components = 7},
         "wr:1+3, rd:0; untyped surface write with xyz"},
        {{INTEL_BYTE_READ, 8, 2, 1, .surface = 3}, "wr:1+0, rd:1; byte gathering read 16b"},
        {{INTEL_BYTE_WRITE, 16, 1, 1, .surface = 3}, "wr:2+2, rd:0; byte scattering write 8b"},
        {{INTEL_ATOMIC, 16, 4, 1, .atomic = INTEL_ATOMIC_COMPARE_EXCHANGE, .responds = true},
         "wr:2+4, rd:2; untyped atomic int32 integer compare and swap"},
        {{INTEL_FLOAT_ATOMIC, 8, 4, 1, .atomic = INTEL_ATOMIC_FLOAT_MIN}, "float atomic min"},
        {{INTEL_BLOCK_READ, 1, 16, 4, .surface = 3}, "wr:1h+0, rd:2; oword block read x4"},
        {{INTEL_BLOCK_WRITE, 1, 16, 8, .surface = 3}, "wr:1h+4, rd:0; oword block write x8"},
        {{INTEL_UNALIGNED_BLOCK_READ, 1, 16, 2, .surface = 3}, "oword aligned block read x2"},
        {{INTEL_CONSTANT_READ, 1, 16, 2, .surface = 3}, "constant oword block read x2"},
        {{INTEL_A64_UNTYPED_READ, 8, 4, 4, .components = 3},
         "wr:2+0, rd:2; a64 untyped surface read with xy"},
        {{INTEL_A64_UNTYPED_WRITE, 16, 4, 4, .components = 1},
         "wr:4+2, rd:0; a64 untyped surface write with x"},
        {{INTEL_A64_BYTE_READ, 16, 2, 1, .surface = 0},
         "wr:4+0, rd:2; a64 byte gathering read 16b"},
        {{INTEL_A64_WRITE, 8, 8, 2, .surface = 0}, "wr:2+4, rd:0; a64 qword scattering write"},
        {{INTEL_A64_ATOMIC, 8, 8, 1, .atomic = INTEL_ATOMIC_SIGNED_MAX},
         "wr:2+2, rd:0; untyped a64 atomic int64 signed-integer max"},
        {{INTEL_A64_BLOCK_WRITE, 1, 16, 2, .surface = 0}, "aligned oword block write x2"},
        {{INTEL_SCRATCH_WRITE, 1, 32, 4, .offset = 9},
         "wr:1h+4, rd:0; hword scratch block write x4"},
        {{INTEL_FENCE, 1, 1, 1, INTEL_SHARED_MEMORY, .responds = true},
         "wr:1h+0, rd:1; synchronized SLM fence"},
        {{INTEL_BARRIER, 1, 1, 1, .surface = 0}, "signal barrier"},
        {{INTEL_END_OF_THREAD, 1, 1, 1, .surface = 0}, "end of thread"},
    };
    Listing listing = {0};
    IntelInstr send = {.opcode = INTEL_SEND,
                       .size = 8,
                       .token_use = INTEL_SET_TOKEN,
                       .dst = {INTEL_GRF, .number = 2},
                       .src = {{INTEL_GRF, .number = 112}, {INTEL_GRF, .number = 120}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        IntelMessage read;
        send.size = max_u32(cases[i].message.lanes, 8);
        assert_true(intel_set_message(&send, &cases[i].message));
        assert_true(add_if_legal(&listing, &send));
        assert_true(intel_read_descriptor(send.function, send.descriptor, &read));
        assert_int_equal(read.has_header, !!(intel_messages[read.kind].traits & INTEL_HEADER));
        read.has_header = false;
        assert_memory_equal(&read, &cases[i].message, sizeof read);
    }
    assert_false(intel_set_message(&send, &(IntelMessage){INTEL_BYTE_READ, 8, 3, .count = 1}));
    char *text = iga_disassemble(listing.code.items, listing.code.count);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(strtok(i ? NULL : text, "\n"), cases[i].description);
    free(text);
}

static int release(void **state)
{
    (void)state;
    context_release(&context);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(iga_reads_what_we_print),
        cmocka_unit_test(haswell_has_one_shortest_form),
        cmocka_unit_test(broken_rules_are_named),
        cmocka_unit_test(iga_describes_our_messages),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
