/* Listings: of the code that a job has made, and of any object. */
#ifndef DRIVER_LISTING_H
#define DRIVER_LISTING_H

#include "base/elf_reader.h"
#include "driver/job.h"

/* listing.c */
void job_list_step(Job *job, const char *name);
void job_list_amd(Job *job, AmdProgram *program);
void job_list_intel(Job *job, IntelProgram *program);
void job_print_intel(Job *job, const IntelProgram *program);
void job_print_listing(Job *job, const Listing *listed);
void job_set_listing(Job *job, const Listing *listed, const char *target);

/* disassemble.c */
void job_disassemble(Job *job, const void *object, size_t size);

/* bundle.c. The object for `target` in an offload bundle; any other file is returned as it is.
 * `target` may be NULL if there is but one. */
Slice job_unbundle(const Job *job, Slice file, const char *target);

#endif
