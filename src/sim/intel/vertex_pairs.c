/* Runs a batch as Haswell's SIMD4x2 threads: two vertices, each in half of every register. */
#include "isa/intel/urb_haswell.h"
#include "sim/intel/draw.h"

enum { PAIR = 2, REGISTER_WORDS = INTEL_REGISTER_SIZE / 4 };

static void serve_urb(Thread *thread, uint32_t channels, const uint8_t *payload)
{
    IntelUrbSlots slots;
    uint32_t header[REGISTER_WORDS];
    if (thread->step->instr.function != INTEL_URB ||
        !intel_read_urb_slots(thread_descriptor(thread), &slots))
        thread_fail(thread, "a vertex thread writes one interleaved slot, or whole pairs of them");
    memcpy(header, payload, sizeof header);
    channels &= bit_field(header[INTEL_URB_CHANNELS_DWORD], INTEL_URB_CHANNELS_SHIFT, 8);
    FOR_EACH_CHANNEL (channel, channels) {
        uint32_t *words = urb_find(thread, header[channel / 4], 4 * slots.first, 4 * slots.count);
        for (unsigned i = 0; i < slots.count; i++)
            memcpy(&words[4 * i + channel % 4],
                   payload + (1 + i) * INTEL_REGISTER_SIZE + 4 * channel, sizeof *words);
    }
}

void pairs_prepare(Draw *draw)
{
    Stage *stage = &draw->vertex;
    if (!stage_field(stage, INTEL_HSW_VS_IS_ON, 0))
        REFUSE(draw->context, "the vertex object does not enable threads in 3DSTATE_VS");
    stage->device.serve_output = serve_urb;
}

/* A vertex that is alone leaves the upper channels off, and their halves poisoned. */
static void run_thread(Draw *draw, unsigned first_vertex, unsigned count)
{
    Stage *stage = &draw->vertex;
    unsigned start = stage_field(stage, INTEL_HSW_VS_FIRST_REGISTER, 0);
    unsigned skipped = 2 * stage_field(stage, INTEL_HSW_VS_READ_OFFSET, 0);
    unsigned slots = 2 * stage_field(stage, INTEL_HSW_VS_READ_LENGTH, 0);
    if (!start || !slots || 4 * (skipped + slots) > draw->entry_words)
        REFUSE(draw->context,
               "3DSTATE_VS overwrites r0, or reads nothing of a URB entry, or beyond it");
    Thread *thread = stage_start_thread(stage, (uint32_t)low_mask(4 * count), start);
    for (unsigned half = 0; half < count; half++) {
        payload_register(thread, 0)[half] = urb_handle(first_vertex + half);
        for (unsigned i = 0; i < slots; i++)
            memcpy(payload_register(thread, start + stage->pushed_registers + i) + 4 * half,
                   &draw->entries[first_vertex + half][4 * (skipped + i)], 4 * sizeof(uint32_t));
    }
    stage_run_thread(draw, stage);
}

void pairs_shade(Draw *draw, Batch *batch)
{
    for (unsigned first = 0; first < batch->vertex_count; first += PAIR)
        run_thread(draw, first, min_u32(batch->vertex_count - first, PAIR));
    batch->clip_mask = stage_field(&draw->vertex, INTEL_HSW_CLIP_MASK, 0);
    batch->cull_mask = stage_field(&draw->vertex, INTEL_HSW_CULL_MASK, 0);
}
