/* The words of the IR's text form, which the printer and the parser share. */
#ifndef IR_SYNTAX_H
#define IR_SYNTAX_H

#include "ir/ir.h"
#include "ir/scan.h"

/* Each list ends in NULL. A list of flags goes by bit, with "" for a bit that is not written. */
extern const char *const ir_flag_words[];
extern const char *const ir_access_words[];
extern const char *const ir_space_words[];
extern const char *const ir_scope_words[];
extern const char *const ir_stage_words[];
extern const char *const ir_binding_words[];
extern const char *const ir_dimension_words[];
extern const char *const ir_trait_words[];
extern const char *const ir_texel_words[]; /* after IR_TEXELS_ANY, which has none */
extern const char *const ir_operand_words[];
extern const char *const ir_number_words[];
extern const char *const ir_port_words[]; /* from IR_PORT_POSITION */

/* Words that each name a one-byte field. */
typedef struct {
    const char *word;
    size_t offset;
} IrFieldWord;

extern const IrFieldWord ir_barrier_words[], ir_float_mode_words[], ir_interface_words[];

/* Takes one of the words, and returns its field of `record`. Otherwise NULL. */
uint8_t *ir_accept_field(Scanner *s, const IrFieldWord *words, void *record);
/* Returns false, and takes nothing, if the line is not one of the header's. */
bool ir_parse_header_line(IrShader *shader, Scanner *s);

static inline bool ir_has_reduction(IrOp op)
{
    return op == IR_REDUCE || op == IR_SCAN_INCLUSIVE || op == IR_SCAN_EXCLUSIVE;
}

static inline bool ir_has_result(IrOp op)
{
    return ir_ops[op].result != '-';
}

/* The size that the opcode fixes for its result, or 0. */
unsigned ir_fixed_bits(IrOp op);
/* The size that a source must have, or 0 for any. */
unsigned ir_source_bits(const IrInstr *instr, unsigned source);

#endif
