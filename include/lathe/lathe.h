/* Lathe: compiles Vulkan SPIR-V to native GPU code, in process.
 *
 * The library has no global state, and never prints, aborts or exits. A compiler serves one thread
 * at a time; any number of compilers may run at once.
 */
#ifndef LATHE_LATHE_H
#define LATHE_LATHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    LATHE_OK,
    LATHE_INVALID_INPUT,   /* the input breaks the rules of its format */
    LATHE_UNSUPPORTED,     /* it needs something that Lathe or the target lacks */
    LATHE_LIMIT_EXCEEDED,  /* it is past a documented limit */
    LATHE_INVALID_OPTIONS, /* an unknown target, pass or rule, or a value out of range */
    LATHE_OUT_OF_MEMORY,
    LATHE_INTERNAL_ERROR, /* a fault of Lathe's own, found by one of its checkers */
} lathe_status;

/* ---- Targets ---- */

typedef struct {
    const char *name;        /* "gfx1100" */
    const char *description; /* the architecture and some of its products */
} lathe_target;

/* Returns NULL past the last target. */
const lathe_target *lathe_target_at(size_t index);

/* ---- Options ---- */

typedef enum {
    LATHE_EMIT_OBJECT,   /* a loadable ELF object */
    LATHE_EMIT_CODE,     /* raw machine code */
    LATHE_EMIT_ASSEMBLY, /* text that llvm-mc assembles to that code */
    LATHE_EMIT_IR,       /* the optimised IR as text */
} lathe_emit;

typedef enum {
    LATHE_SPEC_BITS,    /* the constant's own bits, as in VkSpecializationInfo */
    LATHE_SPEC_INTEGER, /* a number, converted to the constant's type */
    LATHE_SPEC_REAL,    /* the same, for floating-point constants only */
} lathe_spec_kind;

typedef struct {
    uint32_t id;
    lathe_spec_kind kind;
    union {
        uint64_t bits;
        int64_t integer;
        double real;
    };
} lathe_specialization;

/* Zero is the default of every field but `target`. */
typedef struct {
    const char *target;
    lathe_emit emit;
    const char *entry; /* may be NULL if the module has one entry point */
    const lathe_specialization *specializations;
    size_t specialization_count;
    uint32_t subgroup_size;
    uint32_t max_registers; /* a cap on vector registers; the rest are spilled */
    const char *disabled;   /* names of passes and rules, separated by commas */
    const char *ir_after;   /* with LATHE_EMIT_IR: the pass after which to print */
    bool unoptimised;
    /* Plain addressing for buffers. An access out of bounds may then reach any memory. */
    bool no_bounds_checks;
    bool validate; /* run every internal checker after every pass */
} lathe_options;

/* ---- Results ---- */

typedef enum { LATHE_STAGE_COMPUTE, LATHE_STAGE_VERTEX, LATHE_STAGE_FRAGMENT } lathe_stage;

/* How the kernel arguments name one buffer. */
typedef struct {
    uint64_t address;
    uint32_t size; /* in bytes; accesses beyond it read zero and write nothing */
    uint32_t padding;
} lathe_buffer_argument;

typedef struct {
    uint32_t set, binding;
    /* The number of consecutive lathe_buffer_arguments at `offset`. Zero marks an array of unstated
     * length: its one argument names a table of lathe_buffer_arguments in device memory. */
    uint32_t count;
    uint32_t offset; /* in the kernel arguments */
} lathe_binding;

/* What a runtime needs to launch the kernel. */
typedef struct {
    const char *name;
    uint32_t workgroup_size[3];
    const lathe_binding *bindings; /* every buffer that the module declares, by set and binding */
    size_t binding_count;
    uint32_t push_offset, push_size;
    uint32_t argument_size; /* buffers and push constants: the bytes that the caller supplies */
} lathe_kernel;

typedef struct {
    const char *name; /* "PASS" or "PASS.RULE" */
    uint32_t count;
} lathe_counter;

typedef struct {
    uint32_t instructions, code_bytes;
    uint32_t subgroup_size, vector_registers, scalar_registers;
    uint32_t spills;        /* vector values kept in scratch memory */
    uint32_t scalar_spills; /* scalar values kept in the lanes of vector registers */
    uint32_t scratch_bytes, shared_bytes;
    uint32_t occupancy;          /* waves per SIMD */
    const lathe_counter *passes; /* rewrites made, by pass and by each rule that fired */
    size_t pass_count;
} lathe_statistics;

/* Everything here lives until the compiler's next call. */
typedef struct {
    lathe_status status;
    const char *error; /* the cause and the place; NULL on success */
    bool stage_known;  /* true on success, and on a failure after the entry point was read */
    lathe_stage stage;
    const void *output; /* what `emit` asked for; text also has a NUL after its `size` bytes */
    size_t output_size;
    lathe_kernel kernel;
    lathe_statistics statistics;
} lathe_result;

/* ---- Compiling ---- */

/* Holds the memory that compiles use, so that later ones allocate nothing. */
typedef struct lathe_compiler lathe_compiler;

/* Returns NULL when out of memory. */
lathe_compiler *lathe_compiler_create(void);
void lathe_compiler_destroy(lathe_compiler *compiler);

/* Never returns NULL. The module may have any alignment and either byte order. */
const lathe_result *lathe_compile(lathe_compiler *compiler, const void *spirv, size_t size,
                                  const lathe_options *options);

/* Makes only the checks that give LATHE_INVALID_OPTIONS. */
const lathe_result *lathe_check_options(lathe_compiler *compiler, const lathe_options *options);

/* Reads IR text, runs `passes` (names separated by commas) in order, and gives IR text. */
const lathe_result *lathe_optimise_ir(lathe_compiler *compiler, const char *text, size_t size,
                                      const char *passes, const lathe_options *options);

#ifdef __cplusplus
}
#endif

#endif
