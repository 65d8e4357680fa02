#include "sim/amd/launch.h"

#include "sim/amd/machine.h"

enum {
    MAX_KERNARG_SIZE = 16 << 20,
    KERNARG_PADDING = 64, /* compilers widen scalar loads of the last arguments */
};

/* Fields of the kernel descriptor. */
enum {
    PROPERTY_PRIVATE_BUFFER = 1 << 0,
    PROPERTY_DISPATCH_PACKET = 1 << 1,
    PROPERTY_QUEUE = 1 << 2,
    PROPERTY_KERNARG = 1 << 3,
    PROPERTY_DISPATCH_ID = 1 << 4,
    PROPERTY_FLAT_SCRATCH = 1 << 5,
    PROPERTY_SCRATCH_SIZE = 1 << 6,
    PROPERTY_WAVE32 = 1 << 10,
    RSRC1_FP16_OVERFLOW = 1 << 26,
    RSRC1_RDNA_MODES = -(1 << 29),
    RSRC2_GROUP_ID_X = 1 << 7, /* then y and z */
    RSRC2_GROUP_INFO = 1 << 10,
};

/* hsa_kernel_dispatch_packet_t */
typedef struct {
    uint16_t header, dimensions, workgroup_size[3], reserved0;
    uint32_t grid_size[3], scratch_size, lds_size;
    uint64_t kernel, kernarg, reserved1, signal;
} DispatchPacket;

typedef struct {
    Machine machine;
    uint32_t size[3], invocations; /* of a workgroup */
    uint32_t user_sgprs[32], user_sgpr_count;
} Launch;

static void read_resources(Machine *machine)
{
    Context *context = machine->context;
    const KernelDescriptor *descriptor = &machine->kernel.descriptor;
    const KernelMetadata *metadata = &machine->kernel.metadata;
    uint8_t wave_size = descriptor->properties & PROPERTY_WAVE32 ? 32 : 64;
    machine->isa = amd_isa(machine->kernel.processor, wave_size);
    AmdGeneration generation = machine->isa.generation;
    if (wave_size == 32 && !amd_limits[generation].has_wave32)
        REFUSE(context, "%s has no wave32", machine->kernel.processor->identity.name);
    if (metadata->wave_size != wave_size || metadata->lds_size != descriptor->lds_size ||
        metadata->scratch_size != descriptor->scratch_size)
        REFUSE(context, "the kernel descriptor and the metadata disagree on the size of a wave, "
                        "of LDS or of scratch");
    machine_check_resources(machine, descriptor->rsrc1);
    bool may_share = wave_size == 64 && (generation == AMD_GFX10_3 || generation == AMD_GFX11);
    uint32_t shared = may_share ? 8 * bit_field(descriptor->rsrc3, 0, 4) : 0;
    if (shared)
        machine->first_shared_vgpr = machine_vgprs(machine, descriptor->rsrc1);
    machine->vgpr_count = machine->first_shared_vgpr + shared;
    if (metadata->kernarg_size > MAX_KERNARG_SIZE)
        REFUSE(context, "the kernel needs more than 16 MiB of arguments");
    if ((descriptor->properties & (PROPERTY_PRIVATE_BUFFER | PROPERTY_FLAT_SCRATCH) &&
         generation >= AMD_GFX11) ||
        descriptor->kernarg_preload)
        REFUSE(context, "the kernel descriptor asks for registers that %s does not set up",
               machine->kernel.processor->identity.name);
    if (descriptor->rsrc1 & (generation == AMD_GFX9    ? RSRC1_RDNA_MODES
                             : generation == AMD_GFX12 ? RSRC1_IEEE
                                                       : 0))
        REFUSE(context, "the kernel descriptor sets a mode that %s does not have",
               machine->kernel.processor->identity.name);
    if (descriptor->rsrc1 & RSRC1_FP16_OVERFLOW)
        REFUSE(context, "the simulator does not model FP16_OVFL");
    machine->lds_size = round_up(descriptor->lds_size, 4);
    if (descriptor->rsrc2 & RSRC2_SCRATCH)
        machine->scratch_size = round_up(descriptor->scratch_size, 4);
}

/* ---- Arguments ---- */

static uint16_t count_dimensions(const Launch *launch)
{
    uint16_t count = 3;
    while (count > 1 && launch->size[count - 1] == 1 &&
           launch->machine.dispatch->groups[count - 1] == 1)
        count--;
    return count;
}

static uint64_t hidden_argument(const Launch *launch, Slice kind)
{
    const uint32_t *groups = launch->machine.dispatch->groups;
    const struct {
        const char *kind;
        uint64_t value;
    } values[] = {
        {"hidden_block_count_x", groups[0]},
        {"hidden_block_count_y", groups[1]},
        {"hidden_block_count_z", groups[2]},
        {"hidden_group_size_x", launch->size[0]},
        {"hidden_group_size_y", launch->size[1]},
        {"hidden_group_size_z", launch->size[2]},
        {"hidden_grid_dims", count_dimensions(launch)},
        {"hidden_shared_base", SHARED_APERTURE},
        {"hidden_private_base", PRIVATE_APERTURE},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (slice_equals(kind, values[i].kind))
            return values[i].value;
    return 0; /* no remainders, offsets, dynamic LDS or host services */
}

static uint64_t map_arguments(Launch *launch)
{
    Context *context = launch->machine.context;
    const KernelMetadata *metadata = &launch->machine.kernel.metadata;
    const lathe_dispatch *dispatch = launch->machine.dispatch;
    uint32_t size = round_up(metadata->kernarg_size, KERNARG_PADDING);
    uint8_t *bytes = NEW_ARRAY(context, uint8_t, size);
    sim_poison(bytes, size / 4);
    for (uint32_t i = 0; i < metadata->argument_count; i++) {
        KernelArgument argument = metadata->arguments[i];
        Slice prefix = {argument.kind.data, min_u32((uint32_t)argument.kind.size, 7)};
        if (slice_equals(prefix, "hidden_")) {
            uint64_t value = hidden_argument(launch, argument.kind);
            memcpy(bytes + argument.offset, &value, min_u32(argument.size, sizeof value));
        } else if (slice_equals(argument.kind, "dynamic_shared_pointer")) {
            REFUSE(context, "argument %u is dynamic LDS, which the simulator does not model", i);
        } else if (argument.offset + argument.size > dispatch->argument_size) {
            REFUSE(context, "argument %u ends at byte %u, but the dispatch gives %zu bytes", i,
                   argument.offset + argument.size, dispatch->argument_size);
        } else if (argument.size) {
            memcpy(bytes + argument.offset, (const char *)dispatch->arguments + argument.offset,
                   argument.size);
        }
    }
    return machine_map(&launch->machine, bytes, size, false);
}

static uint64_t map_packet(Launch *launch, uint64_t kernarg)
{
    Machine *machine = &launch->machine;
    DispatchPacket *packet = NEW_ZEROED(machine->context, DispatchPacket, 1);
    packet->dimensions = count_dimensions(launch);
    for (unsigned i = 0; i < 3; i++) {
        packet->workgroup_size[i] = (uint16_t)launch->size[i];
        packet->grid_size[i] = launch->size[i] * launch->machine.dispatch->groups[i];
    }
    packet->scratch_size = machine->kernel.descriptor.scratch_size;
    packet->lds_size = machine->kernel.descriptor.lds_size;
    packet->kernel = machine->kernel.entry - (uint64_t)machine->kernel.descriptor.entry_offset;
    packet->kernarg = kernarg;
    return machine_map(machine, packet, sizeof *packet, false);
}

static void add_driver_state(Launch *launch, unsigned first)
{
    Machine *machine = &launch->machine;
    const lathe_driver_state *driver = launch->machine.dispatch->driver;
    if (driver->register_count > launch->user_sgpr_count - first)
        REFUSE(machine->context,
               "the driver gives %zu user SGPRs, but the kernel descriptor leaves %u",
               driver->register_count, launch->user_sgpr_count - first);
    for (size_t i = 0; i < driver->register_count; i++)
        launch->user_sgprs[first + i] = driver->registers[i];
    if (!driver->table_size)
        return;
    if (!(driver->table_address >> 47) || driver->table_size > ~driver->table_address)
        REFUSE(machine->context, "the driver's tables do not lie between 2^47 and 2^64");
    sim_map_or_fail(
        machine->context, machine->memory,
        (SimRegion){driver->table_address, driver->table_size, (uint8_t *)driver->tables, false});
}

static void set_user_sgprs(Launch *launch)
{
    Machine *machine = &launch->machine;
    const KernelDescriptor *descriptor = &machine->kernel.descriptor;
    uint64_t kernarg = map_arguments(launch);
    const struct {
        uint16_t property, count;
        uint64_t value;
    } values[] = {
        {PROPERTY_PRIVATE_BUFFER, 2,
         wave_scratch_base(0) | (uint64_t)1 << (32 + DESCRIPTOR_SWIZZLE_SHIFT)},
        {PROPERTY_PRIVATE_BUFFER, 2, UINT32_MAX | (uint64_t)DESCRIPTOR_ADD_LANE << 32},
        {PROPERTY_DISPATCH_PACKET, 2, map_packet(launch, kernarg)},
        {PROPERTY_QUEUE, 2, 0},
        {PROPERTY_KERNARG, 2, kernarg},
        {PROPERTY_DISPATCH_ID, 2, 0},
        {PROPERTY_FLAT_SCRATCH, 2, wave_scratch_base(0)},
        {PROPERTY_SCRATCH_SIZE, 1, machine->scratch_size},
    };
    unsigned used = 0;
    sim_poison(launch->user_sgprs, COUNT_OF(launch->user_sgprs));
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (descriptor->properties & values[i].property) {
            memcpy(launch->user_sgprs + used, &values[i].value, values[i].count * sizeof(uint32_t));
            used += values[i].count;
        }
    }
    launch->user_sgpr_count = bit_field(descriptor->rsrc2, 1, 5);
    if (used > launch->user_sgpr_count)
        REFUSE(machine->context, "the kernel descriptor enables %u user SGPRs, but counts %u", used,
               launch->user_sgpr_count);
    if (machine->dispatch->driver) {
        add_driver_state(launch, used);
        return; /* LLVM pads the registers for the runtime's launches, and RADV never does */
    }
    unsigned total = launch->user_sgpr_count + count_bits(bit_field(descriptor->rsrc2, 7, 4));
    if (has_hazard(machine, AMD_HAZARD_SIXTEEN_SGPRS) && machine->isa.wave_size == 32 && total < 16)
        REFUSE(machine->context,
               "hazard: in wave32, %s needs at least 16 user and system SGPRs, and the kernel "
               "descriptor has %u; pad USER_SGPR_COUNT",
               machine->kernel.processor->identity.name, total);
}

/* ---- Waves ---- */

static void set_system_sgprs(const Launch *launch, Wave *wave)
{
    const Machine *machine = &launch->machine;
    const uint32_t *group = machine->group;
    uint32_t rsrc2 = machine->kernel.descriptor.rsrc2,
             *next = wave->sgprs + launch->user_sgpr_count;
    AmdGeneration generation = machine->isa.generation;
    if (generation == AMD_GFX12) {
        wave->sgprs[AMD_TTMP + 9] = group[0];
        wave->sgprs[AMD_TTMP + 7] =
            (uint16_t)group[1] | (rsrc2 & RSRC2_GROUP_ID_X << 2 ? group[2] << 16 : 0);
        wave->sgprs[AMD_TTMP + 8] = wave->index << 25 | (SIM_POISON & ~(31U << 25));
        if (rsrc2 & RSRC2_GROUP_INFO) /* Mesa counts on nothing in it but the number of waves */
            *next = (SIM_POISON & ~63U) | machine->wave_count;
        return;
    }
    for (unsigned i = 0; i < 3; i++)
        if (rsrc2 & RSRC2_GROUP_ID_X << i)
            *next++ = group[i];
    if (rsrc2 & RSRC2_GROUP_INFO)
        *next++ = (wave->index ? 0 : 1U << 31) | wave->index << 6 | machine->wave_count |
                  (generation == AMD_GFX9 ? 0 : wave->index << 20);
    if (rsrc2 & RSRC2_SCRATCH && generation < AMD_GFX11)
        *next = wave->index * SCRATCH_WAVE_STRIDE;
}

static void set_scalar_registers(const Launch *launch, Wave *wave)
{
    memcpy(wave->sgprs, launch->user_sgprs, launch->user_sgpr_count * sizeof(uint32_t));
    set_system_sgprs(launch, wave);
    uint32_t lanes = min_u32(launch->invocations - wave->index * wave->size, wave->size);
    write_scalar(wave, AMD_EXEC, 2, low_mask(lanes));
}

static void set_vector_registers(const Launch *launch, Wave *wave)
{
    const Kernel *kernel = &launch->machine.kernel;
    const uint32_t *size = launch->size;
    unsigned axes = min_u32(bit_field(kernel->descriptor.rsrc2, 11, 2) + 1, 3);
    FOR_EACH_LANE (lane, exec_mask(wave)) {
        uint32_t id = wave->index * wave->size + lane, row = id / size[0];
        uint32_t ids[] = {id % size[0], row % size[1], row / size[1]};
        if (launch->machine.isa.generation >= AMD_GFX11)
            wave->vgprs[lane] = (ids[0] | ids[1] << 10 | ids[2] << 20) & low_mask(10 * axes);
        else
            for (unsigned i = 0; i < axes; i++)
                vgpr(wave, AMD_VGPR + i)[lane] = ids[i];
    }
}

static void start_group(void *self, const uint32_t group[3])
{
    Launch *launch = self;
    Machine *machine = &launch->machine;
    memcpy(machine->group, group, sizeof machine->group);
    machine_reset(machine, machine->kernel.descriptor.rsrc1);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        set_scalar_registers(launch, &machine->waves[i]);
        set_vector_registers(launch, &machine->waves[i]);
    }
}

SimMachine amd_launch(Context *context, SimMemory *memory, const lathe_dispatch *dispatch)
{
    Launch *launch = NEW_ZEROED(context, Launch, 1);
    Machine *machine = &launch->machine;
    machine->dispatch = dispatch;
    machine->context = context;
    machine->memory = memory;
    machine->kernel = amd_load_kernel(context, memory, dispatch);
    read_resources(machine);
    const KernelMetadata *metadata = &machine->kernel.metadata;
    launch->invocations = sim_workgroup_size(
        context, dispatch, metadata->required_size,
        min_u32(metadata->max_workgroup_size, SIM_MAX_WORKGROUP_SIZE), launch->size);
    set_user_sgprs(launch);
    machine_allocate(machine, divide_up(launch->invocations, machine->isa.wave_size));
    return machine_for_scheduler(machine, start_group);
}
