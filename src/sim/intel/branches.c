/* Control flow. Each channel either runs with its thread, or waits for it at some place.
 *
 * When no channel is left to run, the thread jumps by JIP to the next place where one may wait.
 */
#include "sim/intel/thread.h"

void thread_wake(Thread *thread)
{
    FOR_EACH_CHANNEL (channel, thread->waiting) {
        if (thread->resume[channel] == thread->ip) {
            thread->waiting &= ~(1U << channel);
            thread->active |= 1U << channel;
        }
    }
}

static void park(Thread *thread, uint32_t channels, uint32_t place)
{
    FOR_EACH_CHANNEL (channel, channels)
        thread->resume[channel] = place;
    thread->active &= ~channels;
    thread->waiting |= channels;
}

static uint32_t read_dword(Thread *thread, const IntelOperand *place, unsigned index)
{
    IntelOperand pair = {place->file,
                         INTEL_UD,
                         place->number,
                         .horizontal = 1,
                         .offset = place->offset,
                         .immediate = place->immediate};
    return (uint32_t)thread_read(thread, &pair, index);
}

/* The channels that stay behind wait after the branch. */
static void jump_with(Thread *thread, uint32_t channels, uint32_t target)
{
    park(thread, thread->active & ~channels, thread->ip);
    thread->ip = target;
}

static void call(Thread *thread, uint32_t channels, uint32_t target)
{
    IntelOperand link = thread->step->instr.dst;
    link.type = INTEL_UD;
    link.horizontal = 1;
    thread_write(thread, &link, 0, thread->ip);
    thread_write(thread, &link, 1, thread->call_mask);
    thread->call_mask = channels;
    jump_with(thread, channels, target);
}

static void return_from_call(Thread *thread, uint32_t channels)
{
    const IntelOperand *link = thread->step->instr.src;
    park(thread, channels, read_dword(thread, link, 0));
    thread->call_mask &= ~channels;
    if (thread->call_mask)
        return;
    thread->ip = read_dword(thread, link, 0);
    thread->call_mask = read_dword(thread, link, 1);
}

/* The UIP of a break names its loop's while, and the channel waits just after that. */
static uint32_t after_loop(Thread *thread, uint32_t place)
{
    const IntelInstr *end = &thread_fetch(thread, place)->instr;
    if (end->opcode != INTEL_WHILE)
        thread_fail(thread, "the UIP of a break is not a while");
    return place + intel_length(end);
}

void thread_branch(Thread *thread, uint32_t channels)
{
    const IntelInstr *instr = &thread->step->instr;
    uint32_t jip = thread->step->place + read_dword(thread, instr->src, 0);
    uint32_t uip = thread->step->place + instr->src[1].immediate;
    /* A branch of one channel decides for all. */
    uint32_t taken = thread->active & (instr->size == 1 ? -(thread_predicate(thread) & 1)
                                                        : channels << instr->first_channel);
    switch (instr->opcode) {
    case INTEL_JMPI: thread->ip = channels & 1 ? jip : thread->ip; return;
    case INTEL_WHILE:
        if (taken)
            jump_with(thread, taken, jip);
        return;
    case INTEL_CALL:
        if (taken)
            call(thread, taken, jip);
        return;
    case INTEL_RET: return_from_call(thread, taken); return;
    case INTEL_IF: park(thread, thread->active & ~taken, jip); break;
    case INTEL_ELSE: park(thread, thread->active, instr->branch_control ? jip : uip); break;
    case INTEL_BREAK: park(thread, taken, after_loop(thread, uip)); break;
    case INTEL_GOTO:
        if (instr->branch_control && taken) {
            jump_with(thread, taken, uip);
            return;
        }
        /* fall through */
    case INTEL_CONT:
    case INTEL_HALT: park(thread, taken, uip); break;
    default: break;
    }
    thread_wake(thread);
    if (!thread->active)
        thread->ip = jip;
}
