/* What travels along the edges of control flow: the sources of phis, and saved masks. */
#ifndef AMD_SELECT_EDGES_H
#define AMD_SELECT_EDGES_H

#include "amd/select/selector.h"

/* The edges that wait for a place, in each graph. */
typedef struct {
    uint32_t edges[MIR_FILE_COUNT];
} Join;

/* A boolean that lanes bring at different times travels as a word in each lane. */
void choose_phi_files(Selector *s, IrId marker, bool lanes_arrive_apart);
/* Lists in `edge_values` what an edge brings: the sources of the phis after `marker`, if that is
 * not 0, and for the wave the first `mask_count` of the saved masks. */
void list_edge_values(Selector *s, MirFile file, IrId marker, uint32_t edge, uint32_t mask_count);
void add_edge(Selector *s, MirFile file, Join *join, IrId marker, uint32_t edge,
              uint32_t mask_count);
/* Sends one graph's edges to the open block, and leaves the joined values in `edge_values`. */
void join_edges(Selector *s, MirFile file, const Join *join, IrId marker, uint32_t mask_count);
/* Takes the values that join_edges left: those of the scalar phis, and then of the vector ones. */
void define_phis(Selector *s, IrId marker);

#endif
