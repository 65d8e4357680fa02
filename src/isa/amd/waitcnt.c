/* The immediate of s_waitcnt. A field of all ones does not wait. */
#include "isa/amd/layout.h"

typedef struct {
    Field vm_low, vm_high, lgkm, exp;
} WaitLayout;

static WaitLayout wait_layout(AmdIsa isa)
{
    if (isa.generation >= AMD_GFX11)
        return (WaitLayout){BITS(13, 10), BITS(15, 14), BITS(9, 4), BITS(2, 0)};
    return (WaitLayout){BITS(3, 0), BITS(15, 14),
                        isa.generation == AMD_GFX9 ? BITS(11, 8) : BITS(13, 8), BITS(6, 4)};
}

enum { VM_LOW_BITS = 4, VM_MAX = 63 };

uint16_t amd_pack_waitcnt(AmdIsa isa, AmdWaitCounts counts)
{
    WaitLayout layout = wait_layout(isa);
    uint32_t vm = min_u32(counts.vm, VM_MAX);
    return (uint16_t)(put(layout.vm_low, vm) | put(layout.vm_high, vm >> VM_LOW_BITS) |
                      put(layout.lgkm, min_u32(counts.lgkm, field_max(layout.lgkm))) |
                      put(layout.exp, min_u32(counts.exp, field_max(layout.exp))));
}

static uint8_t count_below(uint32_t count, uint32_t max)
{
    return count == max ? AMD_NO_WAIT : (uint8_t)count;
}

AmdWaitCounts amd_unpack_waitcnt(AmdIsa isa, uint16_t immediate)
{
    WaitLayout layout = wait_layout(isa);
    uint32_t vm = get(layout.vm_low, immediate) | get(layout.vm_high, immediate) << VM_LOW_BITS;
    return (AmdWaitCounts){count_below(vm, VM_MAX),
                           count_below(get(layout.lgkm, immediate), field_max(layout.lgkm)),
                           count_below(get(layout.exp, immediate), field_max(layout.exp))};
}
