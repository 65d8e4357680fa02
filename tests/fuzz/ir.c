/* Optimises IR text. A first line of two bytes after `;` chooses the target and the passes.
 * Whatever comes out must be read again. */
#include "fuzz.h"

static const char all[] =
    "combine,unroll,promote-arrays,uniform,pack-shared,memory,vectorize,legalise,motion";
static const char *const pipelines[] = {"",         "combine",     "unroll", "promote-arrays",
                                        "uniform",  "pack-shared", "memory", "vectorize",
                                        "legalise", "motion",      all};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static lathe_compiler *first, *second;
    first = first ? first : lathe_compiler_create();
    second = second ? second : lathe_compiler_create();
    lathe_options options = {.target = target_numbered(size > 1 ? data[1] : 0), .validate = true};
    const char *passes = pipelines[size > 2 ? data[2] % (sizeof pipelines / sizeof *pipelines) : 0];
    const lathe_result *result =
        lathe_optimise_ir(first, (const char *)data, size, passes, &options);
    require_output_or_refusal(result);
    if (result->status == LATHE_OK) {
        result = lathe_optimise_ir(second, result->output, result->output_size, "", &options);
        require(result->status == LATHE_OK, result->error);
    }
    return 0;
}
