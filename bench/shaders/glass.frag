#version 450
layout(binding = 0) uniform Lens { mat4 to_sky; float index, exposure; };
layout(binding = 1) uniform samplerCube sky;
layout(location = 0) in vec3 from_eye;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 pixel;

void main()
{
    vec3 n = normalize(normal), ray = normalize(from_eye);
    vec3 through = texture(sky, (to_sky * vec4(refract(ray, n, index), 0.0)).xyz).rgb;
    vec3 back = texture(sky, mat3(to_sky) * reflect(ray, n), 1.0).rgb;
    float grazing = 1.0 + dot(ray, n);
    vec3 light = mix(through, back, grazing < 0.2 ? 0.04 : grazing * grazing);
    pixel = vec4(sqrt(1.0 - exp(-exposure * light)), 1.0);
}
