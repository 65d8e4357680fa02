/* Reads IR text. Until all lines are read, a reference holds the number of a name in place of an
 * id. The parser checks syntax and links the constructs; all else is left to the validator. */
#include "ir/text.h"

#include "base/float.h"
#include "ir/known.h"
#include "ir/syntax.h"
#include "ir/validate.h"

#include <stdlib.h>

typedef struct {
    Token token;
    IrId id; /* 0 until it is defined */
    uint32_t next;
} Name;

typedef struct {
    IrId start;
    uint32_t exits;
    bool passed; /* some way into the `end` does not lead through the last arm */
} Construct;

typedef struct {
    Scanner s;
    IrShader *shader;
    LIST(Name) names; /* the first stands for none */
    uint32_t *buckets, bucket_count;
    WordList lines;
    LIST(Construct) open;
    bool reachable;
} Parser;

static IrInstr *instr_at(Parser *p, IrId id)
{
    return &p->shader->code.instrs.items[id];
}

/* ---- Names ---- */

static uint32_t find_name(Parser *p, Token token)
{
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < token.length; i++)
        hash = (hash ^ (uint8_t)token.start[i]) * 0x1000193;
    uint32_t *bucket = &p->buckets[hash % p->bucket_count];
    for (uint32_t at = *bucket; at; at = p->names.items[at].next) {
        Token known = p->names.items[at].token;
        if (known.length == token.length && !memcmp(known.start, token.start, token.length))
            return at;
    }
    if (p->names.count == IR_MAX_INSTRUCTIONS)
        context_fail(p->s.context, LATHE_LIMIT_EXCEEDED, "line %u: more than %d names", p->s.line,
                     IR_MAX_INSTRUCTIONS);
    *LIST_ADD(p->s.context, p->names) = (Name){.token = token, .next = *bucket};
    return *bucket = p->names.count - 1;
}

static bool at_name(const Parser *p, char sigil)
{
    return p->s.token.length > 1 && *p->s.token.start == sigil;
}

static void define_name(Parser *p)
{
    uint32_t name = find_name(p, p->s.token);
    if (p->names.items[name].id || memchr(p->s.token.start, '.', p->s.token.length))
        scan_expected(&p->s, "a new name with no `.` in it");
    p->names.items[name].id = p->shader->code.instrs.count;
    scan_take(&p->s);
}

/* ---- Sources ---- */

static IrRef parse_swizzle(Parser *p, Token letters, unsigned lanes)
{
    const char *alphabet = "xyzw";
    if (letters.length && *letters.start == 's') {
        alphabet = "0123456789abcdef";
        letters = (Token){letters.start + 1, letters.length - 1};
    }
    if (letters.length != lanes || lanes > 4)
        scan_expected(&p->s, "a swizzle with one letter for each component");
    IrRef swizzle = 0;
    for (unsigned lane = 0; lane < lanes; lane++) {
        const char *found = letters.start[lane] ? strchr(alphabet, letters.start[lane]) : NULL;
        if (!found || (lane && ((found - alphabet) ^ (swizzle & 15)) > 3))
            scan_expected(&p->s, "a swizzle within one group of four");
        swizzle = ir_with_lane(swizzle, lane, found - alphabet);
    }
    return swizzle;
}

static bool parse_integer(Token token, unsigned bits, uint64_t *value)
{
    bool negative = *token.start == '-';
    if (!scan_unsigned((Token){token.start + negative, token.length - negative}, value))
        return false;
    bool fits = *value <= (negative ? low_mask(bits - 1) + 1 : low_mask(bits));
    *value = negative ? -*value : *value;
    return fits;
}

static bool parse_float(Token token, unsigned bits, uint64_t *value)
{
    char digits[64] = {0};
    if (token.length >= sizeof digits || bits < 16)
        return false;
    memcpy(digits, token.start, token.length);
    char *end;
    *value = float_from_double(strtod(digits, &end), bits, ROUND_NEAREST_EVEN);
    return end == digits + token.length && strpbrk(digits, ".ein") && !strchr(digits, 'x');
}

/* `bits` is the size that it has unless it says otherwise, or 0. */
static IrRef parse_constant(Parser *p, unsigned bits)
{
    static const char *const words[] = {"false", "true", "undef", NULL};
    Scanner start = p->s;
    int word = scan_accept_any(&p->s, words);
    if (word < 0 && !scan_take(&p->s).length)
        scan_expected(&start, "a source");
    if (scan_accept(&p->s, ":"))
        bits = scan_number(&p->s, 1, 64);
    else if (word == 0 || word == 1)
        bits = 1;
    if (!is_power_of_two(bits))
        scan_expected(&start, "a value, or a constant with its size, such as 1:32");
    if (word == 2)
        return ir_pool_undef(p->shader, bits);
    uint64_t value = (unsigned)word;
    if (word < 0 && !parse_integer(start.token, bits, &value) &&
        !parse_float(start.token, bits, &value))
        scan_expected(&start, "a value, or a constant that fits its size");
    return ir_pool_constant(p->shader, bits, value);
}

static IrRef parse_source(Parser *p, const IrInstr *instr, unsigned source)
{
    if (!at_name(p, '%'))
        return parse_constant(p, ir_source_bits(instr, source));
    Token name = p->s.token;
    Token letters;
    IrRef swizzle = scan_split(&name, '.', &letters)
                        ? parse_swizzle(p, letters, ir_source_components(instr, source))
                        : 0;
    IrRef ref = ir_ref(find_name(p, name)) | swizzle;
    scan_take(&p->s);
    return ref;
}

static void parse_phi_sources(Parser *p, IrInstr *phi)
{
    WordList *list = &p->shader->code.long_sources;
    uint32_t first = list->count;
    do {
        IrRef source = parse_source(p, phi, 0);
        *LIST_ADD(p->s.context, *list) = source;
    } while (scan_accept(&p->s, ","));
    phi->source_count = list->count - first;
    phi->src[0] = first;
    if (phi->source_count <= COUNT_OF(phi->src)) {
        memcpy(phi->src, list->items + first, phi->source_count * sizeof(IrRef));
        list->count = first;
    }
}

/* ---- Instructions ---- */

static IrOp find_op(Parser *p, Token name)
{
    Scanner probe = {.token = name};
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (scan_is(&probe, ir_ops[op].name))
            return op;
    scan_expected(&p->s, "an opcode");
}

static IrInstr parse_opcode(Parser *p)
{
    Token name = p->s.token;
    Token size;
    Token lanes;
    bool has_size = scan_split(&name, '.', &size);
    IrOp op = find_op(p, name);
    uint64_t bits = ir_fixed_bits(op);
    uint64_t components = ir_has_result(op) || op == IR_STORE;
    if (has_size && scan_split(&size, 'x', &lanes) && !scan_digits(lanes, 10, &components))
        components = 0;
    if ((has_size && !scan_digits(size, 10, &bits)) || !bits != !components || bits > 64 ||
        components > (op == IR_LOAD || ir_op_is(op, IR_IS_IMAGE) ? IR_MAX_COMPONENTS : 4))
        scan_expected(&p->s, "an opcode with its size, such as iadd.32 or fmul.16x2");
    scan_take(&p->s);
    return (IrInstr){.op = op,
                     .bits = bits,
                     .components = components,
                     .source_count = op == IR_VEC ? components : ir_ops[op].source_count};
}

static IrOp parse_operation(Parser *p)
{
    IrOp op = find_op(p, p->s.token);
    scan_take(&p->s);
    return op;
}

static void parse_place(Parser *p, IrInstr *instr)
{
    instr->access.space =
        scan_require_any(&p->s, ir_space_words, "a space, such as `buffer` or `shared`");
    instr->access.align = instr->bits / 8;
    instr->src[1] = ir_pool_constant(p->shader, 32, 0);
    if (scan_accept(&p->s, "(")) {
        instr->src[1] = parse_source(p, instr, 1);
        scan_require(&p->s, ")");
    }
    scan_require(&p->s, "[");
    instr->src[0] = parse_source(p, instr, 0);
    if (scan_accept(&p->s, "+")) {
        instr->access.offset = scan_number(&p->s, 0, UINT32_MAX);
    } else if (ir_is_constant(instr->src[0])) {
        const IrInstr *address = ir_pooled(p->shader, instr->src[0]);
        instr->access.offset = (uint32_t)address->constant;
        instr->src[0] =
            ir_pool_constant(p->shader, address->bits, address->constant - instr->access.offset);
    }
    scan_require(&p->s, "]");
}

static void parse_barrier(Parser *p, IrBarrier *barrier)
{
    barrier->scope = scan_require_any(&p->s, ir_scope_words, "a scope");
    for (uint8_t *field; (field = ir_accept_field(&p->s, ir_barrier_words, barrier));)
        *field = true;
}

static uint32_t parse_flags(Parser *p, const char *const *words)
{
    uint32_t flags = 0;
    for (int bit; (bit = scan_accept_any(&p->s, words)) >= 0;)
        flags |= 1U << bit;
    return flags;
}

static void parse_image(Parser *p, IrInstr *instr)
{
    IrImage *image = &instr->image;
    if (instr->op == IR_IMAGE_ATOMIC)
        image->detail = parse_operation(p);
    else if (instr->op == IR_GATHER)
        image->detail = scan_number(&p->s, 0, 3);
    else if (instr->op >= IR_IMAGE_LOAD)
        image->detail = scan_accept_any(&p->s, ir_texel_words) + 1;
    image->dimension = scan_require_any(&p->s, ir_dimension_words, "a dimension, such as `2d`");
    image->traits = parse_flags(p, ir_trait_words);
    image->flags = parse_flags(p, ir_access_words);
    scan_require(&p->s, "[");
    image->operands = parse_flags(p, ir_operand_words);
    instr->source_count = ir_image_source_count(image);
    if (!(image->operands & 1) || instr->source_count > COUNT_OF(instr->src))
        scan_expected(&p->s, "`image`, and at most 12 operands after the slots");
    scan_require(&p->s, "]");
}

static void parse_port(Parser *p, IrInstr *instr)
{
    int named = scan_accept_any(&p->s, ir_port_words);
    instr->port = named < 0 ? scan_number(&p->s, 0, IR_PORT_POSITION - 1)
                            : IR_PORT_POSITION + (unsigned)named;
    scan_require(&p->s, ":");
}

static void parse_operands(Parser *p, IrInstr *instr)
{
    if (instr->op == IR_PHI) {
        parse_phi_sources(p, instr);
        instr->known = ir_nothing_known(instr->bits);
        return;
    }
    if (instr->op == IR_BARRIER)
        parse_barrier(p, &instr->barrier);
    else if (instr->op == IR_ATOMIC)
        instr->access.atomic = parse_operation(p);
    else if (ir_has_reduction(instr->op))
        instr->reduction = (IrReduction){parse_operation(p), p->shader->target->subgroup_size};
    else if (ir_op_is(instr->op, IR_IS_IMAGE))
        parse_image(p, instr);
    else if (instr->op == IR_OUTPUT)
        parse_port(p, instr);

    bool is_memory = ir_op_is(instr->op, IR_IS_MEMORY);
    if (is_memory)
        parse_place(p, instr);
    for (uint32_t i = is_memory ? 2 : 0; i < instr->source_count; i++) {
        if (i)
            scan_require(&p->s, ",");
        instr->src[i] = parse_source(p, instr, i);
    }
}

static void parse_attributes(Parser *p, IrInstr *instr)
{
    Scanner *s = &p->s;
    bool is_memory = ir_op_is(instr->op, IR_IS_MEMORY);
    for (int bit;;) {
        if ((bit = scan_accept_any(s, ir_flag_words)) >= 0)
            instr->flags |= 1 << bit;
        else if (is_memory && (bit = scan_accept_any(s, ir_access_words)) >= 0)
            instr->access.flags |= 1 << bit;
        else if (is_memory && scan_accept(s, "align"))
            instr->access.align = scan_number(s, 1, IR_MAX_ALIGN);
        else if (ir_has_reduction(instr->op) && scan_accept(s, "cluster"))
            instr->reduction.cluster = scan_number(s, 0, p->shader->target->subgroup_size);
        else if (instr->op == IR_PHI && scan_accept(s, "max"))
            instr->known.max = scan_number(s, 0, instr->known.max);
        else if (instr->op == IR_PHI && scan_accept(s, "possible"))
            instr->known.possible = scan_number(s, 0, instr->known.possible);
        else
            return;
    }
}

/* ---- Control ---- */

static void parse_exit(Parser *p, IrId id, IrInstr *exit)
{
    uint32_t name = at_name(p, '@') ? find_name(p, p->s.token) : 0;
    exit->start = p->names.items[name].id;
    uint32_t depth = p->open.count;
    while (depth && p->open.items[depth - 1].start != exit->start)
        depth--;
    if (!depth)
        scan_expected(&p->s, "the label of an enclosing block or loop");
    scan_take(&p->s);
    exit->edge = p->open.items[depth - 1].exits++;
    if (!exit->edge)
        instr_at(p, exit->start)->middle = id;
    p->reachable = false;
}

static void close_arm(Parser *p, IrId id, IrInstr *marker)
{
    Construct *construct = p->open.count ? &LIST_LAST(p->open) : NULL;
    IrInstr *opening = instr_at(p, construct ? construct->start : 0);
    if (!construct || (marker->op == IR_ELSE && (opening->op != IR_IF || opening->middle)))
        context_fail(p->s.context, LATHE_INVALID_INPUT, "line %u: `%s` has nothing to close",
                     p->s.line, ir_ops[marker->op].name);
    marker->flags = p->reachable ? 0 : IR_UNREACHED;
    if (marker->op == IR_ELSE) {
        opening->middle = id;
        construct->passed = p->reachable;
        p->reachable = true;
        return;
    }
    marker->start = construct->start;
    marker->edge = construct->exits;
    opening->end = id;
    if (opening->op == IR_IF && opening->middle)
        instr_at(p, opening->middle)->end = id;
    p->reachable =
        construct->exits || construct->passed || (p->reachable && opening->op != IR_LOOP);
    p->open.count--;
}

static void parse_control(Parser *p, IrId id, IrInstr *instr)
{
    if (instr->op == IR_EXIT) {
        parse_exit(p, id, instr);
    } else if (instr->op == IR_ELSE || instr->op == IR_END) {
        close_arm(p, id, instr);
    } else {
        if (p->open.count == IR_MAX_NESTING)
            context_fail(p->s.context, LATHE_LIMIT_EXCEEDED,
                         "line %u: control flow is nested more than %d deep", p->s.line,
                         IR_MAX_NESTING);
        if (instr->op != IR_IF && at_name(p, '@'))
            define_name(p);
        *LIST_ADD(p->s.context, p->open) = (Construct){.start = id, .passed = instr->op == IR_IF};
    }
}

static void parse_instr(Parser *p)
{
    IrId id = p->shader->code.instrs.count;
    if (id == IR_MAX_INSTRUCTIONS)
        context_fail(p->s.context, LATHE_LIMIT_EXCEEDED, "line %u: more than %d instructions",
                     p->s.line, IR_MAX_INSTRUCTIONS);
    if (at_name(p, '%')) {
        define_name(p);
        scan_require(&p->s, "=");
    }
    IrInstr instr = parse_opcode(p);
    if (ir_op_is(instr.op, IR_IS_CONTROL))
        parse_control(p, id, &instr);
    parse_operands(p, &instr);
    parse_attributes(p, &instr);
    *LIST_ADD(p->s.context, p->shader->code.instrs) = instr;
    ir_note_kind(&p->shader->code, &instr);
    *LIST_ADD(p->s.context, p->lines) = p->s.line;
}

/* ---- The whole ---- */

static void resolve_names(Parser *p)
{
    IrCode *code = &p->shader->code;
    for (IrId id = 1; id < code->instrs.count; id++) {
        IrRef *sources = (IrRef *)ir_sources(code, instr_at(p, id));
        for (uint32_t i = 0; i < instr_at(p, id)->source_count; i++) {
            if (ir_is_constant(sources[i]))
                continue;
            const Name *name = &p->names.items[ir_id(sources[i])];
            if (!name->id)
                context_fail(p->s.context, LATHE_INVALID_INPUT, "line %u: `%.*s` is never defined",
                             p->lines.items[id], (int)min_u32(name->token.length, 64),
                             name->token.start);
            sources[i] = ir_ref(name->id) | (sources[i] & IR_REF_SWIZZLE);
        }
    }
}

static void compute_known(IrShader *shader)
{
    IrBuilder view = {.shader = shader, .code = shader->code};
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        IrInstr *instr = &shader->code.instrs.items[id];
        if (ir_op_is(instr->op, IR_IS_PURE))
            instr->known = ir_compute_known(&view, instr);
    }
}

void ir_parse(IrShader *shader, const char *text, size_t size)
{
    Context *context = shader->context;
    Parser p = {.shader = shader, .reachable = true};
    p.bucket_count = size / 16 < IR_MAX_INSTRUCTIONS ? (size / 16) | 1 : IR_MAX_INSTRUCTIONS - 1;
    p.buckets = NEW_ZEROED(context, uint32_t, p.bucket_count);
    *LIST_ADD(context, p.names) = (Name){0};
    *LIST_ADD(context, p.lines) = 0;
    *LIST_ADD(context, shader->code.instrs) = (IrInstr){.op = IR_NOP};
    shader->stage_known = true;
    shader->workgroup_size[0] = shader->target->subgroup_size;
    shader->workgroup_size[1] = shader->workgroup_size[2] = 1;

    bool more = scan_begin(&p.s, context, size ? text : "", size);
    while (more && ir_parse_header_line(shader, &p.s))
        more = scan_next_line(&p.s);
    for (; more; more = scan_next_line(&p.s))
        parse_instr(&p);
    resolve_names(&p);

    IrId place;
    const char *fault = ir_find_fault(shader, &place);
    if (fault)
        context_fail(context, LATHE_INVALID_INPUT, "line %u: `%s`: %s", p.lines.items[place],
                     ir_ops[instr_at(&p, place)->op].name, fault);
    compute_known(shader);
}
