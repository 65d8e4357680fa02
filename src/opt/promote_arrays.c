/* Turns private arrays into variables, one for each element that is reached, and folds loads from
 * constant tables. A dynamic index becomes a select for each element that it may name.
 *
 * An access outside its object is undefined: a load gives any value, and a store does nothing.
 */
#include "opt/opt.h"

#include "ir/known.h"
#include "ir/rewrite.h"

/* The selects of an array's dynamic accesses may cost a fixed number of instructions, and so many
 * more for each trip to memory that is spared. */
enum { LARGEST_INDEXED = 1024, FREE_SELECTS = 24, SELECTS_PER_ACCESS = 6 };

typedef struct {
    IrVariable variable;
    uint8_t bits; /* of the element that starts at this byte */
    bool covered;
} Cell;

typedef struct {
    Cell *cells; /* by byte */
    uint32_t size;
    uint32_t accesses, selects;
    bool loaded, stays;
} Object;

typedef struct {
    IrRewrite r;
    Object *objects;
    WordList stores; /* to private objects, in order */
    uint32_t next_store;
    bool reads_table; /* a load of constant data remains */
} Promoter;

static bool is_private(const IrInstr *instr)
{
    return ir_op_is(instr->op, IR_IS_MEMORY) && instr->access.space == IR_SPACE_PRIVATE;
}

static Object *object_of(const Promoter *p, const IrShader *shader, const IrInstr *access)
{
    return &p->objects[ir_pooled(shader, access->src[1])->constant];
}

/* ---- The places that an access may reach ---- */

typedef struct {
    IrKnown address;
    uint32_t offset, stride;
    uint32_t place, end;
} Places;

static Places places_of(const IrInstr *access, const IrInstr *address, const Object *object)
{
    uint32_t bytes = access->components * access->bits / 8;
    Places places = {ir_known_of(address), access->access.offset, access->access.align, 0,
                     object->size >= bytes ? object->size - bytes + 1 : 0};
    if (ir_is_constant(access->src[0])) {
        places.place = places.address.max + places.offset;
        places.end = places.place < places.end ? places.place + 1 : 0;
    }
    return places;
}

static bool next_place(Places *places, uint32_t *place)
{
    while (places->place < places->end) {
        *place = places->place;
        places->place += places->stride;
        uint32_t address = *place - places->offset;
        if (address <= places->address.max && !(address & ~places->address.possible))
            return true;
    }
    return false;
}

static Places old_places(const IrShader *shader, const IrInstr *access, const Object *object)
{
    return places_of(access, ir_definition(shader, &shader->code, access->src[0]), object);
}

/* ---- Choosing ---- */

static void claim_cell(Object *object, uint32_t place, unsigned bits)
{
    Cell *cell = &object->cells[place];
    if (cell->bits == bits)
        return;
    cell->bits = bits;
    for (unsigned i = 0; i < bits / 8; i++) {
        object->stays |= cell[i].covered;
        cell[i].covered = true;
    }
}

static void survey_access(const IrShader *shader, const IrInstr *instr, Object *object)
{
    bool is_dynamic = !ir_is_constant(instr->src[0]);
    object->accesses++;
    object->loaded |= instr->op != IR_STORE;
    object->stays |= (instr->op != IR_LOAD && instr->op != IR_STORE) ||
                     instr->access.flags & IR_ACCESS_VOLATILE || instr->components > 4 ||
                     object->size > (is_dynamic ? LARGEST_INDEXED : OPT_LARGEST_PROMOTED);
    if (object->stays)
        return;
    if (!object->cells)
        object->cells = NEW_ZEROED(shader->context, Cell, object->size);
    Places places = old_places(shader, instr, object);
    for (uint32_t place; next_place(&places, &place);) {
        for (unsigned lane = 0; lane < instr->components; lane++)
            claim_cell(object, place + lane * instr->bits / 8, instr->bits);
        object->selects += is_dynamic ? 1 + instr->components : 0;
    }
}

/* Returns whether there is anything to rewrite. */
static bool survey(Promoter *p, IrShader *shader)
{
    bool any = false;
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        if (is_private(instr)) {
            survey_access(shader, instr, object_of(p, shader, instr));
            if (instr->op == IR_STORE)
                *LIST_ADD(shader->context, p->stores) = id;
        } else if (instr->op == IR_LOAD && instr->access.space == IR_SPACE_CONSTANT) {
            any |= ir_is_constant(instr->src[0]);
            p->reads_table = true;
        }
    }
    for (uint32_t i = 0; i < shader->private_sizes.count; i++) {
        Object *object = &p->objects[i];
        object->stays |= object->selects > FREE_SELECTS + SELECTS_PER_ACCESS * object->accesses;
        object->stays &= object->loaded;
        any |= object->accesses && !object->stays;
    }
    return any;
}

/* ---- Rewriting ---- */

static IrRef fold_table_load(Promoter *p, const IrInstr *load)
{
    IrBuilder *b = &p->r.b;
    if (!ir_is_constant(load->src[0]) || load->components > 4) {
        p->reads_table = true;
        return ir_emit(b, load);
    }
    uint64_t place = (uint32_t)(ir_value(b, load->src[0]) + load->access.offset);
    IrRef lanes[4];
    for (unsigned lane = 0; lane < load->components; lane++) {
        uint64_t value = 0;
        for (unsigned shift = 0; shift < load->bits; shift += 8, place++)
            if (place < b->shader->constant_data.count)
                value |= (uint64_t)b->shader->constant_data.items[place] << shift;
        lanes[lane] = ir_constant(b, load->bits, value);
    }
    b->shader->switches->fired[SWITCH_PROMOTE_ARRAYS]++;
    return ir_vec(b, lanes, load->components);
}

static IrRef choose(IrBuilder *b, IrRef hit, IrRef value, IrRef otherwise)
{
    return otherwise ? ir_select(b, hit, value, otherwise) : value;
}

static IrRef promote_access(IrBuilder *b, const IrInstr *old, const IrInstr *instr,
                            const Object *object)
{
    IrRef lanes[4] = {0};
    Places places = old_places(b->shader, old, object);
    for (uint32_t place; next_place(&places, &place);) {
        IrRef hit = ir_op_constant(b, IR_IEQ, instr->src[0], place - instr->access.offset);
        for (unsigned lane = 0; lane < instr->components; lane++) {
            IrVariable variable = object->cells[place + lane * instr->bits / 8].variable;
            IrRef held = ir_read(b, variable);
            if (instr->op == IR_LOAD)
                lanes[lane] = choose(b, hit, held, lanes[lane]);
            else
                ir_write(b, variable, choose(b, hit, ir_component(b, instr->src[2], lane), held));
        }
    }
    for (unsigned lane = 0; lane < instr->components; lane++)
        lanes[lane] = lanes[lane] ? lanes[lane] : ir_pool_undef(b->shader, instr->bits);
    return ir_vec(b, lanes, instr->components);
}

static IrRef visit(IrRewrite *r, IrId id)
{
    Promoter *p = (Promoter *)r;
    const IrInstr *old = ir_old(r, id);
    bool reads_table = old->op == IR_LOAD && old->access.space == IR_SPACE_CONSTANT;
    if (!reads_table && (!is_private(old) || object_of(p, r->b.shader, old)->stays))
        return ir_rewrite_copy(r, id);
    IrInstr instr = ir_rewrite_instr(r, id);
    if (reads_table)
        return fold_table_load(p, &instr);
    const Object *object = object_of(p, r->b.shader, old);
    return object->loaded ? promote_access(&r->b, old, &instr, object) : 0;
}

static void carry_written(IrRewrite *r, IrId loop)
{
    Promoter *p = (Promoter *)r;
    while (p->next_store < p->stores.count && p->stores.items[p->next_store] < loop)
        p->next_store++;
    IrId end = ir_old(r, loop)->end;
    for (uint32_t i = p->next_store; i < p->stores.count && p->stores.items[i] < end; i++) {
        const IrInstr *store = ir_old(r, p->stores.items[i]);
        const Object *object = object_of(p, r->b.shader, store);
        if (object->stays || !object->loaded)
            continue;
        Places places = old_places(r->b.shader, store, object);
        for (uint32_t place; next_place(&places, &place);)
            for (unsigned lane = 0; lane < store->components; lane++)
                ir_carry(&r->b, object->cells[place + lane * store->bits / 8].variable);
    }
}

static void promote(Promoter *p, IrShader *shader)
{
    ir_rewrite_begin(&p->r, shader);
    p->r.visit = visit;
    p->r.enter_loop = carry_written;
    p->reads_table = false;
    for (uint32_t i = 0; i < shader->private_sizes.count; i++) {
        const Object *object = &p->objects[i];
        for (uint32_t at = 0; object->loaded && !object->stays && at < object->size; at++)
            if (object->cells[at].bits)
                object->cells[at].variable = ir_variable(&p->r.b, object->cells[at].bits, 1);
        shader->switches->fired[SWITCH_PROMOTE_ARRAYS] += object->accesses && !object->stays;
    }
    ir_rewrite_run(&p->r);
}

void opt_promote_arrays(IrShader *shader)
{
    uint32_t count = shader->private_sizes.count;
    if ((!count && !shader->constant_data.count) || shader->switches->off[SWITCH_PROMOTE_ARRAYS])
        return;
    Promoter p = {.objects = NEW_ZEROED(shader->context, Object, count)};
    for (uint32_t i = 0; i < count; i++)
        p.objects[i].size = shader->private_sizes.items[i];
    if (survey(&p, shader))
        promote(&p, shader);
    for (uint32_t i = 0; i < count; i++)
        if (!p.objects[i].stays)
            shader->private_sizes.items[i] = 0;
    if (!p.reads_table)
        shader->constant_data.count = 0;
}
