/* Loads the data that code refers to, and writes its addresses into a copy of the code. */
#include "sim/intel/zebin.h"

#include "base/bits.h"
#include "isa/intel/resources.h"

typedef struct {
    const ElfReader *object;
    SimMemory *memory;
    uint64_t *addresses; /* by section; 0 until it is loaded */
    char *code;
    size_t code_size;
} Loader;

static Slice contents(const ElfReader *object, Elf64_Shdr section)
{
    return elf_contents(object, section, "a section");
}

static uint64_t load_section(Loader *loader, unsigned index)
{
    const ElfReader *object = loader->object;
    if (!index || index >= object->header.e_shnum)
        REFUSE(object->context, "a relocation names a symbol that the object does not define");
    if (loader->addresses[index])
        return loader->addresses[index];
    Elf64_Shdr section = elf_section(object, index);
    if (section.sh_type != SHT_PROGBITS || section.sh_flags & SHF_EXECINSTR)
        REFUSE(object->context, "the simulator applies only relocations to initialised data");
    Slice data = contents(object, section);
    SimRegion region = {sim_next_address(loader->memory), data.size,
                        NEW_ARRAY(object->context, uint8_t, data.size),
                        section.sh_flags & SHF_WRITE};
    memcpy(region.bytes, data.data, data.size);
    sim_map_or_fail(object->context, loader->memory, region);
    return loader->addresses[index] = region.address;
}

static void apply(Loader *loader, Slice symbols, Elf64_Rela relocation)
{
    const ElfReader *object = loader->object;
    Elf64_Sym symbol;
    ELF_READ(object, symbols, ELF64_R_SYM(relocation.r_info) * sizeof symbol, symbol, "a symbol");
    uint64_t value =
        load_section(loader, symbol.st_shndx) + symbol.st_value + (uint64_t)relocation.r_addend;
    unsigned type = ELF64_R_TYPE(relocation.r_info), size = type == INTEL_RELOCATE_WHOLE ? 8 : 4;
    if (type < INTEL_RELOCATE_WHOLE || type > INTEL_RELOCATE_HIGH)
        REFUSE(object->context, "the simulator does not apply relocations of type %u", type);
    elf_cut(object, (Slice){loader->code, loader->code_size}, relocation.r_offset, size,
            "a relocation");
    value >>= type == INTEL_RELOCATE_HIGH ? 32 : 0;
    memcpy(loader->code + relocation.r_offset, &value, size);
}

Slice intel_relocate(const ElfReader *object, Slice code, SimMemory *memory)
{
    Loader loader = {object, memory, NEW_ZEROED(object->context, uint64_t, object->header.e_shnum),
                     NEW_ARRAY(object->context, char, code.size), code.size};
    memcpy(loader.code, code.data, code.size);
    for (unsigned i = 0; i < object->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(object, i);
        if (section.sh_type != SHT_REL && section.sh_type != SHT_RELA)
            continue;
        Elf64_Shdr target = elf_section(object, section.sh_info);
        if (target.sh_flags & SHF_ALLOC && !(target.sh_flags & SHF_EXECINSTR))
            REFUSE(object->context, "the simulator does not apply relocations within data");
        if (contents(object, target).data != code.data)
            continue;
        Slice symbols = contents(object, elf_section(object, section.sh_link));
        Slice entries = contents(object, section);
        size_t size = section.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
        for (size_t at = 0; at + size <= entries.size; at += size) {
            Elf64_Rela relocation = {0};
            memcpy(&relocation, entries.data + at, size);
            apply(&loader, symbols, relocation);
        }
    }
    return (Slice){loader.code, code.size};
}
