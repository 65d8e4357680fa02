/* AMD's instruction sets: one opcode table, and the encoder, decoder, printer and checker that it
 * feeds. instruction.h says where each operand goes. */
#ifndef ISA_AMD_ISA_H
#define ISA_AMD_ISA_H

#include "base/text.h"
#include "isa/amd/instruction.h"
#include "isa/amd/processor.h"
#include "isa/listing.h"

/* ---- Opcodes ---- */

typedef enum {
#define OP(name, ...) AMD_##name,
#include "isa/amd/opcodes.def"
    AMD_OPCODE_COUNT
} AmdOpcode;

/* An opcode's shortest encoding. The order groups the scalar, vector and memory formats. */
typedef enum {
    AMD_FORMAT_SOP1,
    AMD_FORMAT_SOP2,
    AMD_FORMAT_SOPK,
    AMD_FORMAT_SOPC,
    AMD_FORMAT_SOPP,
    AMD_FORMAT_VOP1,
    AMD_FORMAT_VOP2,
    AMD_FORMAT_VOPC,
    AMD_FORMAT_VOP3,
    AMD_FORMAT_VOP3P,
    AMD_FORMAT_SMEM,
    AMD_FORMAT_DS,
    AMD_FORMAT_MUBUF,
    AMD_FORMAT_FLAT,
    AMD_FORMAT_SCRATCH,
    AMD_FORMAT_GLOBAL,
    AMD_FORMAT_MIMG,
    AMD_FORMAT_EXP,
    AMD_FORMAT_VINTRP,
    AMD_FORMAT_LDSDIR,
    AMD_FORMAT_VINTERP,
    AMD_FORMAT_MTBUF, /* only amd_format gives these two, for a MUBUF and for a MIMG opcode */
    AMD_FORMAT_VSAMPLE,
    AMD_FORMAT_COUNT
} AmdFormat;

/* A type gives an operand's size, the meaning of its constants, and whether it takes modifiers. */
typedef enum {
    AMD_TYPE_NONE,
    AMD_TYPE_B16,
    AMD_TYPE_F16,
    AMD_TYPE_B32,
    AMD_TYPE_F32,
    AMD_TYPE_PK_B16,
    AMD_TYPE_PK_F16,
    AMD_TYPE_B64, /* a literal is zero-extended */
    AMD_TYPE_I64, /* a literal is sign-extended */
    AMD_TYPE_F64, /* a literal is the high half */
    AMD_TYPE_B96,
    AMD_TYPE_B128,
    AMD_TYPE_B256,
    AMD_TYPE_B512,
    AMD_TYPE_MASK,  /* scalar registers with one bit for each lane */
    AMD_TYPE_TEXEL, /* the size of these two depends on the rest of the instruction */
    AMD_TYPE_ADDRESS,
} AmdType;

enum {
    AMD_READS_SCC = 1 << 0,
    AMD_WRITES_SCC = 1 << 1,
    AMD_READS_EXEC = 1 << 2, /* stated for scalar opcodes only */
    AMD_WRITES_EXEC = 1 << 3,
    AMD_READS_VCC = 1 << 4, /* with no operand that says so */
    AMD_READS_M0 = 1 << 5,
    AMD_HAS_CARRY = 1 << 6,   /* writes `carry` */
    AMD_ACCUMULATES = 1 << 7, /* reads `dst` */
    AMD_TRANSCENDENTAL = 1 << 8,
    AMD_COMMUTATIVE = 1 << 9,  /* in its first two sources */
    AMD_BRANCH = 1 << 10,      /* the immediate is a branch distance */
    AMD_IMMEDIATE = 1 << 11,   /* the immediate has some other meaning */
    AMD_SCALAR_DST = 1 << 12,  /* a vector opcode whose `dst` is scalar */
    AMD_SCALAR_SRCS = 1 << 13, /* a vector opcode whose sources after the first are scalar */
    AMD_VECTOR_SRC = 1 << 14,  /* the first source has to be a vector register */
    AMD_SATURATES = 1 << 15,   /* an integer opcode that takes `clamp` */
    AMD_MIXED = 1 << 16,       /* `opsel_hi` makes a source 16-bit, and `abs` means abs */
    AMD_K_SRC1 = 1 << 17,      /* this source is always the literal */
    AMD_K_SRC2 = 1 << 18,
    AMD_NO_E64 = 1 << 19,
    AMD_NO_DPP = 1 << 20,

    AMD_LOAD = 1 << 21,
    AMD_STORE = 1 << 22,
    AMD_ATOMIC = 1 << 23,
    AMD_SIGN_EXTENDS = 1 << 24,
    AMD_D16_LO = 1 << 25, /* uses one half of the register; a load keeps the other */
    AMD_D16_HI = 1 << 26,
    AMD_TWO_ADDRESSES = 1 << 27,
    AMD_STRIDE64 = 1 << 28,

    AMD_CLEARS_HIGH = 1 << 29, /* a 16-bit VOP3 opcode with no `opsel` */
    AMD_FORMATTED = 1 << 30,   /* a buffer opcode that converts texels; `bytes` is of registers */
};

typedef enum {
    AMD_ATOMIC_NONE,
    AMD_ATOMIC_SWAP,
    AMD_ATOMIC_CMPSWAP, /* the data is the new value, then the expected one */
    AMD_ATOMIC_ADD,
    AMD_ATOMIC_SUB,
    AMD_ATOMIC_RSUB,
    AMD_ATOMIC_INC,
    AMD_ATOMIC_DEC,
    AMD_ATOMIC_SMIN,
    AMD_ATOMIC_SMAX,
    AMD_ATOMIC_UMIN,
    AMD_ATOMIC_UMAX,
    AMD_ATOMIC_AND,
    AMD_ATOMIC_OR,
    AMD_ATOMIC_XOR,
    AMD_ATOMIC_MSKOR,
    AMD_ATOMIC_FCMPSWAP,
    AMD_ATOMIC_FADD,
    AMD_ATOMIC_FMIN,
    AMD_ATOMIC_FMAX,
} AmdAtomic;

enum { AMD_CODE_BITS = 10 };

typedef struct {
    uint32_t flags;
    uint16_t codes[AMD_GENERATION_COUNT]; /* the format above the code */
    uint8_t format;      /* an AmdFormat; amd_format has the exact one of a generation */
    uint8_t dst, src[4]; /* AmdTypes */
    uint8_t bytes;       /* of memory, at each address */
    uint8_t atomic;      /* an AmdAtomic */
    uint8_t features;    /* that a processor needs for it */
    /* Most opcodes are plain: vector arithmetic from single registers to one vector register, with
     * nothing unspoken but an accumulator. They have the number of their sources here, others 0. */
    uint8_t plain_sources;
} AmdOpcodeInfo;

extern const AmdOpcodeInfo amd_opcodes[AMD_OPCODE_COUNT];
/* gfx11's mnemonics, in capitals. As pointers they would be relocated at each start. */
extern const char amd_opcode_names[AMD_OPCODE_COUNT][32];

static inline bool amd_is_salu(const AmdOpcodeInfo *info)
{
    return info->format <= AMD_FORMAT_SOPP;
}

static inline bool amd_is_valu(const AmdOpcodeInfo *info)
{
    return info->format >= AMD_FORMAT_VOP1 && info->format <= AMD_FORMAT_VOP3P;
}

/* Interpolation runs on the vector unit too, but has none of its encodings. */
static inline bool amd_runs_on_valu(const AmdOpcodeInfo *info)
{
    return amd_is_valu(info) || info->format == AMD_FORMAT_VINTRP ||
           info->format == AMD_FORMAT_VINTERP;
}

/* Buffers, flat, scratch and global memory, and images. */
static inline bool amd_is_vmem(const AmdOpcodeInfo *info)
{
    return info->format >= AMD_FORMAT_MUBUF && info->format <= AMD_FORMAT_MIMG;
}

/* A buffer opcode that has a format of its own. */
static inline bool amd_is_typed(AmdOpcode opcode)
{
    return opcode >= AMD_TBUFFER_LOAD_FORMAT_X && opcode <= AMD_TBUFFER_STORE_FORMAT_XYZW;
}

/* A vector opcode that works on one scalar value, whatever exec holds. */
static inline bool amd_is_pseudo_scalar(const AmdOpcodeInfo *info)
{
    return info->flags & AMD_SCALAR_DST && info->flags & AMD_TRANSCENDENTAL;
}

/* It differs from the opcode's `format` only within one kind of instruction, or is
 * AMD_FORMAT_COUNT in a generation that lacks the opcode. */
static inline AmdFormat amd_format(AmdIsa isa, AmdOpcode opcode)
{
    return amd_opcodes[opcode].codes[isa.generation] >> AMD_CODE_BITS;
}

static inline bool amd_has_opcode(AmdIsa isa, AmdOpcode opcode)
{
    return amd_format(isa, opcode) != AMD_FORMAT_COUNT &&
           !(amd_opcodes[opcode].features & ~isa.features);
}

/* Whether an ALU instruction is in a 32-bit encoding, DPP, SDWA and literal aside. */
static inline bool amd_is_short(AmdIsa isa, const AmdInstr *instr)
{
    return amd_format(isa, instr->opcode) < AMD_FORMAT_VOP3 && !(instr->form & AMD_FORM_E64);
}

/* The immediate offsets that a memory opcode can have. */
AmdRange amd_offset_range(AmdIsa isa, AmdOpcode opcode);

/* The bits of `opsel` that pick a high half. Before gfx11 few opcodes have any, and SDWA serves. */
unsigned amd_high_halves(AmdIsa isa, AmdOpcode opcode);

/* Whether a 16-bit result clears the high half of its register, unless SDWA preserves it. */
bool amd_clears_high_half(AmdIsa isa, AmdOpcode opcode);

bool amd_has_sdwa_form(AmdIsa isa, AmdOpcode opcode);

/* ---- Operands ---- */

enum {
    AMD_SGPR_COUNT = 106, /* the most; AmdLimits has each generation's */
    AMD_VGPR_COUNT = 256,
    AMD_SHARED_BASE = 235, /* the bounds of LDS and of scratch in the flat address space */
    AMD_SHARED_LIMIT,
    AMD_PRIVATE_BASE,
    AMD_PRIVATE_LIMIT,
    AMD_OPSEL_DST = 1 << 3,
};

/* Values of `lanes` in DPP16. Below the first are the quad permutations. */
enum {
    AMD_DPP_ROW_SHL = 0x100, /* these three add 1 to 15 */
    AMD_DPP_ROW_SHR = 0x110,
    AMD_DPP_ROW_ROR = 0x120,
    AMD_DPP_WAVE_SHL = 0x130, /* these four move by one lane, on gfx9 only */
    AMD_DPP_WAVE_ROL = 0x134,
    AMD_DPP_WAVE_SHR = 0x138,
    AMD_DPP_WAVE_ROR = 0x13c,
    AMD_DPP_ROW_MIRROR = 0x140,
    AMD_DPP_ROW_HALF_MIRROR = 0x141,
    AMD_DPP_ROW_BCAST15 = 0x142, /* these two on gfx9 only */
    AMD_DPP_ROW_BCAST31 = 0x143,
    AMD_DPP_ROW_SHARE = 0x150, /* these two add 0 to 15, from gfx10 on */
    AMD_DPP_ROW_XMASK = 0x160,
};

static inline bool amd_is_vgpr(AmdOperand operand)
{
    return operand >= AMD_VGPR && operand < AMD_NO_OPERAND;
}

/* vcc, m0 and exec count; null does not. */
static inline bool amd_is_sgpr(AmdOperand operand)
{
    return operand < AMD_INLINE_ZERO && operand != AMD_NULL;
}

static inline bool amd_is_inline(AmdOperand operand)
{
    return (operand >= AMD_INLINE_ZERO && operand <= AMD_INLINE_ZERO + 80) ||
           (operand >= AMD_INLINE_HALF && operand <= AMD_INLINE_HALF + 8);
}

static inline bool amd_type_is_16_bit(AmdType type)
{
    return type == AMD_TYPE_B16 || type == AMD_TYPE_F16;
}

static inline bool amd_type_is_packed(AmdType type)
{
    return type == AMD_TYPE_PK_B16 || type == AMD_TYPE_PK_F16;
}

static inline bool amd_type_is_float(AmdType type)
{
    return type == AMD_TYPE_F16 || type == AMD_TYPE_F32 || type == AMD_TYPE_F64 ||
           type == AMD_TYPE_PK_F16;
}

static inline unsigned amd_type_registers(AmdIsa isa, AmdType type)
{
    static const uint8_t counts[AMD_TYPE_ADDRESS + 1] = {0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4, 8, 16};
    return type == AMD_TYPE_MASK ? isa.wave_size / 32U : counts[type];
}

/* Its first source or its result, unless that is a lane mask, is too large for DPP and SDWA. */
static inline bool amd_is_wide(AmdIsa isa, const AmdOpcodeInfo *info)
{
    return amd_type_registers(isa, info->src[0]) > 1 ||
           (info->dst != AMD_TYPE_MASK && amd_type_registers(isa, info->dst) > 1);
}

/* How many words an image instruction's address has, and its data or result. */
unsigned amd_image_address_count(const AmdInstr *instr);
unsigned amd_image_data_count(const AmdInstr *instr);

/* How many registers an operand covers, or would if it were not a constant. Zero if absent. The
 * words of an image's address after those at src[0] are amd_image_address's to tell. */
static inline unsigned amd_dst_registers(AmdIsa isa, const AmdInstr *instr)
{
    AmdType type = amd_opcodes[instr->opcode].dst;
    if (instr->dst == AMD_NO_OPERAND)
        return 0;
    if (type != AMD_TYPE_TEXEL)
        return amd_type_registers(isa, type);
    return amd_image_data_count(instr) / (instr->opcode == AMD_IMAGE_ATOMIC_CMPSWAP ? 2 : 1);
}

static inline unsigned amd_carry_registers(AmdIsa isa, const AmdInstr *instr)
{
    return amd_opcodes[instr->opcode].flags & AMD_HAS_CARRY ? isa.wave_size / 32U : 0;
}

static inline unsigned amd_src_registers(AmdIsa isa, const AmdInstr *instr, unsigned index)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    if (instr->src[index] == AMD_NO_OPERAND)
        return 0;
    if (info->src[index] < AMD_TYPE_TEXEL)
        return amd_type_registers(isa, info->src[index]);
    if (info->src[index] == AMD_TYPE_TEXEL)
        return amd_image_data_count(instr);
    if (info->format == AMD_FORMAT_MIMG)
        return instr->fields.memory.separate ? 1 : amd_image_address_count(instr);
    if (info->format == AMD_FORMAT_MUBUF)
        return instr->fields.memory.offen + instr->fields.memory.idxen;
    return amd_is_sgpr(instr->src[2]) ? 1 : 2;
}

static inline bool amd_has_literal(const AmdInstr *instr)
{
    const uint8_t *types = amd_opcodes[instr->opcode].src;
    return (instr->src[0] == AMD_LITERAL && types[0]) ||
           (instr->src[1] == AMD_LITERAL && types[1]) || (instr->src[2] == AMD_LITERAL && types[2]);
}

/* The inline operand with these bits, else AMD_LITERAL. Bits beyond the type's are ignored; a
 * packed value is all 32. Give a lane mask the type B32 or B64. */
AmdOperand amd_inline_constant(uint64_t value, AmdType type);

/* The second source of s_bfe. */
static inline uint32_t amd_bfe_field(unsigned first, unsigned width)
{
    return first | width << 16;
}

/* The bits that an inline constant, or AMD_LITERAL with `literal`, stands for. */
uint64_t amd_constant_value(AmdOperand operand, uint32_t literal, AmdType type);

/* ---- Waits ---- */

/* How many operations of each kind may stay outstanding. */
typedef struct {
    uint8_t vm, lgkm, exp;
} AmdWaitCounts;

enum { AMD_NO_WAIT = 0xff }; /* as does any count that its field cannot hold */

/* The immediate of s_waitcnt. gfx12 has an opcode for each counter instead. */
uint16_t amd_pack_waitcnt(AmdIsa isa, AmdWaitCounts counts);
AmdWaitCounts amd_unpack_waitcnt(AmdIsa isa, uint16_t immediate);

/* The fields of s_waitcnt_depctr. Zeros wait, so `0xffff & ~field` is a whole immediate. */
enum {
    AMD_DEPCTR_SA_SDST = 0x0001,
    AMD_DEPCTR_VA_VCC = 0x0002,
    AMD_DEPCTR_VM_VSRC = 0x001c,
    AMD_DEPCTR_VA_SDST = 0x0e00,
    AMD_DEPCTR_VA_VDST = 0xf000,
};

enum {
    AMD_MESSAGE_DEALLOC_VGPRS = 3,
    AMD_WORKGROUP_BARRIER = 0xffff, /* -1, for s_barrier_wait; s_barrier_signal takes it inline */
    AMD_WAIT_PAIR_SHIFT = 8,        /* of the first count of s_wait_loadcnt_dscnt and its twin */
};

/* The immediate of s_getreg and s_setreg is one of these, a shift << 6 and a width - 1 << 11. */
enum {
    AMD_HWREG_MODE = 1,
    AMD_HWREG_FLAT_SCRATCH_LO = 20, /* gfx10 */
    AMD_HWREG_FLAT_SCRATCH_HI = 21,
    AMD_HWREG_WHOLE = 31 << 11,
};

/* ---- Encoding, decoding, printing, checking ---- */

/* Returns the number of words. Operands and fields that the opcode lacks are ignored. All four
 * words may be written. */
unsigned amd_encode(AmdIsa isa, const AmdInstr *instr, uint32_t words[4]);

/* NULL, or why the instruction has no encoding or breaks a rule of the hardware. */
const char *amd_check_hardware(AmdIsa isa, const AmdInstr *instr);

/* The same, but it also refuses the few instructions that LLVM's assembler cannot express. */
const char *amd_check(AmdIsa isa, const AmdInstr *instr);

/* A dual-issue pair is two short-form instructions. Both read their sources before either writes.
 * Codes from AMD_DUAL_Y_ONLY up go in the second slot only. */
enum { AMD_DUAL_NONE = -1, AMD_DUAL_Y_ONLY = 16 };
int amd_dual_code(AmdOpcode opcode);
unsigned amd_encode_dual(const AmdInstr *x, const AmdInstr *y, uint32_t words[4]);
/* For two instructions that are each right alone; and for any two. */
const char *amd_check_pairing(AmdIsa isa, const AmdInstr *x, const AmdInstr *y);
const char *amd_check_dual(AmdIsa isa, const AmdInstr *x, const AmdInstr *y);

typedef struct {
    AmdInstr instrs[2];
    uint8_t count; /* 2 for a dual-issue pair */
    uint8_t words;
} AmdDecoded;

/* Fails unless the encoder gives these words for some instruction, bits that hardware ignores
 * aside. Absent operands become AMD_NO_OPERAND. */
bool amd_decode(AmdIsa isa, const uint32_t *words, size_t count, AmdDecoded *decoded);

/* These append text that llvm-mc assembles to the same words, with -mattr=+real-true16 on gfx12.
 * The first two add no line end. */
void amd_print(Context *context, AmdIsa isa, const AmdInstr *instr, Text *text);
void amd_print_decoded(Context *context, AmdIsa isa, const AmdDecoded *decoded, Text *text);
void amd_disassemble(Context *context, AmdIsa isa, const uint32_t *words, size_t count, Text *text);
Dialect amd_dialect(const AmdIsa *isa);

#endif
