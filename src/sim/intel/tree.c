#include "sim/intel/tree.h"

#include <stdlib.h>
#include <yaml.h>

enum { MAX_DEPTH = 16 };

static const Tree empty = {.text = ""};

static Tree *new_node(Context *context, const yaml_event_t *event)
{
    Tree *node = NEW_ARRAY(context, Tree, 1);
    *node = (Tree){.text = "", .is_mapping = event->type == YAML_MAPPING_START_EVENT};
    if (event->type == YAML_SCALAR_EVENT) {
        size_t size = event->data.scalar.length + 1;
        node->text = memcpy(NEW_ARRAY(context, char, size), event->data.scalar.value, size);
    }
    return node;
}

/* Returns the problem, or NULL. */
static const char *read_events(Context *context, yaml_parser_t *parser, Tree **root)
{
    Tree **links[MAX_DEPTH + 1] = {root}; /* where the next node of each depth goes */
    for (unsigned depth = 0; depth < MAX_DEPTH;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return parser->problem ? parser->problem : "out of memory";
        yaml_event_type_t type = event.type;
        bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        if (opens || type == YAML_SCALAR_EVENT) {
            Tree *node = *links[depth] = new_node(context, &event);
            links[depth] = &node->next;
            if (opens)
                links[++depth] = &node->first;
        }
        yaml_event_delete(&event);
        depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
        if (type == YAML_ALIAS_EVENT)
            return "aliases are not allowed";
        if (type == YAML_DOCUMENT_END_EVENT || type == YAML_STREAM_END_EVENT)
            return NULL;
    }
    return "it is nested too deeply";
}

const Tree *tree_parse(Context *context, Slice text)
{
    yaml_parser_t parser;
    Tree *root = NULL;
    if (!yaml_parser_initialize(&parser))
        context_fail(context, LATHE_OUT_OF_MEMORY, "out of memory");
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
    const char *problem = read_events(context, &parser, &root);
    size_t line = parser.mark.line + 1;
    yaml_parser_delete(&parser);
    if (problem)
        REFUSE(context, "the metadata is damaged at line %zu: %s", line, problem);
    return root ? root : &empty;
}

const Tree *tree_get(const Tree *mapping, const char *key)
{
    for (const Tree *node = mapping->is_mapping ? mapping->first : NULL; node;
         node = node->next->next)
        if (!strcmp(node->text, key))
            return node->next;
    return &empty;
}

uint32_t tree_number(Context *context, const Tree *mapping, const char *key)
{
    const Tree *node = key ? tree_get(mapping, key) : mapping;
    char *end;
    unsigned long value = strtoul(node->text, &end, 10);
    if (*end || node->first || value > INT32_MAX)
        REFUSE(context, "the metadata's %s is not a number below 2^31", key ? key : "list item");
    return (uint32_t)value;
}

bool tree_is(const Tree *mapping, const char *key, const char *value)
{
    return !strcmp(tree_get(mapping, key)->text, value);
}
