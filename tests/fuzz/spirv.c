/* Compiles a module. Its generator word, which means nothing to the reader, chooses the options. */
#include "fuzz.h"

#include "../spirv/damage.h"

enum { GENERATOR_OFFSET = 8 };
enum { UNOPTIMISED = 1, VALIDATE = 2, CAPPED = 4, UNCHECKED = 8, MULTISAMPLE = 16 };
enum { REFLECTED = 32, LISTED = 64, MULTIVIEW = 128 };

__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Most changes of bytes stop at the reader's first check, so they get one turn in four. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    uint64_t state = seed;
    uint32_t *words = (uint32_t *)(void *)data;
    if (size / 4 <= HEADER_WORDS || !random_below(&state, 4))
        return LLVMFuzzerMutate(data, size, room);
    if (random_below(&state, 8))
        damage(words, size / 4, &state);
    else
        words[GENERATOR_OFFSET / 4] = random_below(&state, UINT32_MAX);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static lathe_compiler *compiler;
    compiler = compiler ? compiler : lathe_compiler_create();
    struct {
        uint8_t target, flags, emit, subgroup;
    } choice = {0};
    if (size >= GENERATOR_OFFSET + sizeof choice)
        memcpy(&choice, data + GENERATOR_OFFSET, sizeof choice);
    lathe_options options = {
        .target = target_numbered(choice.target),
        .emit = choice.emit % (LATHE_EMIT_IR + 1),
        .subgroup_size = choice.subgroup % 5 ? 4U << choice.subgroup % 5 : 0,
        .max_registers = choice.flags & CAPPED ? 32 : 0,
        .unoptimised = choice.flags & UNOPTIMISED,
        .no_bounds_checks = choice.flags & UNCHECKED,
        .validate = choice.flags & VALIDATE,
        .sample_count = choice.flags & MULTISAMPLE ? 4 : 0,
        .with_reflection = choice.flags & REFLECTED,
        .with_listing = choice.flags & LISTED,
        .multiview = choice.flags & MULTIVIEW,
    };
    require_output_or_refusal(lathe_compile(compiler, data, size, &options));
    return 0;
}
