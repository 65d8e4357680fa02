#version 460
// Uses every kind of instruction once, for the mutation test to damage.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int size = 6;

layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; f16vec2 halves; uint8_t bytes[]; };
struct Item { bool flag; vec3 place; double weight; };
layout(push_constant) uniform Push { Node head; uint count; };
layout(binding = 0) coherent buffer Results { float total; uint words[]; } results[];
layout(binding = 1, row_major) uniform Inputs { mat3x2 wide; mat3 square; Item items[2]; };
shared Item cache[size + 1];
const uvec2 table[5] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}};
mat2 state = mat2(1);

float search(inout float values[size], uint key)
{
    for (int i = 0; i < size; i++) {
        switch (key + i) {
        case 1: values[i] += 1;
        case 2: continue;
        default: state[key & 1][i & 1] = values[i]; break;
        case 5: return values[key];
        }
    }
    return determinant(state);
}

void main()
{
    uint id = gl_GlobalInvocationID.x + gl_SubgroupLtMask.x + table[count].y;
    float values[size];
    cache[gl_LocalInvocationIndex] = items[id & 1];
    barrier();
    vec3 v = cache[1].flag ? inverse(square) * cache[2].place : wide[id & 1] * wide;
    v = refract(normalize(v), cross(v, transpose(square)[0]), search(values, id));
    v[id] = atan(v.x, v.y) + tanh(v.z) + smoothstep(v.x, v.y, modf(v.z, v.x));
    ivec3 exponents;
    precise vec3 fractions = frexp(v, exponents) * 3 + mod(v, 2);
    uint carry;
    id = uaddCarry(bitfieldInsert(id, findMSB(exponents.x), 3, exponents.y), count, carry);
    id += packSnorm2x16(fractions.xy) + unpack16(id).y + subgroupBallotBitCount(subgroupBallot(id > 3));
    if (subgroupAllEqual(v) || subgroupClusteredXor(any(isnan(v)), 4))
        id = subgroupShuffleXor(subgroupExclusiveMax(id), 1) + subgroupQuadSwapVertical(carry);
    for (Node node = head; uint64_t(node) != 0; node = node.next)
        node.bytes[id] = uint8_t(node.halves.y * unpackHalf2x16(id).x);
    atomicAdd(results[0].total, float(cache[0].weight / 3));
    atomicCompSwap(results[nonuniformEXT(id)].words[1], results[1].words.length(), id,
                   gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease, 0, 0);
}
