/* Checks files of raw Gen12LP code, such as Mesa saves under INTEL_SHADER_BIN_DUMP_PATH.
 *
 * With --remove-waits it also takes a few waits out of each, one at a time, and fails unless the
 * checker notices most of that. */
#include <stdio.h>
#include <stdlib.h>

#include "intel_code.h"
#include "isa/intel/isa.h"
#include "tools.h"

enum { TRIALS = 4 }; /* for each file */

static Context context;
static unsigned removed, noticed;

static const char *verify(File file)
{
    context_reset(&context);
    return verify_intel_code(&context, file.bytes, file.size);
}

/* Returns false if the instruction has none. */
static bool remove_wait(IntelInstr *instr)
{
    if (instr->token_use == INTEL_AWAIT_DESTINATION) {
        instr->token_use = INTEL_NO_TOKEN;
        return true;
    }
    bool waits = instr->distance;
    instr->distance = 0;
    return waits;
}

static void remove_waits(File file)
{
    IntelInstr instr;
    for (size_t place = 0, next = 0; intel_decode(file.bytes + place, file.size - place, &instr);
         place += intel_length(&instr)) {
        IntelInstr changed = instr;
        if (place < next || !remove_wait(&changed))
            continue;
        intel_encode(&changed, file.bytes + place);
        removed++;
        noticed += verify(file) != NULL;
        intel_encode(&instr, file.bytes + place);
        next = place + file.size / TRIALS;
    }
}

int main(int count, char **paths)
{
    if (setjmp(context.escape))
        return EXIT_FAILURE;
    int faults = 0, removes = count > 1 && strcmp(paths[1], "--remove-waits") == 0;
    for (int i = 1 + removes; i < count; i++) {
        File file = read_file(paths[i]);
        const char *fault = verify(file);
        if (fault)
            printf("%s: %s\n", paths[i], fault);
        else if (removes)
            remove_waits(file);
        faults += fault != NULL;
        free(file.bytes);
    }
    printf("%d files, %d with a fault\n", count - 1 - removes, faults);
    if (removes)
        printf("%u of %u removed waits were noticed\n", noticed, removed);
    context_release(&context);
    return faults || (removes && 2 * noticed <= removed) ? EXIT_FAILURE : EXIT_SUCCESS;
}
