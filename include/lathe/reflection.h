/* What a module calls its parts, so that a runtime can bind them by name.
 *
 * Ask for it with `with_reflection`. A name is "" if the module was stripped of it.
 */
#ifndef LATHE_REFLECTION_H
#define LATHE_REFLECTION_H

#include "lathe.h"

typedef struct {
    const char *name;
    const char *stage; /* SPIR-V's name for it, such as "GLCompute" */
} lathe_entry_point;

/* A buffer, an image or a sampler. Several may share a binding. */
typedef struct {
    const char *name; /* the variable's, or else that of its block */
    uint32_t set, binding;
    lathe_binding_kind kind;
    bool read_only;
} lathe_variable;

/* A member of the block of push constants. */
typedef struct {
    const char *name;
    uint32_t offset, size; /* in bytes */
} lathe_push_constant;

typedef enum { LATHE_TYPE_BOOL, LATHE_TYPE_INT, LATHE_TYPE_UINT, LATHE_TYPE_FLOAT } lathe_type;

/* A specialization constant. */
typedef struct {
    const char *name;
    uint32_t id;
    lathe_type type;
    uint32_t bit_size;
    uint64_t default_bits;
} lathe_constant;

struct lathe_reflection {
    const lathe_entry_point *entry_points; /* there even if none could be chosen */
    size_t entry_point_count;
    const lathe_variable *variables; /* in the module's order */
    size_t variable_count;
    const lathe_push_constant *push_constants;
    size_t push_constant_count;
    const lathe_constant *constants;
    size_t constant_count;
};

#endif
