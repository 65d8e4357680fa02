/* The rewrite rules, as the builder sees them.
 *
 * A rule is a function from a Match (match.h) to the value that replaces the instruction, or 0.
 * Every rule keeps this contract:
 *
 *  1. Its result equals the instruction's for all sources, NaNs and infinities included. Unless
 *     IR_EXACT or the float mode forbids it, a zero may change sign, and floats may be contracted
 *     and reassociated.
 *  2. It decides first and builds afterwards, and only through the builder, so that what it builds
 *     meets the rules in turn. No rule undoes another; `rule_depth` is only a bound on the work.
 *  3. It makes no code worse. Where the gain is that a source dies, it asks for IR_ONE_USE; where
 *     the scalar unit lacks the result's opcode, for IR_DIVERGENT. Both are hints: correctness
 *     never rests on them, nor on any other rule being on.
 *  4. What it builds inherits IR_EXACT, and no other promise.
 *  5. In IR_PHASE_LEGAL it builds no division, and no integer operation of 8, 16 or 64 bits other
 *     than a conversion; to or from 64 bits only `join`, `trunc` and `high_half`.
 *  6. It has a name in base/switches.def, and cases in tests/rules/.
 */
#ifndef IR_RULES_RULES_H
#define IR_RULES_RULES_H

#include "ir/builder.h"

/* Offered every instruction before it is built. Returns a value to use in its place, or 0. It may
 * instead improve `instr` where it stands, keeping the opcode, and return 0.
 *
 * Whatever the switches say, it folds `mov`, a `select` on a constant, and ALU instructions whose
 * sources are all constant, as far as ir_evaluate can.
 */
IrRef ir_simplify(IrBuilder *b, IrInstr *instr);

#endif
