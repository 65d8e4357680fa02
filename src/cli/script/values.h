/* The typed numbers of a test script: parsing, layout in a buffer, and comparison. */
#ifndef CLI_SCRIPT_VALUES_H
#define CLI_SCRIPT_VALUES_H

#include "cli/support.h"

typedef enum { NUMBER_FLOAT, NUMBER_SIGNED, NUMBER_UNSIGNED } NumberKind;

/* A scalar, a vector or a column-major matrix. */
typedef struct {
    NumberKind kind;
    uint32_t bytes; /* of one number */
    uint32_t rows, columns;
    uint32_t column_stride; /* in bytes; also from one scalar or vector to the next */
} ValueType;

typedef enum { LAYOUT_STD430, LAYOUT_STD140 } Layout;

/* A set of the outcomes that pass. */
typedef enum {
    RELATION_LESS = 1,
    RELATION_EQUAL = 2,
    RELATION_GREATER = 4,
    RELATION_UNORDERED = 8,
    RELATION_NEAR = 16,
} Relation;

typedef struct {
    double amounts[4]; /* by component */
    bool in_percent;
} Tolerance;

typedef struct {
    char text[32];
} NumberText;

bool value_type_parse(const char *name, Layout layout, ValueType *type);

/* Where the number with the given index lies in an array of values. */
size_t value_number_offset(ValueType type, size_t index);

/* Numbers are held as their bits. After "0x" a float too is read as its bits. */
bool number_parse(const char *text, ValueType type, uint64_t *bits);
NumberText number_format(uint64_t bits, ValueType type);

/* Returns zero for an unknown operator. */
Relation relation_parse(const char *text);

bool tolerance_allows(const Tolerance *tolerance, size_t component, double found, double expected);
bool relation_holds(Relation relation, uint64_t found, uint64_t expected, ValueType type,
                    const Tolerance *tolerance, size_t component);

#endif
