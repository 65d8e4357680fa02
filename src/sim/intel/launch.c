/* A thread starts with its header in r0, then its local ids, then the data that all share. */
#include "sim/intel/launch.h"

#include "sim/intel/thread.h"

enum {
    MAX_THREADS = 64,
    MAX_SHARED_SIZE = 64 << 10,
    MAX_THREAD_MEMORY = 2 << 20,
    MAX_ARGUMENTS = 1024,
};

typedef struct {
    Device device;
    uint32_t simd, size[3], invocations; /* of a workgroup */
    uint32_t id_axes, id_stride;         /* the local ids of one axis fill whole registers */
    uint32_t argument_offsets[MAX_ARGUMENTS];
    SimRegion private_memory;
    uint8_t payload[REGISTER_BYTES]; /* the registers that every thread starts with */
} Launch;

#define NUMBER(mapping, key) tree_number(launch->device.context, mapping, key)
#define FAIL(...) REFUSE(launch->device.context, __VA_ARGS__)

static const Tree *part(const Launch *launch, const char *key)
{
    return tree_get(launch->device.kernel.metadata, key);
}

static void read_environment(Launch *launch)
{
    Device *device = &launch->device;
    const Tree *environment = part(launch, "execution_env");
    launch->simd = NUMBER(environment, "simd_size");
    if (launch->simd != 8 && launch->simd != 16 && launch->simd != 32)
        FAIL("the kernel's simd_size is %u, not 8, 16 or 32", launch->simd);
    if (NUMBER(environment, "grf_count") > INTEL_REGISTER_COUNT)
        FAIL("the kernel needs more than 128 registers");
    device->has_barrier = NUMBER(environment, "barrier_count");
    device->shared.size = round_up(NUMBER(environment, "slm_size"), 4);
    if (device->shared.size > MAX_SHARED_SIZE)
        FAIL("the kernel needs more than 64 KiB of shared memory");
    device->shared.bytes = NEW_ARRAY(device->context, uint8_t, device->shared.size);

    uint32_t required[3] = {0}, axis = 0;
    FOR_EACH_CHILD (extent, tree_get(environment, "required_work_group_size"))
        required[axis++ % 3] = NUMBER(extent, NULL);
    launch->invocations = sim_workgroup_size(
        device->context, device->dispatch, required,
        min_u32(MAX_THREADS * launch->simd, SIM_MAX_WORKGROUP_SIZE), launch->size);
    device->thread_count = divide_up(launch->invocations, launch->simd);
}

static void allocate_thread_memory(Launch *launch)
{
    Device *device = &launch->device;
    uint64_t private_size = 0;
    FOR_EACH_CHILD (buffer, part(launch, "per_thread_memory_buffers")) {
        uint64_t size = (uint64_t)NUMBER(buffer, "size") *
                        (tree_is(buffer, "is_simt_thread", "true") ? launch->simd : 1);
        if (size > MAX_THREAD_MEMORY)
            FAIL("the kernel needs more than 2 MiB of memory for each thread");
        if (tree_is(buffer, "type", "scratch") && !NUMBER(buffer, "slot"))
            device->scratch_size = round_up(size, 4);
        else if (tree_is(buffer, "type", "global"))
            private_size = size * device->thread_count;
        else
            FAIL("the simulator does not model this kind of memory for each thread");
    }
    launch->private_memory = (SimRegion){sim_next_address(device->memory), private_size,
                                         NEW_ARRAY(device->context, uint8_t, private_size), true};
    sim_map_or_fail(device->context, device->memory, launch->private_memory);
}

/* ---- Arguments ---- */

static uint32_t argument_index(const Launch *launch, const Tree *entry)
{
    uint32_t index = NUMBER(entry, "arg_index");
    if (index >= MAX_ARGUMENTS)
        FAIL("the kernel has more than %d arguments", MAX_ARGUMENTS);
    return index;
}

static IntelResourceKind kind_of_pointer(const Launch *launch, const Tree *entry)
{
    if (tree_is(entry, "addrspace", "image"))
        return INTEL_RESOURCE_SURFACE;
    if (tree_is(entry, "addrspace", "sampler"))
        return INTEL_RESOURCE_SAMPLER;
    if (!tree_is(entry, "addrspace", "global") && !tree_is(entry, "addrspace", "constant"))
        FAIL("argument %u points to memory that the simulator does not model",
             argument_index(launch, entry));
    return INTEL_RESOURCE_BUFFER;
}

/* The dispatch has the arguments as a C struct would. Values may come in several pieces. */
static void lay_out_arguments(Launch *launch)
{
    static const uint8_t pointer_sizes[] = {sizeof(uint64_t), INTEL_SURFACE_STATE_SIZE,
                                            INTEL_SAMPLER_STATE_SIZE};
    uint32_t sizes[MAX_ARGUMENTS] = {0}, alignments[MAX_ARGUMENTS] = {0}, count = 0, end = 0;
    FOR_EACH_CHILD (entry, part(launch, "payload_arguments")) {
        bool is_pointer = tree_is(entry, "arg_type", "arg_bypointer");
        if (!is_pointer && !tree_is(entry, "arg_type", "arg_byvalue"))
            continue;
        uint32_t index = argument_index(launch, entry),
                 size = is_pointer ? pointer_sizes[kind_of_pointer(launch, entry)]
                                   : NUMBER(entry, "size");
        sizes[index] =
            min_u32(max_u32(sizes[index], NUMBER(entry, "source_offset") + size), REGISTER_BYTES);
        alignments[index] = max_u32(alignments[index], min_u32(size & -size, 16));
        count = max_u32(count, index + 1);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!alignments[i])
            FAIL("the metadata does not give the size of argument %u", i);
        launch->argument_offsets[i] = round_up(end, alignments[i]);
        end = launch->argument_offsets[i] + round_up(sizes[i], alignments[i]);
    }
}

/* A zebin of ours says where its arguments are. */
static void read_resources(Launch *launch)
{
    Slice resources = launch->device.kernel.resources;
    IntelResource resource;
    for (size_t i = 0; i < resources.size / sizeof resource && i < MAX_ARGUMENTS; i++) {
        memcpy(&resource, resources.data + i * sizeof resource, sizeof resource);
        launch->argument_offsets[i] = resource.offset;
        if (resource.kind == INTEL_RESOURCE_TABLE)
            bindings_add(&launch->device.bindings, resource);
    }
}

static const void *find_argument(const Launch *launch, const Tree *entry, uint32_t size)
{
    const lathe_dispatch *dispatch = launch->device.dispatch;
    uint32_t index = argument_index(launch, entry);
    size_t start = (size_t)launch->argument_offsets[index] + NUMBER(entry, "source_offset");
    if (start + size > dispatch->argument_size)
        FAIL("argument %u ends at byte %zu, but the dispatch gives %zu bytes", index, start + size,
             dispatch->argument_size);
    return launch->device.bindings.arguments + start;
}

static void fill_argument(const Launch *launch, const Tree *entry, uint8_t *bytes, uint32_t size)
{
    const uint32_t *groups = launch->device.dispatch->groups, *local = launch->size, zeros[3] = {0};
    uint32_t global[3], dimensions = 1;
    for (unsigned i = 0; i < 3; i++) {
        global[i] = groups[i] * local[i];
        dimensions = global[i] > 1 ? i + 1 : dimensions;
    }
    const struct {
        const char *type;
        const void *value; /* NULL for what the dispatch gives */
        uint32_t size;
    } values[] = {
        {"arg_byvalue", NULL, size},
        {"arg_bypointer", NULL, 8},
        {"buffer_address", NULL, 8},
        {"local_size", local, 12},
        {"enqueued_local_size", local, 12},
        {"group_count", groups, 12},
        {"global_size", global, 12},
        {"global_id_offset", zeros, 12},
        {"buffer_offset", zeros, 4},
        {"sampler_snap_wa", zeros, 4},
        {"work_dimensions", &dimensions, 4},
        {"private_base_stateless", &launch->private_memory.address, 8},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (tree_is(entry, "arg_type", values[i].type) && size <= values[i].size) {
            memcpy(bytes, values[i].value ? values[i].value : find_argument(launch, entry, size),
                   size);
            return;
        }
    }
    FAIL("the simulator has no %u bytes of %s for the payload", size,
         tree_get(entry, "arg_type")->text);
}

static void fill_payload(Launch *launch)
{
    launch->id_stride = max_u32(2 * launch->simd, INTEL_REGISTER_SIZE);
    FOR_EACH_CHILD (entry, part(launch, "per_thread_payload_arguments")) {
        launch->id_axes = NUMBER(entry, "size") / launch->id_stride;
        if (!tree_is(entry, "arg_type", "local_id") || NUMBER(entry, "offset") ||
            launch->id_axes > 3)
            FAIL("a thread's own payload is not up to three local ids at offset 0");
    }
    /* A thread's own part is never empty. */
    uint32_t start =
        INTEL_REGISTER_SIZE + max_u32(launch->id_axes * launch->id_stride, INTEL_REGISTER_SIZE);
    sim_poison(launch->payload, sizeof launch->payload / 4);
    FOR_EACH_CHILD (entry, part(launch, "payload_arguments")) {
        uint32_t offset = NUMBER(entry, "offset"), size = NUMBER(entry, "size");
        if (offset + size > REGISTER_BYTES - start)
            FAIL("the payload does not fit in the registers");
        if (size)
            fill_argument(launch, entry, launch->payload + start + offset, size);
    }
}

/* A bare pointer reaches to the end of what was mapped. */
static void bind_pointer(Launch *launch, const Tree *entry, unsigned index)
{
    uint64_t address;
    memcpy(&address, find_argument(launch, entry, sizeof address), sizeof address);
    SimRegion region = sim_region_below(launch->device.memory, address);
    uint64_t size =
        sim_region_bytes(&region, address, 0) ? region.address + region.size - address : 0;
    bindings_add_buffer(&launch->device.bindings, index, address,
                        size < UINT32_MAX - 3 ? size : UINT32_MAX - 3);
}

static void bind_arguments(Launch *launch)
{
    uint32_t surfaces[MAX_ARGUMENTS] = {0}; /* one more than each argument's entry */
    FOR_EACH_CHILD (entry, part(launch, "binding_table_indices"))
        surfaces[argument_index(launch, entry)] = NUMBER(entry, "bti_value") + 1;
    FOR_EACH_CHILD (entry, part(launch, "payload_arguments")) {
        if (!tree_is(entry, "arg_type", "arg_bypointer"))
            continue;
        IntelResourceKind kind = kind_of_pointer(launch, entry);
        uint32_t argument = argument_index(launch, entry);
        uint32_t index = kind == INTEL_RESOURCE_SAMPLER ? NUMBER(entry, "sampler_index")
                                                        : surfaces[argument] - 1;
        if (index == UINT32_MAX)
            continue;
        if (launch->argument_offsets[argument] > UINT16_MAX)
            FAIL("argument %u lies beyond 64 KiB", argument);
        if (kind == INTEL_RESOURCE_BUFFER && !launch->device.kernel.resources.data)
            bind_pointer(launch, entry, index);
        else
            bindings_add(&launch->device.bindings,
                         (IntelResource){launch->argument_offsets[argument], kind,
                                         min_u32(index, UINT8_MAX)});
    }
}

/* ---- Threads ---- */

static void start_thread(Launch *launch, unsigned index)
{
    Device *device = &launch->device;
    uint32_t first = index * launch->simd;
    uint32_t channels = (uint32_t)low_mask(min_u32(launch->invocations - first, launch->simd));
    Thread *thread = thread_start(device, index, channels);
    const uint32_t header[8] = {0,
                                device->group[0],
                                BARRIER_ID | (uint32_t)device->has_barrier << 31,
                                thread_state_pointers(thread),
                                0,
                                thread_scratch_pointer(thread),
                                device->group[1],
                                device->group[2]};
    memcpy(thread->registers, launch->payload, sizeof launch->payload);
    memcpy(thread->registers, header, sizeof header);
    FOR_EACH_CHANNEL (channel, channels) {
        uint32_t rest = first + channel;
        for (unsigned axis = 0; axis < launch->id_axes; rest /= launch->size[axis++])
            memcpy(thread->registers + sizeof header + axis * launch->id_stride + 2 * channel,
                   &(uint16_t){rest % launch->size[axis]}, 2);
    }
}

static void start_group(void *self, const uint32_t group[3])
{
    Launch *launch = self;
    Device *device = &launch->device;
    memcpy(device->group, group, sizeof device->group);
    sim_poison(device->shared.bytes, device->shared.size / 4);
    sim_poison(launch->private_memory.bytes, launch->private_memory.size / 4);
    for (unsigned i = 0; i < device->thread_count; i++)
        start_thread(launch, i);
}

SimMachine intel_launch(Context *context, SimMemory *memory, const lathe_dispatch *dispatch)
{
    Launch *launch = NEW_ZEROED(context, Launch, 1);
    Device *device = &launch->device;
    device->context = context;
    device->memory = memory;
    device->dispatch = dispatch;
    if (dispatch->driver)
        FAIL("a zebin takes no driver state");
    device->kernel = intel_load_kernel(context, (Slice){dispatch->object, dispatch->object_size},
                                       dispatch->kernel);
    read_environment(launch);
    allocate_thread_memory(launch);
    device->kernel.code = intel_relocate(&device->kernel.object, device->kernel.code, memory);
    bindings_begin(&device->bindings, context, memory, dispatch->arguments,
                   dispatch->argument_size);
    if (device->kernel.resources.data)
        read_resources(launch);
    else
        lay_out_arguments(launch);
    fill_payload(launch);
    bind_arguments(launch);
    device_allocate(device);
    return device_for_scheduler(device, start_group);
}
