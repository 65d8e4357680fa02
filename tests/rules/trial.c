/* Builds an expression twice over the same variables. A variable is a phi with no sources, which no
 * rule can see into. */
#include "check.h"

#include <inttypes.h>

typedef struct {
    Trial *trial;
    const Expression *expression;
    bool with_rules;
} Building;

/* The size that a term has whatever its user wants, or 0. */
static unsigned own_size(const Building *building, const Term *term)
{
    const IrOpInfo *info = &ir_ops[term->op];
    if (term->bits)
        return term->bits;
    if (term->op == IR_PHI) {
        IrRef known = building->trial->variables[term->variable];
        return known ? ir_bits(&building->trial->b, known) : term->variable >= FIRST_BOOLEAN;
    }
    if (info->result != 'n' || term->op == IR_BALLOT || term->op == IR_LOAD)
        return info->result == 'b' ? 1 : 32;
    for (unsigned i = 0; i < source_count(term); i++) {
        unsigned bits = own_size(building, &building->expression->terms[term->sources[i]]);
        if (bits && info->sources[i] == 'n')
            return bits;
    }
    return 0;
}

static unsigned source_size(const Building *building, const Term *term, unsigned bits, char letter)
{
    switch (term->op == IR_HIGH_HALF ? 'D' : letter) {
    case 'D': return 2 * bits;
    case 'n': return bits;
    case 'h': return bits / 2;
    case 'b': return 1;
    case 'p': return term->access.space == IR_SPACE_GLOBAL ? 64 : 32;
    case 'w': return 32;
    default: break;
    }
    for (unsigned i = 0; i < source_count(term); i++) {
        unsigned own = own_size(building, &building->expression->terms[term->sources[i]]);
        if (own)
            return own;
    }
    return building->trial->setting.bits;
}

static bool sizes_fit(IrOp op, unsigned bits, unsigned from)
{
    bool serves_booleans = op == IR_SELECT || (op >= IR_AND && op <= IR_NOT) || op == IR_BALLOT;
    if (!serves_booleans && (from == 1 || (bits == 1 && ir_ops[op].result != 'b')))
        return false;
    if ((gives_float(op) && bits < 16) || (ir_op_is(op, IR_IS_FLOAT) && from < 16))
        return false;
    if (op == IR_FDIV || op == IR_FMED3 || (op >= IR_FEXP2 && op <= IR_FCOS))
        return (bits == 64) == (op == IR_FDIV);
    if (op == IR_ZEXT || op == IR_SEXT)
        return from < bits;
    return op == IR_TRUNC || op == IR_F2F_RTE || op == IR_F2F_RTZ ? from > bits
                                                                  : op != IR_F2F || from != bits;
}

static IrRef build_variable(const Building *building, unsigned variable, unsigned bits)
{
    Trial *trial = building->trial;
    if (!trial->variables[variable]) {
        uint32_t all = (uint32_t)low_mask(bits);
        bool bounded = bits > 1 && bits < 64;
        uint32_t possible = bounded ? building->expression->possible[variable] & all : all;
        bool uniform = variable >= FIRST_UNIFORM && variable < FIRST_BOOLEAN;
        IrInstr phi = {.op = IR_PHI, .bits = bits, .components = 1};
        phi.flags = uniform ? 0 : IR_DIVERGENT;
        phi.known.possible = possible;
        phi.known.max = bounded ? min_u32(possible, building->expression->max[variable]) : all;
        trial->variables[variable] = ir_append(&trial->b, &phi);
    }
    trial->ill_typed |= ir_bits(&trial->b, trial->variables[variable]) != bits;
    return trial->variables[variable];
}

static IrRef build_instr(const Building *building, IrInstr *instr)
{
    Trial *trial = building->trial;
    if (!building->with_rules)
        return ir_append(&trial->b, instr);
    if (trial->setting.phase == IR_PHASE_READ)
        instr->flags &= ~IR_ONE_USE;
    IrRef result = trial->setting.extra_rule ? trial->setting.extra_rule(&trial->b, instr) : 0;
    return result ? result : ir_emit(&trial->b, instr);
}

static IrRef build_term(const Building *building, const Term *term, unsigned bits)
{
    Trial *trial = building->trial;
    unsigned own = own_size(building, term);
    trial->ill_typed |= (own && own != bits) || (bits != 1 && (bits < 8 || bits > 64)) ||
                        (term->is_real && bits < 16);
    if (trial->ill_typed || term->op == IR_UNDEF)
        return ir_pool_undef(&trial->shader, bits);
    if (term->op == IR_PHI)
        return build_variable(building, term->variable, bits);
    if (term->op == IR_CONSTANT)
        return term->is_real ? ir_float(&trial->b, bits, term->real)
                             : ir_constant(&trial->b, bits, term->integer);

    const IrOpInfo *info = &ir_ops[term->op];
    IrInstr instr = {.op = term->op,
                     .bits = bits,
                     .components = 1,
                     .flags = term->flags,
                     .source_count = info->source_count};
    for (unsigned i = 0; i < source_count(term); i++)
        instr.src[i] = build_term(building, &building->expression->terms[term->sources[i]],
                                  source_size(building, term, bits, info->sources[i]));
    if (term->op == IR_LOAD) {
        instr.src[1] = ir_word(&trial->b, 0);
        instr.access = term->access;
    } else if (term->op >= IR_REDUCE && term->op <= IR_SCAN_EXCLUSIVE) {
        instr.reduction = term->reduction;
    }
    if (info->sources[1] == 'a')
        trial->ill_typed |= ir_bits(&trial->b, instr.src[0]) != ir_bits(&trial->b, instr.src[1]);
    trial->ill_typed |= !sizes_fit(term->op, bits, ir_bits(&trial->b, instr.src[0])) ||
                        (info->result != 'n' && bits != (info->result == 'b' ? 1 : 32));
    return trial->ill_typed ? ir_pool_undef(&trial->shader, bits) : build_instr(building, &instr);
}

static IrRef build_root(const Building *building, unsigned bits)
{
    unsigned own = own_size(building, building->expression->terms);
    return build_term(building, building->expression->terms, own ? own : bits);
}

bool trial_build(Trial *trial, const Expression *expression, const Setting *setting)
{
    context_reset(&trial->context);
    trial->setting = *setting;
    trial->shader = (IrShader){.context = &trial->context,
                               .target = &trial->setting.target,
                               .switches = &trial->setting.switches,
                               .phase = setting->phase,
                               .float_mode = setting->float_mode};
    memcpy(trial->shader.workgroup_size, setting->workgroup_size, sizeof setting->workgroup_size);
    memset(trial->variables, 0, sizeof trial->variables);
    trial->ill_typed = false;
    ir_builder_begin(&trial->b, &trial->shader, MAX_TERMS);
    trial->before = build_root(&(Building){trial, expression, false}, setting->bits);
    trial->first_after = trial->b.code.instrs.count;
    trial->after = build_term(&(Building){trial, expression, true}, expression->terms,
                              ir_bits(&trial->b, trial->before));
    return !trial->ill_typed;
}

IrRef trial_build_plain(Trial *trial, const Expression *expression)
{
    return build_root(&(Building){trial, expression, false}, ir_bits(&trial->b, trial->before));
}

static void print_leaf(Trial *trial, Text *text, IrRef ref)
{
    const IrInstr *def = ir_def(&trial->b, ref);
    if (def->op == IR_CONSTANT)
        text_append(&trial->context, text, "0x%" PRIx64 ".%u", def->constant, def->bits);
    for (unsigned i = 0; i < VARIABLES; i++)
        if (ref == trial->variables[i])
            text_append(&trial->context, text, "%c.%u@0x%x:max=0x%x", VARIABLE_NAMES[i], def->bits,
                        def->known.possible, def->known.max);
}

const char *trial_print(Trial *trial, IrRef ref, bool with_promises)
{
    Context *context = &trial->context;
    const IrInstr *def = ir_def(&trial->b, ref);
    Text text = {0};
    print_leaf(trial, &text, ref);
    if (text.count)
        return text.items;
    text_append(context, &text, "%s.%u", ir_ops[def->op].name, def->bits);
    if (with_promises)
        text_append(context, &text, "%s%s", def->flags & IR_NO_WRAP ? ":nowrap" : "",
                    def->flags & IR_EXACT ? ":exact" : "");
    if (def->op == IR_LOAD)
        text_append(context, &text, ":offset=%u:align=%u", def->access.offset, def->access.align);

    unsigned count = def->op == IR_LOAD ? 1 : def->source_count;
    const char *sources[3] = {"", "", ""};
    for (unsigned i = 0; i < count; i++)
        sources[i] = trial_print(trial, def->src[i], with_promises);
    bool swap = ir_op_is(def->op, IR_IS_COMMUTES) && strcmp(sources[0], sources[1]) < 0;
    for (unsigned i = 0; i < count; i++)
        text_append(context, &text, "%s%s%s", i ? ", " : "(", sources[i < 2 ? i ^ swap : i],
                    i + 1 == count ? ")" : "");
    return text.items;
}
