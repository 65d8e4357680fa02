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
    AMD_VCC = 106,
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
};

/* Bit i of a mask is for source i. Bit 3 of `opsel` is for the destination. `opsel` also picks the
 * high half of a 16-bit operand in the short encodings that can name one. */
typedef struct {
    uint8_t neg : 3, clamp : 1, abs : 3; /* `abs` is neg_hi in packed instructions */
    uint8_t opsel : 4, omod : 2;
    uint8_t opsel_hi : 3, bound_ctrl : 1, fetch_inactive : 1;
    uint8_t row_mask : 4, bank_mask : 4;
    uint32_t lanes; /* dpp_ctrl, or the eight lane selects of DPP8 */
} AmdAluFields;

typedef struct {
    int32_t offset; /* for a paired LDS access: offset0 | offset1 << 8 */
    bool glc : 1, slc : 1, dlc : 1, offen : 1, idxen : 1;
} AmdMemoryFields;

typedef union {
    AmdAluFields alu;
    AmdMemoryFields memory;
    int32_t immediate; /* SOPK and SOPP; a branch counts words from the next instruction */
    uint64_t all;
} AmdFields;

/* Where operands go:
 *
 *   ALU              dst, src[] in assembly order. A compare's mask and v_readlane's result are
 *                    `dst`; a carry out is `carry`; a carry in or select mask is src[2]. A short
 *                    encoding's implied vcc is stated, and so is v_cmpx's exec. An accumulator
 *                    (v_fmac, v_writelane) is `dst` alone. The K of v_fmaak and v_fmamk is a
 *                    source.
 *   SMEM             dst, src = {base, offset register or AMD_NULL}
 *   DS               dst, src = {address, data0, data1}
 *   MUBUF            dst, src = {address, data, descriptor, scalar offset}. An atomic that returns
 *                    (glc) has dst equal to its data.
 *   global, scratch  dst, src = {address, data, scalar address}
 */
typedef struct {
    uint16_t opcode; /* an AmdOpcode */
    uint8_t form;
    AmdOperand dst, carry, src[4];
    uint32_t literal;
    /* The compiler's notes, which no encoding holds. */
    uint16_t readers;           /* how many instructions use `dst`; 0 if that is not known */
    bool is_unread : 1;         /* nothing uses `dst` */
    bool is_allocator_move : 1; /* not counted in anything's `readers` */
    bool is_first_of_pair : 1;
    AmdFields fields;
} AmdInstr;

#endif
