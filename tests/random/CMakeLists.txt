add_library(random_programs OBJECT access.c emit.c expand.c forms.c generate.c inputs.c module.c
            reduce.c reference.c trial.c values.c)
target_link_libraries(random_programs PUBLIC lathe_cli lathe_whole)
# Rows of tables leave their last fields at zero.
target_compile_options(random_programs PUBLIC -Wno-missing-field-initializers)

lathe_test_program(hunt SOURCES hunt.c ${PROJECT_SOURCE_DIR}/src/cli/device.c
                   LIBRARIES random_programs)
target_compile_definitions(hunt PRIVATE ON_LAVAPIPE=false)
add_test(NAME random_programs COMMAND hunt --count 500)

# The same with the peer's device, for `make conformance`.
add_executable(hunt-lavapipe EXCLUDE_FROM_ALL hunt.c)
target_link_libraries(hunt-lavapipe PRIVATE random_programs peer_device)
target_compile_definitions(hunt-lavapipe PRIVATE ON_LAVAPIPE=true)
set_target_properties(hunt hunt-lavapipe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Reduced programs that once failed.
file(GLOB texts CONFIGURE_DEPENDS found/*.spvasm)
foreach(text IN LISTS texts)
    cmake_path(GET text STEM name)
    add_custom_command(OUTPUT ${name}.spv DEPENDS ${text}
                       COMMAND ${SPIRV_AS} --target-env vulkan1.2 -o ${name}.spv ${text})
    list(APPEND modules ${name}.spv)
endforeach()
add_custom_target(found_modules ALL DEPENDS ${modules})
add_test(NAME random_found COMMAND hunt --count 24 ${modules})

lathe_long_tests(5 random_programs)
