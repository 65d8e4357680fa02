/* Lists Haswell code for a comparison with other decoders, and fails if it breaks a rule:
 *
 *     haswell_listing FILE            the raw code in FILE
 *     haswell_listing FILE COUNT      first fills FILE with seeded random instructions
 */
#include <stdio.h>
#include <stdlib.h>

#include "haswell_random.h"
#include "sim/tools.h"

static Context context;

static bool write_random(const char *path, unsigned long count)
{
    FILE *file = fopen(path, "wb");
    bool is_written = file;
    for (unsigned long i = 0; i < count && is_written; i++) {
        uint8_t bytes[INTEL_NATIVE_SIZE];
        IntelInstr instr = haswell_random_instruction();
        is_written = fwrite(bytes, intel_encode(&instr, bytes), 1, file);
    }
    return file && !fclose(file) && is_written;
}

int main(int count, char **arguments)
{
    if (count < 2 || (count > 2 && !write_random(arguments[1], strtoul(arguments[2], NULL, 10))))
        return EXIT_FAILURE;
    if (setjmp(context.escape))
        return EXIT_FAILURE;
    File file = read_file(arguments[1]);
    const char *broken = NULL;
    for (size_t place = 0; place < file.size && !broken;) {
        IntelInstr instr;
        Text text = {0};
        unsigned length =
            intel_decode_for(INTEL_HASWELL, file.bytes + place, file.size - place, &instr);
        broken = length ? intel_check(&instr) : "unknown encoding";
        if (length) {
            intel_print(&context, &text, &instr);
            puts(text.items);
        }
        if (broken)
            (void)fprintf(stderr, "byte %zu: %s\n", place, broken);
        place += length;
    }
    free(file.bytes);
    context_release(&context);
    return broken ? EXIT_FAILURE : EXIT_SUCCESS;
}
