/* A fragment shader to link with a vertex shader. Alone, RADV would add code for what the next
 * stage might need, and the comparison would flatter Lathe. */
#include "peer.h"

#include "cli/source.h"

/* It uses every component, and in a way that lets no arithmetic move between the stages. */
Module *make_partner(const Module *vertex)
{
    static const char *const types[] = {"uint",  "int",   "float", "uvec2", "ivec2", "vec2",
                                        "uvec3", "ivec3", "vec3",  "uvec4", "ivec4", "vec4"};
    VkFormat formats[LATHE_MAX_LOCATIONS];
    module_interface(vertex, true, formats);

    Bytes text;
    FILE *glsl = open_memstream(&text.data, &text.size);
    fputs("#version 450\nlayout(location = 0) out vec4 colour;\n", glsl);
    for (unsigned i = 0; i < COUNT(formats); i++)
        if (formats[i]) {
            unsigned type = formats[i] - VK_FORMAT_R32_UINT;
            fprintf(glsl, "layout(location = %u) %s in %s v%u;\n", i, type % 3 == 2 ? "" : "flat",
                    types[type], i);
        }
    fputs("void main() {\nvec4 c = gl_FragCoord;\n", glsl);
    for (unsigned i = 0; i < COUNT(formats); i++)
        for (unsigned k = 0; formats[i] && k <= (formats[i] - VK_FORMAT_R32_UINT) / 3; k++)
            fprintf(glsl, "c = c * c + float(v%u.%c);\n", i, "xyzw"[k]);
    fputs("colour = c;\n}\n", glsl);
    fclose(glsl);

    Job *job = allocate(1, sizeof *job);
    job->options = allocate(1, sizeof *job->options);
    job->path = "partner.frag";
    if (setjmp(job->escape))
        fail("%s", job->message);
    return module_parse(source_translate(job, text, LANGUAGE_GLSL, LATHE_STAGE_FRAGMENT, 0));
}
