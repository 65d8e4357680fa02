#include "isa/listing.h"

#include "base/bits.h"

/* One function's part of the listing. */
typedef struct {
    Context *context;
    lathe_instruction *instrs;
    uint32_t count;
} Function;

typedef struct {
    uint32_t index;
    ListedInstr listed;
    uint32_t targets[2];
} Branch;

static void print_data(Context *context, const uint8_t *bytes, ListedInstr *instr)
{
    unsigned width = instr->size % 4 ? 1 : 4;
    for (uint32_t at = 0; at < instr->size; at += width) {
        uint32_t value = 0;
        memcpy(&value, bytes + at, width);
        text_append(context, &instr->text, "%s0x%0*x",
                    at           ? ", "
                    : width == 1 ? ".byte "
                                 : ".long ",
                    2 * width, value);
    }
}

static uint32_t index_at(const Function *f, int64_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = f->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (f->instrs[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < f->count && f->instrs[low].offset == offset ? low : LATHE_NO_BRANCH;
}

/* False if the branch leaves the function, or lands inside an instruction. */
static bool find_targets(const Function *f, Branch *branch)
{
    for (unsigned i = 0; i < branch->listed.distance_count; i++) {
        branch->targets[i] =
            index_at(f, f->instrs[branch->index].offset + branch->listed.distances[i]);
        if (branch->targets[i] == LATHE_NO_BRANCH)
            return false;
    }
    return true;
}

static const char *with_labels(const Function *f, const Branch *branch)
{
    const char *old = branch->listed.text.items;
    const char *options = strstr(old, " {");
    size_t kept = options ? (size_t)(options - old) : strlen(old);
    for (unsigned words = branch->listed.distance_count; words && kept;)
        words -= old[--kept] == ' ';
    Text text = {0};
    text_append(f->context, &text, "%.*s", (int)kept, old);
    for (unsigned i = 0; i < branch->listed.distance_count; i++)
        text_append(f->context, &text, " %s", f->instrs[branch->targets[i]].label);
    text_append(f->context, &text, "%s", options ? options : "");
    return text.items;
}

/* A loop reaches from a label to the last branch back to it. */
static void find_loops(const Function *f, uint32_t first)
{
    int32_t *changes = NEW_ZEROED(f->context, int32_t, f->count + 1);
    bool *is_header = NEW_ZEROED(f->context, bool, f->count);
    for (uint32_t i = f->count; i--;) {
        uint32_t header = f->instrs[i].branch - first;
        if (f->instrs[i].branch != LATHE_NO_BRANCH && header <= i && !is_header[header]) {
            is_header[header] = true;
            changes[header]++;
            changes[i + 1]--;
        }
    }
    for (uint32_t i = 0, depth = 0; i < f->count; i++)
        f->instrs[i].loop_depth = depth += changes[i];
}

static void name_labels(const Function *f, const char *prefix, uint32_t *count)
{
    for (uint32_t i = 0; i < f->count; i++) {
        Text name = {0};
        if (f->instrs[i].label)
            text_append(f->context, &name, "%s%u", prefix, ++*count);
        f->instrs[i].label = name.items;
    }
}

void listing_add(Context *context, Listing *listing, Dialect dialect, const char *symbol,
                 const void *code, size_t size)
{
    uint32_t first = listing->instrs.count;
    LIST(Branch) branches = {0};
    for (size_t at = 0; at < size;) {
        const uint8_t *bytes = (const uint8_t *)code + at;
        ListedInstr listed = {0};
        dialect.list(context, dialect.isa, bytes, size - at, &listed);
        listed.size = size - at < listed.size ? size - at : listed.size;
        if (!listed.text.count)
            print_data(context, bytes, &listed);
        if (listed.distance_count)
            *LIST_ADD(context, branches) =
                (Branch){.index = listing->instrs.count - first, .listed = listed};
        *LIST_ADD(context, listing->instrs) = (lathe_instruction){.text = listed.text.items,
                                                                  .symbol = at ? NULL : symbol,
                                                                  .offset = at,
                                                                  .size = listed.size,
                                                                  .branch = LATHE_NO_BRANCH,
                                                                  .runs_on = !listed.stops};
        at += listed.size;
    }
    if (!size)
        return;

    Function f = {context, listing->instrs.items + first, listing->instrs.count - first};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < branches.count; i++) {
        Branch *branch = &branches.items[i];
        if (!find_targets(&f, branch))
            continue;
        for (unsigned k = 0; k < branch->listed.distance_count; k++)
            f.instrs[branch->targets[k]].label = "";
        branches.items[kept++] = *branch;
    }
    name_labels(&f, dialect.label_prefix, &listing->label_count);
    for (uint32_t i = 0; i < kept; i++) {
        const Branch *branch = &branches.items[i];
        f.instrs[branch->index].text = with_labels(&f, branch);
        if (!branch->listed.only_gathers)
            f.instrs[branch->index].branch = first + branch->targets[branch->listed.followed];
    }
    find_loops(&f, first);
}

void listing_print(Context *context, const Listing *listing, Text *text)
{
    text_add(context, text, "", 0);
    for (uint32_t i = 0; i < listing->instrs.count; i++) {
        const lathe_instruction *instr = &listing->instrs.items[i];
        if (instr->symbol)
            text_append(context, text, "%s%s:\n", i ? "\n" : "", instr->symbol);
        if (instr->label)
            text_append(context, text, "%s:\n", instr->label);
        text_append(context, text, "    %s\n", instr->text);
    }
}
