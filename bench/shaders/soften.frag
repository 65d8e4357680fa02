#version 450
layout(constant_id = 0) const int REACH = 3;
layout(set = 0, binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Settings { vec2 step; int mode; float exposure; };
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 pixel;

void main()
{
    const float weights[4] = {0.3125, 0.234375, 0.09375, 0.015625};
    vec3 sum = vec3(0.0);
    for (int i = -REACH; i <= REACH; i++)
        sum += weights[abs(i)] * texture(picture, place + i * step).rgb;
    switch (mode) {
    case 1: sum = 1.0 - exp(-exposure * sum); break;
    case 2: sum = floor(4.0 * sum + fract(0.37 * gl_FragCoord.x)) / 4.0; break;
    default: break;
    }
    pixel = vec4(sum, 1.0);
}
