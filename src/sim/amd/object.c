#include "sim/amd/object.h"

#include "base/bits.h"

enum {
    OSABI_AMDGPU_HSA = 64,
    OSABI_AMDGPU_PAL = 65,
    ABI_VERSION_5 = 3,
    ABI_VERSION_6 = 4,
    MACHINE_MASK = 0xff,
    NOTE_AMDGPU_METADATA = 32,
    IMAGE_LIMIT = 256 << 20,
    PAGE_SIZE = 4096,
    DESCRIPTOR_ALIGNMENT = 64,
    ENTRY_ALIGNMENT = 256,
};

static Elf64_Phdr segment_at(const ElfReader *object, unsigned index)
{
    Elf64_Phdr segment;
    ELF_READ(object, object->file, object->header.e_phoff + index * sizeof segment, segment,
             "a program header");
    return segment;
}

static const AmdProcessor *read_header(const ElfReader *object, unsigned system)
{
    Context *context = object->context;
    const Elf64_Ehdr *header = &object->header;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        header->e_machine != EM_AMDGPU || header->e_ident[EI_OSABI] != system)
        REFUSE(context, "the code object is not for amdgcn-amd-amd%s",
               system == OSABI_AMDGPU_HSA ? "hsa" : "pal");
    unsigned version = header->e_ident[EI_ABIVERSION];
    if (system == OSABI_AMDGPU_HSA && version != ABI_VERSION_5 && version != ABI_VERSION_6)
        REFUSE(context, "the code object has version %u, not 5 or 6", version + 2);
    if (header->e_type != ET_DYN)
        REFUSE(context, "the code object is not a shared object; it may need linking");
    if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_shentsize != sizeof(Elf64_Shdr))
        REFUSE(context, "the code object's headers have the wrong size");
    for (const AmdProcessor *processor = amd_processors; processor->identity.name; processor++)
        if (processor->elf_machine == (header->e_flags & MACHINE_MASK))
            return processor;
    REFUSE(context, "the code object is for an unknown processor (EF_AMDGPU_MACH 0x%x)",
           header->e_flags & MACHINE_MASK);
}

static Slice find_metadata(const ElfReader *object)
{
    for (unsigned i = 0; i < object->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(object, i);
        if (section.sh_type != SHT_NOTE)
            continue;
        Slice notes = elf_contents(object, section, "a note");
        Slice body = elf_find_note(object, notes, "AMDGPU", NOTE_AMDGPU_METADATA);
        if (body.data)
            return body;
    }
    REFUSE(object->context, "the code object has no metadata note");
}

static uint64_t find_symbol(const ElfReader *object, Slice name)
{
    for (unsigned i = 0; i < object->header.e_shnum; i++) {
        Elf64_Shdr table = elf_section(object, i);
        if (table.sh_type != SHT_DYNSYM)
            continue;
        Elf64_Shdr names = elf_section(object, table.sh_link);
        Slice strings = elf_contents(object, names, "a string table");
        Slice symbols = elf_contents(object, table, "a symbol table");
        for (uint64_t at = 0; at < symbols.size; at += sizeof(Elf64_Sym)) {
            Elf64_Sym symbol;
            ELF_READ(object, symbols, at, symbol, "a symbol");
            if (symbol.st_shndx != SHN_UNDEF && elf_names_match(strings, symbol.st_name, name))
                return symbol.st_value;
        }
        break;
    }
    REFUSE(object->context, "the code object does not export the symbol %.*s", (int)name.size,
           name.data);
}

static void refuse_relocations(const ElfReader *object)
{
    for (unsigned i = 0; i < object->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(object, i);
        if ((section.sh_type == SHT_RELA || section.sh_type == SHT_REL) && section.sh_size &&
            section.sh_flags & SHF_ALLOC)
            REFUSE(object->context, "the simulator does not apply dynamic relocations");
    }
}

static void map_segments(const ElfReader *object, SimMemory *memory, uint64_t base)
{
    uint64_t end = 0;
    for (unsigned i = 0; i < object->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(object, i);
        if (segment.p_type != PT_LOAD)
            continue;
        if (segment.p_vaddr > IMAGE_LIMIT || segment.p_memsz > IMAGE_LIMIT - segment.p_vaddr)
            REFUSE(object->context, "segment %u of the code object lies beyond 256 MiB", i);
        if (segment.p_vaddr < end || segment.p_filesz > segment.p_memsz)
            REFUSE(object->context, "segment %u of the code object overlaps another", i);
        Slice contents =
            elf_cut(object, object->file, segment.p_offset, segment.p_filesz, "a segment");
        uint8_t *bytes = NEW_ZEROED(object->context, uint8_t, segment.p_memsz);
        memcpy(bytes, contents.data, contents.size);
        sim_map_or_fail(
            object->context, memory,
            (SimRegion){base + segment.p_vaddr, segment.p_memsz, bytes, segment.p_flags & PF_W});
        end = segment.p_vaddr + segment.p_memsz;
    }
}

static bool is_executable(const ElfReader *object, uint64_t offset)
{
    for (unsigned i = 0; i < object->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(object, i);
        if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz)
            return segment.p_flags & PF_X && segment.p_vaddr % sizeof(uint32_t) == 0;
    }
    return false;
}

/* Returns where the object's address 0 lies. */
static uint64_t load(const ElfReader *object, SimMemory *memory)
{
    refuse_relocations(object);
    uint64_t base = sim_next_address(memory) / PAGE_SIZE * PAGE_SIZE;
    map_segments(object, memory, base);
    return base;
}

static void set_entry(const ElfReader *object, const SimMemory *memory, uint64_t base,
                      uint64_t entry, Kernel *kernel)
{
    if (!is_executable(object, entry - base) || entry % ENTRY_ALIGNMENT)
        REFUSE(object->context, "the entry point is not code at a multiple of 256 bytes");
    kernel->entry = entry;
    kernel->code = sim_region_below(memory, entry);
}

Kernel amd_load_shader(Context *context, SimMemory *memory, Slice file, const char *stage,
                       ShaderMetadata *shader)
{
    ElfReader object = elf_open(context, file);
    Kernel kernel = {.processor = read_header(&object, OSABI_AMDGPU_PAL)};
    kernel.metadata = amd_read_metadata(context, find_metadata(&object), stage, shader);
    uint64_t base = load(&object, memory);
    set_entry(&object, memory, base, base + find_symbol(&object, kernel.metadata.symbol), &kernel);
    return kernel;
}

Kernel amd_load_kernel(Context *context, SimMemory *memory, const lathe_dispatch *dispatch)
{
    ElfReader object = elf_open(context, (Slice){dispatch->object, dispatch->object_size});
    Kernel kernel = {.processor = read_header(&object, OSABI_AMDGPU_HSA)};
    kernel.metadata = amd_read_metadata(context, find_metadata(&object), dispatch->kernel, NULL);
    uint64_t base = load(&object, memory);

    uint64_t address = base + find_symbol(&object, kernel.metadata.symbol);
    SimRegion region = sim_region_below(memory, address);
    const uint8_t *descriptor = sim_region_bytes(&region, address, sizeof kernel.descriptor);
    if (!descriptor || address < base || address % DESCRIPTOR_ALIGNMENT)
        REFUSE(context, "the kernel descriptor is not loaded at a multiple of 64 bytes");
    memcpy(&kernel.descriptor, descriptor, sizeof kernel.descriptor);

    set_entry(&object, memory, base, address + (uint64_t)kernel.descriptor.entry_offset, &kernel);
    return kernel;
}
