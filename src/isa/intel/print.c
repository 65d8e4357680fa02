/* Instructions as text, in the syntax of Intel's assembler, iga. It has none for Align16, so
 * there a write mask or a swizzle follows the region, as in `r2.0<4>.xxyy:f`. */
#include "isa/intel/isa.h"

typedef struct {
    Context *context;
    Text *text;
    const IntelInstr *instr;
    bool has_options;
} Printer;

#define PRINT(...) text_append(printer->context, printer->text, __VA_ARGS__)

static const char *or_unknown(const char *name)
{
    return name ? name : "?";
}

static void print_flag(Printer *printer)
{
    PRINT("f%d.%d", printer->instr->flag / 2, printer->instr->flag % 2);
}

static void print_predicate(Printer *printer)
{
    const IntelInstr *instr = printer->instr;
    if (!instr->predicate || instr->opcode == INTEL_SYNC) { /* iga shows none on a sync */
        PRINT("%s", instr->no_mask ? "(W) " : "");
        return;
    }
    PRINT("(%s%s", instr->no_mask ? "W&" : "", instr->invert ? "~" : "");
    print_flag(printer);
    if (instr->align16 && instr->predicate >= INTEL_REPLICATE_X && instr->predicate < INTEL_ANY_4) {
        PRINT(".%c) ", "xyzw"[instr->predicate - INTEL_REPLICATE_X]);
        return;
    }
    if (instr->predicate >= INTEL_ANY_VERTICAL)
        PRINT(instr->predicate % 2 ? ".all" : ".any");
    if (instr->predicate >= INTEL_ANY_2)
        PRINT("%dh", 1 << (instr->predicate / 2 - 1));
    else if (instr->predicate >= INTEL_ANY_VERTICAL)
        PRINT("v");
    PRINT(") ");
}

static void print_register(Printer *printer, const IntelOperand *operand, unsigned element_size)
{
    if (operand->file == INTEL_INDIRECT) {
        PRINT("r[a0.%d", operand->number);
        if (operand->offset)
            PRINT(",%d", operand->offset);
        PRINT("]");
        return;
    }
    if (operand->file == INTEL_GRF) {
        PRINT("r%d", operand->number);
    } else {
        PRINT("%s", or_unknown(intel_arf_name(operand->number)));
        bool is_single = intel_is_arf(operand, INTEL_NULL) ||
                         intel_is_arf(operand, INTEL_CHANNEL_ENABLE) ||
                         intel_is_arf(operand, INTEL_IP);
        if (!is_single)
            PRINT("%d", operand->number % 16);
        else if (!element_size || (unsigned)operand->offset < element_size)
            return;
    }
    if (element_size)
        PRINT(".%u", operand->offset / element_size);
}

static void print_immediate(Printer *printer, const IntelOperand *source)
{
    bool is_vector = source->type >= INTEL_UV;
    unsigned bits = is_vector ? 32 : 8 * intel_types[source->type].size;
    if (source->type == INTEL_W || source->type == INTEL_D)
        PRINT("%d", (int)sign_extend(source->immediate, bits));
    else
        PRINT("0x%X", (unsigned)(source->immediate & low_mask(bits)));
}

static void print_write_mask(Printer *printer)
{
    PRINT(".");
    for (unsigned i = 0; i < 4; i++)
        if (printer->instr->dst.write_mask >> i & 1)
            PRINT("%c", "xyzw"[i]);
}

static void print_channels(Printer *printer, const IntelOperand *operand)
{
    if (operand == &printer->instr->dst) {
        print_write_mask(printer);
        return;
    }
    PRINT("<%d>", operand->vertical);
    if (!operand->vertical && intel_format(printer->instr) == INTEL_FORMAT_TERNARY)
        return;
    PRINT(".");
    for (unsigned i = 0; i < 4; i++)
        PRINT("%c", "xyzw"[intel_swizzle(operand, i)]);
}

static void print_operand(Printer *printer, const IntelOperand *operand)
{
    if (operand->file == INTEL_IMMEDIATE) {
        print_immediate(printer, operand);
    } else {
        if (operand->negate)
            PRINT(intel_inverts(printer->instr) ? "~" : "-");
        if (operand->absolute)
            PRINT("(abs)");
        print_register(printer, operand, intel_types[operand->type].size);
        if (printer->instr->align16)
            print_channels(printer, operand);
        else if (!operand->width)
            PRINT("<%d>", operand->horizontal);
        else if (intel_format(printer->instr) == INTEL_FORMAT_TERNARY)
            PRINT("<%d;%d>", operand->vertical, operand->horizontal);
        else if (operand->vertical == INTEL_ROW_ADDRESSES)
            PRINT("<%d,%d>", operand->width, operand->horizontal);
        else
            PRINT("<%d;%d,%d>", operand->vertical, operand->width, operand->horizontal);
    }
    PRINT(":%s", intel_types[operand->type].name);
}

static void print_alu(Printer *printer)
{
    const IntelInstr *instr = printer->instr;
    if (instr->condition) {
        PRINT(" (%s)", or_unknown(intel_condition_name(instr->condition)));
        print_flag(printer);
    }
    PRINT(instr->saturate ? " (sat)" : " ");
    print_operand(printer, &instr->dst);
    for (unsigned i = 0; i < intel_source_count(instr); i++) {
        PRINT(" ");
        print_operand(printer, &instr->src[i]);
    }
}

static void print_sync(Printer *printer)
{
    const IntelOperand *tokens = &printer->instr->src[0];
    if (tokens->file != INTEL_IMMEDIATE) {
        PRINT(" null");
        return;
    }
    PRINT(" (");
    for (uint32_t left = tokens->immediate & 0xffff; left; left &= left - 1)
        PRINT("$%u%s", lowest_bit(left), left & (left - 1) ? "," : "");
    PRINT(")");
}

static void print_send(Printer *printer)
{
    const IntelInstr *instr = printer->instr;
    PRINT(" ");
    print_register(printer, &instr->dst, 0);
    if (instr->align16)
        print_write_mask(printer);
    for (unsigned i = 0; i < intel_source_count(instr); i++) {
        PRINT(" ");
        print_register(printer, &instr->src[i], 0);
    }
    if (instr->generation == INTEL_GEN12LP)
        PRINT(instr->indirect_extended ? " a0.%u" : " 0x%X", instr->extended);
    PRINT(instr->indirect_descriptor ? " a0.%u" : " 0x%08X", instr->descriptor);
}

static void print_branch(Printer *printer)
{
    const IntelInstr *instr = printer->instr;
    if (instr->opcode == INTEL_CALL) {
        PRINT(" ");
        print_register(printer, &instr->dst, 4);
    }
    for (unsigned i = 0; i < intel_source_count(instr); i++) {
        PRINT(" ");
        if (instr->src[i].file == INTEL_IMMEDIATE)
            PRINT("%d", (int32_t)instr->src[i].immediate);
        else
            print_register(printer, &instr->src[i], 4);
    }
}

static bool print_option(Printer *printer, bool is_present, const char *text)
{
    if (is_present)
        PRINT("%s%s", printer->has_options ? "," : " {", text);
    printer->has_options |= is_present;
    return is_present;
}

static void print_options(Printer *printer)
{
    static const char uses[][5] = {[INTEL_AWAIT_DESTINATION] = ".dst", ".src", ""};
    const IntelInstr *instr = printer->instr;
    print_option(printer, instr->writes_accumulator, "AccWrEn");
    print_option(printer, instr->align16, "Align16");
    print_option(printer, instr->atomic, "Atomic");
    print_option(printer, instr->breakpoint, "Breakpoint");
    print_option(printer, instr->compact, "Compacted");
    print_option(printer, instr->ends_thread, "EOT");
    print_option(printer, instr->no_dependency_check, "NoDDChk");
    print_option(printer, instr->no_dependency_clear, "NoDDClr");
    print_option(printer, instr->serialize, "Serialize");
    print_option(printer, instr->switches_thread, "Switch");
    if (print_option(printer, instr->distance, "@"))
        PRINT("%d", instr->distance);
    if (print_option(printer, instr->token_use, "$"))
        PRINT("%d%s", instr->token, uses[instr->token_use]);
    if (printer->has_options)
        PRINT("}");
}

void intel_print(Context *context, Text *text, const IntelInstr *instr)
{
    Printer *printer = &(Printer){context, text, instr, false};
    IntelFormat format = intel_format(instr);
    print_predicate(printer);
    PRINT("%s%s", intel_opcodes[instr->opcode].name, instr->branch_control ? ".b" : "");
    if (format == INTEL_FORMAT_SYNC || intel_has_trait(instr, INTEL_UNORDERED))
        PRINT(".%s", or_unknown(intel_function_name(instr)));
    if (format != INTEL_FORMAT_BARE && format != INTEL_FORMAT_SYNC && instr->opcode != INTEL_JMPI)
        PRINT(" (%d|M%d)", instr->size, instr->first_channel);
    if (intel_is_alu(instr))
        print_alu(printer);
    else if (intel_is_branch(instr))
        print_branch(printer);
    else if (format == INTEL_FORMAT_SEND)
        print_send(printer);
    else if (format == INTEL_FORMAT_SYNC)
        print_sync(printer);
    print_options(printer);
}
