/* Runs a batch as vertex threads of eight channels, which rewrite their entries in the URB. */
#include "sim/intel/draw.h"

enum { LANES = 8, HANDLES = 1, FIRST_HANDLE = 0x140, HANDLE_STRIDE = 16 };

uint32_t urb_handle(unsigned vertex)
{
    return FIRST_HANDLE + HANDLE_STRIDE * vertex;
}

uint32_t *urb_find(Thread *thread, uint32_t handle, unsigned first_word, unsigned count)
{
    Draw *draw = thread->device->draw;
    uint32_t offset = (uint16_t)handle - FIRST_HANDLE;
    if (offset % HANDLE_STRIDE || offset / HANDLE_STRIDE >= draw->batch->vertex_count)
        thread_fail(thread, "0x%x is not the handle of a vertex", handle);
    if (first_word + count > draw->entry_words)
        thread_fail(thread, "the message reaches beyond the %u dwords of a URB entry",
                    draw->entry_words);
    return draw->entries[offset / HANDLE_STRIDE] + first_word;
}

static void serve_urb(Thread *thread, uint32_t channels, const uint8_t *payload)
{
    const IntelInstr *instr = &thread->step->instr;
    IntelUrbMessage message;
    if (instr->function != INTEL_URB ||
        !intel_read_urb((IntelDescriptors){instr->descriptor, instr->extended}, &message))
        thread_fail(thread, "a vertex thread has no use for this message");
    FOR_EACH_CHANNEL (lane, channels) {
        uint32_t handle;
        memcpy(&handle, payload + 4 * lane, sizeof handle);
        uint32_t *words = urb_find(thread, handle, 4 * message.slot, message.dwords);
        for (unsigned i = 0; i < message.dwords; i++) {
            if (message.writes)
                memcpy(&words[i], payload + (1 + i) * INTEL_REGISTER_SIZE + 4 * lane, 4);
            else
                payload_register(thread, instr->dst.number + i)[lane] = words[i];
        }
    }
}

void urb_prepare(Draw *draw)
{
    Stage *stage = &draw->vertex;
    stage->device.serve_output = serve_urb;
    if (stage->device.generation == INTEL_HASWELL)
        pairs_prepare(draw);
    else if (!stage_field(stage, INTEL_VS_IS_ON, 0) || !stage_field(stage, INTEL_VS_IS_SIMD8, 0))
        REFUSE(draw->context, "the vertex object does not enable SIMD8 threads in 3DSTATE_VS");
    draw->entry_words =
        min_u32(16 * (stage_field(stage, INTEL_URB_ENTRY_SIZE, 0) + 1), ENTRY_WORDS);
    fetch_prepare(draw);
}

static void run_thread(Draw *draw, unsigned first_vertex, unsigned count)
{
    Stage *stage = &draw->vertex;
    unsigned start = stage_field(stage, INTEL_VS_FIRST_REGISTER, 0);
    unsigned skipped = 8 * stage_field(stage, INTEL_VS_READ_OFFSET, 0);
    unsigned words = 8 * stage_field(stage, INTEL_VS_READ_LENGTH, 0);
    if (start <= HANDLES || skipped + words > draw->entry_words)
        REFUSE(draw->context, "3DSTATE_VS overwrites the handles, or reads beyond a URB entry");
    Thread *thread = stage_start_thread(stage, (uint32_t)low_mask(count), start);
    for (unsigned lane = 0; lane < count; lane++) {
        payload_register(thread, HANDLES)[lane] = urb_handle(first_vertex + lane);
        for (unsigned i = 0; i < words; i++)
            payload_register(thread, start + stage->pushed_registers + i)[lane] =
                draw->entries[first_vertex + lane][skipped + i];
    }
    stage_run_thread(draw, stage);
}

static void shade(Draw *draw, Batch *batch)
{
    for (unsigned first = 0; first < batch->vertex_count; first += LANES)
        run_thread(draw, first, min_u32(batch->vertex_count - first, LANES));
    batch->clip_mask = stage_field(&draw->vertex, INTEL_VS_CLIP_MASK, 0);
    batch->cull_mask = stage_field(&draw->vertex, INTEL_VS_CULL_MASK, 0);
}

/* The fixed functions take from the header only what the shader is said to write. */
static void read_vertex(const Draw *draw, uint32_t *entry, Vertex *vertex)
{
    enum { MAX_LAYER = 2047, VIEWPORTS = 16 };
    const IntelStageRecord *record = &draw->vertex.record;
    bool has_layer = !stage_field(&draw->vertex, INTEL_CLIP_IGNORES_LAYER, 0);
    if (!record->has_viewport || entry[INTEL_HEADER_VIEWPORT] >= VIEWPORTS)
        entry[INTEL_HEADER_VIEWPORT] = 0;
    vertex->layer = has_layer ? entry[INTEL_HEADER_LAYER] : 0;
    if ((record->slots >> INTEL_SLOT_HEADER & 1 && entry[0]) || vertex->layer > MAX_LAYER)
        REFUSE(draw->context, "a vertex leaves its shader without a valid header");
    memcpy(vertex->values, entry + 4 * INTEL_SLOT_POSITION, sizeof vertex->values);
    vertex->point_size = 1;
    if (record->has_point_size)
        memcpy(&vertex->point_size, entry + INTEL_HEADER_POINT_SIZE, sizeof(float));
}

void urb_shade_vertices(void *self, Batch *batch)
{
    Draw *draw = self;
    fetch_vertices(draw, batch);
    (draw->vertex.device.generation == INTEL_HASWELL ? pairs_shade : shade)(draw, batch);
    for (unsigned i = 0; i < batch->vertex_count; i++)
        read_vertex(draw, draw->entries[i], &batch->vertices[i]);
}
