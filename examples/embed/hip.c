/* Launches scale.comp on an AMD GPU through HIP. Standard input is its SPIR-V.
 *
 * NOT RUN ON HARDWARE: this is written from HIP's documentation, and only compiled and linked.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hip/hip_runtime_api.h>
#include <lathe/lathe.h>

enum { VALUE_COUNT = 100 };

static void require(bool holds, const char *error)
{
    if (!holds) {
        fprintf(stderr, "%s\n", error);
        exit(EXIT_FAILURE);
    }
}

static void check(hipError_t status)
{
    require(status == hipSuccess, hipGetErrorString(status));
}

static void scale(const lathe_result *compiled, void *on_device, float factor)
{
    const lathe_kernel *kernel = &compiled->kernel;
    hipModule_t module;
    hipFunction_t function;
    check(hipModuleLoadData(&module, compiled->output));
    check(hipModuleGetFunction(&function, module, kernel->name));

    lathe_resource buffer = {.size = VALUE_COUNT * sizeof(float), .address = (uintptr_t)on_device};
    lathe_arguments given = {&buffer, 1, .push = &factor, .push_size = sizeof factor};
    size_t size = kernel->argument_size;
    unsigned char arguments[size];
    require(lathe_pack_arguments(kernel, &given, arguments), given.error);

    /* HIP takes the packed bytes as they are, and adds the hidden arguments. */
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                     &size, HIP_LAUNCH_PARAM_END};
    const uint32_t *group = kernel->workgroup_size;
    check(hipModuleLaunchKernel(function, (VALUE_COUNT + group[0] - 1) / group[0], 1, 1, group[0],
                                group[1], group[2], 0, NULL, NULL, extra));
    check(hipDeviceSynchronize());
    check(hipModuleUnload(module));
}

int main(void)
{
    hipDeviceProp_t device;
    check(hipGetDeviceProperties(&device, 0));
    device.gcnArchName[strcspn(device.gcnArchName, ":")] = '\0'; /* from "gfx906:xnack-" */

    static char spirv[1 << 16];
    size_t size = fread(spirv, 1, sizeof spirv, stdin);
    lathe_compiler *compiler = lathe_compiler_create();
    require(compiler, "out of memory");
    lathe_options options = {.target = device.gcnArchName};
    const lathe_result *compiled = lathe_compile(compiler, spirv, size, &options);
    require(compiled->status == LATHE_OK, compiled->error);

    float values[VALUE_COUNT];
    for (int i = 0; i < VALUE_COUNT; i++)
        values[i] = (float)i;
    void *on_device;
    check(hipMalloc(&on_device, sizeof values));
    check(hipMemcpy(on_device, values, sizeof values, hipMemcpyHostToDevice));
    scale(compiled, on_device, 1.5F);
    check(hipMemcpy(values, on_device, sizeof values, hipMemcpyDeviceToHost));
    printf("%s made %g of 99\n", device.name, values[99]);

    check(hipFree(on_device));
    lathe_compiler_destroy(compiler);
    return EXIT_SUCCESS;
}
