#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16, local_size_y = 4) in;
layout(buffer_reference, buffer_reference_align = 1) readonly buffer Bytes { uint8_t at[]; };
layout(binding = 0, rgba8) writeonly uniform image2D picture;
layout(push_constant) uniform Source { uint64_t start; ivec2 size; int pitch; };

void main()
{
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(place, size)))
        return;
    int window[9];
    for (int i = 0; i < 9; i++) {
        ivec2 from = clamp(place + ivec2(i % 3, i / 3) - 1, ivec2(0), size - 1);
        window[i] = int(Bytes(start + uint64_t(from.y * pitch)).at[from.x]);
    }
    int across = window[2] + 2 * window[5] + window[8] - window[0] - 2 * window[3] - window[6];
    int down = window[6] + 2 * window[7] + window[8] - window[0] - 2 * window[1] - window[2];
    imageStore(picture, place, vec4(min(abs(across) + abs(down), 255) / 255.0));
}
