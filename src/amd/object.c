/* The code object: a shared ELF file that needs no relocation. A kernel's follows AMDHSA. That of a
 * graphics stage follows AMDPAL, and has no kernel descriptor.
 *
 *   read-only segment    headers, note, symbols, hash, strings, kernel descriptor, constant data
 *   executable segment   code
 *   writable segment     the dynamic section
 *
 * Each segment is loaded one page further on than it stands in the file.
 */
#include "amd/amd.h"

#include "base/elf_writer.h"

enum { PAGE = 0x1000, CODE_ALIGN = 256, CACHE_LINE = 128, PREFETCHED_LINES = 3 };
enum { OSABI_AMDGPU_HSA = 64, OSABI_AMDGPU_PAL = 65, ABI_VERSION_5 = 3, NOTE_AMDGPU_METADATA = 32 };

enum { NOTE = 1, SYMBOLS, HASH, STRINGS, RODATA, TEXT, DYNAMIC };
enum { SEGMENT_COUNT = 5, SYMBOL_COUNT = 3, DYNAMIC_COUNT = 6 };

/* One bucket, and a chain through both symbols. */
static const Elf32_Word hash_table[] = {1, SYMBOL_COUNT, 1, 0, 2, 0};

typedef struct {
    uint32_t group_segment_size, private_segment_size, kernarg_size, reserved0;
    int64_t entry_offset;
    uint8_t reserved1[20];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload;
    uint32_t reserved2;
} KernelDescriptor;
_Static_assert(sizeof(KernelDescriptor) == 64, "the hardware reads 64 bytes");

typedef struct {
    const AmdProgram *program;
    ElfWriter elf;
    uint32_t descriptor_size;
} Object;

/* ---- The kernel descriptor ---- */

/* 16-bit and 64-bit floats share their modes. Graphics drivers flush 32-bit denormals unless told
 * otherwise, and shaders have come to count on it. */
static uint32_t float_modes(const IrShader *shader)
{
    IrFloatMode mode = shader->float_mode;
    if (shader->stage != LATHE_STAGE_COMPUTE)
        mode.flush_denormals |= 32 & ~mode.preserve_denormals;
    enum { TOWARD_ZERO = 3, KEEP_DENORMALS = 3, OTHER_SIZES = 16 | 64 };
    bool flushes_others =
        mode.flush_denormals & OTHER_SIZES && !(mode.preserve_denormals & OTHER_SIZES);
    return (mode.round_toward_zero & 32 ? TOWARD_ZERO : 0) |
           (mode.round_toward_zero & OTHER_SIZES ? TOWARD_ZERO : 0) << 2 |
           (mode.flush_denormals & 32 ? 0 : KEEP_DENORMALS) << 4 |
           (flushes_others ? 0 : KEEP_DENORMALS) << 6;
}

uint32_t amd_common_rsrc1(const AmdProgram *program)
{
    enum { FLOAT_MODE_SHIFT = 12, DX10_CLAMP = 1 << 21 };
    return (divide_up(program->vgprs, 8 / amd_mask_size(program)) - 1) |
           float_modes(program->shader) << FLOAT_MODE_SHIFT |
           (program->isa.generation < AMD_GFX12 ? DX10_CLAMP : 0);
}

static KernelDescriptor describe_kernel(const AmdProgram *program, int64_t entry_offset)
{
    enum { SGPR_SHIFT = 6, WGP_MODE = 1 << 29, MEMORY_ORDERED = 1 << 30 };
    enum { USER_SGPR_SHIFT = 1, GROUP_ID_SHIFT = 7, LOCAL_ID_SHIFT = 11 };
    enum {
        KERNARG_POINTER = 1 << 3,
        SCRATCH_BASE = 1 << 5,
        WAVE_32 = 1 << 10,
        PREFETCH_SHIFT = 4,
        MOST_PREFETCHED = 63
    };
    const uint32_t forward_progress = 1U << 31;
    uint32_t group_ids = 0;
    for (unsigned i = 0; i < 3; i++)
        group_ids |= (uint32_t)program->uses_group_id[i] << i;
    AmdGeneration generation = program->isa.generation;
    uint32_t prefetched = min_u32(divide_up(4 * program->words.count, CACHE_LINE), MOST_PREFETCHED);
    uint32_t by_generation =
        generation == AMD_GFX9
            ? (divide_up(amd_allocated_sgprs(program), 8) - 1) << SGPR_SHIFT
            : (program->spans_two_units ? WGP_MODE : 0) | MEMORY_ORDERED | forward_progress;
    uint32_t user_sgprs = generation < AMD_GFX12 ? AMD_INITIAL_SGPRS - count_bits(group_ids) : 2;
    return (KernelDescriptor){
        .group_segment_size = program->shader->shared_bytes,
        .private_segment_size = program->scratch_bytes,
        .kernarg_size = program->arguments.size,
        .entry_offset = entry_offset,
        .rsrc3 = generation >= AMD_GFX11 ? prefetched << PREFETCH_SHIFT : 0,
        .rsrc1 = amd_common_rsrc1(program) | by_generation,
        .rsrc2 = (program->scratch_bytes > 0) | user_sgprs << USER_SGPR_SHIFT |
                 group_ids << GROUP_ID_SHIFT |
                 (max_u32(program->local_id_dimensions, 1) - 1) << LOCAL_ID_SHIFT,
        .properties = KERNARG_POINTER | (amd_sets_up_scratch(program) ? SCRATCH_BASE : 0) |
                      (program->isa.wave_size == 32 ? WAVE_32 : 0),
    };
}

/* ---- Layout ---- */

static uint32_t constant_data_room(const AmdProgram *program)
{
    return round_up(program->shader->constant_data.count, CODE_ALIGN);
}

uint32_t amd_constant_data_distance(const AmdProgram *program)
{
    return PAGE + constant_data_room(program);
}

static Elf64_Shdr *add_section(Object *o, const char *name, Elf64_Shdr header, const void *contents)
{
    unsigned index = elf_writer_add(&o->elf, name, header, contents);
    Elf64_Shdr *section = &o->elf.sections[index];
    uint64_t pages = index == TEXT ? 1 : index == DYNAMIC ? 2 : 0;
    section->sh_addr = section->sh_offset + pages * PAGE;
    return section;
}

static void lay_out(Object *o, Text notes, Text strings)
{
    /* The hardware fetches a few cache lines past the last instruction. */
    uint32_t code_size =
        round_up(4 * o->program->words.count, CACHE_LINE) + PREFETCHED_LINES * CACHE_LINE;
    uint32_t data_size = o->descriptor_size + constant_data_room(o->program);
    add_section(o, ".note", elf_section_of(SHT_NOTE, SHF_ALLOC, notes.count, 4), notes.items);
    Elf64_Shdr *symbols = add_section(
        o, ".dynsym", elf_section_of(SHT_DYNSYM, SHF_ALLOC, SYMBOL_COUNT * sizeof(Elf64_Sym), 8),
        NULL);
    Elf64_Shdr *hash = add_section(
        o, ".hash", elf_section_of(SHT_HASH, SHF_ALLOC, sizeof hash_table, 4), hash_table);
    add_section(o, ".dynstr", elf_section_of(SHT_STRTAB, SHF_ALLOC, strings.count, 1),
                strings.items);
    /* The constant data ends where the code begins. */
    o->elf.size = round_up(o->elf.size + o->descriptor_size, CODE_ALIGN) - o->descriptor_size;
    add_section(o, ".rodata", elf_section_of(SHT_PROGBITS, SHF_ALLOC, data_size, 64), NULL);
    add_section(o, ".text",
                elf_section_of(SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, code_size, CODE_ALIGN),
                NULL);
    Elf64_Shdr *dynamic = add_section(
        o, ".dynamic",
        elf_section_of(SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, DYNAMIC_COUNT * sizeof(Elf64_Dyn), 8),
        NULL);

    symbols->sh_link = dynamic->sh_link = STRINGS;
    symbols->sh_info = 1;
    symbols->sh_entsize = sizeof(Elf64_Sym);
    hash->sh_link = SYMBOLS;
    hash->sh_entsize = sizeof(Elf32_Word);
    dynamic->sh_entsize = sizeof(Elf64_Dyn);
}

/* ---- Contents ---- */

static Elf64_Phdr segment(const Object *o, uint32_t type, uint32_t flags, unsigned index)
{
    const Elf64_Shdr *section = &o->elf.sections[index];
    return (Elf64_Phdr){type,
                        flags,
                        section->sh_offset,
                        section->sh_addr,
                        section->sh_addr,
                        section->sh_size,
                        section->sh_size,
                        type == PT_LOAD ? PAGE : section->sh_addralign};
}

static void write_headers(Object *o)
{
    bool is_kernel = o->descriptor_size;
    const AmdProcessor *processor = o->program->processor;
    elf_writer_finish(&o->elf,
                      (Elf64_Ehdr){
                          .e_ident = {[EI_OSABI] = is_kernel ? OSABI_AMDGPU_HSA : OSABI_AMDGPU_PAL,
                                      [EI_ABIVERSION] = is_kernel ? ABI_VERSION_5 : 0},
                          .e_type = ET_DYN,
                          .e_machine = EM_AMDGPU,
                          .e_flags = processor->elf_machine | processor->elf_features,
                      });
    uint64_t read_only = o->elf.sections[TEXT].sh_offset;
    Elf64_Phdr segments[SEGMENT_COUNT] = {
        {PT_LOAD, PF_R, 0, 0, 0, read_only, read_only, PAGE},
        segment(o, PT_LOAD, PF_R | PF_X, TEXT),
        segment(o, PT_LOAD, PF_R | PF_W, DYNAMIC),
        segment(o, PT_DYNAMIC, PF_R | PF_W, DYNAMIC),
        segment(o, PT_NOTE, PF_R, NOTE),
    };
    memcpy(o->elf.bytes + sizeof(Elf64_Ehdr), segments, sizeof segments);
}

static void write_symbols(Object *o, uint32_t name, uint32_t data_name)
{
    const Elf64_Shdr *sections = o->elf.sections;
    Elf64_Sym symbols[SYMBOL_COUNT] = {
        {0},
        {name, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), STV_PROTECTED, TEXT, sections[TEXT].sh_addr,
         4 * (uint64_t)o->program->words.count},
        {data_name, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), STV_PROTECTED, RODATA,
         sections[RODATA].sh_addr,
         o->descriptor_size ? o->descriptor_size : o->program->shader->constant_data.count},
    };
    Elf64_Dyn dynamic[DYNAMIC_COUNT] = {
        {DT_SYMTAB, {sections[SYMBOLS].sh_addr}}, {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_STRTAB, {sections[STRINGS].sh_addr}}, {DT_STRSZ, {sections[STRINGS].sh_size}},
        {DT_HASH, {sections[HASH].sh_addr}},      {DT_NULL, {0}},
    };
    elf_writer_fill(&o->elf, SYMBOLS, 0, symbols, sizeof symbols);
    elf_writer_fill(&o->elf, DYNAMIC, 0, dynamic, sizeof dynamic);
}

static void write_kernel(Object *o)
{
    const AmdProgram *program = o->program;
    KernelDescriptor descriptor = describe_kernel(
        program, (int64_t)(o->elf.sections[TEXT].sh_addr - o->elf.sections[RODATA].sh_addr));
    elf_writer_fill(&o->elf, RODATA, 0, &descriptor, o->descriptor_size);
    elf_writer_fill(&o->elf, RODATA, o->descriptor_size, program->shader->constant_data.items,
                    program->shader->constant_data.count);
    elf_writer_fill(&o->elf, TEXT, 0, program->words.items, 4 * (size_t)program->words.count);
    uint32_t padding[4];
    AmdOpcode filler = amd_has_opcode(program->isa, AMD_S_CODE_END) ? AMD_S_CODE_END : AMD_S_NOP;
    amd_encode(program->isa, &(AmdInstr){.opcode = filler}, padding);
    const Elf64_Shdr *text = &o->elf.sections[TEXT];
    uint32_t *code = (uint32_t *)(o->elf.bytes + text->sh_offset);
    for (size_t i = program->words.count, end = text->sh_size / 4; i < end; i++)
        code[i] = padding[0];
}

static const char *join_text(Context *context, const char *first, const char *second)
{
    size_t length = strlen(first);
    char *joined = NEW_ARRAY(context, char, length + strlen(second) + 1);
    memcpy(joined, first, length + 1);
    memcpy(joined + length, second, strlen(second) + 1);
    return joined;
}

const void *amd_build_object(const AmdProgram *program, size_t *size)
{
    Context *context = program->context;
    bool is_kernel = program->shader->stage == LATHE_STAGE_COMPUTE;
    const char *stage = program->shader->stage == LATHE_STAGE_VERTEX ? "_amdgpu_gs" : "_amdgpu_ps";
    const char *name = is_kernel ? program->shader->name : join_text(context, stage, "_main");
    const char *data_name =
        is_kernel ? join_text(context, name, ".kd") : join_text(context, stage, "_shdr_intrl_data");
    Text metadata = amd_build_metadata(program, is_kernel ? data_name : name);

    Text notes = {0}, strings = {0};
    elf_add_note(context, &notes, "AMDGPU", NOTE_AMDGPU_METADATA, metadata.items, metadata.count);
    uint32_t name_start = elf_add_string(context, &strings, name);
    uint32_t data_name_start = elf_add_string(context, &strings, data_name);

    Object o = {.program = program, .descriptor_size = is_kernel ? sizeof(KernelDescriptor) : 0};
    elf_writer_begin(&o.elf, context, SEGMENT_COUNT);
    lay_out(&o, notes, strings);
    write_headers(&o);
    write_symbols(&o, name_start, data_name_start);
    write_kernel(&o);
    *size = o.elf.size;
    return o.elf.bytes;
}
