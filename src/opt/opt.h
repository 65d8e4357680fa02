/* The target-independent passes. */
#ifndef OPT_OPT_H
#define OPT_OPT_H

#include "ir/ir.h"

/* One sweep with every rule. At -O0 it only drops dead code and tidies control flow. */
void opt_combine(IrShader *shader);

#endif
