/* SURFACE_FORMAT: how surfaces and vertex elements name their formats, in every generation. */
#ifndef ISA_INTEL_FORMATS_H
#define ISA_INTEL_FORMATS_H

#include "base/texel_format.h"

enum { INTEL_NO_FORMAT = 0xffff };

unsigned intel_format_code(TexelFormat format);

/* The packing is TEXEL_NONE for a code that is not known. */
TexelFormat intel_texel_format(unsigned code);

#endif
