/* One module with one set of options, on the device and on the reference. */
#ifndef RANDOM_TRIAL_H
#define RANDOM_TRIAL_H

#include "interface.h"

typedef enum { AGREES, UNDEFINED, FAILS, UNTRIED } Verdict;

enum { SUBGROUP_SIZES = 7 }; /* the powers of two up to 64 */

/* Everything in it lives in `context`. */
typedef struct {
    Context *context;
    WordList module;
    WordList partner;
    World *before;
    bool overruns;                /* at some subgroup size so far */
    uint32_t features;            /* those of program.h that some machine lacks, and SUBGROUPS */
    World *after[SUBGROUP_SIZES]; /* made on first need */
} Subject;

typedef struct {
    lathe_compiler *compiler;
    bool is_foreign; /* the device is not Lathe's, and keeps only Vulkan's promises */
    char cause[640];
    const char *fired[256]; /* the passes and rules that changed the last code */
    uint32_t fired_count;
    uint64_t known_bits, written_bits; /* of all references so far */
} Bench;

Subject subject_create(const Bench *bench, Context *context, WordList module);

/* A crash or a hang fails too. Unless it agrees, `bench->cause` says why. */
Verdict trial(Bench *bench, Subject *subject, const lathe_options *options);

#endif
