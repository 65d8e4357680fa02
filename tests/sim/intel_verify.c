/* Checks files of raw Gen12LP code, such as Mesa saves under INTEL_SHADER_BIN_DUMP_PATH. */
#include <stdio.h>
#include <stdlib.h>

#include "intel_code.h"
#include "tools.h"

static Context context;

int main(int count, char **paths)
{
    if (setjmp(context.escape))
        return EXIT_FAILURE;
    int faults = 0;
    for (int i = 1; i < count; i++) {
        File file = read_file(paths[i]);
        context_reset(&context);
        const char *fault = verify_intel_code(&context, file.bytes, file.size);
        if (fault)
            printf("%s: %s\n", paths[i], fault);
        faults += fault != NULL;
        free(file.bytes);
    }
    printf("%d files, %d with a fault\n", count - 1, faults);
    context_release(&context);
    return faults ? EXIT_FAILURE : EXIT_SUCCESS;
}
