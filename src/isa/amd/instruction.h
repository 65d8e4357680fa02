/* One AMD instruction with its fields apart, the same for every generation. */
#ifndef ISA_AMD_INSTRUCTION_H
#define ISA_AMD_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

/* An operand names its first register, or a constant. The numbers are those of gfx11's source
 * field; the encoder translates where a generation or a field differs. */
typedef uint16_t AmdOperand;
enum {
    AMD_SGPR = 0,
    AMD_FLAT_SCRATCH = 102, /* on gfx9 only */
    AMD_VCC = 106,
    AMD_TTMP = 108, /* sixteen registers that belong to the system */
    AMD_NULL = 124,
    AMD_M0 = 125,
    AMD_EXEC = 126,
    AMD_INLINE_ZERO = 128, /* then 1 to 64, then -1 to -16 */
    AMD_INLINE_HALF = 240, /* then -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi) */
    AMD_SCC = 253,
    AMD_LITERAL = 255,
    AMD_VGPR = 256,
    AMD_NO_OPERAND = 512, /* absent, or `off` */
};

/* The ways to encode one vector ALU opcode. */
enum {
    AMD_FORM_E64 = 1 << 0, /* VOP3, for an opcode that also has a short encoding */
    AMD_FORM_DPP16 = 1 << 1,
    AMD_FORM_DPP8 = 1 << 2,
    AMD_FORM_SDWA = 1 << 3,
    AMD_FORM_DPP = AMD_FORM_DPP16 | AMD_FORM_DPP8,
};

/* The part of a register that an SDWA operand is. */
enum {
    AMD_PART_BYTE0 = 0, /* then bytes 1 to 3 */
    AMD_PART_WORD0 = 4,
    AMD_PART_WORD1 = 5,
    AMD_PART_WHOLE = 6,
    AMD_PART_MASK = 7,
    AMD_PART_SIGNED = 1 << 3,   /* added to an integer source or the destination: sign-extend */
    AMD_PART_PRESERVE = 1 << 4, /* added to the destination: keep the other bits */
};

/* Bit i of a mask is for source i. Bit 3 of `opsel` is for the destination. `opsel` also picks the
 * high half of a 16-bit operand in the short encodings that can name one. */
typedef struct {
    uint8_t neg : 3, clamp : 1, abs : 3; /* `abs` is neg_hi in packed instructions */
    uint8_t opsel : 4, omod : 2;
    uint8_t opsel_hi : 3, bound_ctrl : 1, fetch_inactive : 1;
    uint8_t row_mask : 4, bank_mask : 4;
    union {
        uint32_t lanes; /* dpp_ctrl, or the eight lane selects of DPP8 */
        struct {
            uint8_t dst, src[2]; /* zero for an absent source, or a lane mask */
        } parts;
    };
} AmdAluFields;

/* Who an access is coherent with. The device is implied by `glc`, atomics and cache operations. */
typedef enum {
    AMD_SCOPE_IMPLIED,
    AMD_SCOPE_UNIT,
    AMD_SCOPE_ENGINE, /* enough for a workgroup that spans two compute units */
    AMD_SCOPE_DEVICE,
    AMD_SCOPE_SYSTEM,
} AmdScope;

/* `glc` makes an atomic return, and any other access coherent in the device. `slc` streams. */
typedef struct {
    union {
        int32_t offset;       /* for a paired LDS access: offset0 | offset1 << 8 */
        uint8_t addresses[4]; /* of an image: the VGPR numbers that `separate` counts */
    };
    uint8_t dmask : 4, dim : 3, unorm : 1;    /* of an image; `dim` is an AmdDim */
    uint8_t separate : 3, d16 : 1, scope : 3; /* `scope` is an AmdScope */
    uint8_t format;                           /* of a tbuffer instruction */
    bool glc : 1, slc : 1, dlc : 1, offen : 1, idxen : 1, last_use : 1;
    bool residency : 1; /* of an image: `tfe`, which adds a word to the result */
} AmdMemoryFields;

typedef struct {
    uint8_t target;
    bool done;
    bool valid_mask, compressed; /* before gfx11 */
} AmdExportFields;

typedef struct {
    uint8_t attribute, channel;
    uint8_t parameter;            /* of v_interp_mov_f32 */
    uint8_t wait_vdst, wait_vsrc; /* of lds_param_load; the second is gfx12's */
    uint8_t wait_exp;             /* of v_interp_p10_f32 and v_interp_p2_f32_inreg */
} AmdInterpolationFields;

typedef union {
    AmdExportFields exp;
    AmdInterpolationFields interpolation;
    AmdAluFields alu;
    AmdMemoryFields memory;
    int32_t immediate; /* SOPK and SOPP; a branch counts words from the next instruction */
    uint64_t all;
} AmdFields;
_Static_assert(sizeof(AmdFields) == sizeof(uint64_t), "`all` must hold every field");

/* Where operands go:
 *
 *   ALU              dst, src[] in assembly order. A compare's mask and v_readlane's result are
 *                    `dst`; a carry out is `carry`; a carry in or select mask is src[2]. A short
 *                    encoding's implied vcc is stated, and so is v_cmpx's exec. On gfx9 v_cmpx
 *                    writes `dst` besides exec, and in a short encoding that is vcc. An accumulator
 *                    (v_fmac, v_writelane) is `dst` alone. The K of v_fmaak and v_fmamk is a
 *                    source.
 *   SMEM             dst, src = {base, offset register or AMD_NULL}
 *   DS               dst, src = {address, data0, data1}
 *   MUBUF            dst, src = {address, data, descriptor, scalar offset}. An atomic that returns
 *                    (glc) has dst equal to its data.
 *   global, scratch  dst, src = {address, data, scalar address}
 *   MIMG             dst, src = {address, data, descriptor, sampler}. With `separate` at n > 0,
 *                    src[0] is the address's first word alone, addresses[0 to n - 2] are the next
 *                    ones, and the rest run on from addresses[n - 1]. Atomics are as in MUBUF.
 *   EXP              src[] in assembly order, AMD_NO_OPERAND for `off`. A compressed export names
 *                    each of its two registers twice.
 *   VINTRP           (gfx10.3) dst, src = {i or j}; v_interp_p2_f32 accumulates
 *   LDSDIR           dst
 *   VINTERP          dst, src[] in assembly order, all VGPRs
 */
typedef struct {
    uint16_t opcode; /* an AmdOpcode */
    uint8_t form;
    uint8_t mark_low; /* with `mark_high`, for a listing: see amd_mark_of */
    AmdOperand dst, carry, src[4];
    uint32_t literal;
    /* The compiler's notes, which no encoding holds. */
    uint16_t readers;     /* how many instructions use `dst`; 0 if that is not known */
    bool is_unread : 1;   /* nothing uses `dst` */
    bool is_inserted : 1; /* after allocation, and so not counted in anything's `readers` */
    bool is_first_of_pair : 1;
    uint16_t mark_high : 13;
    AmdFields fields;
} AmdInstr;

#endif
