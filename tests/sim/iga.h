/* Intel's assembler and disassembler, for Gen12LP. */
#ifndef TESTS_SIM_IGA_H
#define TESTS_SIM_IGA_H

#include "tools.h"

File iga_assemble(const char *text);

/* A line for each instruction, with single spaces. The caller frees it. */
char *iga_disassemble(const void *code, size_t size);

#endif
