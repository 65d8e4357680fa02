#include "sim/intel/zebin.h"

#include "base/text.h"
#include "isa/intel/resources.h"

bool intel_is_zebin(Slice file)
{
    Elf64_Ehdr header;
    if (file.size < sizeof header)
        return false;
    memcpy(&header, file.data, sizeof header);
    return header.e_machine == EM_INTELGT;
}

static Slice find_kernel_section(const ElfReader *object, const char *prefix, const char *kernel)
{
    Text name = {0};
    text_append(object->context, &name, "%s.%s", prefix, kernel);
    return elf_find_section(object, name.items);
}

static uint32_t read_note(const ElfReader *object, uint32_t type)
{
    uint32_t value = 0;
    Slice body =
        elf_find_note(object, elf_find_section(object, ".note.intelgt.compat"), "IntelGT", type);
    if (body.data)
        ELF_READ(object, body, 0, value, "a note");
    return value;
}

static void check_header(const ElfReader *object)
{
    const Elf64_Ehdr *header = &object->header;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_shentsize != sizeof(Elf64_Shdr))
        REFUSE(object->context, "the zebin is not a 64-bit little-endian ELF file");
    if (read_note(object, INTEL_NOTE_PRODUCT_FAMILY) != INTEL_PRODUCT_TIGER_LAKE &&
        read_note(object, INTEL_NOTE_CORE_FAMILY) != INTEL_CORE_GEN12LP)
        REFUSE(object->context, "the zebin's notes name neither Tiger Lake nor Gen12LP");
}

static const Tree *find_kernel(Context *context, const Tree *kernels, const char *name)
{
    const Tree *found = NULL;
    FOR_EACH_CHILD (kernel, kernels) {
        if (name ? !tree_is(kernel, "name", name)
                 : tree_is(kernel, "name", "Intel_Symbol_Table_Void_Program"))
            continue;
        if (found)
            REFUSE(context,
                   "the zebin has several kernels, and the dispatch does not single one out");
        found = kernel;
    }
    if (!found)
        REFUSE(context, "the zebin has no kernel%s%s", name ? " named " : "", name ? name : "");
    return found;
}

IntelKernel intel_load_kernel(Context *context, Slice file, const char *name)
{
    ElfReader object = elf_open(context, file);
    check_header(&object);
    Slice text = elf_find_section(&object, ".ze_info");
    if (!text.data)
        REFUSE(context, "the zebin has no section .ze_info");
    const Tree *root = tree_parse(context, text);
    if (strncmp(tree_get(root, "version")->text, "1.", 2) != 0)
        REFUSE(context, "the zebin's metadata does not have major version 1");

    IntelKernel kernel = {.metadata = find_kernel(context, tree_get(root, "kernels"), name)};
    kernel.name = tree_get(kernel.metadata, "name")->text;
    kernel.code = find_kernel_section(&object, ".text", kernel.name);
    if (!kernel.code.size || kernel.code.size > INT32_MAX)
        REFUSE(context, "the zebin has no code for the kernel %s, or 2 GiB of it", kernel.name);
    kernel.object = object;
    kernel.resources = elf_find_section(&object, INTEL_RESOURCES_SECTION);
    return kernel;
}
