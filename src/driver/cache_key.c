/* Hashes each option by its value, so that neither addresses nor padding reach the key. */
#define XXH_INLINE_ALL
#define XXH_NO_STDLIB
#include <xxhash.h>

#include "base/bits.h"
#include "lathe/lathe.h"

static const char build_id[] =
#include "build_id.inc"
    ;

static void add_number(XXH3_state_t *state, uint64_t number)
{
    XXH3_128bits_update(state, &number, sizeof number);
}

/* The length keeps one field apart from the next. */
static void add_bytes(XXH3_state_t *state, const void *bytes, size_t size)
{
    add_number(state, size);
    XXH3_128bits_update(state, bytes, size);
}

static void add_string(XXH3_state_t *state, const char *string)
{
    add_bytes(state, string ? string : "", string ? strlen(string) + 1 : 0);
}

static void add_pipeline_state(XXH3_state_t *state, const lathe_options *options)
{
    add_number(state, options->attribute_count);
    for (size_t i = 0; i < options->attribute_count; i++) {
        add_number(state, options->attributes[i].location);
        add_number(state, options->attributes[i].format);
        add_number(state, options->attributes[i].per_instance);
    }
    add_bytes(state, options->colour_formats, sizeof options->colour_formats);
    add_number(state, options->sample_count);
    add_number(state, options->multiview);
    add_number(state, options->primitive_id);
}

_Static_assert(sizeof(void *) != 8 || offsetof(lathe_options, with_reflection) == 126,
               "a new option belongs in the key");

lathe_key lathe_cache_key(const void *spirv, size_t size, const lathe_options *options)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    add_string(&state, build_id);
    const lathe_target *target = options->target ? lathe_find_target(options->target) : NULL;
    add_string(&state, target ? target->name : options->target);
    add_number(&state, options->emit);
    add_string(&state, options->entry);
    add_number(&state, options->specialization_count);
    for (size_t i = 0; i < options->specialization_count; i++) {
        add_number(&state, options->specializations[i].id);
        add_number(&state, options->specializations[i].kind);
        add_number(&state, options->specializations[i].bits);
    }
    add_number(&state, options->subgroup_size);
    add_number(&state, options->max_registers);
    add_string(&state, options->disabled);
    add_string(&state, options->ir_after);
    add_number(&state, options->unoptimised);
    add_number(&state, options->no_bounds_checks);
    add_pipeline_state(&state, options);
    add_bytes(&state, spirv, size);

    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(&state));
    lathe_key key;
    memcpy(key.bytes, hash.digest, sizeof key.bytes);
    return key;
}
