/* The IR as text, both ways. docs/ir.md has the syntax. */
#ifndef IR_TEXT_H
#define IR_TEXT_H

#include "base/text.h"
#include "ir/ir.h"

void ir_print(const IrShader *shader, Text *text);

/* Gives the code as written, with nothing folded. `shader` comes as for spirv_read. */
void ir_parse(IrShader *shader, const char *text, size_t size);

#endif
