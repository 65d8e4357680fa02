#version 450
layout(set = 1, binding = 0) uniform texture2D albedo;
layout(set = 1, binding = 1) uniform sampler smoothly;
layout(location = 0) in vec3 eye_normal;
layout(location = 1) in vec3 to_sun;
layout(location = 2) in vec3 to_viewer;
layout(location = 3) in vec2 place;
layout(location = 4) in vec4 colour;
layout(location = 0) out vec4 pixel;

void main()
{
    vec3 n = normalize(eye_normal), l = normalize(to_sun);
    float matte = max(dot(n, l), 0.1);
    float gloss = pow(max(dot(reflect(-l, n), normalize(to_viewer)), 0.0), 24.0);
    vec4 base = texture(sampler2D(albedo, smoothly), place) * colour;
    pixel = vec4(base.rgb * matte + 0.6 * gloss, base.a);
}
