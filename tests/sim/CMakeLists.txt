find_program(LLVM_MCA llvm-mca-22 REQUIRED)

foreach(name clang_kernels semantics alarms objects cycles images drawing drawing_alarms)
    lathe_unit_test(sim_${name} SOURCES ${name}.c harness.c stages.c tools.c
                    LIBRARIES lathe_sim_whole ${CMAKE_DL_LIBS})
    target_compile_definitions(sim_${name} PRIVATE NAME="${name}" CLANG="${CLANG}" LLD="${LLD}"
                               LLVM_MC="${LLVM_MC}" LLVM_MCA="${LLVM_MCA}"
                               KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
endforeach()

find_program(OCLOC ocloc REQUIRED)
lathe_unit_test(sim_intel SOURCES intel_kernels.c intel_code.c iga.c harness.c tools.c
                LIBRARIES lathe_sim_whole ${CMAKE_DL_LIBS})
target_compile_definitions(sim_intel PRIVATE NAME="intel" CLANG="${CLANG}" LLD="${LLD}"
                           LLVM_MC="${LLVM_MC}" IGA="${IGA}" OCLOC="${OCLOC}"
                           KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
lathe_test_program(intel_verify SOURCES intel_verify.c intel_code.c tools.c
                   LIBRARIES lathe_sim_whole cmocka)
lathe_unit_test(sim_intel_images SOURCES intel_images.c tools.c LIBRARIES lathe_sim_static)
target_compile_definitions(sim_intel_images PRIVATE OCLOC="${OCLOC}")

lathe_unit_test(sim_haswell SOURCES haswell.c tools.c LIBRARIES lathe_sim_whole)

foreach(shader IN ITEMS wall.vert wall.frag)
    add_custom_command(OUTPUT ${shader}.spv DEPENDS kernels/${shader}
                       COMMAND ${GLSLANG} --quiet -V -o ${shader}.spv
                               ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${shader})
endforeach()
lathe_unit_test(sim_intel_draws SOURCES intel_draws.c tools.c wall.vert.spv wall.frag.spv
                LIBRARIES lathe_static lathe_sim_static)

lathe_long_tests(15 sim_clang_kernels sim_intel)
