/* Reads a 64-bit ELF file in which nothing is trusted. */
#ifndef BASE_ELF_READER_H
#define BASE_ELF_READER_H

#include <elf.h>

#include "base/context.h"

#define REFUSE(context, ...) context_fail(context, LATHE_INVALID_INPUT, __VA_ARGS__)

/* Bytes of the object; text has no NUL after it. */
typedef struct {
    const char *data;
    size_t size;
} Slice;

static inline bool slice_equals(Slice slice, const char *text)
{
    return slice.size == strlen(text) && (!slice.size || !memcmp(slice.data, text, slice.size));
}

static inline bool slice_starts_with(Slice slice, const char *text)
{
    return slice.size >= strlen(text) && !memcmp(slice.data, text, strlen(text));
}

/* NULL if the text is not in it. */
const char *slice_find(Slice slice, const char *text);

typedef struct {
    Context *context;
    Slice file;
    Elf64_Ehdr header;
} ElfReader;

ElfReader elf_open(Context *context, Slice file);

Slice elf_cut(const ElfReader *object, Slice whole, uint64_t offset, uint64_t size,
              const char *what);

/* Copies, because the object may have any alignment. */
#define ELF_READ(object, whole, offset, variable, what)                              \
    memcpy(&(variable), elf_cut(object, whole, offset, sizeof(variable), what).data, \
           sizeof(variable))

Elf64_Shdr elf_section(const ElfReader *object, unsigned index);

static inline Slice elf_contents(const ElfReader *object, Elf64_Shdr section, const char *what)
{
    return elf_cut(object, object->file, section.sh_offset, section.sh_size, what);
}

/* Whether a string table has this name at the offset. */
bool elf_names_match(Slice strings, uint32_t offset, Slice name);

/* Its data is NULL if there is no such section. */
Slice elf_find_section(const ElfReader *object, const char *name);

/* The body of the first such note; its data is NULL if there is none. */
Slice elf_find_note(const ElfReader *object, Slice notes, const char *owner, uint32_t type);

#endif
