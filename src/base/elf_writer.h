/* Builds a 64-bit ELF file in the arena: the header, any program headers, the sections in the order
 * of their adding, their names, and their table. */
#ifndef BASE_ELF_WRITER_H
#define BASE_ELF_WRITER_H

#include <elf.h>

#include "base/text.h"

enum { ELF_MAX_SECTIONS = 12 };

typedef struct {
    Context *context;
    uint32_t segment_count, section_count;
    uint32_t size; /* so far; it may be raised to leave a gap */
    Elf64_Shdr sections[ELF_MAX_SECTIONS];
    const void *contents[ELF_MAX_SECTIONS];
    Text names;
    char *bytes; /* once finished */
} ElfWriter;

void elf_writer_begin(ElfWriter *writer, Context *context, unsigned segment_count);

static inline Elf64_Shdr elf_section_of(uint32_t type, uint64_t flags, size_t size, uint32_t align)
{
    return (Elf64_Shdr){.sh_type = type, .sh_flags = flags, .sh_size = size, .sh_addralign = align};
}

/* Returns the section's index. Without `contents` it holds zeros until it is filled. */
unsigned elf_writer_add(ElfWriter *writer, const char *name, Elf64_Shdr section,
                        const void *contents);

/* `header` has the OS, its ABI version, the type, the machine and the flags. */
void elf_writer_finish(ElfWriter *writer, Elf64_Ehdr header);

/* Once finished. */
void elf_writer_fill(ElfWriter *writer, unsigned section, size_t offset, const void *bytes,
                     size_t size);

/* Returns where the string starts. An empty table first gets its empty string. */
uint32_t elf_add_string(Context *context, Text *table, const char *string);

void elf_add_note(Context *context, Text *notes, const char *owner, uint32_t type, const void *body,
                  size_t size);

#endif
