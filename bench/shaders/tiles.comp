#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Left { float left[]; };
layout(binding = 1) readonly buffer Right { float right[]; };
layout(binding = 2) writeonly buffer Product { float product[]; };
layout(push_constant) uniform Shape { uint rows, columns, depth; };
shared float left_tile[16][8], right_tile[8][16];

void main()
{
    uvec2 local = gl_LocalInvocationID.xy, first = gl_WorkGroupID.xy * 16 + 2 * local;
    float sums[2][2] = {{0, 0}, {0, 0}};
    for (uint start = 0; start < depth; start += 8) {
        [[unroll]] for (uint i = 0; i < 2; i++) {
            left_tile[2 * local.y + i][local.x] =
                first.y + i < rows ? left[(first.y + i) * depth + start + local.x] : 0.0;
            right_tile[local.y][2 * local.x + i] = right[(start + local.y) * columns + first.x + i];
        }
        barrier();
        [[unroll]] for (uint k = 0; k < 8; k++)
            [[unroll]] for (uint i = 0; i < 4; i++)
                sums[i / 2][i % 2] += left_tile[2 * local.y + i / 2][k] * right_tile[k][2 * local.x + i % 2];
        barrier();
    }
    for (uint i = 0; i < 4; i++)
        if (first.y + i / 2 < rows && first.x + i % 2 < columns)
            product[(first.y + i / 2) * columns + first.x + i % 2] = sums[i / 2][i % 2];
}
