/* Addresses as sums of scaled values, so that the distance between two accesses shows however the
 * program spelt them. Accesses whose addresses differ only by a constant form a stream. */
#ifndef OPT_ADDRESS_H
#define OPT_ADDRESS_H

#include "ir/ir.h"

enum { ADDRESS_TERMS = 6 };

typedef struct {
    IrRef value; /* zero-extended, if it is narrower than the address */
    uint32_t scale;
} AddressTerm;

/* Equal streams have equal bytes. */
typedef struct {
    AddressTerm terms[ADDRESS_TERMS]; /* sorted by value */
    IrRef object;
    uint8_t space, flags;
    uint8_t term_count;
    uint8_t align; /* divides the sum of the terms */
} Stream;

/* Returns the constant part of the address, which wraps as the address does. */
int64_t opt_split_address(const IrShader *shader, const IrInstr *access, Stream *stream);

#endif
