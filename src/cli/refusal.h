/* Tells a refusal in the terms of the user's source. Both of these use the job's compiler. */
#ifndef CLI_REFUSAL_H
#define CLI_REFUSAL_H

#include "cli/job.h"

_Noreturn void refuse_module(Job *job, Bytes spirv, const lathe_options *options,
                             const lathe_result *refusal);

/* HLSL counts t0, u0 and b0 apart, but Vulkan makes them one binding. Fails if the input is HLSL
 * whose resources would thus be confused. */
void refuse_shared_registers(Job *job, const lathe_options *options);

#endif
