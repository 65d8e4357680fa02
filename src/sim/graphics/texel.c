#include "sim/graphics/texel.h"

#include <math.h>
#include <string.h>

#include "base/bits.h"
#include "base/float.h"
#include "sim/graphics/srgb.h"

enum { ALPHA = 3, HALF_BITS = 15 }; /* without the sign, which floats of 10 and 11 bits lack */

static unsigned component_of(TexelFormat format, unsigned channel)
{
    return format.blue_first && channel % 2 == 0 ? 2 - channel : channel;
}

static TexelNumber number_of(TexelFormat format, unsigned channel)
{
    return format.number == TEXEL_SRGB && channel == ALPHA ? TEXEL_UNORM : format.number;
}

static double read_real(TexelNumber number, uint32_t field, unsigned bits)
{
    double largest = (double)low_mask(bits), as_signed = (double)sign_extend(field, bits);
    switch (number) {
    case TEXEL_UNORM: return field / largest;
    case TEXEL_SRGB: return linear_from_srgb((uint8_t)field);
    case TEXEL_SNORM: return fmax(as_signed / (double)low_mask(bits - 1), -1);
    case TEXEL_USCALED: return field;
    case TEXEL_SSCALED: return as_signed;
    default: return float_to_double(bits < 16 ? field << (HALF_BITS - bits) : field, 16);
    }
}

/* The commonest formats of all. */
static Texel read_byte_colour(TexelFormat format, const uint8_t *bytes)
{
    const uint8_t codes[] = {bytes[component_of(format, 0)], bytes[1],
                             bytes[component_of(format, 2)], bytes[ALPHA]};
    Texel texel;
    for (unsigned i = 0; i < 4; i++)
        texel.f[i] = (float)codes[i] / UINT8_MAX;
    for (unsigned i = 0; i < ALPHA && format.number == TEXEL_SRGB; i++)
        texel.f[i] = linear_from_srgb(codes[i]);
    return texel;
}

Texel texel_read(TexelFormat format, const uint8_t *bytes)
{
    if (format.packing == TEXEL_8_8_8_8 &&
        (format.number == TEXEL_UNORM || format.number == TEXEL_SRGB))
        return read_byte_colour(format, bytes);
    const TexelShape *shape = &texel_shapes[format.packing];
    Texel texel = {.u = {0, 0, 0, texel_one(format)}};
    uint32_t words[4] = {0};
    memcpy(words, bytes, shape->bytes);
    for (unsigned i = 0, at = 0; i < shape->channels; at += shape->bits[i++]) {
        unsigned bits = shape->bits[i], component = component_of(format, i);
        uint32_t field = words[at / 32] >> at % 32 & (uint32_t)low_mask(bits);
        if (bits == 32 || format.number == TEXEL_UINT)
            texel.u[component] = field;
        else if (format.number == TEXEL_SINT)
            texel.i[component] = (int32_t)sign_extend(field, bits);
        else
            texel.f[component] = (float)read_real(number_of(format, i), field, bits);
    }
    return texel;
}

static uint32_t write_small_float(float value, unsigned bits)
{
    if (isnan(value))
        return UINT32_MAX;
    uint64_t half = float_from_double(value > 0 ? value : 0, 16, ROUND_TOWARD_ZERO);
    return (uint32_t)half >> (HALF_BITS - bits);
}

/* The caller drops the bits above `bits`. */
static uint32_t write_field(TexelNumber number, const Texel *texel, unsigned index, unsigned bits)
{
    double value = texel->f[index], largest = (double)((1U << bits) - 1);
    double half = (double)((1U << (bits - 1)) - 1), ordered = isnan(value) ? 0 : value;
    switch (number) {
    case TEXEL_UNORM: return (uint32_t)(clamp_real(value, 0, 1) * largest + 0.5);
    case TEXEL_SRGB: return srgb_from_linear(clamp_real(value, 0, 1));
    case TEXEL_SNORM: return (uint32_t)lround(clamp_real(ordered, -1, 1) * half);
    case TEXEL_USCALED: return (uint32_t)clamp_real(value, 0, largest);
    case TEXEL_SSCALED: return (uint32_t)(int32_t)clamp_real(ordered, -half - 1, half);
    case TEXEL_UINT: return (uint32_t)clamp_real(texel->u[index], 0, largest);
    case TEXEL_SINT: return (uint32_t)(int32_t)clamp_real(texel->i[index], -half - 1, half);
    default:
        return bits < 16 ? write_small_float(texel->f[index], bits)
                         : (uint32_t)float_from_double(value, 16, ROUND_NEAREST_EVEN);
    }
}

void texel_write(TexelFormat format, const Texel *texel, uint8_t *bytes)
{
    const TexelShape *shape = &texel_shapes[format.packing];
    uint32_t words[4] = {0};
    for (unsigned i = 0, at = 0; i < shape->channels; at += shape->bits[i++]) {
        unsigned bits = shape->bits[i], component = component_of(format, i);
        uint32_t field = bits == 32 ? texel->u[component]
                                    : write_field(number_of(format, i), texel, component, bits);
        words[at / 32] |= (field & (uint32_t)low_mask(bits)) << at % 32;
    }
    memcpy(bytes, words, shape->bytes);
}

void texel_own_swizzle(TexelFormat format, uint8_t swizzle[4])
{
    for (unsigned i = 0; i < 4; i++)
        swizzle[i] = (uint8_t)(i < texel_shapes[format.packing].channels ? component_of(format, i)
                               : i == ALPHA                              ? SWIZZLE_ONE
                                                                         : SWIZZLE_ZERO);
}

Texel texel_swizzle(TexelFormat format, const uint8_t swizzle[4], Texel texel)
{
    Texel result;
    for (unsigned i = 0; i < 4; i++)
        result.u[i] = swizzle[i] == SWIZZLE_ZERO  ? 0
                      : swizzle[i] == SWIZZLE_ONE ? texel_one(format)
                                                  : texel.u[swizzle[i]];
    return result;
}

Texel texel_unswizzle(const uint8_t swizzle[4], Texel texel)
{
    Texel result = {0};
    for (unsigned i = 4; i--;)
        if (swizzle[i] < SWIZZLE_ZERO)
            result.u[swizzle[i]] = texel.u[i];
    return result;
}
