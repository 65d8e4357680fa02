/* Prints the IR. Values and labels are each numbered in order, so a `nop` leaves no trace. Broken
 * code prints too, as the validator quotes it. */
#include "ir/text.h"

#include "base/float.h"
#include "ir/known.h"
#include "ir/syntax.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DATA_BYTES_PER_LINE = 16, LARGEST_DECIMAL = 65535, DEEPEST_INDENT = 40 };

typedef struct {
    const IrShader *shader;
    Text *text;
    uint32_t *numbers;
} Printer;

#define PRINT(p, ...) text_append((p)->shader->context, (p)->text, __VA_ARGS__)

static Printer make_printer(const IrShader *shader, Text *text)
{
    const IrInstrList *instrs = &shader->code.instrs;
    Printer p = {shader, text, NEW_ZEROED(shader->context, uint32_t, instrs->count)};
    uint32_t values = 0;
    uint32_t labels = 0;
    for (IrId id = 1; id < instrs->count; id++) {
        IrOp op = instrs->items[id].op;
        if (ir_has_result(op))
            p.numbers[id] = ++values;
        else if (op == IR_BLOCK || op == IR_LOOP)
            p.numbers[id] = ++labels;
    }
    return p;
}

static uint32_t number_of(const Printer *p, IrId id)
{
    return id < p->shader->code.instrs.count ? p->numbers[id] : 0;
}

static const char *word_at(const char *const *words, unsigned index)
{
    for (unsigned i = 0; i <= index; i++)
        if (!words[i])
            return "?";
    return words[index];
}

static void print_flags(Printer *p, const char *const *words, unsigned flags)
{
    for (unsigned bit = 0; words[bit]; bit++)
        if (flags >> bit & 1 && *words[bit])
            PRINT(p, " %s", words[bit]);
}

/* ---- Sources ---- */

/* With the fewest digits that read back as the same bits. */
static void print_float(Printer *p, uint64_t value, unsigned bits)
{
    double number = float_to_double(value, bits);
    char digits[32];
    int precision = fabs(number) >= 1 && fabs(number) < 1e6 ? 6 : 1;
    do
        (void)snprintf(digits, sizeof digits, "%.*g", precision, number);
    while (++precision <= 17 &&
           float_from_double(strtod(digits, NULL), bits, ROUND_NEAREST_EVEN) != value);
    PRINT(p, "%s%s", digits, strpbrk(digits, ".ei") ? "" : ".0");
}

static void print_constant(Printer *p, const IrInstr *constant, bool as_float)
{
    int64_t value = sign_extend(constant->constant, constant->bits);
    if (constant->op == IR_UNDEF)
        PRINT(p, "undef");
    else if (constant->bits == 1)
        PRINT(p, "%s", value ? "true" : "false");
    else if (as_float && constant->bits >= 16 &&
             !isnan(float_to_double(constant->constant, constant->bits)))
        print_float(p, constant->constant, constant->bits);
    else if (value >= -LARGEST_DECIMAL && value <= LARGEST_DECIMAL && !as_float)
        PRINT(p, "%" PRId64, value);
    else
        PRINT(p, "0x%" PRIx64, constant->constant);
}

static void print_swizzle(Printer *p, IrRef ref, unsigned lanes)
{
    const IrInstrList *instrs = &p->shader->code.instrs;
    if (!(ref & IR_REF_SWIZZLE) &&
        (ir_id(ref) >= instrs->count || instrs->items[ir_id(ref)].components == lanes))
        return;
    bool named = ir_swizzle(ref, 0) < 4;
    PRINT(p, named ? "." : ".s");
    for (unsigned lane = 0; lane < min_u32(lanes, 4); lane++)
        PRINT(p, "%c", (named ? "xyzw" : "0123456789abcdef")[ir_swizzle(ref, lane)]);
}

static const IrInstr *constant_of(const Printer *p, IrRef ref)
{
    bool exists = (ref & ~IR_REF_POOLED) >> IR_REF_ID_SHIFT < p->shader->constants.count;
    return ir_is_constant(ref) && exists ? ir_pooled(p->shader, ref) : NULL;
}

static bool is_zero(const IrInstr *constant)
{
    return constant && constant->op == IR_CONSTANT && !constant->constant;
}

static void print_source(Printer *p, const IrInstr *instr, unsigned source)
{
    IrRef ref = ir_sources(&p->shader->code, instr)[source];
    const IrInstr *constant = constant_of(p, ref);
    if (!constant) {
        PRINT(p, "%%%u", number_of(p, ir_id(ref)));
        print_swizzle(p, ref, ir_source_components(instr, source));
    } else {
        bool is_exponent = instr->op == IR_FLDEXP && source == 1;
        print_constant(p, constant, ir_op_is(instr->op, IR_IS_FLOAT) && !is_exponent);
        if (constant->bits != ir_source_bits(instr, source))
            PRINT(p, ":%u", constant->bits);
    }
}

/* ---- Instructions ---- */

static void print_operation(Printer *p, unsigned op)
{
    PRINT(p, " %s", op < IR_OP_COUNT ? ir_ops[op].name : "?");
}

static void print_place(Printer *p, const IrInstr *instr)
{
    const IrAccess *access = &instr->access;
    PRINT(p, " %s", word_at(ir_space_words, access->space));
    if (access->space == IR_SPACE_BUFFER || access->space == IR_SPACE_PRIVATE ||
        !is_zero(constant_of(p, instr->src[1]))) {
        PRINT(p, "(");
        print_source(p, instr, 1);
        PRINT(p, ")");
    }
    PRINT(p, "[");
    const IrInstr *address = constant_of(p, instr->src[0]);
    if (is_zero(address)) {
        PRINT(p, "%u", access->offset);
    } else {
        print_source(p, instr, 0);
        if (address || access->offset)
            PRINT(p, " + %u", access->offset);
    }
    PRINT(p, "]");
}

static void print_barrier(Printer *p, const IrBarrier *barrier)
{
    PRINT(p, " %s", word_at(ir_scope_words, barrier->scope));
    for (const IrFieldWord *field = ir_barrier_words; field->word; field++)
        if (((const uint8_t *)barrier)[field->offset])
            PRINT(p, " %s", field->word);
}

static void print_image(Printer *p, const IrInstr *instr)
{
    const IrImage *image = &instr->image;
    if (instr->op == IR_IMAGE_ATOMIC)
        print_operation(p, image->detail);
    else if (instr->op == IR_GATHER)
        PRINT(p, " %u", image->detail);
    else if (image->detail)
        PRINT(p, " %s", word_at(ir_texel_words, image->detail - 1U));
    PRINT(p, " %s", word_at(ir_dimension_words, image->dimension));
    print_flags(p, ir_trait_words, image->traits);
    print_flags(p, ir_access_words, image->flags);
    PRINT(p, " [");
    print_flags(p, ir_operand_words, image->operands);
    PRINT(p, " ]");
}

static void print_port(Printer *p, unsigned port)
{
    if (port < IR_PORT_POSITION)
        PRINT(p, " %u:", port);
    else
        PRINT(p, " %s:", word_at(ir_port_words, port - IR_PORT_POSITION));
}

static void print_operands(Printer *p, IrId id, const IrInstr *instr)
{
    if (instr->op == IR_BLOCK || instr->op == IR_LOOP || instr->op == IR_EXIT)
        PRINT(p, " @%u", number_of(p, instr->op == IR_EXIT ? instr->start : id));
    else if (instr->op == IR_BARRIER)
        print_barrier(p, &instr->barrier);
    else if (instr->op == IR_ATOMIC)
        print_operation(p, instr->access.atomic);
    else if (ir_has_reduction(instr->op))
        print_operation(p, instr->reduction.op);
    else if (ir_op_is(instr->op, IR_IS_IMAGE))
        print_image(p, instr);
    else if (instr->op == IR_OUTPUT)
        print_port(p, instr->port);

    bool is_memory = ir_op_is(instr->op, IR_IS_MEMORY);
    if (is_memory)
        print_place(p, instr);
    for (uint32_t i = is_memory ? 2 : 0; i < instr->source_count; i++) {
        PRINT(p, i ? ", " : " ");
        print_source(p, instr, i);
    }
}

static void print_attributes(Printer *p, const IrInstr *instr, bool is_loop_phi)
{
    if (ir_op_is(instr->op, IR_IS_MEMORY)) {
        if (instr->access.align != instr->bits / 8)
            PRINT(p, " align %u", instr->access.align);
        print_flags(p, ir_access_words, instr->access.flags);
    }
    if (ir_has_reduction(instr->op) && instr->reduction.cluster != p->shader->target->subgroup_size)
        PRINT(p, " cluster %u", instr->reduction.cluster);
    IrKnown any = ir_nothing_known(instr->bits);
    if (is_loop_phi && instr->known.max != any.max)
        PRINT(p, " max %u", instr->known.max);
    if (is_loop_phi && instr->known.possible != any.possible)
        PRINT(p, " possible 0x%x", instr->known.possible);
    print_flags(p, ir_flag_words, instr->flags);
}

static void print_instr(Printer *p, IrId id, bool is_loop_phi)
{
    const IrInstr *instr = &p->shader->code.instrs.items[id];
    if (ir_has_result(instr->op))
        PRINT(p, "%%%u = ", p->numbers[id]);
    PRINT(p, "%s", ir_ops[instr->op].name);
    if (instr->components > 1)
        PRINT(p, ".%ux%u", instr->bits, instr->components);
    else if (instr->bits != ir_fixed_bits(instr->op))
        PRINT(p, ".%u", instr->bits);
    print_operands(p, id, instr);
    print_attributes(p, instr, is_loop_phi);
}

void ir_print_instr(const IrShader *shader, IrId id, Text *text)
{
    Printer p = make_printer(shader, text);
    print_instr(&p, id, false);
}

/* ---- Shaders ---- */

static void print_name(Printer *p, const char *name)
{
    PRINT(p, "name \"");
    for (const uint8_t *c = (const uint8_t *)name; *c; c++)
        PRINT(p, *c < ' ' || *c == '"' || *c == '\\' ? "\\%02x" : "%c", *c);
    PRINT(p, "\"\n");
}

static void print_float_mode(Printer *p)
{
    for (const IrFieldWord *field = ir_float_mode_words; field->word; field++) {
        unsigned sizes = ((const uint8_t *)&p->shader->float_mode)[field->offset];
        if (!sizes)
            continue;
        PRINT(p, "%s", field->word);
        for (; sizes; sizes &= sizes - 1)
            PRINT(p, " %u", 1U << lowest_bit(sizes));
        PRINT(p, "\n");
    }
}

static void print_interface(Printer *p)
{
    const IrInterface *interface = &p->shader->interface;
    for (unsigned i = 0; i < LATHE_MAX_LOCATIONS; i++)
        if (interface->numbers[i] || interface->attribute_components[i])
            PRINT(p, "location %u %s %u\n", i, word_at(ir_number_words, interface->numbers[i]),
                  interface->attribute_components[i]);
    for (const IrFieldWord *field = ir_interface_words; field->word; field++)
        if (((const uint8_t *)interface)[field->offset])
            PRINT(p, "%s %u\n", field->word, ((const uint8_t *)interface)[field->offset]);
}

static void print_header(Printer *p)
{
    const IrShader *shader = p->shader;
    if (shader->name)
        print_name(p, shader->name);
    if (shader->stage != LATHE_STAGE_COMPUTE)
        PRINT(p, "stage %s\n", ir_stage_words[shader->stage]);
    PRINT(p, "workgroup %u %u %u\n", shader->workgroup_size[0], shader->workgroup_size[1],
          shader->workgroup_size[2]);
    print_float_mode(p);
    print_interface(p);
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        const IrBinding *binding = &shader->bindings.items[i];
        PRINT(p, "binding %u:%u slot %u", binding->set, binding->binding, binding->slot);
        if (binding->kind != LATHE_BINDING_BUFFER)
            PRINT(p, " %s", word_at(ir_binding_words, binding->kind));
        PRINT(p, binding->count == 1 ? "\n" : " count %u\n", binding->count);
    }
    if (shader->push_bytes)
        PRINT(p, "push %u\n", shader->push_bytes);
    if (shader->shared_bytes)
        PRINT(p, "shared %u\n", shader->shared_bytes);
    for (uint32_t i = 0; i < shader->private_sizes.count; i++)
        PRINT(p, "%s %u%s", i ? "" : "private", shader->private_sizes.items[i],
              i + 1 == shader->private_sizes.count ? "\n" : "");
    for (uint32_t i = 0; i < shader->constant_data.count; i++) {
        bool last = (i + 1) % DATA_BYTES_PER_LINE == 0 || i + 1 == shader->constant_data.count;
        PRINT(p, "%s %02x%s", i % DATA_BYTES_PER_LINE ? "" : "data", shader->constant_data.items[i],
              last ? "\n" : "");
    }
    PRINT(p, "\n");
}

void ir_print(const IrShader *shader, Text *text)
{
    Printer p = make_printer(shader, text);
    print_header(&p);
    unsigned depth = 0;
    IrOp marker = IR_NOP;
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        IrOp op = shader->code.instrs.items[id].op;
        if (op == IR_NOP)
            continue;
        depth -= depth && (op == IR_ELSE || op == IR_END);
        PRINT(&p, "%*s", 2 * (int)min_u32(depth, DEEPEST_INDENT), "");
        print_instr(&p, id, op == IR_PHI && marker == IR_LOOP);
        PRINT(&p, "\n");
        depth += op == IR_IF || op == IR_ELSE || op == IR_BLOCK || op == IR_LOOP;
        if (ir_op_is(op, IR_IS_CONTROL))
            marker = op;
    }
}
