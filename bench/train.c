/* Compiles each module for each generation,
 * so that the build can take a profile of the compiler. */
#include <stdio.h>
#include <stdlib.h>

#include <lathe/lathe.h>

enum { MAX_MODULE_BYTES = 1 << 20 };

static const char *const targets[] = {"gfx900", "gfx1030", "gfx1100", "gfx1200",
                                      "tgl",    "hsw",     NULL};

int main(int count, char **paths)
{
    static uint32_t module[MAX_MODULE_BYTES / 4];
    lathe_compiler *compiler = lathe_compiler_create();
    for (int i = 1; i < count && compiler; i++) {
        FILE *file = fopen(paths[i], "rb");
        if (!file) {
            perror(paths[i]);
            return EXIT_FAILURE;
        }
        size_t size = fread(module, 1, sizeof module, file);
        (void)fclose(file);
        for (const char *const *target = targets; *target; target++) {
            lathe_options options = {.target = *target};
            const lathe_result *result = lathe_compile(compiler, module, size, &options);
            /* Not every target has every stage. */
            if (result->error && result->status != LATHE_UNSUPPORTED) {
                fprintf(stderr, "%s: %s\n", paths[i], result->error);
                return EXIT_FAILURE;
            }
        }
    }
    lathe_compiler_destroy(compiler);
    return compiler ? EXIT_SUCCESS : EXIT_FAILURE;
}
