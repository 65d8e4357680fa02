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

#include <elf.h>

enum { PAGE = 0x1000, CODE_ALIGN = 256, CACHE_LINE = 128, PREFETCHED_LINES = 3 };
enum { OSABI_AMDGPU_HSA = 64, OSABI_AMDGPU_PAL = 65, ABI_VERSION_5 = 3, NOTE_AMDGPU_METADATA = 32 };

enum { NOTE = 1, SYMBOLS, HASH, STRINGS, RODATA, TEXT, DYNAMIC, NAMES, SECTION_COUNT };
enum { SEGMENT_COUNT = 5, SYMBOL_COUNT = 3, DYNAMIC_COUNT = 6 };

static const char section_names[] =
    "\0.note\0.dynsym\0.hash\0.dynstr\0.rodata\0.text\0.dynamic\0.shstrtab";
static const char note_owner[8] = "AMDGPU";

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
    Elf64_Shdr sections[SECTION_COUNT];
    uint32_t size, descriptor_size;
    char *bytes;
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

static void place_section(Object *o, unsigned index, Elf64_Shdr section)
{
    uint32_t previous_name = o->sections[index - 1].sh_name;
    uint32_t pages = index == TEXT ? 1 : index == DYNAMIC ? 2 : 0;
    section.sh_name = previous_name + (uint32_t)strlen(section_names + previous_name) + 1;
    section.sh_offset = round_up(o->size, section.sh_addralign);
    section.sh_addr = section.sh_flags ? section.sh_offset + (uint64_t)pages * PAGE : 0;
    o->size = (uint32_t)(section.sh_offset + section.sh_size);
    o->sections[index] = section;
}

static Elf64_Shdr section(uint32_t type, uint64_t flags, size_t size, uint32_t align)
{
    return (Elf64_Shdr){.sh_type = type, .sh_flags = flags, .sh_size = size, .sh_addralign = align};
}

static void lay_out(Object *o, uint32_t metadata_size, size_t strings_size)
{
    /* The hardware fetches a few cache lines past the last instruction. */
    uint32_t code_size =
        round_up(4 * o->program->words.count, CACHE_LINE) + PREFETCHED_LINES * CACHE_LINE;
    o->size = sizeof(Elf64_Ehdr) + SEGMENT_COUNT * sizeof(Elf64_Phdr);
    place_section(o, NOTE,
                  section(SHT_NOTE, SHF_ALLOC,
                          sizeof(Elf64_Nhdr) + sizeof note_owner + round_up(metadata_size, 4), 4));
    place_section(o, SYMBOLS, section(SHT_DYNSYM, SHF_ALLOC, SYMBOL_COUNT * sizeof(Elf64_Sym), 8));
    place_section(o, HASH, section(SHT_HASH, SHF_ALLOC, sizeof hash_table, 4));
    place_section(o, STRINGS, section(SHT_STRTAB, SHF_ALLOC, strings_size, 1));
    /* The constant data ends where the code begins. */
    o->size = round_up(o->size + o->descriptor_size, CODE_ALIGN) - o->descriptor_size;
    place_section(
        o, RODATA,
        section(SHT_PROGBITS, SHF_ALLOC, o->descriptor_size + constant_data_room(o->program), 64));
    place_section(o, TEXT, section(SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, code_size, CODE_ALIGN));
    place_section(
        o, DYNAMIC,
        section(SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, DYNAMIC_COUNT * sizeof(Elf64_Dyn), 8));
    place_section(o, NAMES, section(SHT_STRTAB, 0, sizeof section_names, 1));
    o->size = round_up(o->size, 8) + sizeof o->sections;

    o->sections[SYMBOLS].sh_link = o->sections[DYNAMIC].sh_link = STRINGS;
    o->sections[SYMBOLS].sh_info = 1;
    o->sections[SYMBOLS].sh_entsize = sizeof(Elf64_Sym);
    o->sections[HASH].sh_link = SYMBOLS;
    o->sections[HASH].sh_entsize = sizeof(Elf32_Word);
    o->sections[DYNAMIC].sh_entsize = sizeof(Elf64_Dyn);
}

/* ---- Contents ---- */

static void fill(Object *o, unsigned index, size_t offset, const void *bytes, size_t size)
{
    if (size)
        memcpy(o->bytes + o->sections[index].sh_offset + offset, bytes, size);
}

static Elf64_Phdr segment(const Object *o, uint32_t type, uint32_t flags, unsigned index)
{
    const Elf64_Shdr *section = &o->sections[index];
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
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                    is_kernel ? OSABI_AMDGPU_HSA : OSABI_AMDGPU_PAL, is_kernel ? ABI_VERSION_5 : 0},
        .e_type = ET_DYN,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof header,
        .e_shoff = o->size - sizeof o->sections,
        .e_flags = o->program->processor->elf_machine | o->program->processor->elf_features,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = SEGMENT_COUNT,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = SECTION_COUNT,
        .e_shstrndx = NAMES};
    uint64_t read_only = o->sections[TEXT].sh_offset;
    Elf64_Phdr segments[SEGMENT_COUNT] = {
        {PT_LOAD, PF_R, 0, 0, 0, read_only, read_only, PAGE},
        segment(o, PT_LOAD, PF_R | PF_X, TEXT),
        segment(o, PT_LOAD, PF_R | PF_W, DYNAMIC),
        segment(o, PT_DYNAMIC, PF_R | PF_W, DYNAMIC),
        segment(o, PT_NOTE, PF_R, NOTE),
    };
    memcpy(o->bytes, &header, sizeof header);
    memcpy(o->bytes + header.e_phoff, segments, sizeof segments);
    memcpy(o->bytes + header.e_shoff, o->sections, sizeof o->sections);
    fill(o, NAMES, 0, section_names, sizeof section_names);
}

static void write_symbols(Object *o, const char *name, const char *data_name)
{
    size_t name_length = strlen(name);
    const Elf64_Shdr *sections = o->sections;
    Elf64_Sym symbols[SYMBOL_COUNT] = {
        {0},
        {1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), STV_PROTECTED, TEXT, sections[TEXT].sh_addr,
         4 * (uint64_t)o->program->words.count},
        {name_length + 2, ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), STV_PROTECTED, RODATA,
         sections[RODATA].sh_addr,
         o->descriptor_size ? o->descriptor_size : o->program->shader->constant_data.count},
    };
    Elf64_Dyn dynamic[DYNAMIC_COUNT] = {
        {DT_SYMTAB, {sections[SYMBOLS].sh_addr}}, {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_STRTAB, {sections[STRINGS].sh_addr}}, {DT_STRSZ, {sections[STRINGS].sh_size}},
        {DT_HASH, {sections[HASH].sh_addr}},      {DT_NULL, {0}},
    };
    fill(o, SYMBOLS, 0, symbols, sizeof symbols);
    fill(o, HASH, 0, hash_table, sizeof hash_table);
    fill(o, STRINGS, symbols[1].st_name, name, name_length);
    fill(o, STRINGS, symbols[2].st_name, data_name, strlen(data_name));
    fill(o, DYNAMIC, 0, dynamic, sizeof dynamic);
}

static void write_kernel(Object *o)
{
    const AmdProgram *program = o->program;
    KernelDescriptor descriptor = describe_kernel(
        program, (int64_t)(o->sections[TEXT].sh_addr - o->sections[RODATA].sh_addr));
    fill(o, RODATA, 0, &descriptor, o->descriptor_size);
    fill(o, RODATA, o->descriptor_size, program->shader->constant_data.items,
         program->shader->constant_data.count);
    size_t size = 4 * (size_t)program->words.count;
    fill(o, TEXT, 0, program->words.items, size);
    uint32_t padding[4];
    AmdOpcode filler = amd_has_opcode(program->isa, AMD_S_CODE_END) ? AMD_S_CODE_END : AMD_S_NOP;
    amd_encode(program->isa, &(AmdInstr){.opcode = filler}, padding);
    for (char *code = o->bytes + o->sections[TEXT].sh_offset; size < o->sections[TEXT].sh_size;
         size += 4)
        memcpy(code + size, padding, 4);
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

    Object o = {.program = program, .descriptor_size = is_kernel ? sizeof(KernelDescriptor) : 0};
    lay_out(&o, metadata.count, strlen(name) + strlen(data_name) + 3);
    o.bytes = NEW_ZEROED(program->context, char, o.size);
    write_headers(&o);
    Elf64_Nhdr note = {strlen(note_owner) + 1, metadata.count, NOTE_AMDGPU_METADATA};
    fill(&o, NOTE, 0, &note, sizeof note);
    fill(&o, NOTE, sizeof note, note_owner, sizeof note_owner);
    fill(&o, NOTE, sizeof note + sizeof note_owner, metadata.items, metadata.count);
    write_symbols(&o, name, data_name);
    write_kernel(&o);
    *size = o.size;
    return o.bytes;
}
