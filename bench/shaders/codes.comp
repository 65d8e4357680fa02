#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(buffer_reference, buffer_reference_align = 1) readonly buffer Bytes { uint8_t at[]; };
layout(buffer_reference, buffer_reference_align = 2) writeonly buffer Samples { int16_t at[]; };
layout(push_constant) uniform Stream { Bytes bytes; Samples samples; uint stride, count; };

struct Reader { uint64_t window; uint place; int left; };

uint take(inout Reader reader, int bits)
{
    while (reader.left < bits) {
        reader.window = reader.window << 8 | bytes.at[reader.place++];
        reader.left += 8;
    }
    reader.left -= bits;
    return bitfieldExtract(uint(reader.window >> reader.left), 0, bits);
}

void main()
{
    Reader reader = Reader(0, gl_GlobalInvocationID.x * stride, 0);
    int history[4] = {0, 0, 0, 0};
    for (uint i = 0; i < count; i++) {
        uint kind = take(reader, 2);
        if (kind == 3)
            break;
        int bits = findMSB(abs(history[kind]) + 1) + 2;
        int coded = int(take(reader, min(bits, 16)));
        history[kind] += (coded >> 1) ^ -(coded & 1);
        if (history[kind] % 7 == 0)
            continue;
        samples.at[gl_GlobalInvocationID.x * count + i] = int16_t(clamp(history[kind], -32768, 32767));
    }
}
