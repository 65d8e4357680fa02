/* What the target-independent code may know of a target. */
#ifndef IR_TARGET_H
#define IR_TARGET_H

#include "ir/code.h"

typedef struct IrTarget {
    const struct IrTarget *for_vertices; /* what a vertex shader gets instead, or NULL */
    uint32_t subgroup_size;
    uint32_t max_shared_bytes, max_private_bytes, max_invocations;
    /* Components of one instruction, where `is_vector_op` holds: 0, 2 or 4. Without write masks
     * it is asked only about operations whose sources all have the result's size. */
    uint8_t packed_16_bit_width, vector_32_bit_width;
    /* Every value of up to 32 bits takes one lane of a register, and an instruction may write any
     * of the lanes: so values that are computed apart can share a register for free. */
    bool has_write_masks;
    bool has_float_dots;
    bool unrolls_large_bodies; /* with branches in them, when a hint asks */
    bool (*is_vector_op)(IrOp op, unsigned bits);
    /* The widest load or store worth making, at most 16; the same for a uniform load from a
     * read-only buffer (without surfaces, any address), at most 64; and how many times its
     * alignment a shared access may cover. */
    uint8_t max_access_bytes, max_uniform_load_bytes, shared_units_per_access;
    bool has_unaligned_words; /* one access to global memory takes up to 4 bytes from any address */
    /* So much of the start of a uniform buffer arrives in registers, in a graphics stage that has
     * no more than two. */
    uint16_t pushed_buffer_bytes;
    bool has_median, has_bit_fields, has_funnel, has_byte_to_float, has_pack_saturate;
    /* How many uniform and how many divergent values may be hoisted out of one loop. */
    uint8_t hoisted_values[2];
    uint32_t reuse_distance; /* in instructions: a divergent value further back is made again */
    bool has_dot, has_mixed_dot;
    /* Of 32 bits; `fmax` goes with `fmin`, and shared memory always has those two. */
    bool has_atomic_fadd, has_shared_atomic_fadd, has_atomic_fmin;
    bool has_wide_integers; /* 64-bit adds, subtracts, shifts and compares */
    bool has_doubles;
    bool has_division;  /* 32-bit quotients and remainders, with and without signs */
    bool has_exponents; /* `fldexp` and both halves of `frexp` */
    bool has_rotate;    /* a `funnel` of a word with itself, even without `has_funnel` */
    /* `f2f_rtz`, and a rounding mode for 32 bits apart from that for the other sizes. */
    bool has_rounding_choice;
    bool angles_in_radians;    /* of `fsin` and `fcos`, which otherwise take whole turns */
    bool has_source_modifiers; /* float negation and absolute value are free in a source */
    /* Code names buffers and images by index, and not by descriptor: see legalise/surfaces.c. */
    bool has_surfaces;
    bool shades_one_primitive; /* in each subgroup of a fragment shader */
    /* The reader refuses the other stages; and 64-bit types and physical addresses. */
    bool has_only_vertex_stage, has_only_narrow_types;
} IrTarget;

#endif
