/* A YAML document as a tree in the arena. */
#ifndef SIM_INTEL_TREE_H
#define SIM_INTEL_TREE_H

#include "base/elf_reader.h"

typedef struct Tree Tree;

/* The children of a mapping are its keys and values in turn. */
struct Tree {
    const char *text; /* empty unless it is a scalar */
    Tree *first, *next;
    bool is_mapping;
};

#define FOR_EACH_CHILD(child, tree) \
    for (const Tree *(child) = (tree)->first; (child); (child) = (child)->next)

const Tree *tree_parse(Context *context, Slice text);

/* What is absent is an empty tree, or the number 0. Without a key, a number is the tree itself. */
const Tree *tree_get(const Tree *mapping, const char *key);
uint32_t tree_number(Context *context, const Tree *mapping, const char *key);
bool tree_is(const Tree *mapping, const char *key, const char *value);

#endif
