/* Loads one kernel of an AMDHSA code object, version 5 or 6, or the stage of an AMDPAL one.
 * Nothing in an object is trusted. */
#ifndef SIM_AMD_OBJECT_H
#define SIM_AMD_OBJECT_H

#include "base/elf_reader.h"
#include "isa/amd/isa.h"
#include "lathe/simulator.h"
#include "sim/memory.h"

typedef struct {
    Slice kind;
    uint32_t offset, size;
} KernelArgument;

typedef struct {
    Slice symbol;
    const KernelArgument *arguments;
    uint32_t argument_count, kernarg_size;
    uint32_t sgpr_count, vgpr_count;
    uint32_t lds_size, scratch_size, wave_size;
    uint32_t required_size[3]; /* zeros if any will do */
    uint32_t max_workgroup_size;
} KernelMetadata;

typedef struct {
    uint32_t lds_size, scratch_size, kernarg_size, reserved0;
    int64_t entry_offset;
    uint32_t reserved1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, kernarg_preload;
    uint32_t reserved2;
} KernelDescriptor;

typedef struct {
    const AmdProcessor *processor;
    KernelMetadata metadata;
    KernelDescriptor descriptor;
    SimRegion code; /* the segment that holds the entry point */
    uint64_t entry;
} Kernel;

typedef struct {
    uint32_t offset, value;
} RegisterValue;

typedef struct {
    const RegisterValue *registers;
    uint32_t register_count;
    uint64_t varyings;
} ShaderMetadata;

/* Maps the object's segments, too. */
Kernel amd_load_kernel(Context *context, SimMemory *memory, const lathe_dispatch *dispatch);

/* `stage` is a key of .hardware_stages. The result has no descriptor. */
Kernel amd_load_shader(Context *context, SimMemory *memory, Slice file, const char *stage,
                       ShaderMetadata *shader);

/* With a `shader` to fill in, the note is AMDPAL's and `name` is a stage's. Without, `name` may be
 * NULL if the note describes one kernel. */
KernelMetadata amd_read_metadata(Context *context, Slice note, const char *name,
                                 ShaderMetadata *shader);

#endif
