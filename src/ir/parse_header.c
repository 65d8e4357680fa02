/* Reads the lines of IR text that describe the shader as a whole. */
#include "ir/syntax.h"

static const char *parse_name(Scanner *s)
{
    Token token = s->token;
    if (token.length < 2 || token.start[0] != '"' || token.start[token.length - 1] != '"')
        scan_expected(s, "a name in quotes");
    char *name = NEW_ZEROED(s->context, char, token.length);
    for (size_t from = 1, to = 0; from < token.length - 1; from++) {
        uint64_t byte = (uint8_t)token.start[from];
        if (byte == '\\') {
            if (from + 3 >= token.length ||
                !scan_digits((Token){token.start + from + 1, 2}, 16, &byte))
                scan_expected(s, "two hexadecimal digits after each `\\`");
            from += 2;
        }
        name[to++] = (char)byte;
    }
    scan_take(s);
    return name;
}

static void parse_workgroup(IrShader *shader, Scanner *s)
{
    uint32_t room = shader->target->max_invocations;
    for (unsigned axis = 0; axis < 3; axis++) {
        shader->workgroup_size[axis] = axis && !s->token.length ? 1 : scan_number(s, 1, room);
        room /= shader->workgroup_size[axis];
    }
}

static void parse_binding(IrShader *shader, Scanner *s)
{
    IrBinding binding = {.set = scan_number(s, 0, UINT32_MAX)};
    scan_require(s, ":");
    binding.binding = scan_number(s, 0, UINT32_MAX);
    scan_require(s, "slot");
    binding.slot = scan_number(s, 0, IR_MAX_SLOTS - 1);
    int kind = scan_accept_any(s, ir_binding_words);
    binding.kind = kind < 0 ? LATHE_BINDING_BUFFER : kind;
    uint32_t each = ir_slots_of(shader, binding.kind);
    binding.count =
        scan_accept(s, "count") ? scan_number(s, 0, (IR_MAX_SLOTS - binding.slot) / each) : 1;
    shader->slot_count =
        max_u32(shader->slot_count, binding.slot + max_u32(binding.count * each, 1));
    *LIST_ADD(s->context, shader->bindings) = binding;
}

static void parse_data(IrShader *shader, Scanner *s)
{
    for (uint64_t byte; s->token.length; scan_take(s)) {
        if (s->token.length != 2 || !scan_digits(s->token, 16, &byte))
            scan_expected(s, "a byte as two hexadecimal digits");
        *LIST_ADD(s->context, shader->constant_data) = (uint8_t)byte;
    }
}

static bool parse_float_mode(IrShader *shader, Scanner *s)
{
    static const char *const sizes[] = {"16", "32", "64", NULL};
    uint8_t *field = ir_accept_field(s, ir_float_mode_words, &shader->float_mode);
    while (field && s->token.length)
        *field |= 16 << scan_require_any(s, sizes, "16, 32 or 64");
    return field;
}

static void parse_location(IrInterface *interface, Scanner *s)
{
    uint32_t location = scan_number(s, 0, LATHE_MAX_LOCATIONS - 1);
    interface->numbers[location] =
        scan_require_any(s, ir_number_words, "`uint`, `sint` or `float`");
    interface->attribute_components[location] = s->token.length ? scan_number(s, 0, 4) : 0;
}

static bool parse_interface(IrInterface *interface, Scanner *s)
{
    uint8_t *field = ir_accept_field(s, ir_interface_words, interface);
    if (field)
        *field = scan_number(s, 0,
                             field < &interface->depth_layout    ? 8
                             : field == &interface->depth_layout ? IR_DEPTH_GREATER
                                                                 : 1);
    return field;
}

bool ir_parse_header_line(IrShader *shader, Scanner *s)
{
    if (scan_accept(s, "name")) {
        shader->name = parse_name(s);
    } else if (scan_accept(s, "stage")) {
        shader->stage = scan_require_any(s, ir_stage_words, "a stage");
    } else if (scan_accept(s, "workgroup")) {
        parse_workgroup(shader, s);
    } else if (scan_accept(s, "binding")) {
        parse_binding(shader, s);
    } else if (scan_accept(s, "push")) {
        shader->push_bytes = scan_number(s, 0, UINT16_MAX);
    } else if (scan_accept(s, "shared")) {
        shader->shared_bytes = scan_number(s, 0, shader->target->max_shared_bytes);
    } else if (scan_accept(s, "private")) {
        while (s->token.length) {
            uint32_t size = scan_number(s, 0, INT32_MAX);
            *LIST_ADD(s->context, shader->private_sizes) = size;
        }
    } else if (scan_accept(s, "data")) {
        parse_data(shader, s);
    } else if (scan_accept(s, "location")) {
        parse_location(&shader->interface, s);
    } else {
        return parse_float_mode(shader, s) || parse_interface(&shader->interface, s);
    }
    return true;
}
