// A box blur along a row, through shared memory. -D RADIUS=N sets its reach.
#ifndef RADIUS
#define RADIUS 2
#endif
#define GROUP 64

StructuredBuffer<float> source : register(t0);
RWStructuredBuffer<float> blurred : register(u1);
groupshared float row[GROUP + 2 * RADIUS];

[numthreads(GROUP, 1, 1)]
void main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex)
{
    uint first = group.x * GROUP;
    for (uint i = lane; i < GROUP + 2 * RADIUS; i += GROUP)
        row[i] = source[first + i];
    GroupMemoryBarrierWithGroupSync();

    float sum = 0;
    for (uint k = 0; k <= 2 * RADIUS; k++)
        sum += row[lane + k];
    blurred[first + lane] = sum / (2 * RADIUS + 1);
}
