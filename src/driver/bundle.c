/* Clang's offload bundles, in which hipcc puts an object for each target. */
#include <ctype.h>

#include "driver/listing.h"

static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";

/* Its id follows. */
typedef struct {
    uint64_t offset, size, id_size;
} Entry;

/* From an id such as "hipv4-amdgcn-amd-amdhsa--gfx906:xnack-". Empty for the host's. */
static Slice processor_in(Slice id)
{
    Slice name = {slice_find(id, "gfx"), 0};
    while (name.data && name.data + name.size < id.data + id.size &&
           isalnum((uint8_t)name.data[name.size]))
        name.size++;
    return name;
}

Slice job_unbundle(const Job *job, Slice file, const char *target)
{
    if (slice_starts_with(file, "CCOB"))
        context_fail(job->context, LATHE_UNSUPPORTED,
                     "the bundle is compressed; hipcc needs '--no-offload-compress'");
    if (!slice_starts_with(file, magic))
        return file;
    const ElfReader bundle = {.context = job->context, .file = file};
    Text names = {0};
    Slice chosen = {0};
    uint64_t count, matches = 0, at = strlen(magic) + sizeof count;
    ELF_READ(&bundle, file, strlen(magic), count, "the bundle's header");
    for (uint64_t i = 0; i < count; i++) {
        Entry entry;
        ELF_READ(&bundle, file, at, entry, "an entry of the bundle");
        Slice name =
            processor_in(elf_cut(&bundle, file, at + sizeof entry, entry.id_size, "an id"));
        at += sizeof entry + entry.id_size;
        if (!name.size)
            continue;
        text_add(job->context, &names, ", ", names.count ? 2 : 0);
        text_add(job->context, &names, name.data, name.size);
        if (!target || slice_equals(name, target)) {
            chosen = elf_cut(&bundle, file, entry.offset, entry.size, "an entry of the bundle");
            matches++;
        }
    }
    if (!names.count)
        REFUSE(job->context, "the bundle has no code for an AMD GPU");
    if (!matches || (matches > 1 && !target))
        REFUSE(job->context, "the bundle has code for %.200s: name one as the target", names.items);
    return chosen;
}
