#include "stages.h"

#include <stdio.h>

float colours[SIDE * SIDE * MAX_SAMPLES][4], depths[SIDE * SIDE * MAX_SAMPLES];

static const char template[] =
    ".include \"" NAME ".body\"\n.amdgpu_pal_metadata\namdpal.pipelines:\n"
    "- .hardware_stages: {%s: {.entry_point: main, .vgpr_count: 32, .sgpr_count: 106,\n"
    "                          .wavefront_size: 64, .scratch_memory_size: 0}}\n"
    "  .registers: {%s}\n.end_amdgpu_pal_metadata\n";

static void list_registers(StageState state, char *text, size_t size)
{
    bool is_new = generation() == 12;
    if (state.is_vertex)
        (void)snprintf(text, size,
                       "0x2c8a: 7, 0x2c8b: 0x3000c, 0x2c8c: 0, 0x2c8d: 1, 0x2c8e: 4, 0x2c8f: 5, "
                       "0x2c90: 6, 0x2c91: 7, %u: %u, %u: %u, %u: %u",
                       is_new ? 0xa2a6 : 0xa2d5, state.stages, is_new ? 0xa193 : 0xa1c3,
                       state.position_format, is_new ? 0xa206 : 0xa207, state.vertex_outputs);
    else
        (void)snprintf(text, size,
                       "0x2c0a: 7, 0x2c0b: 4, 0x2c0c: 0, 0x2c0d: 1, %s, %u: %u, %u: %u, %u: %u, "
                       "%u: %u, %u: %u, %u: %u, %u: %u",
                       is_new ? "0x2c31: 0x800, 0xa215: 15" : "0xa1b6: 1, 0xa08f: 15",
                       is_new ? 0xa197 : 0xa1b3, state.inputs, is_new ? 0xa198 : 0xa1b4,
                       state.inputs, is_new ? 0xa199 : 0xa191, state.input_control,
                       is_new ? 0xa196 : 0xa1b8, state.barycentrics, is_new ? 0xa195 : 0xa1c5,
                       state.colour_formats, is_new ? 0xa194 : 0xa1c4, state.depth_format,
                       is_new ? 0xa01b : 0xa203, state.depth_control);
}

static File link_stage(StageState state)
{
    char registers[512];
    list_registers(state, registers, sizeof registers);
    write_file(NAME ".s", template, state.is_vertex ? ".gs" : ".ps", registers);
    run_tool("'" LLVM_MC
             "' -triple=amdgcn-amd-amdpal -mcpu=%s -mattr=+wavefrontsize64 -filetype=obj " NAME
             ".s -o " NAME ".o && '" LLD "' -shared " NAME ".o -o " NAME ".co",
             processor);
    return read_file(NAME ".co");
}

File assemble_stage(const char *body, StageState state)
{
    write_file(NAME ".body", ".globl main\n.p2align 8\nmain:\n%s\ns_endpgm\n", body);
    return link_stage(state);
}

/* LLVM's metadata lacks the registers that only a pipeline's compiler knows, so it is dropped. */
File compile_stage(const char *llvm_ir, StageState state)
{
    write_file(NAME ".ll", "%s", llvm_ir);
    run_tool("'" CLANG "' -w -O1 -nogpulib -target amdgcn-amd-amdpal -mcpu=%s -mwavefrontsize64 "
             "-S " NAME ".ll -o - | sed '/.amdgpu_pal_metadata/,$d' >" NAME ".body",
             processor);
    return link_stage(state);
}

const char *simulate_draw(File vertex, File fragment, lathe_draw draw)
{
    static char error[512];
    lathe_simulator *simulator = lathe_simulator_create();
    assert_non_null(simulator);
    draw.vertex.object = vertex.bytes;
    draw.vertex.object_size = vertex.size;
    draw.fragment.object = fragment.bytes;
    draw.fragment.object_size = fragment.size;
    draw.width = draw.height = SIDE;
    draw.colors[0].attachment =
        (lathe_attachment){lathe_simulator_map(simulator, colours, sizeof colours), RGBA32, 0, 0};
    if (draw.depth.compare_op)
        draw.depth.attachment =
            (lathe_attachment){lathe_simulator_map(simulator, depths, sizeof depths), D32, 0, 0};
    bool ok = lathe_simulator_draw(simulator, &draw, NULL);
    (void)snprintf(error, sizeof error, "%s", lathe_simulator_error(simulator));
    lathe_simulator_destroy(simulator);
    return ok ? NULL : error;
}
