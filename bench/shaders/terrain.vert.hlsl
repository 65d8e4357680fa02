cbuffer Frame : register(b0) { float4x4 to_world; float4x4 to_eye; float4x4 to_clip; float4 sun; float time; };
Texture2D heights : register(t1);
SamplerState smoothly : register(s2);

struct Corner { float3 position : POSITION; float3 normal : NORMAL; float2 place : TEXCOORD0; };
struct Varyings {
    float4 clip : SV_Position;
    float3 normal : NORMAL;
    float3 to_sun : TEXCOORD1;
    float2 place : TEXCOORD0;
    float fog : TEXCOORD2;
};

Varyings main(Corner corner, uint patch : SV_InstanceID)
{
    Varyings v = (Varyings)0;
    float2 place = corner.place + float2(patch % 8, patch / 8);
    float4 world = mul(to_world, float4(corner.position, 1.0));
    world.y += heights.SampleLevel(smoothly, place / 8.0, 0.0).r + 0.1 * sin(time + world.x);
    float4 eye = mul(to_eye, world);
    v.clip = mul(to_clip, eye);
    v.normal = mul((float3x3)to_world, corner.normal);
    v.to_sun = normalize(sun.xyz - world.xyz);
    v.place = place;
    v.fog = saturate(exp(-0.02 * length(eye.xyz)));
    return v;
}
