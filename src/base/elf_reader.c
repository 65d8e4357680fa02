#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for memmem */
#include "base/elf_reader.h"

const char *slice_find(Slice slice, const char *text)
{
    return slice.size ? memmem(slice.data, slice.size, text, strlen(text)) : NULL;
}

ElfReader elf_open(Context *context, Slice file)
{
    ElfReader object = {.context = context, .file = file};
    if (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0)
        REFUSE(context, "the code object is not an ELF file");
    ELF_READ(&object, file, 0, object.header, "the ELF header");
    return object;
}

Slice elf_cut(const ElfReader *object, Slice whole, uint64_t offset, uint64_t size,
              const char *what)
{
    if (offset > whole.size || size > whole.size - offset)
        REFUSE(object->context, "the code object is cut short or damaged: %s is out of bounds",
               what);
    return (Slice){whole.data + offset, size};
}

Elf64_Shdr elf_section(const ElfReader *object, unsigned index)
{
    Elf64_Shdr section;
    ELF_READ(object, object->file, object->header.e_shoff + index * sizeof section, section,
             "a section header");
    return section;
}

bool elf_names_match(Slice strings, uint32_t offset, Slice name)
{
    return offset < strings.size && name.size < strings.size - offset &&
           !memcmp(strings.data + offset, name.data, name.size) &&
           !strings.data[offset + name.size];
}

Slice elf_find_section(const ElfReader *object, const char *name)
{
    Elf64_Shdr table = elf_section(object, object->header.e_shstrndx);
    Slice names = elf_contents(object, table, "a string table");
    for (unsigned i = 0; i < object->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(object, i);
        if (elf_names_match(names, section.sh_name, (Slice){name, strlen(name)}))
            return elf_contents(object, section, "a section");
    }
    return (Slice){0};
}

Slice elf_find_note(const ElfReader *object, Slice notes, const char *owner, uint32_t type)
{
    for (uint64_t at = 0; at < notes.size;) {
        Elf64_Nhdr note;
        ELF_READ(object, notes, at, note, "a note");
        Slice name = elf_cut(object, notes, at += sizeof note, note.n_namesz, "a note");
        Slice body = elf_cut(object, notes, at += (name.size + 3) & ~3ULL, note.n_descsz, "a note");
        if (note.n_type == type && name.size == strlen(owner) + 1 &&
            !memcmp(name.data, owner, name.size))
            return body;
        at += (body.size + 3) & ~3ULL;
    }
    return (Slice){0};
}
