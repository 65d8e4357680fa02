set(example ${PROJECT_SOURCE_DIR}/examples/embed)
add_custom_command(OUTPUT scale.spv DEPENDS ${example}/scale.comp
                   COMMAND ${GLSLANG} --quiet -V -o scale.spv ${example}/scale.comp)
add_custom_target(library_module ALL DEPENDS scale.spv)

add_executable(embed ${example}/embed.c)
target_link_libraries(embed PRIVATE lathe_shared lathe_sim_shared)
add_test(NAME embed COMMAND sh -c "$<TARGET_FILE:embed> <scale.spv")
set_tests_properties(embed PROPERTIES
                     PASS_REGULAR_EXPRESSION "^[0-9]+ instructions made 148.5 of 99\n$")

# For the build and the lints alone. No test runs these two, which need a GPU.
add_library(launchers OBJECT ${example}/hip.c ${example}/level_zero.c)
target_compile_definitions(launchers PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(launchers PRIVATE lathe::compiler)

add_custom_command(OUTPUT named.spv DEPENDS named.comp
                   COMMAND ${GLSLANG} --quiet -V -g -o named.spv
                           ${CMAKE_CURRENT_SOURCE_DIR}/named.comp)
lathe_unit_test(library_services SOURCES services.c named.spv LIBRARIES lathe::compiler)

lathe_unit_test(library_api SOURCES api.c LIBRARIES lathe_shared)

foreach(source IN ITEMS folds.comp ../spirv/everything.comp ../spirv/stages/attributes.vert
                        ../spirv/stages/sampling.frag)
    cmake_path(GET source FILENAME name)
    add_custom_command(OUTPUT ${name}.spv DEPENDS ${source}
                       COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -o ${name}.spv
                               ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    list(APPEND host_inputs ${name}.spv)
endforeach()
add_custom_command(OUTPUT tr_TR/LC_NUMERIC COMMAND localedef -i tr_TR -f ISO-8859-9 ./tr_TR)
lathe_unit_test(library_host SOURCES host.c ${host_inputs} tr_TR/LC_NUMERIC
                LIBRARIES lathe_static lathe_sim_static Threads::Threads)
target_compile_definitions(library_host PRIVATE _GNU_SOURCE)
target_link_options(library_host PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=free)
set_tests_properties(library_host PROPERTIES ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
