/* How an object tells a runtime what to make of the caller's arguments. docs/abi-intel.md has the
 * whole contract. */
#ifndef ISA_INTEL_RESOURCES_H
#define ISA_INTEL_RESOURCES_H

#include <stdint.h>

/* An array of IntelResource. */
#define INTEL_RESOURCES_SECTION ".misc.lathe.resources"
/* Haswell's code reads it through the entry of the binding table that follows the resources. */
#define INTEL_CONSTANTS_SECTION ".data.const"

enum {
    INTEL_MAX_SURFACES = 240,
    INTEL_SURFACE_STATE_SIZE = 64, /* also that of a slot of the bindless heap */
    INTEL_SAMPLER_STATE_SIZE = 16,
    INTEL_TABLE_BOUNDS_SIZE = 8,
};

/* From the specification of zebin: types of relocation, types of note, and what the notes hold. */
enum { INTEL_RELOCATE_WHOLE = 1, INTEL_RELOCATE_LOW, INTEL_RELOCATE_HIGH };
enum { INTEL_NOTE_PRODUCT_FAMILY = 1, INTEL_NOTE_CORE_FAMILY };
enum { INTEL_PRODUCT_TIGER_LAKE = 29, INTEL_CORE_HASWELL = 10, INTEL_CORE_GEN12LP = 18 };

typedef enum {
    INTEL_RESOURCE_BUFFER,  /* a lathe_buffer_argument, to become a raw surface */
    INTEL_RESOURCE_SURFACE, /* a RENDER_SURFACE_STATE */
    INTEL_RESOURCE_SAMPLER, /* a SAMPLER_STATE */
    /* A lathe_buffer_argument that names slots in device memory. The code sees two dwords in the
     * place of the address: the bindless handle of the first, and how many there are. */
    INTEL_RESOURCE_TABLE,
    INTEL_RESOURCE_VALUE, /* plain bytes, as an argument of a kernel */
} IntelResourceKind;

typedef struct {
    uint16_t offset; /* in the arguments */
    uint8_t kind;
    uint8_t index; /* in the binding table, or among the samplers */
} IntelResource;

#endif
