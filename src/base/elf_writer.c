#include "base/elf_writer.h"

#include "base/bits.h"

uint32_t elf_add_string(Context *context, Text *table, const char *string)
{
    if (!table->count)
        text_add(context, table, "", 1);
    uint32_t start = table->count;
    text_add(context, table, string, strlen(string) + 1);
    return start;
}

static void add_padded(Context *context, Text *notes, const void *bytes, size_t size)
{
    text_add(context, notes, bytes, size);
    text_add(context, notes, "\0\0", -size % 4);
}

void elf_add_note(Context *context, Text *notes, const char *owner, uint32_t type, const void *body,
                  size_t size)
{
    Elf64_Nhdr note = {strlen(owner) + 1, size, type};
    text_add(context, notes, &note, sizeof note);
    add_padded(context, notes, owner, note.n_namesz);
    add_padded(context, notes, body, size);
}

void elf_writer_begin(ElfWriter *writer, Context *context, unsigned segment_count)
{
    *writer = (ElfWriter){context, segment_count, .section_count = 1,
                          .size = sizeof(Elf64_Ehdr) + segment_count * sizeof(Elf64_Phdr)};
    LIST_RESERVE(context, writer->names, 256);
}

unsigned elf_writer_add(ElfWriter *writer, const char *name, Elf64_Shdr section,
                        const void *contents)
{
    Elf64_Shdr *added = &writer->sections[writer->section_count];
    *added = section;
    added->sh_name = elf_add_string(writer->context, &writer->names, name);
    added->sh_offset = round_up(writer->size, section.sh_addralign);
    writer->size = (uint32_t)(added->sh_offset + section.sh_size);
    writer->contents[writer->section_count] = contents;
    return writer->section_count++;
}

void elf_writer_fill(ElfWriter *writer, unsigned section, size_t offset, const void *bytes,
                     size_t size)
{
    if (size)
        memcpy(writer->bytes + writer->sections[section].sh_offset + offset, bytes, size);
}

void elf_writer_finish(ElfWriter *writer, Elf64_Ehdr header)
{
    static const char own_name[] = ".shstrtab";
    static const char identity[] = {ELFMAG0,    ELFMAG1,     ELFMAG2,   ELFMAG3,
                                    ELFCLASS64, ELFDATA2LSB, EV_CURRENT};
    header.e_shstrndx = elf_writer_add(
        writer, own_name, elf_section_of(SHT_STRTAB, 0, writer->names.count + sizeof own_name, 1),
        NULL);
    writer->contents[header.e_shstrndx] = writer->names.items;
    memcpy(header.e_ident, identity, sizeof identity);
    header.e_version = EV_CURRENT;
    header.e_ehsize = sizeof header;
    header.e_phnum = writer->segment_count;
    header.e_phoff = header.e_phnum ? sizeof header : 0;
    header.e_phentsize = header.e_phnum ? sizeof(Elf64_Phdr) : 0;
    header.e_shnum = writer->section_count;
    header.e_shoff = round_up(writer->size, 8);
    header.e_shentsize = sizeof(Elf64_Shdr);

    size_t table_size = writer->section_count * sizeof(Elf64_Shdr);
    writer->size = (uint32_t)(header.e_shoff + table_size);
    writer->bytes = NEW_ZEROED(writer->context, char, writer->size);
    memcpy(writer->bytes, &header, sizeof header);
    memcpy(writer->bytes + header.e_shoff, writer->sections, table_size);
    for (unsigned i = 1; i < writer->section_count; i++)
        if (writer->contents[i])
            elf_writer_fill(writer, i, 0, writer->contents[i], writer->sections[i].sh_size);
}
