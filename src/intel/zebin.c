/* A zebin: a relocatable ELF file, whose YAML tells Level Zero how to launch the kernel. */
#include "intel/zebin.h"

#define SECTION_ZE_INFO 0xff000011
#define SECTION_MISCELLANEOUS 0xff000014

enum { CACHE_LINE = 64, LEAST_SCRATCH = 1024 };

/* ---- What every object has ---- */

static const char *joined(Context *context, const char *prefix, const char *name)
{
    Text text = {0};
    text_add(context, &text, prefix, strlen(prefix));
    text_add(context, &text, name, strlen(name));
    return text.items;
}

static void add_relocations(ElfWriter *elf, const IntelProgram *program, const char *name,
                            unsigned code, unsigned symbol)
{
    size_t count = program->relocations.count;
    Elf64_Rel *entries = NEW_ARRAY(elf->context, Elf64_Rel, count);
    for (size_t i = 0; i < count; i++) {
        IntelRelocation relocation = program->relocations.items[i];
        entries[i] = (Elf64_Rel){
            relocation.offset,
            ELF64_R_INFO(symbol, relocation.is_high ? INTEL_RELOCATE_HIGH : INTEL_RELOCATE_LOW)};
    }
    Elf64_Shdr section = elf_section_of(SHT_REL, 0, count * sizeof *entries, 8);
    section.sh_link = elf->section_count + 1; /* the symbols follow */
    section.sh_info = code;
    section.sh_entsize = sizeof *entries;
    elf_writer_add(elf, joined(elf->context, ".rel.text.", name), section, entries);
}

void intel_finish_object(ElfWriter *elf, const IntelProgram *program, const char *name,
                         const IntelResource *resources, uint32_t resource_count)
{
    enum { CODE = 1, DATA, SYMBOL_COUNT };
    const IrShader *shader = program->shader;
    Elf64_Sym symbols[SYMBOL_COUNT] = {0};
    elf_writer_add(elf, INTEL_RESOURCES_SECTION,
                   elf_section_of(SECTION_MISCELLANEOUS, 0, resource_count * sizeof *resources, 4),
                   resources);
    unsigned code = elf_writer_add(
        elf, joined(elf->context, ".text.", name),
        elf_section_of(SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, program->code.count, CACHE_LINE),
        program->code.items);
    /* The runtime looks for the names of symbols among those of the sections. */
    symbols[CODE] = (Elf64_Sym){elf_add_string(elf->context, &elf->names, name),
                                ELF64_ST_INFO(STB_LOCAL, STT_FUNC), .st_shndx = code,
                                .st_size = program->code.count};
    unsigned data = 0;
    if (program->relocations.count || program->has_constant_surface) {
        uint32_t size = round_up(shader->constant_data.count, CACHE_LINE);
        data = elf_writer_add(elf, INTEL_CONSTANTS_SECTION,
                              elf_section_of(SHT_PROGBITS, SHF_ALLOC, size, CACHE_LINE), NULL);
        symbols[DATA] =
            (Elf64_Sym){elf_add_string(elf->context, &elf->names, "%data"),
                        ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), .st_shndx = data, .st_size = size};
    }
    if (program->relocations.count)
        add_relocations(elf, program, name, code, DATA);
    Elf64_Shdr table =
        elf_section_of(SHT_SYMTAB, 0, (data ? SYMBOL_COUNT : DATA) * sizeof *symbols, 8);
    table.sh_link = elf->section_count + 1;
    table.sh_info = DATA;
    table.sh_entsize = sizeof *symbols;
    elf_writer_add(elf, ".symtab", table, symbols);
    elf_writer_finish(
        elf,
        (Elf64_Ehdr){.e_ident = {[EI_ABIVERSION] = 1}, .e_type = ET_REL, .e_machine = EM_INTELGT});
    if (data)
        elf_writer_fill(elf, data, 0, shader->constant_data.items, shader->constant_data.count);
}

/* ---- The metadata ---- */

typedef struct {
    const IntelProgram *program;
    Text yaml;
    LIST(IntelResource) arguments; /* of the kernel */
} Metadata;

static inline void add(Metadata *m, const char *text)
{
    text_add(m->program->context, &m->yaml, text, strlen(text));
}

/* printf would take longer than the rest of a small shader's object. */
static inline void add_number(Metadata *m, const char *key, uint32_t value)
{
    char digits[10], *end = digits + sizeof digits, *first = end;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    add(m, key);
    text_add(m->program->context, &m->yaml, first, (size_t)(end - first));
}

#define KERNEL "\n    "
#define SETTING "\n      "
#define ENTRY "\n      - "
#define FIELD "\n        "

static void describe_environment(Metadata *m)
{
    const IntelProgram *program = m->program;
    const uint32_t *size = program->shader->workgroup_size;
    add(m, KERNEL "execution_env:" SETTING "disable_mid_thread_preemption: true");
    add_number(m, SETTING "grf_count: ", INTEL_REGISTER_COUNT);
    add_number(m, SETTING "simd_size: ", program->width);
    add_number(m, SETTING "barrier_count: ", program->compute.has_barrier);
    add_number(m, SETTING "slm_size: ", program->shader->shared_bytes);
    add_number(m, SETTING "required_work_group_size: [ ", size[0]);
    add_number(m, ", ", size[1]);
    add_number(m, ", ", size[2]);
    add(m, " ]");
}

static void describe_threads(Metadata *m)
{
    const IntelProgram *program = m->program;
    if (program->compute.local_id_axes)
        add_number(m,
                   KERNEL "per_thread_payload_arguments:" ENTRY "arg_type: local_id" FIELD
                          "offset: 0" FIELD "size: ",
                   program->compute.local_id_axes *
                       max_u32(2 * program->width, INTEL_REGISTER_SIZE));
    if (program->scratch_bytes)
        add_number(m,
                   KERNEL "per_thread_memory_buffers:" ENTRY "type: scratch" FIELD
                          "usage: single_space" FIELD "size: ",
                   2U << highest_bit(max_u32(program->scratch_bytes, LEAST_SCRATCH) - 1));
}

static void add_argument(Metadata *m, IntelResource resource)
{
    add_number(m, FIELD "arg_index: ", m->arguments.count);
    *LIST_ADD(m->program->context, m->arguments) = resource;
}

static void add_value(Metadata *m, IntelResource resource, uint32_t offset, uint32_t size)
{
    add_number(m, ENTRY "arg_type: arg_byvalue" FIELD "offset: ", offset);
    add_number(m, FIELD "size: ", size);
    add_argument(m, resource);
}

static void describe_slot(Metadata *m, IntelResource resource, lathe_binding_kind kind)
{
    const IntelProgram *program = m->program;
    if (resource.kind == INTEL_RESOURCE_TABLE) {
        add_value(m, resource, program->compute.push + resource.offset - program->arguments.push,
                  INTEL_TABLE_BOUNDS_SIZE);
        return;
    }
    add(m, ENTRY "arg_type: arg_bypointer" FIELD "offset: 0" FIELD "size: 0" FIELD
                 "addrmode: stateful");
    add_argument(m, resource);
    if (resource.kind == INTEL_RESOURCE_SAMPLER)
        add_number(m, FIELD "addrspace: sampler" FIELD "sampler_index: ", resource.index);
    else
        add(m, resource.kind == INTEL_RESOURCE_BUFFER ? FIELD "addrspace: global"
                                                      : FIELD "addrspace: image");
    bool is_sampled = kind == LATHE_BINDING_IMAGE || kind == LATHE_BINDING_COMBINED_IMAGE;
    add(m, is_sampled ? FIELD "access_type: readonly" : FIELD "access_type: readwrite");
}

/* Each slot is an argument. The push constants follow, then the buffers' sizes if they are used. */
static void describe_payload(Metadata *m)
{
    const IrShader *shader = m->program->shader;
    const IntelArguments *arguments = &m->program->arguments;
    const IntelComputeInputs *inputs = &m->program->compute;
    if (shader->slot_count || shader->push_bytes || inputs->uses_group_counts)
        add(m, KERNEL "payload_arguments:");
    for (uint32_t slot = 0, i = 0; slot < shader->slot_count; slot++) {
        i += i + 1 < shader->bindings.count && shader->bindings.items[i + 1].slot == slot;
        describe_slot(m, arguments->resources[slot], shader->bindings.items[i].kind);
    }
    if (shader->push_bytes)
        add_value(m, (IntelResource){arguments->push, INTEL_RESOURCE_VALUE, 0}, inputs->push,
                  round_up(shader->push_bytes, 4));
    for (uint32_t slot = 0; slot < shader->slot_count; slot++) {
        IntelResource resource = arguments->resources[slot];
        if (resource.kind == INTEL_RESOURCE_BUFFER && resource.offset >= arguments->push)
            add_value(m, (IntelResource){resource.offset, INTEL_RESOURCE_VALUE, 0},
                      inputs->push + resource.offset - arguments->push,
                      sizeof(lathe_buffer_argument));
    }
    for (uint32_t slot = 0; inputs->uses_buffer_sizes && slot < shader->slot_count; slot++) {
        uint32_t offset = arguments->resources[slot].offset + offsetof(lathe_buffer_argument, size);
        if (arguments->resources[slot].kind == INTEL_RESOURCE_BUFFER)
            add_value(m, (IntelResource){offset, INTEL_RESOURCE_VALUE, 0},
                      inputs->buffer_sizes + 4 * slot, 4);
    }
    if (inputs->uses_group_counts)
        add_number(m, ENTRY "arg_type: group_count" FIELD "size: 12" FIELD "offset: ",
                   inputs->group_counts);
}

static void describe_surfaces(Metadata *m)
{
    const char *title = KERNEL "binding_table_indices:";
    for (uint32_t i = 0; i < m->arguments.count; i++) {
        IntelResource resource = m->arguments.items[i];
        if (resource.kind != INTEL_RESOURCE_BUFFER && resource.kind != INTEL_RESOURCE_SURFACE)
            continue;
        add(m, title);
        add_number(m, ENTRY "bti_value: ", resource.index);
        add_number(m, FIELD "arg_index: ", i);
        title = "";
    }
}

const void *intel_build_zebin(const IntelProgram *program, size_t *size)
{
    Context *context = program->context;
    const char *name = intel_kernel_name(program->shader);
    Metadata m = {.program = program};
    LIST_RESERVE(context, m.yaml, 1024 + 256 * program->shader->slot_count);
    add(&m, "---\nversion: '1.15'\nkernels:\n  - name: '");
    add(&m, name);
    add(&m, "'");
    describe_environment(&m);
    describe_payload(&m);
    describe_surfaces(&m);
    describe_threads(&m);
    add(&m, "\n...\n");

    /* The family of cores, and not one product: the code runs on all of them. */
    Text notes = {0};
    elf_add_note(context, &notes, "IntelGT", INTEL_NOTE_CORE_FAMILY,
                 &(uint32_t){INTEL_CORE_GEN12LP}, sizeof(uint32_t));
    ElfWriter elf;
    elf_writer_begin(&elf, context, 0);
    elf_writer_add(&elf, ".note.intelgt.compat", elf_section_of(SHT_NOTE, 0, notes.count, 4),
                   notes.items);
    elf_writer_add(&elf, ".ze_info", elf_section_of(SECTION_ZE_INFO, 0, m.yaml.count, 1),
                   m.yaml.items);
    intel_finish_object(&elf, program, name, m.arguments.items, m.arguments.count);
    *size = elf.size;
    return elf.bytes;
}
