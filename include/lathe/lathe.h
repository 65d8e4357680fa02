/* Lathe: compiles Vulkan SPIR-V to native GPU code, in process.
 *
 * The library has no global state, and never prints, aborts or exits. A compiler serves one thread
 * at a time; any number of compilers may run at once.
 *
 * New fields take the place of `reserved` ones, or go at the end of a struct that only the library
 * makes. So a program keeps working with any later library of the same LATHE_ABI_VERSION.
 */
#ifndef LATHE_LATHE_H
#define LATHE_LATHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LATHE_VERSION "0.2.0"
#define LATHE_ABI_VERSION 1

/* That of the library, which may be later than LATHE_VERSION. */
const char *lathe_version(void);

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

/* By its name, or by a product's, such as "Radeon RX 7900 XTX" or "rx7900xtx". NULL if unknown. */
const lathe_target *lathe_find_target(const char *name);

typedef struct {
    const char *name, *target;
} lathe_product;

/* Returns NULL past the last product. */
const lathe_product *lathe_product_at(size_t index);

/* ---- Options ---- */

/* The names that `disabled` takes: each pass, then its rules. Returns NULL past the last. */
const char *lathe_pass_at(size_t index);

typedef enum {
    LATHE_EMIT_OBJECT,   /* a loadable ELF object */
    LATHE_EMIT_CODE,     /* raw machine code */
    LATHE_EMIT_ASSEMBLY, /* text that llvm-mc or iga assembles to that code */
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

enum { LATHE_MAX_LOCATIONS = 32, LATHE_MAX_COLOURS = 8 };

/* How a vertex attribute is stored. */
typedef struct {
    uint32_t location;
    uint32_t format; /* a VkFormat, or 0 for the shader's own type with 32-bit components */
    bool per_instance;
} lathe_attribute_format;

/* Zero is the default of every field but `target`. */
typedef struct {
    const char *target; /* any name that lathe_find_target knows */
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

    /* Pipeline state. What is not given is inferred from the shader: see lathe_state. */
    const lathe_attribute_format *attributes;
    size_t attribute_count;
    uint32_t colour_formats[LATHE_MAX_COLOURS]; /* VkFormats, by location */
    uint32_t sample_count;                      /* with the standard locations; 1 by default */
    bool multiview;    /* draw each view to its layer, even if the shader never reads ViewIndex */
    bool primitive_id; /* the fragment shader reads it, so on AMD the vertex shader passes it on */

    /* More to put in the result. Neither changes the output. */
    bool with_reflection, with_listing;

    uint64_t reserved[16]; /* must be zero */
} lathe_options;

/* ---- Results ---- */

typedef enum { LATHE_STAGE_COMPUTE, LATHE_STAGE_VERTEX, LATHE_STAGE_FRAGMENT } lathe_stage;

/* How the kernel arguments name one buffer. */
typedef struct {
    uint64_t address;
    uint32_t size; /* in bytes; accesses beyond it read zero and write nothing */
    uint32_t padding;
} lathe_buffer_argument;

/* How the arguments name the data of one vertex attribute. */
typedef struct {
    uint64_t address : 48; /* of the attribute in the first element */
    uint64_t stride : 16;  /* in bytes, at most 16383 */
    uint32_t count;        /* of elements; those beyond it read zero */
    uint32_t padding;
} lathe_attribute_argument;

/* Descriptors are the hardware's own. docs/abi.md and docs/abi-intel.md have the details. */
typedef enum {
    LATHE_BINDING_BUFFER, /* a lathe_buffer_argument; in a table on Intel, a descriptor */
    LATHE_BINDING_SAMPLER,
    LATHE_BINDING_IMAGE, /* a sampled image or an input attachment */
    LATHE_BINDING_STORAGE_IMAGE,
    LATHE_BINDING_COMBINED_IMAGE, /* an image, then its sampler */
    LATHE_BINDING_TEXEL_BUFFER,   /* a buffer's descriptor with a format */
} lathe_binding_kind;

typedef struct {
    uint32_t set, binding;
    /* The number of consecutive elements at `offset`. Zero marks an array of unstated or great
     * length: at `offset`, one lathe_buffer_argument names a table of elements in device memory. */
    uint32_t count;
    uint32_t offset; /* in the kernel arguments */
    lathe_binding_kind kind;
    uint32_t stride;         /* the bytes of one element */
    uint32_t sampler_offset; /* within the element of a combined image; otherwise 0 */
} lathe_binding;

/* What a runtime needs to launch the kernel, or to fill the arguments of a graphics stage. */
typedef struct {
    const char *name;
    uint32_t workgroup_size[3];
    const lathe_binding *bindings; /* all that the module declares, by set and binding */
    size_t binding_count;
    uint32_t push_offset, push_size;
    uint32_t argument_size; /* bindings, push constants, attributes: all that the caller supplies */
    uint32_t reserved[7];
} lathe_kernel;

typedef struct {
    uint32_t location;
    uint32_t format; /* a VkFormat */
    bool per_instance;
    uint32_t offset; /* of its lathe_attribute_argument in the arguments */
} lathe_attribute;

/* Varyings are numbered by location, and these follow. */
enum {
    LATHE_VARYING_CLIP_DISTANCES = LATHE_MAX_LOCATIONS, /* two varyings of four each */
    LATHE_VARYING_CULL_DISTANCES = LATHE_VARYING_CLIP_DISTANCES + 2,
    LATHE_VARYING_VIEWPORT = LATHE_VARYING_CULL_DISTANCES + 2,
    LATHE_VARYING_PRIMITIVE_ID,
    LATHE_VARYING_POINT_COORD, /* comes from the rasteriser */
    LATHE_VARYING_COUNT
};

/* The pipeline state that a vertex or fragment shader was compiled for. */
typedef struct {
    uint64_t varyings; /* a bit for each that is written or read */
    /* Vertex */
    const lathe_attribute *attributes; /* those that the code reads, by location */
    size_t attribute_count;
    uint32_t clip_distances, cull_distances;
    bool multiview, writes_point_size, writes_layer;
    /* Fragment */
    uint64_t flat_varyings;
    uint32_t colour_formats[LATHE_MAX_COLOURS]; /* VkFormats; 0 where nothing is written */
    bool dual_source, writes_depth, writes_stencil, writes_sample_mask;
    bool discards, per_sample, early_tests;
    uint64_t reserved[4];
} lathe_state;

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
    uint32_t occupancy;          /* waves per SIMD on AMD; 0 on Intel */
    const lathe_counter *passes; /* rewrites made, by pass and by each rule that fired */
    size_t pass_count;
    uint64_t reserved[4];
} lathe_statistics;

/* A place in the input. Zeros and NULL stand for what is not known. */
typedef struct {
    uint32_t word; /* the offset of an instruction in the module */
    uint32_t line; /* this and `file` come from the module's debug information */
    const char *file;
} lathe_place;

/* The parts of an error. */
typedef struct {
    const char *cause;       /* without the place */
    const char *instruction; /* such as "OpLoad"; may be NULL */
    lathe_place place;
} lathe_diagnostic;

typedef struct lathe_reflection lathe_reflection; /* lathe/reflection.h */
typedef struct lathe_listing lathe_listing;       /* lathe/listing.h */

/* Everything here lives until the compiler's next call. */
typedef struct {
    lathe_status status;
    const char *error; /* the cause and the place; NULL on success */
    bool stage_known;  /* true on success, and on a failure after the entry point was read */
    lathe_stage stage;
    const void *output; /* what `emit` asked for; text also has a NUL after its `size` bytes */
    size_t output_size;
    lathe_kernel kernel;
    lathe_state state;
    lathe_statistics statistics;
    lathe_diagnostic diagnostic; /* on failure */
    /* NULL unless asked for. A failure leaves no listing, and as much reflection as was read. */
    const lathe_reflection *reflection;
    const lathe_listing *listing;
} lathe_result;

/* ---- Compiling ---- */

/* Holds the memory that compiles use, so that later ones allocate nothing. */
typedef struct lathe_compiler lathe_compiler;

/* A compiler asks for a few large blocks, aligned to 16 bytes. `allocate` may return NULL. */
typedef struct {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} lathe_allocator;

/* These return NULL when out of memory. The first uses malloc. */
lathe_compiler *lathe_compiler_create(void);
lathe_compiler *lathe_compiler_create_with(const lathe_allocator *allocator);
void lathe_compiler_destroy(lathe_compiler *compiler);

/* Never returns NULL. The module may have any alignment and either byte order. */
const lathe_result *lathe_compile(lathe_compiler *compiler, const void *spirv, size_t size,
                                  const lathe_options *options);

/* Makes only the checks that give LATHE_INVALID_OPTIONS. */
const lathe_result *lathe_check_options(lathe_compiler *compiler, const lathe_options *options);

/* Reads IR text, runs `passes` (names separated by commas) in order, and gives IR text. */
const lathe_result *lathe_optimise_ir(lathe_compiler *compiler, const char *text, size_t size,
                                      const char *passes, const lathe_options *options);

/* ---- Caching ---- */

typedef struct {
    uint8_t bytes[16];
} lathe_key;

/* A hash of all that the output depends on: the module, the target, the options, and the sources
 * that this library was built from. It is XXH3, which is fast, and no defence against forgery. */
lathe_key lathe_cache_key(const void *spirv, size_t size, const lathe_options *options);

/* ---- Launching ---- */

/* What to put at one element of a binding. A table takes the buffer that holds its elements. */
typedef struct {
    uint32_t set, binding, element;
    uint32_t size;          /* of the buffer or of the descriptor, in bytes */
    uint64_t address;       /* of a buffer, on the device */
    const void *descriptor; /* in its stead, for every other kind of binding */
} lathe_resource;

typedef struct {
    const lathe_resource *resources;
    size_t resource_count;
    const void *push; /* push constants; those beyond `push_size` are zero */
    size_t push_size;
    char error[128]; /* the cause, after a failure */
} lathe_arguments;

/* Fills `kernel->argument_size` bytes. Every binding needs a resource, though one of size 0 will
 * do; elements without one are empty. Fails if one is missing, unknown or of the wrong kind. */
bool lathe_pack_arguments(const lathe_kernel *kernel, lathe_arguments *given, void *packed);

#ifdef __cplusplus
}
#endif

#endif
