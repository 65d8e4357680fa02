/* Damages each module in many seeded ways. The reader must refuse it, or give valid IR.
 *
 * With `--print` before the modules, it prints their IR instead.
 */
#include "damage.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "spirv/spirv.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_WORDS = 1 << 16, MUTANTS_PER_WORD = 12 };

typedef struct {
    uint32_t words[MAX_WORDS];
    uint32_t count;
} Module;

static const IrTarget targets[] = {
    {.subgroup_size = 32, 1 << 16, 1 << 16, 1024, .reuse_distance = 500, .has_bit_fields = true},
    {.subgroup_size = 64, 1 << 16, 1 << 16, 1024, .reuse_distance = 500, .has_bit_fields = false},
};

static bool prints;

static void read_and_validate(Context *context, const void *bytes, size_t size, unsigned variant)
{
    Switches switches = {0};
    IrShader shader = {
        .context = context, .target = &targets[variant % COUNT_OF(targets)], .switches = &switches};
    spirv_read(&shader, bytes, size,
               &(lathe_options){.with_reflection = true, .with_listing = true}, &(SpirvExtras){0});
    ir_validate(&shader, LATHE_INTERNAL_ERROR, "after reading");
    if (prints) {
        Text text = {0};
        ir_print(&shader, &text);
        puts(text.items);
    }
}

static lathe_status guarded(Context *context, const void *bytes, size_t size, unsigned variant)
{
    context_reset(context);
    if (!setjmp(context->escape))
        read_and_validate(context, bytes, size, variant);
    return context->status;
}

/* The copy ends where its allocation does, so that a sanitizer sees any read past it. */
static lathe_status try_module(Context *context, const Module *module, size_t size,
                               unsigned variant)
{
    size_t misalignment = variant % 3 == 0;
    char *copy = malloc(size + misalignment);
    memcpy(copy + misalignment, module->words, size);
    lathe_status status = guarded(context, copy + misalignment, size, variant);
    free(copy);
    return status;
}

static bool report(const Context *context, const char *path, const char *what, uint32_t number)
{
    printf("%s, %s %u: %s\n", path, what, number, context->status ? context->message : "accepted");
    return false;
}

static bool check_file(Context *context, const char *path, uint32_t mutants_per_word)
{
    static Module original;
    static Module mutant;
    FILE *file = fopen(path, "rb");
    original.count = file ? fread(original.words, 4, MAX_WORDS, file) : 0;
    size_t size = 4 * original.count;
    if (!file || fclose(file) || try_module(context, &original, size, 0))
        return report(context, path, "original of size", size);
    for (size_t cut = 2; cut < size && !prints; cut += 2)
        if (try_module(context, &original, cut, cut) != LATHE_INVALID_INPUT)
            return report(context, path, "cut at byte", cut);
    uint64_t state = original.count;
    mutant.count = original.count;
    for (uint32_t i = 0; i < mutants_per_word * original.count && !prints; i++) {
        memcpy(mutant.words, original.words, size);
        for (uint32_t left = 1 + (i % 4 == 0) + (i % 8 == 0); left; left--)
            damage(mutant.words, mutant.count, &state);
        if (try_module(context, &mutant, size, i) > LATHE_LIMIT_EXCEEDED)
            return report(context, path, "mutant", i);
    }
    return true;
}

int main(int count, char **paths)
{
    const char *effort = getenv("MUTANTS_PER_WORD");
    Context context = {0};
    prints = count > 1 && !strcmp(paths[1], "--print");
    bool passed = count > 1 + prints;
    for (int i = 1 + prints; i < count; i++)
        passed &=
            check_file(&context, paths[i], effort ? strtoul(effort, NULL, 10) : MUTANTS_PER_WORD);
    context_release(&context);
    return !passed;
}
