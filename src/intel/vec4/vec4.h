/* The Haswell back end, for vertex shaders in SIMD4x2. It selects and allocates for itself, and
 * shares the other stages of intel.h.
 *
 * A temporary is one register: four channels for each of two vertices. The registers are, in order:
 * r0; the pushed uniforms; then temporaries, of which the first start out as the attributes.
 */
#ifndef INTEL_VEC4_VEC4_H
#define INTEL_VEC4_VEC4_H

#include "intel/intel.h"

IrTarget vec4_describe_target(void);

#endif
