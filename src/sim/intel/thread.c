/* Fetches, checks and runs a thread's instructions. */
#include <stdarg.h>
#include <stdio.h>

#include "sim/intel/alu.h"

void thread_fail(const Thread *thread, const char *format, ...)
{
    const Device *device = thread->device;
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    Text text = {0};
    text_append(device->context, &text, "%s+0x%x", device->kernel.name,
                thread->step ? thread->step->place : thread->ip);
    text_append(device->context, &text,
                device->draw ? ": " : ", workgroup %u,%u,%u, thread %u: ", device->group[0],
                device->group[1], device->group[2], thread->index);
    if (thread->step) {
        intel_print(device->context, &text, &thread->step->instr);
        text_append(device->context, &text, ": ");
    }
    REFUSE(device->context, "%s%s", text.items, cause);
}

/* Works out once what every run of the instruction needs. */
static void prepare(Step *step)
{
    const IntelInstr *instr = &step->instr;
    Circumstances known = {.lengths = intel_lengths(instr->descriptor, instr->extended)};
    step->access = describe_access(instr, step->place, known);
    step->is_indirect = instr->indirect_descriptor || instr->indirect_extended ||
                        instr->dst.file == INTEL_INDIRECT || instr->src[0].file == INTEL_INDIRECT ||
                        instr->src[1].file == INTEL_INDIRECT;
    step->channels = (uint32_t)low_mask(instr->size);
    if (instr->align16 && !intel_is_branch(instr))
        step->channels &= instr->dst.write_mask * (uint32_t)FIRST_OF_FOURS;
    step->cycles = 1;
    if (!intel_is_alu(instr))
        return;
    step->cycles = divide_up(instr->size * intel_execution_size(instr), INTEL_REGISTER_SIZE);
    step_locate_operands(step);
}

static Step *decode(Thread *thread, uint32_t place)
{
    const Device *device = thread->device;
    Slice code = device->kernel.code;
    Step *step = NEW_ZEROED(device->context, Step, 1);
    step->place = place;
    if (!intel_decode_for(device->generation, (const uint8_t *)code.data + place, code.size - place,
                          &step->instr)) {
        thread->step = NULL;
        thread->ip = place;
        thread_fail(thread, "unknown encoding");
    }
    const char *broken = intel_check(&step->instr);
    if (broken) {
        thread->step = step;
        thread_fail(thread, "%s", broken);
    }
    prepare(step);
    if (device->dispatch->on_reached) {
        Text text = {0};
        intel_print(device->context, &text, &step->instr);
        device->dispatch->on_reached(device->dispatch->user, text.items);
    }
    return step;
}

Step *thread_fetch(Thread *thread, uint32_t place)
{
    if (place >= thread->device->kernel.code.size || place % INTEL_COMPACT_SIZE)
        thread_fail(thread, "control leaves the kernel's code");
    Step **step = &thread->device->steps[place / INTEL_COMPACT_SIZE];
    return *step ? *step : (*step = decode(thread, place));
}

/* Two threads share each instruction pointer, so one that has no business in a block may still run
 * it, with every channel off. Only what ignores the mask has any effect then. */
static void note_unguarded_send(Thread *thread, Step *step)
{
    Device *device = thread->device;
    if (thread->waiting)
        thread_fail(thread, FUSION_HAZARD "the channels have diverged");
    if (!step->unguarded_runs) {
        step->unguarded_runs = NEW_ZEROED(device->context, uint32_t, device->thread_count);
        step->next_unguarded = device->unguarded;
        device->unguarded = step;
    }
    step->unguarded_runs[thread->index]++;
}

static uint32_t enabled_channels(const Thread *thread)
{
    const IntelInstr *instr = &thread->step->instr;
    uint32_t channels = instr->no_mask ? UINT32_MAX : thread->active >> instr->first_channel;
    if (instr->opcode != INTEL_SEL)
        channels &= thread_predicate(thread);
    return channels & thread->step->channels;
}

static void check_dependencies(Thread *thread, uint32_t channels)
{
    const Step *step = thread->step;
    Access indirect;
    char cause[CAUSE_SIZE];
    if (step->is_indirect)
        indirect =
            describe_access(&step->instr, step->place,
                            (Circumstances){thread->addresses, channels, thread_lengths(thread)});
    if (!scoreboard_issue(&thread->scoreboard, step->is_indirect ? &indirect : &step->access,
                          cause))
        thread_fail(thread, "%s", cause);
}

static void execute(Thread *thread, Step *step)
{
    const IntelInstr *instr = &step->instr;
    bool is_send = intel_format(instr) == INTEL_FORMAT_SEND;
    uint32_t channels = enabled_channels(thread);
    check_dependencies(thread, channels);
    thread->cycles += step->cycles;
    thread->ip += intel_length(instr);
    if (is_send && instr->no_mask && !instr->predicate && !instr->ends_thread &&
        instr->generation == INTEL_GEN12LP)
        note_unguarded_send(thread, step);
    if (is_send)
        thread_send(thread, channels);
    else if (intel_is_alu(instr))
        thread_compute(thread, channels);
    else if (intel_is_branch(instr))
        thread_branch(thread, channels);
    if (thread->ip != step->place + intel_length(instr))
        scoreboard_jump(&thread->scoreboard);
}

SimWaveState thread_run(Thread *thread, uint32_t *steps)
{
    while (*steps) {
        --*steps;
        Step *step = thread_fetch(thread, thread->ip);
        thread->step = step;
        thread_wake(thread);
        execute(thread, step);
        if (thread->has_ended && thread->waiting)
            thread_fail(thread, "the thread ends while channel %u waits at byte %u",
                        lowest_bit(thread->waiting), thread->resume[lowest_bit(thread->waiting)]);
        if (thread->has_ended)
            return SIM_ENDED;
        if (step->instr.opcode == INTEL_SYNC && step->instr.function == INTEL_SYNC_BARRIER) {
            if (!thread->has_signalled)
                thread_fail(thread, "the thread waits at a barrier that it has not signalled");
            thread->has_signalled = false;
            return SIM_AT_BARRIER;
        }
    }
    return SIM_RUNNING;
}
