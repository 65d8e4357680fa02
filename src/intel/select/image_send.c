/* Cuts an image message into sends. Some take only eight lanes, and a wider temporary's eighth is
 * not where the next operand must be: their payloads and answers pass through staging. */
#include "intel/select/image.h"

enum { EIGHT = 8 };

static bool is_typed(const ImageMessage *m)
{
    return m->typed.coordinates;
}

/* With no parameters, the header is the payload. */
static bool has_header(const ImageMessage *m)
{
    return is_given(m->control) || is_given(m->pointer) || m->asks_residency || !m->length;
}

static bool is_quad_copy(Operand member)
{
    return member.file == INTEL_GRF && is_per_channel(member);
}

static bool needs_eights(const Selector *s, const ImageMessage *m)
{
    bool is_narrow = is_typed(m) || intel_sampler_types[m->type].traits & INTEL_EIGHT_LANES ||
                     has_header(m) + 2 * m->length > INTEL_MAX_SAMPLER_LENGTH;
    return m->asks_residency || (is_narrow && s->width > EIGHT);
}

/* Without a header, the sampler returns the first so many channels. A gather returns all. */
static unsigned returned_channels(const ImageMessage *m)
{
    if (is_typed(m))
        return m->channels;
    if (intel_sampler_types[m->type].traits & INTEL_GATHERS)
        return m->channels | ALL_CHANNELS;
    return has_header(m) ? m->channels : low_mask(highest_bit(m->channels) + 1);
}

static unsigned count_results(const ImageMessage *m)
{
    return count_bits(returned_channels(m));
}

static unsigned row_of(const ImageMessage *m, unsigned channel)
{
    return count_bits(returned_channels(m) & low_mask(channel));
}

/* Adds whatever names the surface to the open bundle. `first` is in registers. */
static IntelInstr describe(Selector *s, const ImageMessage *m, unsigned lanes, unsigned channel,
                           unsigned first)
{
    IntelInstr send = {0};
    if (is_typed(m)) {
        IntelMessage typed = m->typed;
        typed.is_upper_half = channel / EIGHT % 2;
        send = xe_message(s, typed);
        intel_split_payload(&send, first);
    } else {
        intel_set_sampler_message(
            &send,
            &(IntelSamplerMessage){m->type, lanes, .parameters = m->length,
                                   .response = count_results(m) * lanes / EIGHT,
                                   .has_header = has_header(m)},
            first);
    }
    bool is_known = !is_given(m->sampler) || is_immediate(m->sampler);
    send.descriptor |= is_known ? m->sampler.immediate : 0;
    xe_set_surface(s, &send, m->surface);
    if (!is_known)
        xe_add_to_descriptor(s, &send, m->sampler);
    return send;
}

static Operand stage_header(Selector *s, const ImageMessage *m)
{
    uint32_t start = xe_staging(s, 1);
    uint32_t fixed = (~returned_channels(m) & ALL_CHANNELS) << INTEL_CONTROL_UNWANTED |
                     m->asks_residency << INTEL_CONTROL_RESIDENCY;
    Operand control = element_at(start + 4 * INTEL_HEADER_CONTROL, INTEL_UD);
    Operand pointer = element_at(start + 4 * INTEL_HEADER_SAMPLERS, INTEL_UD);
    xe_add_unmasked(s, EIGHT, INTEL_MOV, row_at(start, INTEL_UD, 1), dword(0), no_operand());
    if (is_temporary(m->control))
        xe_add_unmasked(s, 1, INTEL_OR, control, m->control, dword(fixed));
    else if (fixed | m->control.immediate)
        xe_add_unmasked(s, 1, INTEL_MOV, control, dword(fixed | m->control.immediate),
                        no_operand());
    if (m->is_in_heap)
        xe_add_unmasked(s, 1, INTEL_OR, pointer, m->pointer, dword(INTEL_BINDLESS_SAMPLERS));
    else if (is_given(m->pointer))
        xe_add_unmasked(s, 1, INTEL_MOV, pointer, m->pointer, no_operand());
    else if (intel_sampler_types[m->type].traits & INTEL_FILTERS)
        xe_add_unmasked(s, 1, INTEL_AND, pointer, xe_state_pointers(),
                        dword(-INTEL_SAMPLER_POINTER_ALIGNMENT));
    return element_at(start, INTEL_UD);
}

/* Opens the bundle, and returns the first result. */
static Operand define_results(Selector *s, ImageMessage *m, unsigned traits, bool as_tuple)
{
    Operand first = no_operand();
    xe_begin(s, m->traits | traits);
    if (as_tuple && m->channels)
        first = xe_define(s, MIR_VECTOR, count_results(m), 0, INTEL_UD);
    for (unsigned left = m->channels; left; left &= left - 1)
        m->results[lowest_bit(left)] =
            as_tuple
                ? temporary(MIR_VECTOR, first.immediate + row_of(m, lowest_bit(left)), INTEL_UD)
                : xe_define(s, !m->is_uniform, 1, 0, INTEL_UD);
    return as_tuple || !m->channels ? first : m->results[lowest_bit(m->channels)];
}

static void guard_writes(const Selector *s, const ImageMessage *m, IntelTemplate *send)
{
    if (is_typed(m) && m->typed.kind != INTEL_TYPED_READ)
        set_guard(&send->instr, s->writers);
}

static void send_whole(Selector *s, ImageMessage *m)
{
    for (unsigned i = 0; i < m->length; i++)
        m->payload[i] = xe_in_vector(s, m->payload[i]);
    unsigned leading = !has_header(m);
    bool is_fixed =
        is_given(m->surface.in_heap) || !is_immediate(m->surface.index) || is_temporary(m->sampler);
    Operand response =
        define_results(s, m, leading && m->length > 2 && !is_fixed ? MIR_SPLITS_ANYWHERE : 0, true);
    Operand first = leading ? no_operand() : stage_header(s, m);
    IntelInstr send = describe(s, m, s->piece, 0, leading ? s->piece / EIGHT : 1);
    first = leading ? xe_use_tuple(s, m->payload, 1) : first;
    Operand second = m->length > leading
                         ? xe_use_tuple(s, m->payload + leading, m->length - leading)
                         : no_operand();
    guard_writes(s, m, xe_add_send(s, &send, response, first, second));
}

/* ---- Through staging ---- */

static Operand staged_row(uint32_t start, unsigned index, unsigned lanes)
{
    return row_at(start + 4 * lanes * index, INTEL_UD, 1);
}

static IntelInstr *move_lanes(Selector *s, Operand to, Operand from, unsigned lanes,
                              unsigned channel)
{
    return xe_once(xe_add(s, INTEL_MOV, to, from, no_operand(), no_operand()), lanes, channel);
}

static Operand from_channel(Operand member, unsigned channel)
{
    member.number += is_quad_copy(member) ? channel / EIGHT : 0;
    return member;
}

/* One of the two payloads. */
typedef struct {
    const Operand *members;
    unsigned count, lanes;
    uint32_t start; /* in staging, or 0 if the members stand as they must */
} Part;

static bool is_in_place(Part part)
{
    for (unsigned i = 1; i < part.count; i++)
        if (!is_quad_copy(part.members[0]) || !is_quad_copy(part.members[i]) ||
            part.members[i].number != part.members->number + i * part.lanes / EIGHT)
            return false;
    return !part.count || is_per_channel(*part.members);
}

static bool are_one_register(Operand a, Operand b)
{
    return a.file == b.file &&
           (is_temporary(a) ? a.immediate == b.immediate : a.number == b.number);
}

/* Two payloads must not overlap. The allocator sees to that only for tuples, and these are none. */
static bool overlaps(Part part, const Part *other)
{
    for (unsigned i = 0; other && !other->start && i < part.count; i++)
        for (unsigned k = 0; k < other->count; k++)
            if (are_one_register(part.members[i], other->members[k]))
                return true;
    return false;
}

/* What all lanes share is written once. `before` is the message's first part, or NULL. */
static Part begin_part(Selector *s, const Operand *members, unsigned count, unsigned lanes,
                       const Part *before)
{
    Part part = {members, count, lanes, 0};
    part.start =
        is_in_place(part) && !overlaps(part, before) ? 0 : xe_staging(s, count * lanes / EIGHT);
    for (unsigned i = 0; i < count; i++)
        if (!is_per_channel(members[i]))
            move_lanes(s, staged_row(part.start, i, lanes), members[i], lanes, 0)->no_mask = true;
    return part;
}

static Operand fill_part(Selector *s, Part part, unsigned channel)
{
    if (!part.start)
        return part.count ? from_channel(*part.members, channel) : no_operand();
    for (unsigned i = 0; i < part.count; i++)
        if (is_per_channel(part.members[i]))
            move_lanes(s, staged_row(part.start, i, part.lanes),
                       from_channel(part.members[i], channel), part.lanes, channel)
                ->no_mask = is_quad_copy(part.members[i]);
    return element_at(part.start, INTEL_UD);
}

static void take_answer(Selector *s, const ImageMessage *m, uint32_t start, unsigned channel)
{
    for (unsigned left = m->channels; left; left &= left - 1) {
        Operand answer = staged_row(start, row_of(m, lowest_bit(left)), EIGHT);
        if (m->is_uniform || lowest_bit(left) == RESIDENCY)
            answer = with_region(answer, 0, 1, 0);
        if (m->is_uniform)
            xe_add(s, INTEL_MOV, m->results[lowest_bit(left)], answer, no_operand(), no_operand());
        else
            move_lanes(s, m->results[lowest_bit(left)], answer, EIGHT, channel);
    }
}

/* The payload is split before its last member if that spares a copy,
 * and otherwise after its first. */
static unsigned count_leading(const ImageMessage *m)
{
    if (has_header(m))
        return 0;
    return m->length > 1 && !is_per_channel(m->payload[0]) ? m->length - 1 : 1;
}

/* Two sends of eight are under way at a time, so that the second does not wait for the first. */
static void send_in_pieces(Selector *s, ImageMessage *m, unsigned lanes)
{
    bool stages_answers = m->asks_residency || (lanes < s->piece && count_results(m) > 1);
    Operand result = define_results(s, m, 0, !stages_answers);
    unsigned leading = count_leading(m), rows = stages_answers ? count_results(m) : 0;
    Operand header = leading ? no_operand() : stage_header(s, m);
    Part front = begin_part(s, m->payload, leading, lanes, NULL);
    Part back = begin_part(s, m->payload + leading, m->length - leading, lanes, &front);
    uint32_t answers = xe_staging(s, rows * s->piece / EIGHT);
    for (unsigned start = 0; start < s->width; start += s->piece) {
        for (unsigned lane = 0; lane < s->piece; lane += lanes) {
            Operand first = leading ? fill_part(s, front, start + lane) : header;
            Operand second = fill_part(s, back, start + lane);
            IntelInstr message =
                describe(s, m, lanes, start + lane, max_u32(leading * lanes / EIGHT, 1));
            Operand response = rows ? element_at(answers + 4 * rows * lane, INTEL_UD) : result;
            IntelTemplate *send = xe_add_send(s, &message, response, first, second);
            xe_once(send, lanes, start + lane);
            guard_writes(s, m, send);
        }
        for (unsigned lane = 0; rows && lane < s->piece; lane += EIGHT)
            take_answer(s, m, answers + 4 * rows * lane, start + lane);
    }
}

/* A query has a header or one parameter. */
static void send_once(Selector *s, ImageMessage *m)
{
    define_results(s, m, 0, false);
    Operand payload =
        m->length ? fill_part(s, begin_part(s, m->payload, 1, EIGHT, NULL), 0) : stage_header(s, m);
    uint32_t answer = xe_staging(s, count_results(m));
    IntelInstr message = describe(s, m, EIGHT, 0, 1);
    xe_add_unmasked_send(s, &message, xe_guard_unmasked_send(s), element_at(answer, INTEL_UD),
                         payload);
    take_answer(s, m, answer, 0);
}

void xe_send_image_message(Selector *s, ImageMessage *m)
{
    bool has_copies = false;
    for (unsigned i = 0; i < m->length; i++)
        has_copies |= is_quad_copy(m->payload[i]);
    m->traits |= has_copies ? MIR_READS_SHARED : 0;
    if (m->is_uniform)
        send_once(s, m);
    else if (needs_eights(s, m))
        send_in_pieces(s, m, EIGHT);
    else if (has_copies)
        send_in_pieces(s, m, s->piece);
    else
        send_whole(s, m);
}
