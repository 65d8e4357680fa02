/* Makes the numbers that programs start from. */
#include "interface.h"

#include <math.h>

#include "base/float.h"

uint64_t random_integer(uint64_t *state, unsigned bits)
{
    uint64_t dice = random_bits(state);
    uint64_t nearby = (dice >> 8 & 3) - 2 + !(dice >> 8 & 3) * 2;
    unsigned place = (dice >> 16) % bits;
    unsigned edge = (8U << (dice >> 32 & 3)) - 1 - (dice >> 34 & 1);
    uint64_t value = random_bits(state);
    switch (dice & 7) {
    case 0: value = nearby; break;
    case 1: value &= 15; break;
    case 2: value = (1ULL << place) + nearby; break;
    case 3: value = (2ULL << edge % bits) + nearby; break;
    case 4: value = low_mask(place) ^ low_mask(value % bits); break;
    case 5: value >>= 63 - place; break;
    default: break;
    }
    return (dice >> 40 & 7 ? value : -value) & low_mask(bits);
}

uint64_t random_real(uint64_t *state, unsigned bits, bool may_be_denormal)
{
    static const double common[] = {0, 1, 1, 0.5, 2, 4, 0.25, 1.5, 2.5, 3, 255, 0.1};
    uint64_t dice = random_bits(state);
    uint64_t sign = (dice >> 8 & 1) << (bits - 1);
    uint64_t infinity = float_from_double(INFINITY, bits, ROUND_NEAREST_EVEN);
    double fraction = ldexp((double)(random_bits(state) >> 11), -53);
    double value = ldexp(1 + fraction, (int)(dice >> 16 & 7) - 3);
    switch (dice & 31) {
    case 0: value = INFINITY; break;
    case 1: value = dice >> 9 & 1 ? NAN : INFINITY; break;
    case 2: return sign | (may_be_denormal && dice >> 9 & 1 ? dice >> 56 : infinity - 1);
    case 3 ... 5: value = ldexp(value, (int)((dice >> 24) % (bits * 3 / 4))); break;
    case 6 ... 17: value = common[(dice >> 24) % COUNT_OF(common)]; break;
    default: break;
    }
    return sign | float_from_double(value, bits, ROUND_NEAREST_EVEN);
}

static uint64_t small_real(uint64_t *state, unsigned bits)
{
    return float_from_double((int)(random_bits(state) % 9) - 4, bits, ROUND_NEAREST_EVEN);
}

static void fill_integers(uint64_t *state, void *memory, uint32_t size)
{
    for (uint32_t at = 0; at < size; at += 8) {
        uint64_t value = random_integer(state, at & 8 ? 64 : 32);
        value |= at & 8 ? 0 : random_integer(state, 32) << 32;
        memcpy((char *)memory + at, &value, 8);
    }
}

static void fill_tables(uint64_t *state, uint8_t *input, unsigned denormals)
{
    for (unsigned size = 2; size <= 8; size *= 2, input += TABLE_BYTES)
        for (unsigned i = 0; i < TABLE_LENGTH; i++) {
            uint64_t real = random_real(state, 8 * size, false);
            real = denormals & 8 * size && i % 24 == 5 ? 3 * i : real;
            uint64_t small = small_real(state, 8 * size);
            memcpy(input + REALS_START + i * size, &real, size);
            memcpy(input + SMALL_START + i * size, &small, size);
        }
}

static void fill_attributes(uint64_t *state, World *world)
{
    static const float covering[3][4] = {{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}};
    for (unsigned i = 0; i < PIXELS; i++) {
        unsigned row = i / PICTURE_WIDTH;
        const float centre[4] = {(2.0F * (i % PICTURE_WIDTH) + 1) / PICTURE_WIDTH - 1,
                                 (2.0F * row + 1) / PICTURE_HEIGHT - 1, 0, 1};
        memcpy(world->attributes[i][ATTRIBUTE_POSITION],
               world->stage == LATHE_STAGE_VERTEX ? centre : covering[i % 3], sizeof centre);
        for (unsigned k = 0; k < 4; k++) {
            world->attributes[i][ATTRIBUTE_INTEGERS][k] = random_integer(state, 32);
            world->attributes[i][ATTRIBUTE_REALS][k] = random_real(state, 32, false);
            world->attributes[i][ATTRIBUTE_SMALL][k] = small_real(state, 32);
        }
    }
}

Memory memory_create(Context *context, uint32_t size)
{
    return (Memory){NEW_ZEROED(context, uint8_t, size), NEW_ZEROED(context, uint8_t, size), size};
}

World *world_create(Context *context, lathe_stage stage, uint32_t invocations, unsigned denormals)
{
    bool computes = stage == LATHE_STAGE_COMPUTE;
    World *world = NEW_ZEROED(context, World, 1);
    world->stage = stage;
    world->denormals = denormals;
    world->invocations = computes ? invocations : PIXELS;
    world->groups = world->invocations <= SMALL_WORKGROUP ? 2 : 1;
    uint32_t all = world->groups * world->invocations;
    const uint32_t sizes[BUFFER_COUNT] = {INPUT_BYTES,        BLOCK_BYTES,  all * ROW_BYTES,
                                          all * RESULT_BYTES, TOTALS_BYTES, all * ROW_BYTES};
    for (unsigned i = 0; i < BUFFER_COUNT; i++) {
        uint64_t state = i;
        world->buffers[i] = memory_create(context, sizes[i]);
        if (i != BUFFER_RESULTS)
            fill_integers(&state, world->buffers[i].bytes, sizes[i]);
    }
    uint64_t state = BUFFER_COUNT;
    fill_tables(&state, world->buffers[BUFFER_INPUT].bytes, denormals);
    fill_integers(&state, world->push, sizeof world->push);
    if (!computes) {
        fill_attributes(&state, world);
        world->outputs = memory_create(context, OUTPUT_LOCATIONS * PIXELS * 16);
        memset(world->outputs.unknown, 0xff, world->outputs.size);
    }
    return world;
}

static void detach(Context *context, Memory *memory)
{
    if (!memory->size)
        return;
    memory->bytes = memcpy(arena_allocate(context, memory->size), memory->bytes, memory->size);
    memory->unknown = memcpy(arena_allocate(context, memory->size), memory->unknown, memory->size);
}

World *world_copy(Context *context, const World *world)
{
    World *copy = NEW_ARRAY(context, World, 1);
    *copy = *world;
    for (unsigned i = FIRST_WRITTEN; i < BUFFER_COUNT; i++)
        detach(context, &copy->buffers[i]);
    detach(context, &copy->outputs);
    return copy;
}
