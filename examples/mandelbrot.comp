// Draws the Mandelbrot set as text, one character for each invocation.
//
// The lanes of a wave leave the loop at different times. A subgroup sum and one atomic for each
// wave count the rounds that they took.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 8, local_size_y = 4) in;
layout(constant_id = 0) const uint MAX_ROUNDS = 60;

layout(binding = 0) writeonly buffer Picture { uint8_t characters[]; };
layout(binding = 1) buffer Work { uint total_rounds; };

const uint NEWLINE = 10;
const uint SHADES[] = {32, 46, 58, 45, 61, 43, 42, 35, 37, 64}; // " .:-=+*#%@"

uint rounds_to_escape(vec2 c)
{
    vec2 z = c;
    for (uint rounds = 0; rounds < MAX_ROUNDS; rounds++) {
        if (dot(z, z) > 4)
            return rounds;
        z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    }
    return MAX_ROUNDS;
}

void main()
{
    uvec2 size = (gl_NumWorkGroups * gl_WorkGroupSize).xy, place = gl_GlobalInvocationID.xy;
    uint rounds = rounds_to_escape(mix(vec2(-2.2, -1.2), vec2(0.8, 1.2), (place + 0.5) / size));

    float depth = max(float(rounds) - 3, 0) / (MAX_ROUNDS - 3);
    uint shade = SHADES[uint(sqrt(depth) * (SHADES.length() - 1) + 0.5)];
    characters[place.y * size.x + place.x] = uint8_t(place.x == size.x - 1 ? NEWLINE : shade);

    uint wave_rounds = subgroupAdd(rounds);
    if (subgroupElect())
        atomicAdd(total_rounds, wave_rounds);
}
