/* The typed numbers of a test script. The host is little-endian, as the devices are. */
#include "cli/script/values.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *scalar, *prefix;
    NumberKind kind;
    uint32_t bytes;
} number_types[] = {
    {"float", "", NUMBER_FLOAT, 4},       {"double", "d", NUMBER_FLOAT, 8},
    {"int", "i", NUMBER_SIGNED, 4},       {"uint", "u", NUMBER_UNSIGNED, 4},
    {"int8_t", "i8", NUMBER_SIGNED, 1},   {"uint8_t", "u8", NUMBER_UNSIGNED, 1},
    {"int16_t", "i16", NUMBER_SIGNED, 2}, {"uint16_t", "u16", NUMBER_UNSIGNED, 2},
    {"int64_t", "i64", NUMBER_SIGNED, 8}, {"uint64_t", "u64", NUMBER_UNSIGNED, 8},
};

static bool take_dimension(const char **text, uint32_t *size)
{
    return take_number(text, 4, size) && *size >= 2;
}

static bool parse_shape(const char *text, ValueType *type)
{
    if (take_prefix(&text, "vec"))
        return take_dimension(&text, &type->rows) && !*text;
    if (type->kind != NUMBER_FLOAT || !take_prefix(&text, "mat") ||
        !take_dimension(&text, &type->columns))
        return false;
    type->rows = type->columns;
    return (!take_character(&text, 'x') || take_dimension(&text, &type->rows)) && !*text;
}

bool value_type_parse(const char *name, Layout layout, ValueType *type)
{
    for (size_t i = 0; i < COUNT(number_types); i++) {
        const char *shape = name;
        *type = (ValueType){number_types[i].kind, number_types[i].bytes, 1, 1, 0};
        if (strcmp(name, number_types[i].scalar) == 0 ||
            (take_prefix(&shape, number_types[i].prefix) && parse_shape(shape, type))) {
            type->column_stride = type->bytes * (type->rows == 3 ? 4 : type->rows);
            if (layout == LAYOUT_STD140 && type->column_stride < 16)
                type->column_stride = 16;
            return true;
        }
    }
    return false;
}

size_t value_number_offset(ValueType type, size_t index)
{
    return index / type.rows * type.column_stride + index % type.rows * type.bytes;
}

typedef union {
    uint64_t bits;
    float single;
    double wide;
} Number;

static double float_of(uint64_t bits, ValueType type)
{
    Number number = {bits};
    return type.bytes == sizeof(float) ? number.single : number.wide;
}

static int64_t signed_of(uint64_t bits, ValueType type)
{
    unsigned spare = 64 - 8 * type.bytes;
    return (int64_t)(bits << spare) >> spare;
}

bool number_parse(const char *text, ValueType type, uint64_t *bits)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * type.bytes);
    bool hexadecimal = strncmp(text, "0x", 2) == 0, in_range = true;
    Number number = {0};
    char *end;
    errno = 0;
    if (hexadecimal || type.kind == NUMBER_UNSIGNED) {
        number.bits = strtoull(text, &end, hexadecimal ? 16 : 10);
        in_range = errno == 0 && *text != '-' && number.bits <= mask;
    } else if (type.kind == NUMBER_SIGNED) {
        number.bits = strtoll(text, &end, 10);
        in_range = errno == 0 && signed_of(number.bits, type) == (int64_t)number.bits;
    } else if (type.bytes == sizeof(float)) {
        number.single = strtof(text, &end);
    } else {
        number.wide = strtod(text, &end);
    }
    *bits = number.bits & mask;
    return end != text && !*end && in_range;
}

NumberText number_format(uint64_t bits, ValueType type)
{
    NumberText result;
    if (type.kind == NUMBER_FLOAT)
        snprintf(result.text, sizeof result.text, "%.*g", type.bytes == sizeof(float) ? 9 : 17,
                 float_of(bits, type));
    else if (type.kind == NUMBER_SIGNED)
        snprintf(result.text, sizeof result.text, "%" PRId64, signed_of(bits, type));
    else
        snprintf(result.text, sizeof result.text, "%" PRIu64, bits);
    return result;
}

Relation relation_parse(const char *text)
{
    static const struct {
        const char *text;
        Relation relation;
    } operators[] = {
        {"==", RELATION_EQUAL},
        {"~=", RELATION_EQUAL | RELATION_NEAR},
        {"!=", RELATION_LESS | RELATION_GREATER | RELATION_UNORDERED},
        {"<", RELATION_LESS},
        {"<=", RELATION_LESS | RELATION_EQUAL},
        {">", RELATION_GREATER},
        {">=", RELATION_GREATER | RELATION_EQUAL},
    };
    for (size_t i = 0; i < COUNT(operators); i++)
        if (strcmp(text, operators[i].text) == 0)
            return operators[i].relation;
    return 0;
}

bool tolerance_allows(const Tolerance *tolerance, size_t component, double found, double expected)
{
    double unit = tolerance->in_percent ? fabs(expected) / 100 : 1;
    return isfinite(expected) && fabs(found - expected) <= tolerance->amounts[component] * unit;
}

#define ORDER(a, b)                  \
    ((a) < (b)    ? RELATION_LESS    \
     : (a) > (b)  ? RELATION_GREATER \
     : (a) == (b) ? RELATION_EQUAL   \
                  : RELATION_UNORDERED)

bool relation_holds(Relation relation, uint64_t found, uint64_t expected, ValueType type,
                    const Tolerance *tolerance, size_t component)
{
    if (type.kind == NUMBER_UNSIGNED)
        return relation & ORDER(found, expected);
    if (type.kind == NUMBER_SIGNED)
        return relation & ORDER(signed_of(found, type), signed_of(expected, type));
    double a = float_of(found, type), b = float_of(expected, type);
    bool near = tolerance_allows(tolerance, component, a, b);
    return relation & (ORDER(a, b) | (near ? RELATION_NEAR : 0));
}
