// What no sample does in a vertex shader: every message of SIMD4x2, and the rarer arithmetic.
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 v;
layout(location = 0) out vec4 sampled;
layout(location = 1) out vec4 fetched;
layout(location = 2) out vec4 gathered;
layout(location = 3) out vec4 from_memory;
layout(location = 4) out vec4 integers;
layout(location = 5) out vec4 floats;
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform sampler2DMS samples;
layout(binding = 5) uniform Table { vec4 table[200]; };
layout(binding = 6) buffer Cells { vec4 cells[64]; uvec4 counts[64]; };

void main()
{
    int i = gl_VertexIndex;
    ivec4 k = ivec4(v * 40);
    gl_Position = vec4(position.xy, abs(position.z), 1);
    sampled = textureLod(plane, v.xy, 1) + textureLodOffset(layers, vec3(v.zw, i % 3), 2, ivec2(3, -2))
            + textureLod(volume, v.xyz, 0) + textureLod(cube, position.xyz, 1)
            + textureGrad(plane, v.yx, vec2(1.0 / 16, 0), vec2(0, 1.0 / 32));
    fetched = texelFetch(layers, ivec3(k.xy, i % 4), i % 2) + texelFetch(volume, k.xyz / 4, 1)
            + texelFetch(samples, k.zw % 8, i % 4) + vec4(textureSize(layers, 1), textureQueryLevels(plane)) / 32;
    vec2 corner = (k.xy + 1) / 64.0;
    gathered = textureGather(plane, corner, 2) + textureGatherOffset(plane, corner, k.zw - 8, 1);

    vec4 own[24];
    for (int n = 0; n < 24; n++) {
        own[n] = table[n * 7 + i % 5];
        if (all(greaterThan(own[n].xyz, v.xyz * 3)))
            continue;
        own[n].yw *= n;
    }
    cells[i].yz += own[k.x].wx;
    uint old = atomicAdd(counts[i].x, k.y) + atomicCompSwap(counts[i].y, 1, k.z);
    from_memory = own[k.w] + cells[i] + vec4(atomicMax(counts[i].x, 7), atomicExchange(counts[i].y, 3), old, 0);

    ivec4 big = k * 123456789, high, low;
    imulExtended(big, big.wzyx, high, low);
    integers = (high ^ low ^ big / (k + 1) ^ bitfieldExtract(big, k.x, 9) ^ findMSB(big)) >> 8 & 255;
    floats = vec4(unpackHalf2x16(packHalf2x16(round(v.xy * 64) / 8)), pow(v.z, v.w), dot(v, position))
           + mix(v, position, v.wzyx);
}
