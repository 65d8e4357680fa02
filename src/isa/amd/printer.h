/* What the parts of the printer share. */
#ifndef ISA_AMD_PRINTER_H
#define ISA_AMD_PRINTER_H

#include "isa/amd/layout.h"

typedef struct {
    Context *context;
    Text *text;
    AmdIsa isa;
    const AmdInstr *instr;
    const AmdOpcodeInfo *info;
    const char *separator; /* goes before the next operand */
} Printer;

#define PRINT(printer, ...) text_append((printer)->context, (printer)->text, __VA_ARGS__)

static inline void separate(Printer *p)
{
    PRINT(p, "%s", p->separator);
    p->separator = ", ";
}

static inline void print_flag(Printer *p, bool set, const char *name)
{
    if (set)
        PRINT(p, " %s", name);
}

void amd_print_registers(Printer *p, AmdOperand operand, unsigned size);
/* With its separator, if the opcode has that source. */
void amd_print_source(Printer *p, unsigned index);
void amd_print_cache_policy(Printer *p);
void amd_print_graphics(Printer *p);

#endif
