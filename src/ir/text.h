/* The IR as text, both ways. docs/ir.md has the syntax. */
#ifndef IR_TEXT_H
#define IR_TEXT_H

#include "base/text.h"
#include "ir/ir.h"

void ir_print(const IrShader *shader, Text *text);
/* One instruction as ir_print shows it, with no indent or newline. Takes a walk over the code. */
void ir_print_instr(const IrShader *shader, IrId id, Text *text);

/* Gives the code as written, validated, with nothing folded. `shader` comes as for spirv_read. */
void ir_parse(IrShader *shader, const char *text, size_t size);

#endif
