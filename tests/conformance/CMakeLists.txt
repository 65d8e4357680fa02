# Built on request, for `make conformance`.
add_executable(hasvk EXCLUDE_FROM_ALL hasvk.c ../../src/cli/device.c ../../bench/peer/driver.c
               ../../bench/peer/graphics.c ../../bench/peer/module.c ../../bench/peer/support.c)
set_target_properties(hasvk PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(hasvk PRIVATE ../../bench)
target_link_libraries(hasvk PRIVATE peer_compilers lathe_sim_whole lathe_common)
target_link_options(hasvk PRIVATE LINKER:--wrap=lathe_compile,--wrap=lathe_simulator_draw)
