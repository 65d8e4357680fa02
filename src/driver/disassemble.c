/* Finds the code in an object from any compiler, and the processor that it is for. */
#include <ctype.h>
#include <stdlib.h>

#include "driver/listing.h"
#include "isa/intel/commands.h"
#include "isa/intel/disassemble.h"
#include "isa/intel/resources.h"

enum { MAX_OBJECT_BYTES = 64 << 20, AMDGPU_MACHINE_MASK = 0xff };

#define INTEL_OLD_OBJECT 0xff04
#define INTEL_OLD_DEVICE_BINARY 0xff000005

typedef struct {
    uint32_t section;
    uint64_t start, size; /* within the section */
    const char *name;
} Function;

typedef struct {
    Job *job;
    Context *context;
    ElfReader elf;
    const char *target;
    const AmdProcessor *processor; /* NULL for Intel */
    IntelGeneration generation;
    Slice metadata; /* AMD's */
    LIST(Function) functions;
    Listing listed;
} Disassembler;

/* A name comes from the object, and must neither steer a terminal nor break a line. */
static const char *printable(Context *context, Slice strings, uint32_t offset)
{
    enum { LONGEST = 1024 };
    Text name = {0};
    text_add(context, &name, "", 0);
    for (size_t at = offset; at < strings.size && strings.data[at] && name.count < LONGEST; at++)
        text_add(context, &name, iscntrl((uint8_t)strings.data[at]) ? "?" : strings.data + at, 1);
    return name.items;
}

static const char *name_at(const ElfReader *elf, unsigned table, uint32_t offset)
{
    return printable(elf->context, elf_contents(elf, elf_section(elf, table), "a section"), offset);
}

/* ---- Processors ---- */

static void choose_target(Disassembler *d, const char *name)
{
    if (d->target && strcmp(d->target, name) != 0)
        REFUSE(d->context, "the object is for %s, not %s", name, d->target);
    d->target = name;
    d->generation = strcmp(name, "hsw") == 0 ? INTEL_HASWELL : INTEL_GEN12LP;
    for (const AmdProcessor *each = amd_processors; each->identity.name; each++)
        if (strcmp(each->identity.name, name) == 0)
            d->processor = each;
}

static Slice find_note(const ElfReader *elf, const char *owner, uint32_t type)
{
    for (unsigned i = 0; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(elf, i);
        Slice body = section.sh_type == SHT_NOTE
                         ? elf_find_note(elf, elf_contents(elf, section, "a section"), owner, type)
                         : (Slice){0};
        if (body.data)
            return body;
    }
    return (Slice){0};
}

static uint32_t intel_note(const ElfReader *elf, uint32_t type)
{
    uint32_t value = 0;
    Slice body = elf_find_note(elf, elf_find_section(elf, ".note.intelgt.compat"), "IntelGT", type);
    if (body.data)
        ELF_READ(elf, body, 0, value, "a note");
    return value;
}

static const char *intel_target_of(const ElfReader *elf, uint32_t product, uint32_t core)
{
    /* Tiger, Rocket and Alder Lake (S, P and N), and DG1. */
    static const uint32_t gen12lp[] = {INTEL_PRODUCT_TIGER_LAKE, 30, 31, 32, 33, 1210};
    for (size_t i = 0; i < COUNT_OF(gen12lp); i++)
        core = product == gen12lp[i] ? INTEL_CORE_GEN12LP : core;
    if (core != INTEL_CORE_GEN12LP && core != INTEL_CORE_HASWELL)
        context_fail(elf->context, LATHE_UNSUPPORTED,
                     "the object is for an Intel GPU that is no target (product %u, core %u)",
                     product, core);
    return core == INTEL_CORE_HASWELL ? "hsw" : "tgl";
}

static const char *target_of(const ElfReader *elf)
{
    const Elf64_Ehdr *header = &elf->header;
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
        (header->e_machine != EM_AMDGPU && header->e_machine != EM_INTELGT))
        REFUSE(elf->context, "the ELF file is not for an AMD or Intel GPU");
    Slice stage = elf_find_section(elf, INTEL_STAGE_SECTION);
    if (header->e_machine == EM_INTELGT && stage.data) {
        uint32_t record[2]; /* the version, and the generation */
        ELF_READ(elf, stage, 0, record, "the stage's record");
        return record[1] == INTEL_STAGE_HASWELL ? "hsw" : "tgl";
    }
    if (header->e_machine == EM_INTELGT)
        return intel_target_of(elf, intel_note(elf, INTEL_NOTE_PRODUCT_FAMILY),
                               intel_note(elf, INTEL_NOTE_CORE_FAMILY));
    for (const AmdProcessor *each = amd_processors; each->identity.name; each++)
        if (each->elf_machine == (header->e_flags & AMDGPU_MACHINE_MASK))
            return each->identity.name;
    context_fail(elf->context, LATHE_UNSUPPORTED,
                 "the object is for an AMD GPU that is no target (EF_AMDGPU_MACH 0x%x)",
                 header->e_flags & AMDGPU_MACHINE_MASK);
}

/* With the byte that ends a string's length, so that it is no part of a longer name. */
static const char *symbol_in_metadata(Context *context, const char *function)
{
    enum { SHORT_STRING = 0xa0, LONGEST_SHORT = 31 };
    size_t length = strlen(function) + strlen(".kd");
    char before[] = {(char)(length <= LONGEST_SHORT ? SHORT_STRING | length : length), 0};
    Text text = {0};
    text_append(context, &text, "%s%s.kd", before, function);
    return text.items;
}

/* The metadata is MessagePack with sorted keys, so a function's size follows its name. */
static unsigned wave_size_of(const Disassembler *d, const char *function)
{
    static const char narrow[] = "\xaf.wavefront_size\x20", wide[] = "\xaf.wavefront_size\x40";
    if (!amd_limits[d->processor->generation].has_wave32)
        return 64;
    Slice rest = d->metadata;
    if (function && slice_find(rest, narrow) && slice_find(rest, wide)) {
        const char *name = slice_find(rest, symbol_in_metadata(d->context, function));
        rest = name ? (Slice){name, rest.size - (size_t)(name - rest.data)} : rest;
    }
    const char *first_narrow = slice_find(rest, narrow), *first_wide = slice_find(rest, wide);
    if (!first_narrow && !first_wide)
        return d->job->options->subgroup_size == 64 ? 64 : 32;
    return first_wide && (!first_narrow || first_wide < first_narrow) ? 64 : 32;
}

static void list_code(Disassembler *d, const char *name, Slice code)
{
    /* Intel's compiler pads its code with zeros, for the prefetcher. */
    size_t end = code.size;
    while (name && !d->processor && end && !code.data[end - 1])
        end--;
    uint32_t first = d->listed.instrs.count;
    AmdIsa isa = d->processor ? amd_isa(d->processor, wave_size_of(d, name)) : (AmdIsa){0};
    listing_add(d->context, &d->listed,
                d->processor ? amd_dialect(&isa) : intel_dialect(d->generation), name, code.data,
                code.size);
    while (d->listed.instrs.count > first && LIST_LAST(d->listed.instrs).offset >= end &&
           !LIST_LAST(d->listed.instrs).label)
        d->listed.instrs.count--;
}

/* ---- Functions ---- */

static void find_symbols(Disassembler *d, Elf64_Shdr table)
{
    const ElfReader *elf = &d->elf;
    Slice symbols = elf_contents(elf, table, "a section");
    for (size_t at = 0; at < symbols.size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        ELF_READ(elf, symbols, at, symbol, "a symbol");
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx >= elf->header.e_shnum)
            continue;
        Elf64_Shdr section = elf_section(elf, symbol.st_shndx);
        uint64_t start = symbol.st_value - section.sh_addr;
        if (section.sh_flags & SHF_EXECINSTR && start < section.sh_size)
            *LIST_ADD(d->context, d->functions) =
                (Function){symbol.st_shndx, start, symbol.st_size ? symbol.st_size : UINT64_MAX,
                           name_at(elf, table.sh_link, symbol.st_name)};
    }
}

/* Intel gives each kernel a section that is named for it. */
static void find_sections(Disassembler *d)
{
    const ElfReader *elf = &d->elf;
    for (unsigned i = 0; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = elf_section(elf, i);
        const char *name = name_at(elf, elf->header.e_shstrndx, section.sh_name);
        bool is_named = !strncmp(name, ".text.", strlen(".text."));
        if (section.sh_type == SHT_PROGBITS && (is_named || section.sh_flags & SHF_EXECINSTR))
            *LIST_ADD(d->context, d->functions) =
                (Function){i, 0, UINT64_MAX, is_named ? name + strlen(".text.") : name};
    }
}

static int compare_functions(const void *left, const void *right)
{
    const Function *a = left, *b = right;
    return a->section != b->section ? (a->section > b->section) - (a->section < b->section)
           : a->start != b->start   ? (a->start > b->start) - (a->start < b->start)
                                    : strcmp(a->name, b->name);
}

static void find_functions(Disassembler *d)
{
    static const uint32_t tables[] = {SHT_SYMTAB, SHT_DYNSYM};
    for (size_t k = 0; d->processor && k < COUNT_OF(tables) && !d->functions.count; k++)
        for (unsigned i = 0; i < d->elf.header.e_shnum; i++)
            if (elf_section(&d->elf, i).sh_type == tables[k]) {
                find_symbols(d, elf_section(&d->elf, i));
                break;
            }
    if (!d->functions.count)
        find_sections(d);
    if (!d->functions.count)
        REFUSE(d->context, "the object has no code");
    qsort(d->functions.items, d->functions.count, sizeof(Function), compare_functions);
}

static void list_object(Disassembler *d)
{
    enum { NOTE_AMDGPU_METADATA = 32 };
    choose_target(d, target_of(&d->elf));
    if (d->processor)
        d->metadata = find_note(&d->elf, "AMDGPU", NOTE_AMDGPU_METADATA);
    find_functions(d);
    uint64_t total = 0;
    const Function *end = d->functions.items + d->functions.count;
    for (const Function *f = d->functions.items; f < end; f++) {
        Slice section = elf_contents(&d->elf, elf_section(&d->elf, f->section), "a section");
        uint64_t room = (f + 1 < end && f[1].section == f->section ? f[1].start : section.size);
        Slice code = {section.data + f->start,
                      f->size < room - f->start ? f->size : room - f->start};
        if ((total += code.size) > d->elf.file.size)
            REFUSE(d->context, "the code object is damaged: its sections overlap");
        list_code(d, f->name, code);
    }
}

/* ---- Intel's format from before zebin, which is still the default of some ocloc ---- */

typedef struct {
    uint32_t magic, version, core, pointer_size, kernel_count, stepping, patch_size;
} OldProgram;

/* The name follows, then the heaps, of which the first is the code, then the patches. */
typedef struct {
    uint32_t checksum, hash[2], name_size, patch_size, heap_sizes[4], code_size;
} OldKernel;

static void list_old_program(Disassembler *d, Slice whole)
{
    const ElfReader *elf = &d->elf;
    OldProgram program;
    ELF_READ(elf, whole, 0, program, "the device binary");
    choose_target(d, intel_target_of(elf, 0, program.core));
    uint64_t at = sizeof program + (uint64_t)program.patch_size;
    for (uint32_t i = 0; i < program.kernel_count; i++) {
        OldKernel kernel;
        ELF_READ(elf, whole, at, kernel, "a kernel");
        Slice name = elf_cut(elf, whole, at += sizeof kernel, kernel.name_size, "a kernel");
        Slice heap = elf_cut(elf, whole, at += name.size, kernel.heap_sizes[0], "a kernel");
        list_code(d, printable(d->context, name, 0),
                  elf_cut(elf, heap, 0, kernel.code_size, "a kernel"));
        at += kernel.patch_size;
        for (size_t k = 0; k < COUNT_OF(kernel.heap_sizes); k++)
            at += kernel.heap_sizes[k];
    }
}

static void list_old_object(Disassembler *d)
{
    for (unsigned i = 0; i < d->elf.header.e_shnum; i++)
        if (elf_section(&d->elf, i).sh_type == INTEL_OLD_DEVICE_BINARY) {
            list_old_program(d, elf_contents(&d->elf, elf_section(&d->elf, i), "a section"));
            return;
        }
    REFUSE(d->context, "the object has no code");
}

void job_disassemble(Job *job, const void *object, size_t size)
{
    Disassembler d = {.job = job, .context = job->context};
    Slice file = {object, size};
    if (job->options->target)
        d.target = job_find_target(job)->name;
    file = job_unbundle(job, file, d.target);
    if (file.size > MAX_OBJECT_BYTES)
        context_fail(d.context, LATHE_LIMIT_EXCEEDED, "the object is larger than %d MiB",
                     MAX_OBJECT_BYTES >> 20);
    if (slice_starts_with(file, ELFMAG)) {
        d.elf = elf_open(d.context, file);
        (d.elf.header.e_type == INTEL_OLD_OBJECT ? list_old_object : list_object)(&d);
    } else if (slice_starts_with(file, "\x03\x02\x23\x07")) {
        REFUSE(d.context, "the input is SPIR-V, not machine code: compile it first");
    } else if (d.target) {
        choose_target(&d, d.target);
        list_code(&d, NULL, file);
    } else {
        REFUSE(d.context, "the input is no code object, and raw machine code needs a target");
    }
    job_print_listing(job, &d.listed);
    job_set_listing(job, &d.listed, d.target);
}
