set(example ${PROJECT_SOURCE_DIR}/examples/embed)
add_custom_command(OUTPUT scale.spv DEPENDS ${example}/scale.comp
                   COMMAND ${GLSLANG} --quiet -V -o scale.spv ${example}/scale.comp)
add_custom_target(library_module ALL DEPENDS scale.spv)

add_executable(embed ${example}/embed.c)
target_link_libraries(embed PRIVATE lathe_shared lathe_sim_shared)
add_test(NAME embed COMMAND sh -c "$<TARGET_FILE:embed> <scale.spv")
set_tests_properties(embed PROPERTIES
                     PASS_REGULAR_EXPRESSION "^[0-9]+ instructions made 148.5 of 99\n$")

lathe_unit_test(library_api SOURCES api.c LIBRARIES lathe_shared Threads::Threads)
