#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
struct Group { float16_t scale, bias; uint8_t pairs[16]; };
layout(binding = 0) readonly buffer Weights { Group groups[]; };
layout(binding = 1) readonly buffer Inputs { vec4 inputs[]; };
layout(binding = 2) writeonly buffer Outputs { float16_t outputs[]; };
layout(push_constant) uniform Shape { uint per_row, rows_per_batch; };
shared float partial[64];

void main()
{
    uint row = gl_WorkGroupID.x % rows_per_batch, batch = gl_WorkGroupID.x / rows_per_batch;
    float sum = 0.0;
    for (uint g = gl_LocalInvocationID.x; g < per_row; g += 64) {
        uint at = row * per_row + g;
        for (uint i = 0; i < 8; i++) {
            uint a = groups[at].pairs[2 * i], b = groups[at].pairs[2 * i + 1];
            vec4 weights = vec4(a & 15, a >> 4, b & 15, b >> 4) * float(groups[at].scale);
            sum += dot(weights + float(groups[at].bias), inputs[(batch * per_row + g) * 8 + i]);
        }
    }
    sum = subgroupAdd(sum);
    if (subgroupElect())
        partial[gl_SubgroupID] = sum;
    barrier();
    if (gl_LocalInvocationIndex != 0)
        return;
    for (uint i = 1; i < gl_NumSubgroups; i++)
        sum += partial[i];
    outputs[gl_WorkGroupID.x] = float16_t(sum / (1.0 + exp(-sum)));
}
