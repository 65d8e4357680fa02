/* The table of opcodes, and the simplest questions about one. */
#include "isa/amd/graphics.h"

#define TYPES(d, a, b, c, e, ...) \
    .dst = AMD_TYPE_##d, .src = {AMD_TYPE_##a, AMD_TYPE_##b, AMD_TYPE_##c, AMD_TYPE_##e}
#define CODES(format, a, b, c, d) \
    WITH_FORMAT(format, a), WITH_FORMAT(format, b), WITH_FORMAT(format, c), WITH_FORMAT(format, d)
/* For `plain_sources`. */
#define IS_GIVEN(type) (AMD_TYPE_##type != AMD_TYPE_NONE)
#define FITS_ONE(type) (AMD_TYPE_##type <= AMD_TYPE_PK_F16)
#define COUNT_SINGLES(d, a, b, c, e, ...)                                                   \
    ((IS_GIVEN(d) & FITS_ONE(d) & FITS_ONE(a) & FITS_ONE(b) & FITS_ONE(c) & !IS_GIVEN(e)) * \
     (IS_GIVEN(a) + IS_GIVEN(b) + IS_GIVEN(c)))
#define MAY_BE_PLAIN(format, flags)                                                   \
    ((((format) >= AMD_FORMAT_VOP1 && (format) <= AMD_FORMAT_VOP3P) ||                \
      (format) == AMD_FORMAT_VINTERP) &&                                              \
     !((flags) & (AMD_SCALAR_DST | AMD_SCALAR_SRCS | AMD_VECTOR_SRC | AMD_HAS_CARRY | \
                  AMD_READS_VCC | AMD_READS_M0)))

const AmdOpcodeInfo amd_opcodes[AMD_OPCODE_COUNT] = {
#define OP(name, format_, codes_, flags_, bytes_, atomic_, ...)                 \
    {.flags = (uint32_t)(flags_),                                               \
     .features = (uint64_t)(flags_) >> 32,                                      \
     .codes = {CALL(CODES, AMD_FORMAT_##format_, SPREAD codes_)},               \
     .format = AMD_FORMAT_##format_,                                            \
     .bytes = (bytes_),                                                         \
     .atomic = AMD_ATOMIC_##atomic_,                                            \
     .plain_sources = MAY_BE_PLAIN(AMD_FORMAT_##format_, flags_) *              \
                      COUNT_SINGLES(__VA_ARGS__, NONE, NONE, NONE, NONE, NONE), \
     TYPES(__VA_ARGS__, NONE, NONE, NONE, NONE, NONE)},
#include "isa/amd/opcodes.def"
};

const char amd_opcode_names[AMD_OPCODE_COUNT][32] = {
#define OP(name, ...) #name,
#include "isa/amd/opcodes.def"
};

int amd_dual_code(AmdOpcode opcode)
{
    static const uint8_t codes_plus_one[AMD_OPCODE_COUNT] = {
#define DUAL(name, code) [AMD_##name] = (code) + 1,
#include "isa/amd/dual.def"
    };
    return codes_plus_one[opcode] - 1;
}

AmdRange amd_offset_range(AmdIsa isa, AmdOpcode opcode)
{
    const AmdLimits *limits = &amd_limits[isa.generation];
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    switch (info->format) {
    case AMD_FORMAT_SMEM:
        return info->src[0] == AMD_TYPE_B128 ? limits->scalar_buffer_offset : limits->scalar_offset;
    case AMD_FORMAT_DS: return limits->lds_offset;
    case AMD_FORMAT_MUBUF: return limits->buffer_offset;
    case AMD_FORMAT_FLAT: return limits->flat_offset;
    case AMD_FORMAT_SCRATCH: return limits->scratch_offset;
    default: return limits->global_offset;
    }
}

bool amd_has_sdwa_form(AmdIsa isa, AmdOpcode opcode)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    return amd_limits[isa.generation].has_sdwa && amd_is_valu(info) && !amd_is_wide(isa, info) &&
           amd_format(isa, opcode) < AMD_FORMAT_VOP3 && !amd_type_is_packed(info->dst) &&
           !(info->flags & (AMD_NO_E64 | AMD_ACCUMULATES | AMD_READS_M0));
}
