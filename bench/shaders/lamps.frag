#version 450
struct Lamp { vec4 position; vec3 colour; float reach; };
layout(set = 0, binding = 0) uniform Scene { Lamp lamps[8]; mat4 to_shadow; vec3 eye; int count; };
layout(set = 1, binding = 0) uniform sampler2D surface;
layout(set = 1, binding = 1) uniform sampler2D bumps;
layout(set = 1, binding = 2) uniform sampler2DShadow shadows;
layout(set = 1, binding = 3) uniform samplerCube sky;
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 place;
layout(location = 0) out vec4 pixel;
layout(location = 1) out vec4 glow;

vec3 bumped()
{
    vec3 n = normalize(normal);
    vec3 t = normalize(dFdx(world) * dFdy(place).y - dFdy(world) * dFdx(place).y);
    return normalize(mat3(t, cross(n, t), n) * (2.0 * texture(bumps, place).xyz - 1.0));
}

float sunlight()
{
    vec4 at = to_shadow * vec4(world, 1.0);
    if (at.w <= 0.0)
        return 1.0;
    vec2 step = 1.0 / vec2(textureSize(shadows, 0));
    float lit = 0.0;
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 2; x++)
            lit += textureLod(shadows, at.xyz / at.w + vec3(step * vec2(x, y), 0.0), 0.0);
    return 0.25 * lit;
}

vec3 shade(Lamp lamp, vec3 n, vec3 v, vec4 material)
{
    vec3 l = lamp.position.xyz - world;
    float fade = 1.0 - smoothstep(0.0, lamp.reach, length(l));
    l = normalize(l);
    float facing = clamp(dot(n, normalize(l + v)), 0.0, 1.0), rough = material.a * material.a;
    float spread = facing * facing * (rough - 1.0) + 1.0;
    vec3 edge = mix(material.rgb, vec3(1.0), pow(1.0 - max(dot(n, v), 0.0), 5.0));
    return lamp.colour * fade * max(dot(n, l), 0.0) * (material.rgb + edge * rough / (spread * spread));
}

void main()
{
    vec4 material = texture(surface, place);
    vec3 n = bumped(), v = normalize(eye - world);
    vec3 sum = textureLod(sky, reflect(-v, n), 6.0 * material.a).rgb * sunlight();
    for (int i = 0; i < count; i++)
        sum += shade(lamps[i], n, v, material);
    pixel = vec4(pow(sum / (sum + 1.0), vec3(1.0 / 2.2)), 1.0);
    glow = dot(sum, vec3(0.3, 0.6, 0.1)) > 1.0 ? vec4(sum, 1.0) : vec4(0.0);
}
