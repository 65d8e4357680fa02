/* The data port's name for each atomic operation of the IR. */
#include "intel/intel.h"

IntelAtomic intel_atomic_operation(IrOp op, uint32_t known_operand)
{
    switch (op) {
    case IR_IADD:
        return known_operand == 1            ? INTEL_ATOMIC_INCREMENT
               : known_operand == UINT32_MAX ? INTEL_ATOMIC_DECREMENT
                                             : INTEL_ATOMIC_ADD;
    case IR_ISUB: return INTEL_ATOMIC_SUBTRACT;
    case IR_AND ... IR_XOR: return INTEL_ATOMIC_AND + (op - IR_AND);
    case IR_IMIN: return INTEL_ATOMIC_SIGNED_MIN;
    case IR_IMAX: return INTEL_ATOMIC_SIGNED_MAX;
    case IR_UMIN: return INTEL_ATOMIC_MIN;
    case IR_UMAX: return INTEL_ATOMIC_MAX;
    case IR_FMIN: return INTEL_ATOMIC_FLOAT_MIN;
    case IR_FMAX: return INTEL_ATOMIC_FLOAT_MAX;
    default: return INTEL_ATOMIC_EXCHANGE;
    }
}
