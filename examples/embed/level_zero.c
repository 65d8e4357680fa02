/* Launches scale.comp on an Intel Gen12LP GPU through Level Zero. Standard input is its SPIR-V.
 *
 * NOT RUN ON HARDWARE: this is written from Level Zero's specification, and only compiled and
 * linked.
 */
#include <stdio.h>
#include <stdlib.h>

#include <lathe/lathe.h>
#include <level_zero/ze_api.h>

enum { VALUE_COUNT = 128 }; /* whole workgroups, as Level Zero may round an allocation up */

typedef struct {
    ze_context_handle_t context;
    ze_device_handle_t device;
} Gpu;

static void require(bool holds, const char *error)
{
    if (!holds) {
        fprintf(stderr, "%s\n", error);
        exit(EXIT_FAILURE);
    }
}

#define CHECK(call) require((call) == ZE_RESULT_SUCCESS, "failed: " #call)

static Gpu open_gpu(void)
{
    Gpu gpu;
    ze_driver_handle_t driver;
    uint32_t count = 1;
    CHECK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    CHECK(zeDriverGet(&count, &driver));
    require(count, "there is no driver");
    CHECK(zeDeviceGet(driver, &count, &gpu.device));
    require(count, "there is no GPU");
    ze_context_desc_t plain = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    CHECK(zeContextCreate(driver, &plain, &gpu.context));
    return gpu;
}

static void launch_and_wait(Gpu gpu, ze_kernel_handle_t kernel, ze_group_count_t groups)
{
    ze_command_list_handle_t list;
    ze_command_queue_desc_t waiting = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                       .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    CHECK(zeCommandListCreateImmediate(gpu.context, gpu.device, &waiting, &list));
    CHECK(zeCommandListAppendLaunchKernel(list, kernel, &groups, NULL, 0, NULL));
    CHECK(zeCommandListDestroy(list));
}

static void scale(Gpu gpu, const lathe_result *compiled, float *values, float factor)
{
    ze_module_handle_t module;
    ze_module_desc_t native = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                               .format = ZE_MODULE_FORMAT_NATIVE,
                               .inputSize = compiled->output_size,
                               .pInputModule = compiled->output};
    CHECK(zeModuleCreate(gpu.context, gpu.device, &native, &module, NULL));
    ze_kernel_handle_t kernel;
    ze_kernel_desc_t named = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                              .pKernelName = compiled->kernel.name};
    CHECK(zeKernelCreate(module, &named, &kernel));

    /* Level Zero takes the arguments one by one: each binding, then the push constants. */
    const uint32_t *group = compiled->kernel.workgroup_size;
    CHECK(zeKernelSetGroupSize(kernel, group[0], group[1], group[2]));
    CHECK(zeKernelSetArgumentValue(kernel, 0, sizeof values, &values));
    CHECK(zeKernelSetArgumentValue(kernel, 1, sizeof factor, &factor));
    launch_and_wait(gpu, kernel, (ze_group_count_t){VALUE_COUNT / group[0], 1, 1});
    CHECK(zeKernelDestroy(kernel));
    CHECK(zeModuleDestroy(module));
}

int main(void)
{
    static char spirv[1 << 16];
    size_t size = fread(spirv, 1, sizeof spirv, stdin);
    lathe_compiler *compiler = lathe_compiler_create();
    require(compiler, "out of memory");
    lathe_options options = {.target = "tgl"};
    const lathe_result *compiled = lathe_compile(compiler, spirv, size, &options);
    require(compiled->status == LATHE_OK, compiled->error);

    Gpu gpu = open_gpu();
    void *shared;
    ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    CHECK(zeMemAllocShared(gpu.context, &on_device, &on_host, VALUE_COUNT * sizeof(float), 64,
                           gpu.device, &shared));
    float *values = shared;
    for (int i = 0; i < VALUE_COUNT; i++)
        values[i] = (float)i;
    scale(gpu, compiled, values, 1.5F);
    printf("the GPU made %g of 99\n", values[99]);

    CHECK(zeMemFree(gpu.context, shared));
    CHECK(zeContextDestroy(gpu.context));
    lathe_compiler_destroy(compiler);
    return EXIT_SUCCESS;
}
