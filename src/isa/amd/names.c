/* The mnemonic of an opcode in each generation: gfx11's, rewritten by every rule that matches. */
#include <ctype.h>
#include <stdio.h>

#include "isa/amd/layout.h"

enum { GFX9 = 1 << AMD_GFX9, BEFORE_11 = GFX9 | 1 << AMD_GFX10_3, GFX12 = 1 << AMD_GFX12 };

/* In a name that starts with `prefix`, the first `from` becomes `to`. */
// clang-format off
static const struct {
    uint8_t generations;
    const char *prefix, *from, *to;
} rules[] = {
    {BEFORE_11, "s_", "_not0", "n1"}, {BEFORE_11, "s_", "_not1", "n2"},
    {BEFORE_11, "s_", "ctz", "ff1"}, {BEFORE_11, "s_", "clz_i32_u", "flbit_i32_b"},
    {BEFORE_11, "s_", "cls", "flbit"}, {BEFORE_11, "s_set_", "set_inst", "inst"},
    {BEFORE_11, "s_inst_", "_distance", ""},
    {BEFORE_11, "v_", "clz_i32", "ffbh"}, {BEFORE_11, "v_", "ctz_i32", "ffbl"},
    {BEFORE_11, "v_", "cls", "ffbh"}, {BEFORE_11, "v_", "dx9_zero", "legacy"},
    {BEFORE_11, "v_cvt_", "nearest", "rpi"}, {BEFORE_11, "v_cvt_", "floor", "flr"},
    {BEFORE_11, "v_cvt_", "pk_rtz", "pkrtz"}, {BEFORE_11, "v_cvt_", "pk_norm", "pknorm"},
    {BEFORE_11, "v_dot", "acc", "c"}, {BEFORE_11, "v_dot", "_iu", "_i"},
    {GFX9, "v_", "_nc_", "_"}, {GFX9, "v_", "add_co_ci", "addc_co"},
    {GFX9, "v_", "sub_co_ci", "subb_co"}, {GFX9, "v_", "subrev_co_ci", "subbrev_co"},

    {BEFORE_11, "ds_", "2addr_stride64", "2st64"}, {BEFORE_11, "ds_", "2addr", "2"},
    {BEFORE_11, "ds_", "_2", "2"}, {BEFORE_11, "ds_", "cmpstore", "cmpst"},
    {BEFORE_11, "ds_", "storexchg", "wrxchg"}, {BEFORE_11, "ds_", "load", "read"},
    {BEFORE_11, "ds_", "store", "write"},
    {BEFORE_11, "", "load_b32", "load_dword"}, {BEFORE_11, "", "load_b64", "load_dwordx2"},
    {BEFORE_11, "", "load_b96", "load_dwordx3"}, {BEFORE_11, "", "load_b128", "load_dwordx4"},
    {BEFORE_11, "", "load_b256", "load_dwordx8"}, {BEFORE_11, "", "load_b512", "load_dwordx16"},
    {BEFORE_11, "", "store_b32", "store_dword"}, {BEFORE_11, "", "store_b64", "store_dwordx2"},
    {BEFORE_11, "", "store_b96", "store_dwordx3"}, {BEFORE_11, "", "store_b128", "store_dwordx4"},
    {BEFORE_11, "", "load_u8", "load_ubyte"}, {BEFORE_11, "", "load_i8", "load_sbyte"},
    {BEFORE_11, "", "load_u16", "load_ushort"}, {BEFORE_11, "", "load_i16", "load_sshort"},
    {BEFORE_11, "", "store_b8", "store_byte"}, {BEFORE_11, "", "store_b16", "store_short"},
    {BEFORE_11, "", "d16_u8", "ubyte_d16"}, {BEFORE_11, "", "d16_hi_u8", "ubyte_d16_hi"},
    {BEFORE_11, "", "d16_i8", "sbyte_d16"}, {BEFORE_11, "", "d16_hi_i8", "sbyte_d16_hi"},
    {BEFORE_11, "", "d16_b16", "short_d16"}, {BEFORE_11, "", "d16_hi_b16", "short_d16_hi"},
    {BEFORE_11, "", "d16_hi_b8", "byte_d16_hi"},

    {GFX12, "s_", "add_u32", "add_co_u32"}, {GFX12, "s_lshl", "_co", ""},
    {GFX12, "s_", "sub_u32", "sub_co_u32"}, {GFX12, "s_", "add_i32", "add_co_i32"},
    {GFX12, "s_", "sub_i32", "sub_co_i32"}, {GFX12, "s_", "addc", "add_co_ci"},
    {GFX12, "s_", "subb", "sub_co_ci"}, {GFX12, "s_", "addk", "addk_co"},
    {GFX12, "s_", "cnt_depctr", "_alu"}, {GFX12, "s_", "cnt_vscnt", "_storecnt"},
    {GFX12, "v_mad", "_u64", "_co_u64"}, {GFX12, "v_mad", "_i64", "_co_i64"},
    {GFX12, "", "min_f", "min_num_f"}, {GFX12, "", "max_f", "max_num_f"},
    {GFX12, "v_m", "3_f", "3_num_f"}, {GFX12, "ds_m", "_rtn_f", "_num_rtn_f"},

    {0xff, "v_interp", "_inreg", ""}, {GFX12, "exp", "exp", "export"}, {GFX12, "lds", "lds", "ds"},
    {GFX12, "image", "add", "add_uint"}, {GFX12, "image", "uint_flt", "flt"},
    {GFX12, "image", "sub", "sub_uint"}, {GFX12, "image", "inc", "inc_uint"},
    {GFX12, "image", "dec", "dec_uint"}, {GFX12, "image", "smin", "min_int"},
    {GFX12, "image", "umin", "min_uint"}, {GFX12, "image", "fmin", "min_flt"},
    {GFX12, "image", "smax", "max_int"}, {GFX12, "image", "umax", "max_uint"},
    {GFX12, "image", "fmax", "max_flt"},
};
// clang-format on

static void replace(char *name, const char *from, const char *to)
{
    char *place = strstr(name, from);
    if (!place)
        return;
    char rest[MNEMONIC_SIZE];
    (void)snprintf(rest, sizeof rest, "%s", place + strlen(from));
    (void)snprintf(place, MNEMONIC_SIZE - (size_t)(place - name), "%s%s", to, rest);
}

/* Before gfx11 an atomic has no type: min_i64 is smin_x2. */
static void rename_atomic(char *operation, size_t room, const AmdOpcodeInfo *info)
{
    char stem[16], *type = strrchr(operation, '_');
    char sign[] = {type[1] == 'i' ? 's' : type[1], 0};
    (void)snprintf(stem, sizeof stem, "%.*s", (int)(type - operation), operation);
    (void)snprintf(operation, room, "%s%s%s", *stem == 'm' || *sign == 'f' ? sign : "", stem,
                   info->bytes == 8 ? "_x2" : "");
}

void amd_mnemonic(AmdGeneration generation, AmdOpcode opcode, char name[MNEMONIC_SIZE])
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    for (size_t i = 0; i == 0 || name[i - 1]; i++)
        name[i] = (char)tolower(amd_opcode_names[opcode][i]);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].generations >> generation & 1 &&
            !strncmp(name, rules[i].prefix, strlen(rules[i].prefix)))
            replace(name, rules[i].from, rules[i].to);
    const char *atomic = strstr(name, "atomic_");
    if (atomic && generation < AMD_GFX11 && info->format != AMD_FORMAT_MIMG) {
        size_t start = (size_t)(atomic - name) + strlen("atomic_");
        rename_atomic(name + start, MNEMONIC_SIZE - start, info);
    }
}
