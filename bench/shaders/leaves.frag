#version 450
layout(binding = 0) uniform sampler2D leaf;
layout(push_constant) uniform Look { float cut; int mode; };
layout(location = 0) in vec2 place;
layout(location = 1) in vec3 normal;
layout(location = 2) flat in uint season;
layout(location = 0) out vec4 pixel;

const vec3 tints[3] = vec3[](vec3(0.4, 0.9, 0.3), vec3(0.2, 0.6, 0.2), vec3(0.9, 0.5, 0.1));

void main()
{
    vec4 texel = texture(leaf, place);
    if (texel.a < cut)
        discard;
    vec3 n = normalize(gl_FrontFacing ? normal : -normal);
    switch (mode) {
    case 0: pixel = vec4(texel.rgb * tints[season % 3] * (0.5 + 0.5 * n.y), 1.0); break;
    case 1: pixel = vec4(0.5 * n + 0.5, 1.0); break;
    case 2: pixel = texture(leaf, 4.0 * place).gggg; break;
    default: pixel = vec4(fract(gl_FragCoord.xy / 16.0), step(0.5, texel.r), 1.0);
    }
}
