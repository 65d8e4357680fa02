lathe_unit_test(post_ra_rewrites SOURCES rewrites.c cases.c ../sim/harness.c ../sim/tools.c
                LIBRARIES lathe_whole lathe_sim_static)
target_include_directories(post_ra_rewrites PRIVATE ..)
target_compile_definitions(post_ra_rewrites PRIVATE NAME="rewrites" LLD="${LLD}"
                           LLVM_MC="${LLVM_MC}" LLVM_OBJCOPY="${LLVM_OBJCOPY}")
lathe_python_test(post_ra_sources sources.py)
