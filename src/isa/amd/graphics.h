/* What image, export and interpolation instructions mean by their fields.
 *
 * Opcodes have gfx11's names; graphics.def lists them. instruction.h says where operands go. */
#ifndef ISA_AMD_GRAPHICS_H
#define ISA_AMD_GRAPHICS_H

#include "base/texel_format.h"
#include "isa/amd/isa.h"

/* ---- Images ---- */

/* gfx9 encodes only whether there are layers, and takes the rest from the descriptor. */
typedef enum {
    AMD_DIM_1D,
    AMD_DIM_2D,
    AMD_DIM_3D,
    AMD_DIM_CUBE,
    AMD_DIM_1D_ARRAY,
    AMD_DIM_2D_ARRAY,
    AMD_DIM_2D_MSAA,
    AMD_DIM_2D_MSAA_ARRAY,
} AmdDim;

static inline bool amd_dim_has_layers(AmdDim dim)
{
    return dim >= AMD_DIM_CUBE && dim != AMD_DIM_2D_MSAA;
}

/* The coordinates that filters and gradients act along. */
static inline unsigned amd_dim_axes(AmdDim dim)
{
    return dim == AMD_DIM_3D ? 3 : dim == AMD_DIM_1D || dim == AMD_DIM_1D_ARRAY ? 1 : 2;
}

/* The axes, then the layer, then the sample. */
static inline unsigned amd_dim_coordinates(AmdDim dim)
{
    return amd_dim_axes(dim) + amd_dim_has_layers(dim) + (dim >= AMD_DIM_2D_MSAA);
}

/* What an image opcode has in `bytes`. Its address is these words, in this order:
 *
 *     offsets, bias, reference, gradients in x then in y, coordinates, level or minimum level
 *
 * A cube's coordinates are s and t, from 1 to 2, and face + 8 * layer; it has two gradients each
 * way. image_get_resinfo has the level alone. */
enum {
    AMD_IMAGE_OFFSET = 1 << 0,    /* _O: six bits in each byte */
    AMD_IMAGE_BIAS = 1 << 1,      /* _B */
    AMD_IMAGE_COMPARE = 1 << 2,   /* _C */
    AMD_IMAGE_GRADIENTS = 1 << 3, /* _D */
    AMD_IMAGE_LEVEL = 1 << 4,     /* _L, _MIP */
    AMD_IMAGE_CLAMP = 1 << 5,     /* _CL */
    AMD_IMAGE_LEVEL_ZERO = 1 << 6,
    AMD_IMAGE_GATHER = 1 << 7, /* `dmask` picks one component, and the result has four */
};

/* The image_sample or image_gather4 opcode with just these features, else AMD_OPCODE_COUNT. */
AmdOpcode amd_sample_opcode(unsigned features);

/* The greatest `separate` for an address of so many words. */
unsigned amd_image_max_separate(AmdIsa isa, AmdOpcode opcode, unsigned count);

/* The encoding names all the words that it can, or the first alone. */
static inline unsigned amd_image_encoded_separate(AmdIsa isa, const AmdInstr *instr)
{
    return instr->fields.memory.separate || isa.generation == AMD_GFX12
               ? amd_image_max_separate(isa, instr->opcode, amd_image_address_count(instr))
               : 0;
}

/* The register of one word of the address. */
static inline AmdOperand amd_image_address(const AmdInstr *instr, unsigned index)
{
    unsigned run = index < instr->fields.memory.separate ? index : instr->fields.memory.separate;
    unsigned first = run ? AMD_VGPR + instr->fields.memory.addresses[run - 1] : instr->src[0];
    return (AmdOperand)(first + index - run);
}

/* Whether the opcode takes derivatives of its coordinates, and so needs whole quads. */
static inline bool amd_image_needs_quads(const AmdOpcodeInfo *info)
{
    return info->format == AMD_FORMAT_MIMG && info->src[3] &&
           !(info->bytes & (AMD_IMAGE_GRADIENTS | AMD_IMAGE_LEVEL | AMD_IMAGE_LEVEL_ZERO));
}

/* ---- Texel formats ---- */

/* An image descriptor's number for a format, else 0; on gfx9, DATA_FORMAT << 4 | NUM_FORMAT. */
unsigned amd_texel_code(AmdGeneration generation, TexelFormat format);
TexelFormat amd_texel_format(AmdGeneration generation, unsigned code);

/* The `format` of a tbuffer instruction or a descriptor, else 0. The channels come in memory's
 * order, so B8G8R8A8 is R8G8B8A8 and needs a swizzle. */
unsigned amd_buffer_code(AmdGeneration generation, TexelFormat format);

static inline unsigned amd_buffer_format(AmdGeneration generation, uint32_t vulkan_format)
{
    return amd_buffer_code(generation, texel_format(vulkan_format));
}

/* ---- Exports ---- */

enum {
    AMD_EXPORT_MRT = 0, /* adds 0 to 7 */
    AMD_EXPORT_MRTZ = 8,
    AMD_EXPORT_NULL = 9,      /* before gfx11 */
    AMD_EXPORT_POSITION = 12, /* adds 0 to 3 */
    AMD_EXPORT_PRIMITIVE = 20,
    AMD_EXPORT_DUAL_SOURCE = 21, /* adds 0 or 1; from gfx11 */
    AMD_EXPORT_PARAMETER = 32,   /* adds 0 to 31; before gfx11 */
};

/* m0 has the number of vertices, and from bit 12 that of primitives. */
enum { AMD_MESSAGE_GS_ALLOC_REQ = 9 };

/* ---- Interpolation ---- */

/* The `parameter` of v_interp_mov_f32. */
enum { AMD_PARAMETER_P10, AMD_PARAMETER_P20, AMD_PARAMETER_P0 };

/* Values of the wait fields that do not wait. */
enum { AMD_NO_WAIT_VDST = 15, AMD_NO_WAIT_VSRC = 1, AMD_NO_WAIT_EXP = 7 };

#endif
