Texture2DArray layers : register(t3);
SamplerState smoothly : register(s2);
cbuffer Weather : register(b4) { float4 haze; float4 bands[4]; };

float4 main(float3 normal : NORMAL, float3 to_sun : TEXCOORD1, float2 place : TEXCOORD0,
            float fog : TEXCOORD2) : SV_Target
{
    float3 n = normalize(normal), ground = 0.0;
    for (int i = 0; i < 4; i++) {
        float weight = max(0.0, 1.0 - abs(n.y - bands[i].x) * bands[i].y);
        ground += weight * layers.Sample(smoothly, float3(place * bands[i].z, i)).rgb;
    }
    return float4(lerp(haze.rgb, ground * (0.2 + saturate(dot(n, to_sun))), fog), 1.0);
}
