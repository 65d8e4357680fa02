/* Any machine code as a list, with labels for branches and the depth of loops. */
#ifndef ISA_LISTING_H
#define ISA_LISTING_H

#include "base/text.h"
#include "lathe/listing.h"

/* One instruction, as its instruction set sees it. */
typedef struct {
    Text text;
    uint32_t size;
    /* In bytes from its start. They are the last words of the text, before any {options}. */
    int64_t distances[2];
    unsigned distance_count;
    unsigned followed; /* which of them is the program's edge */
    bool only_gathers; /* it jumps only when no lane is left, which is no edge of the program */
    bool stops;        /* the next instruction does not follow it */
} ListedInstr;

/* `left` is at least 1. What it leaves without text is listed as data. */
typedef void Lister(Context *context, const void *isa, const uint8_t *bytes, size_t left,
                    ListedInstr *instr);

typedef struct {
    Lister *list;
    const void *isa;
    const char *label_prefix;
} Dialect;

/* Starts as all zeros. */
typedef struct {
    LIST(lathe_instruction) instrs;
    uint32_t label_count;
} Listing;

/* Adds one function. `symbol` may be NULL. */
void listing_add(Context *context, Listing *listing, Dialect dialect, const char *symbol,
                 const void *code, size_t size);

void listing_print(Context *context, const Listing *listing, Text *text);

#endif
