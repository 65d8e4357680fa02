/* Finds resources by their slots. */
#include "cli/resources.h"

enum { FILTER_LINEAR = 1, NO_LOD_CLAMP = 1000 };

Resource *resources_find(Resources *resources, Slot slot)
{
    for (size_t i = 0; i < resources->count; i++)
        if (slot_equal(resources->items[i].slot, slot))
            return &resources->items[i];
    return NULL;
}

Resource *resources_at(Job *job, Resources *resources, Slot slot)
{
    Resource *resource = resources_find(resources, slot);
    if (resource)
        return resource;
    if (resources->count == MAX_RESOURCES)
        job_fail(job, "more than %d buffers, images and samplers", MAX_RESOURCES);
    resource = &resources->items[resources->count++];
    resource->slot = slot;
    return resource;
}

const Resource *resources_for_element(Resources *resources, Slot slot)
{
    static const Resource empty;
    const Resource *found = resources_find(resources, slot);
    if (!found)
        found = resources_find(resources, (Slot){slot.set, slot.binding, EVERY_ELEMENT});
    return found ? found : &empty;
}

lathe_sampler resource_sampler(const Resource *resource)
{
    if (resource->sampler)
        return *resource->sampler;
    bool integers = resource->image && lathe_format_is_integer(resource->image->view.image.format);
    uint32_t filter = integers ? 0 : FILTER_LINEAR;
    return (lathe_sampler){filter, filter, filter, .max_lod = NO_LOD_CLAMP};
}

void resources_save(Job *job, Resources *resources)
{
    const SlotFiles *files = &job->options->saved_buffers;
    for (const SlotFile *file = files->items; file < files->items + files->count; file++) {
        Slot slot = file->slot;
        if (slot.element == EVERY_ELEMENT && !resources_find(resources, slot))
            slot.element = 0;
        const Resource *resource = resources_find(resources, slot);
        if (!resource)
            job_fail(job, "no buffer or image matches the --output to %s", file->path);
        Bytes bytes =
            resource->image ? image_download(job, resource->image) : resource->buffer.bytes;
        job_write(job, file->path, bytes.data, bytes.size);
    }
}
