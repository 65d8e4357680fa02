/* Lays the caller's resources out as a kernel's arguments. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/bits.h"
#include "lathe/lathe.h"

__attribute__((format(printf, 2, 3))) static bool refuse(lathe_arguments *given, const char *format,
                                                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(given->error, sizeof given->error, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_for(const lathe_resource *resource, const lathe_binding *binding)
{
    return resource->set == binding->set && resource->binding == binding->binding;
}

static bool pack_resource(const lathe_kernel *kernel, lathe_arguments *given,
                          const lathe_resource *resource, char *packed)
{
    size_t index = 0;
    while (index < kernel->binding_count && !is_for(resource, &kernel->bindings[index]))
        index++;
    if (index == kernel->binding_count)
        return refuse(given, "the module has no binding %u:%u", resource->set, resource->binding);
    const lathe_binding *binding = &kernel->bindings[index];
    if (resource->element >= (binding->count ? binding->count : 1))
        return refuse(given, "binding %u:%u %s", resource->set, resource->binding,
                      binding->count ? "has too few elements" : "takes one table of its elements");
    char *place = packed + binding->offset + (size_t)resource->element * binding->stride;
    if (binding->kind == LATHE_BINDING_BUFFER || !binding->count) {
        if (resource->descriptor)
            return refuse(given, "binding %u:%u takes an address, not a descriptor", resource->set,
                          resource->binding);
        lathe_buffer_argument buffer = {resource->address, resource->size, 0};
        memcpy(place, &buffer, sizeof buffer);
    } else if (resource->size) {
        if (!resource->descriptor || resource->size != binding->stride)
            return refuse(given, "binding %u:%u takes a descriptor of %u bytes", resource->set,
                          resource->binding, binding->stride);
        memcpy(place, resource->descriptor, resource->size);
    }
    return true;
}

bool lathe_pack_arguments(const lathe_kernel *kernel, lathe_arguments *given, void *packed)
{
    given->error[0] = '\0';
    /* The caller's struct may end in padding. */
    if (given->push_size > round_up(kernel->push_size, 16))
        return refuse(given, "the module has %u bytes of push constants, not %zu",
                      kernel->push_size, given->push_size);
    if (kernel->argument_size)
        memset(packed, 0, kernel->argument_size);
    if (given->push_size)
        memcpy((char *)packed + kernel->push_offset, given->push,
               min_u32(given->push_size, kernel->push_size));
    for (size_t i = 0; i < given->resource_count; i++)
        if (!pack_resource(kernel, given, &given->resources[i], packed))
            return false;
    for (size_t i = 0; i < kernel->binding_count; i++) {
        const lathe_binding *binding = &kernel->bindings[i];
        size_t found = 0;
        while (found < given->resource_count && !is_for(&given->resources[found], binding))
            found++;
        if (found == given->resource_count)
            return refuse(given, "binding %u:%u has no resource", binding->set, binding->binding);
    }
    return true;
}
