/* Render target writes. A pixel that no last write has in its channels is discarded. */
#include "sim/intel/draw.h"

/* In registers from the payload's start. */
typedef struct {
    unsigned mask, colours, depth, end;
} Layout;

static uint32_t field(const Thread *thread, IntelField name)
{
    return stage_field(&thread->device->draw->fragment, name, 0);
}

static Layout lay_out(const Thread *thread, const IntelTargetWrite *write)
{
    unsigned size = write->lanes / 8;
    Layout layout = {.mask = write->has_first_alpha * size};
    layout.colours = layout.mask + field(thread, INTEL_PS_WRITES_MASK);
    layout.depth = layout.colours + 4 * size * (1 + write->is_dual);
    layout.end = layout.depth + size * !!field(thread, INTEL_PS_WRITES_DEPTH) +
                 field(thread, INTEL_PS_WRITES_STENCIL);
    return layout;
}

static void check_write(const Thread *thread, const IntelTargetWrite *write, Layout layout)
{
    const Draw *draw = thread->device->draw;
    const IntelStageRecord *record = &draw->fragment.record;
    IntelLengths lengths = thread_lengths(thread);
    if (thread->step->instr.opcode != INTEL_SENDC)
        thread_fail(thread, "only sendc keeps the order of primitives at a render target");
    if (lengths.first + lengths.second != layout.end || lengths.response)
        thread_fail(thread, "with this state the message takes %u registers and returns none",
                    layout.end);
    if (write->lanes == 16 && field(thread, INTEL_PS_WRITES_STENCIL))
        thread_fail(thread, "a write of 16 lanes cannot hold stencil");
    if (write->first_lane + write->lanes > draw->width ||
        (write->lanes == 8 && !write->is_dual && draw->width != 8))
        thread_fail(thread, "the message is not for threads of %u lanes", draw->width);
    if (write->is_dual && draw->width == 32)
        thread_fail(thread, "Wa_14017468336: a thread of 32 lanes hangs on two sources");
    if (!write->is_null && write->surface != record->first_target + write->index)
        thread_fail(thread, "entry %u of the binding table is not render target %u", write->surface,
                    write->index);
    if (low_mask(write->lanes) << write->first_lane & draw->finished)
        thread_fail(thread, "these pixels have had their last write");
}

static uint32_t word_at(const uint8_t *payload, unsigned number, unsigned lane)
{
    uint32_t word;
    memcpy(&word, payload + number * INTEL_REGISTER_SIZE + 4 * lane, sizeof word);
    return word;
}

static void write_pixel(const Thread *thread, const IntelTargetWrite *write, Layout layout,
                        const uint8_t *payload, unsigned channel)
{
    unsigned lane = write->first_lane + channel;
    Fragment *fragment = &thread->device->draw->fragments[lane];
    for (unsigned i = 0; i < 4U << write->is_dual && !write->is_null; i++)
        fragment->colours[i < 4 ? write->index : 1].u[i % 4] =
            word_at(payload, layout.colours + i * write->lanes / 8, channel);
    if (!write->is_last)
        return;
    fragment->sample_mask = field(thread, INTEL_PS_WRITES_MASK)
                                ? word_at(payload, layout.mask, lane % 16 / 2) >> lane % 2 * 16
                                : UINT32_MAX;
    if (field(thread, INTEL_PS_WRITES_DEPTH))
        memcpy(&fragment->depth, &(uint32_t){word_at(payload, layout.depth, channel)}, 4);
}

void targets_write(Thread *thread, uint32_t channels, const uint8_t *payload)
{
    Draw *draw = thread->device->draw;
    const IntelInstr *instr = &thread->step->instr;
    IntelTargetWrite write;
    if (instr->function != INTEL_RENDER_CACHE ||
        !intel_read_target_write((IntelDescriptors){instr->descriptor, instr->extended}, &write))
        thread_fail(thread, "a fragment thread has no use for this message");
    Layout layout = lay_out(thread, &write);
    check_write(thread, &write, layout);
    uint32_t lanes = (uint32_t)low_mask(write.lanes) << write.first_lane;
    uint32_t kept = channels << write.first_lane & draw->covered;
    if (kept != (lanes & draw->covered) && !field(thread, INTEL_PS_KILLS))
        thread_fail(thread, "the shader discards a pixel, and 3DSTATE_PS_EXTRA does not say so");
    FOR_EACH_CHANNEL (channel, kept >> write.first_lane)
        write_pixel(thread, &write, layout, payload, channel);
    draw->written[write.index] |= write.is_null ? 0 : kept;
    draw->finished |= write.is_last ? lanes : 0;
}

/* Later primitives wait at these pixels until the last write has come. */
void targets_check_finished(Draw *draw)
{
    const Thread *thread = draw->fragment.device.threads;
    FOR_EACH_CHANNEL (lane, draw->covered) {
        if (!(draw->finished >> lane & 1))
            thread_fail(thread, "lane %u ends without a write to the last render target", lane);
        for (unsigned index = 0; index < LATHE_MAX_COLOR_TARGETS; index++)
            if (draw->fragments[lane].sample_mask && draw->fragment.record.colours >> index & 1 &&
                !(draw->written[index] >> lane & 1))
                thread_fail(thread, "lane %u never writes colour %u", lane, index);
    }
}
