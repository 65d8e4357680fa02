/* Image, sampler and buffer descriptors: written as a driver does, and read as hardware does. */
#ifndef SIM_AMD_DESCRIPTORS_H
#define SIM_AMD_DESCRIPTORS_H

#include "isa/amd/graphics.h"
#include "sim/graphics/sampler.h"

/* How a buffer's range is checked, from gfx10 on. */
typedef enum { CHECK_INDEX_AND_OFFSET, CHECK_INDEX, CHECK_NOTHING, CHECK_OFFSET } RangeCheck;

typedef struct {
    uint64_t base;
    uint32_t stride, records;
    uint32_t element_bytes, index_stride; /* both 0 unless elements are swizzled */
    RangeCheck check;
    TexelFormat format;
    uint8_t swizzle[4];
} StructuredBuffer;

/* These take descriptions that are checked, with no count left at zero, and words of zeros. */
void amd_lay_out_image(AmdGeneration generation, const lathe_image *image,
                       lathe_image_layout *layout);
void amd_write_image(AmdGeneration generation, const lathe_image_view *view, uint32_t words[8]);
void amd_write_sampler(AmdGeneration generation, const lathe_sampler *sampler, uint32_t words[4]);
void amd_write_buffer(AmdGeneration generation, const StructuredBuffer *buffer, uint32_t words[4]);

/* These return NULL, or why the simulator cannot take the descriptor. An image's `bytes` are the
 * caller's to find. */
const char *amd_read_image(AmdGeneration generation, const uint32_t words[8], Image *image,
                           AmdDim *dim, uint64_t *address);
const char *amd_read_sampler(AmdGeneration generation, const uint32_t words[4], Sampler *sampler);
const char *amd_read_buffer(AmdGeneration generation, const uint32_t words[4],
                            StructuredBuffer *buffer);

/* Where a byte of an element lies, from the buffer's base. */
uint64_t amd_buffer_offset(const StructuredBuffer *buffer, uint32_t index, uint32_t offset);

#endif
