# Python loads it, and has no sanitizer's run time.
add_library(translator MODULE translate.c)
set_target_properties(translator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(translator PRIVATE -fno-sanitize=all)
target_link_options(translator PRIVATE -fno-sanitize=all LINKER:--no-undefined,--exclude-libs,ALL)
target_link_libraries(translator PRIVATE glslang glslang-default-resource-limits SPIRV
                      MachineIndependent GenericCodeGen OGLCompiler OSDependent SPIRV-Tools-opt
                      SPIRV-Tools stdc++ m)
