/* What the parts of the checker share. A check returns NULL, or its complaint. */
#ifndef ISA_AMD_CHECKER_H
#define ISA_AMD_CHECKER_H

#include "isa/amd/layout.h"

#define REQUIRE(condition, complaint) \
    do {                              \
        if (!(condition))             \
            return complaint;         \
    } while (0)

#define TRY(check)                       \
    do {                                 \
        const char *complaint = (check); \
        REQUIRE(!complaint, complaint);  \
    } while (0)

/* What an operand may be. */
enum { VGPR = 1, SGPR = 2, INLINE = 4, LITERAL = 8, ABSENT = 16, SCALAR = SGPR | INLINE | LITERAL };

const char *amd_check_operands(AmdIsa isa, const AmdInstr *instr, unsigned dst,
                               const unsigned src[4]);
const char *amd_check_cache_policy(AmdIsa isa, const AmdOpcodeInfo *info, AmdMemoryFields memory);
const char *amd_check_graphics(AmdIsa isa, const AmdInstr *instr);

#endif
