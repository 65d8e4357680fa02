/* The names under which people know the targets. */
#include <string.h>

#include "base/bits.h"
#include "lathe/lathe.h"

// clang-format off
#define RX(model, target) {"Radeon RX " model, target}
static const lathe_product products[] = {
    RX("Vega 56", "gfx900"), RX("Vega 64", "gfx900"), {"Instinct MI25", "gfx900"},
    {"Vega 10", "gfx900"},
    {"Radeon VII", "gfx906"}, {"Radeon Pro VII", "gfx906"}, {"Instinct MI50", "gfx906"},
    {"Instinct MI60", "gfx906"}, {"Vega 20", "gfx906"},
    {"Renoir", "gfx90c"}, {"Cezanne", "gfx90c"},
    RX("6800", "gfx1030"), RX("6800 XT", "gfx1030"), RX("6900 XT", "gfx1030"),
    RX("6950 XT", "gfx1030"), {"Radeon Pro W6800", "gfx1030"}, {"Navi 21", "gfx1030"},
    RX("6700", "gfx1031"), RX("6700 XT", "gfx1031"), RX("6750 XT", "gfx1031"),
    RX("6700M", "gfx1031"), RX("6800M", "gfx1031"), {"Navi 22", "gfx1031"},
    RX("6600", "gfx1032"), RX("6600 XT", "gfx1032"), RX("6650 XT", "gfx1032"),
    RX("6600M", "gfx1032"), {"Radeon Pro W6600", "gfx1032"}, {"Navi 23", "gfx1032"},
    {"Steam Deck", "gfx1033"}, {"Van Gogh", "gfx1033"},
    RX("6400", "gfx1034"), RX("6500 XT", "gfx1034"), {"Navi 24", "gfx1034"},
    {"Radeon 660M", "gfx1035"}, {"Radeon 680M", "gfx1035"}, {"Rembrandt", "gfx1035"},
    {"Raphael", "gfx1036"},
    RX("7900 GRE", "gfx1100"), RX("7900 XT", "gfx1100"), RX("7900 XTX", "gfx1100"),
    RX("7900", "gfx1100"), RX("7900M", "gfx1100"), {"Radeon Pro W7800", "gfx1100"},
    {"Radeon Pro W7900", "gfx1100"}, {"Navi 31", "gfx1100"},
    RX("7700", "gfx1101"), RX("7700 XT", "gfx1101"), RX("7800", "gfx1101"),
    RX("7800 XT", "gfx1101"), {"Radeon Pro W7700", "gfx1101"}, {"Navi 32", "gfx1101"},
    RX("7600", "gfx1102"), RX("7600 XT", "gfx1102"), RX("7600M XT", "gfx1102"),
    RX("7600S", "gfx1102"), RX("7700S", "gfx1102"), {"Radeon Pro W7600", "gfx1102"},
    {"Navi 33", "gfx1102"},
    {"Radeon 740M", "gfx1103"}, {"Radeon 760M", "gfx1103"}, {"Radeon 780M", "gfx1103"},
    {"Phoenix", "gfx1103"},
    {"Radeon 880M", "gfx1150"}, {"Radeon 890M", "gfx1150"}, {"Strix Point", "gfx1150"},
    {"Radeon 8050S", "gfx1151"}, {"Radeon 8060S", "gfx1151"}, {"Strix Halo", "gfx1151"},
    RX("9060", "gfx1200"), RX("9060 XT", "gfx1200"), {"Navi 44", "gfx1200"},
    RX("9070", "gfx1201"), RX("9070 GRE", "gfx1201"), RX("9070 XT", "gfx1201"),
    {"Navi 48", "gfx1201"},
    {"Iris Xe", "tgl"}, {"UHD Graphics 730", "tgl"}, {"UHD Graphics 750", "tgl"},
    {"UHD Graphics 770", "tgl"}, {"Tiger Lake", "tgl"}, {"Rocket Lake", "tgl"},
    {"Alder Lake", "tgl"}, {"Raptor Lake", "tgl"},
    {"HD Graphics 4400", "hsw"}, {"HD Graphics 4600", "hsw"}, {"HD Graphics 5000", "hsw"},
    {"Iris 5100", "hsw"}, {"Iris Pro 5200", "hsw"}, {"Haswell", "hsw"},
};
// clang-format on

const lathe_product *lathe_product_at(size_t index)
{
    return index < COUNT_OF(products) ? &products[index] : NULL;
}

/* Whatever the locale. */
static char lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static bool starts_with(const char *name, const char *word)
{
    while (*word && lower_case(*name++) == *word)
        word++;
    return !*word;
}

/* Skips what people and drivers write or leave out as they please. */
static const char *next_telling(const char *name)
{
    static const char fillers[][9] = {" ",     "-",      "_",  "(r)",      "(tm)",    "amd",
                                      "intel", "radeon", "rx", "instinct", "graphics"};
    for (size_t i = 0; i < COUNT_OF(fillers);) {
        if (starts_with(name, fillers[i])) {
            name += strlen(fillers[i]);
            i = 0;
        } else {
            i++;
        }
    }
    return *name == '(' ? "" : name; /* such as "(RADV NAVI31)" */
}

static bool names_agree(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = next_telling(a);
        b = next_telling(b);
        if (lower_case(*a) != lower_case(*b) || !*a)
            return !*a && !*b;
    }
}

const lathe_target *lathe_find_target(const char *name)
{
    const lathe_target *target;
    for (size_t i = 0; (target = lathe_target_at(i)); i++)
        if (!strcmp(target->name, name))
            return target;
    for (size_t i = 0; (target = lathe_target_at(i)); i++)
        if (names_agree(target->name, name))
            return target;
    for (size_t i = 0; i < COUNT_OF(products); i++)
        if (names_agree(products[i].name, name) && strcmp(products[i].target, name) != 0)
            return lathe_find_target(products[i].target);
    return NULL;
}
