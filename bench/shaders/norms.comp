#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Rows { f16vec2 rows[]; };
layout(binding = 1) writeonly buffer Normalised { f16vec2 normalised[]; };
layout(push_constant) uniform Shape { uint columns, stride, heads; float epsilon; };
shared float sums[16];

void main()
{
    uint row = gl_WorkGroupID.x / heads * stride + gl_WorkGroupID.x % heads * columns;
    float sum = 0.0;
    for (uint i = gl_LocalInvocationID.x; i < columns; i += 128)
        sum += dot(vec2(rows[row + i]), vec2(rows[row + i]));
    sum = subgroupAdd(sum);
    if (subgroupElect())
        sums[gl_SubgroupID] = sum;
    barrier();
    sum = 0.0;
    for (uint i = 0; i < gl_NumSubgroups; i++)
        sum += sums[i];
    float16_t scale = float16_t(inversesqrt(sum / float(2 * columns) + epsilon));
    for (uint i = gl_LocalInvocationID.x; i < columns; i += 128)
        normalised[row + i] = rows[row + i] * scale;
}
