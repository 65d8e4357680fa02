#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D sharper;
layout(binding = 2) buffer Histogram { uint counts[256]; };
shared uint local_counts[256];

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), last = imageSize(source) - 1;
    local_counts[gl_LocalInvocationIndex] = 0;
    barrier();
    if (all(lessThanEqual(at, last))) {
        vec4 centre = imageLoad(source, at), around = vec4(0.0);
        for (int i = 0; i < 4; i++)
            around += imageLoad(source, clamp(at + ivec2(i & 1, i >> 1) * 2 - 1, ivec2(0), last));
        imageStore(sharper, at, 2.0 * centre - 0.25 * around);
        atomicAdd(local_counts[uint(255.0 * dot(centre.rgb, vec3(0.25, 0.5, 0.25)))], 1);
    }
    barrier();
    atomicAdd(counts[gl_LocalInvocationIndex], local_counts[gl_LocalInvocationIndex]);
}
