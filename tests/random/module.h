/* A SPIR-V module in the making. It declares only what its code asks for. */
#ifndef RANDOM_MODULE_H
#define RANDOM_MODULE_H

#include <spirv/unified1/spirv.h>

#include "program.h"

typedef struct {
    uint32_t key, id;
} Global;

typedef struct {
    Context *context;
    const Program *program;
    uint32_t bound;
    WordList capabilities, interface, decorations, declarations, functions;
    WordList known; /* where the declarations start that may be used again */
    LIST(Global) globals;
    uint32_t types[SCALAR_COUNT][SHAPE_COUNT];
    uint32_t glsl;
} Module;

void add_instruction(Module *m, WordList *list, SpvOp opcode, const uint32_t *words, size_t count);

#define WORDS_OF(...) \
    (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define ADD(m, list, opcode, ...) add_instruction(m, list, opcode, WORDS_OF(__VA_ARGS__))

static inline uint32_t new_id(Module *m)
{
    return ++m->bound;
}

void require(Module *m, SpvCapability capability);
uint32_t type_id(Module *m, Type type);
uint32_t function_type(Module *m);
uint32_t pointer_type(Module *m, SpvStorageClass storage, uint32_t pointee);
/* Other types than scalars get zeros. */
uint32_t constant_id(Module *m, Type type, uint64_t value);

SpvStorageClass storage_of(Space space);
uint32_t private_variable(Module *m, Type type, uint32_t number);
/* An array of `type`, in a block if the space needs one. */
uint32_t array_variable(Module *m, Space space, Type type);
/* An attribute or an output by location, or a built-in. */
uint32_t port_variable(Module *m, Space space, Type type, uint32_t number);

WordList module_finish(Module *m, uint32_t entry);

#endif
