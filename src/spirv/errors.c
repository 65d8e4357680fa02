/* Words the reader's refusals: the cause, then the place. */
#include "spirv/reader.h"

#include "base/text.h"
#include "spirv/debug.h"

#include <stdarg.h>
#include <stdio.h>

static const char names[] =
#include "spirv_names.inc"
    "\n";

const char *spirv_name(Reader *r, const char *enumeration, uint32_t value)
{
    Text key = {0};
    Text name = {0};
    bool is_opcode = !strcmp(enumeration, "Op");
    text_append(r->context, &key, "\n%s %u ", enumeration, value);
    const char *line = strstr(names, key.items);
    if (line) {
        line += strlen(key.items);
        text_append(r->context, &name, "%s%.*s", is_opcode ? "Op" : "", (int)strcspn(line, "\n"),
                    line);
    } else {
        text_append(r->context, &name, "%s%u", is_opcode ? "opcode " : "", value);
    }
    return name.items;
}

void spirv_fail(Reader *r, lathe_status status, const char *format, ...)
{
    char cause[384];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    /* Names come from the module, and must not steer a terminal. */
    for (char *c = cause; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    if (!r->current.words)
        context_fail(r->context, status, "%s", cause);
    Text kept = {0};
    text_append(r->context, &kept, "%s", cause);
    SpirvDebug debug = spirv_read_debug(r->context, r->module, r->word_count);
    const char *instruction = spirv_name(r, "Op", spirv_opcode(r));
    r->context->diagnostic =
        (lathe_diagnostic){kept.items, instruction, spirv_place_of(&debug, r->current.at)};
    context_fail(r->context, status, "%s (%s at word %u)", cause, instruction, r->current.at);
}

void spirv_refuse_instruction(Reader *r)
{
    UNSUPPORTED(r, "%s is not supported here", spirv_name(r, "Op", spirv_opcode(r)));
}

void spirv_wrong_id(Reader *r, unsigned index, const char *wanted)
{
    const Id *id = spirv_id(r, index);
    uint32_t number = spirv_word(r, index);
    if (id->kind == ID_NONE)
        INVALID(r, "id %u is not defined before its use", number);
    if (!spirv_in_scope(r, id, id->kind))
        INVALID(r, "the definition of id %u does not dominate its use", number);
    INVALID(r, "id %u is not %s", number, wanted);
}

void spirv_wrong_numbers(Reader *r, unsigned index, TypeKind kind, unsigned bits,
                         unsigned components)
{
    Text wanted = {0};
    if (components > 1)
        text_append(r->context, &wanted, "a vector of %u ", components);
    else
        text_append(r->context, &wanted, components ? "a scalar " : "made of ");
    if (bits > 1)
        text_append(r->context, &wanted, "%u-bit ", bits);
    const char *noun = kind == TYPE_BOOL ? "boolean" : kind == TYPE_INT ? "integer" : "float";
    INVALID(r, "%s %u is not %s%s%s", spirv_id(r, index)->kind == ID_TYPE ? "type" : "id",
            spirv_word(r, index), wanted.items, noun, components == 1 ? "" : "s");
}

void spirv_refuse_value(Reader *r, const Type *type)
{
    if (type_scalars(type) == UNSIZED)
        INVALID(r, "a value has a type that is opaque, unsized or immense");
    OVER_LIMIT(r, "a value has %u scalars, and the limit is %d", type_scalars(type),
               MAX_VALUE_SCALARS);
}
