/* What each atomic operation leaves in memory. */
#include <math.h>

#include "base/float.h"
#include "sim/amd/wave.h"

static uint64_t apply_to_floats(AmdAtomic atomic, unsigned bits, uint64_t old, uint64_t data,
                                uint64_t second)
{
    double x = float_to_double(old, bits), y = float_to_double(data, bits);
    bool data_is_less = x == y ? signbit(y) : y < x;
    switch (atomic) {
    case AMD_ATOMIC_FADD: return float_from_double(x + y, bits, ROUND_NEAREST_EVEN);
    case AMD_ATOMIC_FCMPSWAP: return x == float_to_double(second, bits) ? data : old;
    default:
        if (isunordered(x, y))
            return isnan(y) ? old : data;
        return data_is_less == (atomic == AMD_ATOMIC_FMIN) ? data : old;
    }
}

uint64_t apply_atomic(const AmdOpcodeInfo *info, uint64_t old, uint64_t data, uint64_t second)
{
    unsigned bits = 8U * info->bytes;
    switch (info->atomic) {
    case AMD_ATOMIC_SWAP: return data;
    case AMD_ATOMIC_CMPSWAP: return old == second ? data : old;
    case AMD_ATOMIC_ADD: return old + data;
    case AMD_ATOMIC_SUB: return old - data;
    case AMD_ATOMIC_RSUB: return data - old;
    case AMD_ATOMIC_INC: return old >= data ? 0 : old + 1;
    case AMD_ATOMIC_DEC: return old == 0 || old > data ? data : old - 1;
    case AMD_ATOMIC_SMIN: return sign_extend(data, bits) < sign_extend(old, bits) ? data : old;
    case AMD_ATOMIC_SMAX: return sign_extend(data, bits) > sign_extend(old, bits) ? data : old;
    case AMD_ATOMIC_UMIN: return data < old ? data : old;
    case AMD_ATOMIC_UMAX: return data > old ? data : old;
    case AMD_ATOMIC_AND: return old & data;
    case AMD_ATOMIC_OR: return old | data;
    case AMD_ATOMIC_XOR: return old ^ data;
    case AMD_ATOMIC_MSKOR: return (old & ~data) | second;
    default: return apply_to_floats(info->atomic, bits, old, data, second);
    }
}
