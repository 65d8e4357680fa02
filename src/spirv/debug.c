/* Reads OpLine and OpSource, and their like in NonSemantic.Shader.DebugInfo.100. */
#include "spirv/debug.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "base/text.h"
#include "spirv/model.h"

/* What an id means here. */
typedef struct {
    uint32_t at;     /* the word offset of a string or a constant */
    uint32_t source; /* the place in `sources` of the file that it names, plus one */
} Meaning;

typedef struct {
    Context *context;
    const uint32_t *module;
    uint32_t at, id_bound, debug_set;
    Meaning *meanings;
    SpirvDebug debug;
    Text text;          /* of the source that may be continued, */
    uint32_t continued; /* and its place plus one */
    size_t copies_left; /* bytes: ids can name one long string many times */
} Scan;

/* 0 past the instruction's end. */
static uint32_t word_of(const Scan *s, uint32_t at, unsigned index)
{
    return at && index < s->module[at] >> SpvWordCountShift ? s->module[at + index] : 0;
}

static Meaning *meaning_of(const Scan *s, unsigned index)
{
    uint32_t id = word_of(s, s->at, index);
    return &s->meanings[id < s->id_bound ? id : 0];
}

static void append_string(Scan *s, Text *text, uint32_t at, unsigned index)
{
    text_add(s->context, text, "", 0);
    for (size_t i = 0; s->copies_left; i++, s->copies_left--) {
        char c = (char)(word_of(s, at, index + i / 4) >> 8 * (i % 4));
        if (!c)
            break;
        text_add(s->context, text, &c, 1);
    }
}

static const char *string_at(Scan *s, uint32_t at, unsigned index)
{
    Text text = {0};
    append_string(s, &text, at, index);
    return text.items;
}

/* The file that a string names is listed at its first use. */
static uint32_t source_of(Scan *s, unsigned index)
{
    Meaning *name = meaning_of(s, index);
    if (name->at && !name->source) {
        *LIST_ADD(s->context, s->debug.sources) = (lathe_source){string_at(s, name->at, 2), NULL};
        name->source = s->debug.sources.count;
    }
    return name->source;
}

static void continue_text(Scan *s, uint32_t at, unsigned index)
{
    append_string(s, &s->text, at, index);
    if (s->continued && s->text.count)
        s->debug.sources.items[s->continued - 1].text = s->text.items;
}

static void begin_text(Scan *s, uint32_t source, uint32_t at, unsigned index)
{
    s->text = (Text){0};
    s->continued = source;
    continue_text(s, at, index);
}

static void set_line(Scan *s, uint32_t source, uint32_t line)
{
    lathe_place place = {.word = s->at};
    if (line && source - 1 < s->debug.sources.count)
        place = (lathe_place){s->at, line, s->debug.sources.items[source - 1].name};
    *LIST_ADD(s->context, s->debug.lines) = place;
}

static void read_extended(Scan *s)
{
    switch (word_of(s, s->at, 4)) {
    case NonSemanticShaderDebugInfo100DebugSource:
        meaning_of(s, 2)->source = source_of(s, 5);
        begin_text(s, source_of(s, 5), meaning_of(s, 6)->at, 2);
        break;
    case NonSemanticShaderDebugInfo100DebugSourceContinued:
        continue_text(s, meaning_of(s, 5)->at, 2);
        break;
    case NonSemanticShaderDebugInfo100DebugLine:
        set_line(s, meaning_of(s, 5)->source, word_of(s, meaning_of(s, 6)->at, 3));
        break;
    case NonSemanticShaderDebugInfo100DebugNoLine: set_line(s, 0, 0); break;
    default: break;
    }
}

/* A line outlasts its block, since glslang states one only when it changes. */
static void read_one(Scan *s)
{
    switch (s->module[s->at] & SpvOpCodeMask) {
    case SpvOpString: meaning_of(s, 1)->at = s->at; break;
    case SpvOpConstant: meaning_of(s, 2)->at = s->at; break;
    case SpvOpSource: begin_text(s, source_of(s, 3), s->at, 4); break;
    case SpvOpSourceContinued: continue_text(s, s->at, 1); break;
    case SpvOpLine: set_line(s, source_of(s, 1), word_of(s, s->at, 2)); break;
    case SpvOpNoLine:
    case SpvOpFunctionEnd: set_line(s, 0, 0); break;
    case SpvOpExtInstImport:
        if (!strcmp(string_at(s, s->at, 2), "NonSemantic.Shader.DebugInfo.100"))
            s->debug_set = word_of(s, s->at, 1);
        break;
    case SpvOpExtInst:
        if (s->debug_set && word_of(s, s->at, 3) == s->debug_set)
            read_extended(s);
        break;
    default: break;
    }
    s->meanings[0] = (Meaning){0};
}

SpirvDebug spirv_read_debug(Context *context, const uint32_t *module, uint32_t word_count)
{
    Scan s = {.context = context,
              .module = module,
              .id_bound = module[3],
              .meanings = NEW_ZEROED(context, Meaning, module[3]),
              .copies_left = 8 * (size_t)word_count};
    for (s.at = HEADER_WORDS; s.at < word_count; s.at += module[s.at] >> SpvWordCountShift) {
        if ((module[s.at] >> SpvWordCountShift) - 1 >= word_count - s.at)
            break;
        read_one(&s);
    }
    return s.debug;
}

lathe_place spirv_place_of(const SpirvDebug *debug, uint32_t word)
{
    uint32_t low = 0;
    for (uint32_t high = debug->lines.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (debug->lines.items[middle].word <= word)
            low = middle + 1;
        else
            high = middle;
    }
    lathe_place place = low ? debug->lines.items[low - 1] : (lathe_place){0};
    place.word = word;
    return place;
}
