lathe_unit_test(isa_amd SOURCES amd.c ../sim/tools.c LIBRARIES lathe_sim_whole)
target_include_directories(isa_amd PRIVATE ..)
target_compile_definitions(isa_amd PRIVATE LLVM_MC="${LLVM_MC}")

lathe_unit_test(isa_intel SOURCES intel.c haswell_random.c ../sim/iga.c ../sim/tools.c
                LIBRARIES lathe_sim_whole)
target_include_directories(isa_intel PRIVATE ..)
target_compile_definitions(isa_intel PRIVATE IGA="${IGA}" NAME="intel")

lathe_test_program(haswell_listing SOURCES haswell_listing.c haswell_random.c ../sim/tools.c
                   LIBRARIES lathe_sim_whole cmocka)
target_include_directories(haswell_listing PRIVATE ..)

lathe_long_tests(10 isa_amd)
