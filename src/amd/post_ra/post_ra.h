/* The optimiser after register allocation: one forward walk that copies the code, knows the last
 * writer of each register, and offers each instruction to the rules. A writer whose last reader a
 * rule takes away is dropped at once.
 *
 * The state is one position for each register, however many blocks there are. Blocks are in program
 * order, so every forward path from a writer to a reader lies between the two: a register is intact
 * if nothing since has written it. A join only takes away the standing of the writers that a branch
 * could skip, which also covers the lanes that they did not run for. A loop counts as having
 * written, at its header, the registers that it writes anywhere.
 */
#ifndef AMD_POST_RA_POST_RA_H
#define AMD_POST_RA_POST_RA_H

#include "amd/operands.h"

enum { POST_RA_REACH = 64 }; /* of a search through the code */

typedef struct {
    AmdProgram *program;
    AmdIsa isa;
    unsigned mask_size;
    AmdInstr *next, *end; /* the old code after the instruction at hand */
    AmdInstrList code;
    uint32_t written_at[AMD_REGISTER_NUMBERS]; /* a position in `code` */
    uint32_t high_half_written_at[AMD_VGPR_COUNT];
    uint32_t *scc_source; /* by position: where scc was written before it */
    bool *dominates;      /* by position */
    uint32_t block_start, previous_block_start;
    bool has_moves; /* so far, and perhaps: for the rules of forward.c to read past */
} PostRa;

/* A rule changes `instr`, which is not in the code yet, and returns whether it did. */
typedef bool PostRaRule(PostRa *p, AmdInstr *instr);

PostRaRule post_ra_branch_on_vcc, post_ra_scc_no_compare, post_ra_scc_rematerialise;
PostRaRule post_ra_write_exec_directly, post_ra_skip_constant_branch;
PostRaRule post_ra_fold_dpp, post_ra_read_through_split;
/* At the branch that repeats the loop whose label is at `header`, which has no other branch. */
bool post_ra_hoist_exec_save(PostRa *p, uint32_t header);

/* The one instruction whose result these registers hold on every path, or NULL. */
AmdInstr *post_ra_writer(const PostRa *p, AmdOperand first, unsigned size);
bool post_ra_unwritten_since(const PostRa *p, const AmdInstr *since, AmdOperand first,
                             unsigned size);
/* Whether running it again here would read the same values. */
bool post_ra_sources_intact(const PostRa *p, const AmdInstr *instr);
/* Whether it reads any of these registers. */
bool post_ra_reads(const PostRa *p, const AmdInstr *instr, AmdOperand first, unsigned size);
/* Whether anything after it has read any of them, or it is too long ago to tell. */
bool post_ra_read_since(const PostRa *p, const AmdInstr *since, AmdOperand first, unsigned size);
/* Counts, up to 2, the instructions from `first` on in the old code that
 * read the scc from before. */
unsigned post_ra_scc_readers(const PostRa *p, const AmdInstr *first);
/* Notes one reader fewer, or one more. */
void post_ra_release(PostRa *p, AmdInstr *writer);
void post_ra_retain_sources(const PostRa *p, const AmdInstr *instr);
void post_ra_append(PostRa *p, const AmdInstr *instr);

static inline uint32_t post_ra_position(const PostRa *p, const AmdInstr *instr)
{
    return (uint32_t)(instr - p->code.items);
}

static inline AmdInstr *post_ra_here(const PostRa *p)
{
    return p->code.items + p->code.count;
}

static inline bool post_ra_in_this_block(const PostRa *p, const AmdInstr *instr)
{
    return post_ra_position(p, instr) >= p->block_start;
}

static inline bool post_ra_exec_unchanged(const PostRa *p, const AmdInstr *since)
{
    return post_ra_unwritten_since(p, since, AMD_EXEC, 1);
}

#endif
