cmake_minimum_required(VERSION 3.25)
file(READ include/lathe/lathe.h header)
string(REGEX MATCH "LATHE_VERSION \"([0-9.]+)\"\n#define LATHE_ABI_VERSION ([0-9]+)" _ "${header}")
set(LATHE_ABI_VERSION ${CMAKE_MATCH_2})
project(lathe VERSION ${CMAKE_MATCH_1} LANGUAGES C
        DESCRIPTION "Compiles Vulkan SPIR-V to native AMD and Intel GPU code")

option(LATHE_LTO "Optimise at link time" ON)
include(CMakeDependentOption)
cmake_dependent_option(LATHE_PROFILE "Optimise by a profile of the compiler" ${PROJECT_IS_TOP_LEVEL}
                       "LATHE_LTO;CMAKE_C_COMPILER_ID STREQUAL GNU;NOT CMAKE_CROSSCOMPILING" OFF)
set(LATHE_SANITIZE OFF CACHE STRING "ON for the address and undefined-behaviour sanitizers, or thread")
option(LATHE_FUZZ "With Clang and LATHE_SANITIZE: build the fuzz targets with libFuzzer" OFF)
option(LATHE_SIMULATOR "Build the simulator" ON)
option(LATHE_PROGRAM "Build the lathe program, which needs the simulator" ${LATHE_SIMULATOR})
option(LATHE_TESTS "Build the tests, which need the program" ${PROJECT_IS_TOP_LEVEL})
option(LATHE_INSTALL "Have `cmake --install` and CPack take Lathe" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ${LATHE_LTO})

# Contraction would make folded constants and simulated results depend on the host.
add_compile_options(-ffp-contract=off -fno-semantic-interposition)
if(PROJECT_IS_TOP_LEVEL)
    add_compile_options(-Wall -Wextra -Werror)
endif()
if(LATHE_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    if(LATHE_SANITIZE STREQUAL "thread")
        set(sanitizers -fsanitize=thread)
    endif()
    add_compile_options(${sanitizers} -g1 -O1 -fno-omit-frame-pointer)
    add_link_options(${sanitizers})
endif()
if(LATHE_FUZZ)
    # Unlike GCC, Clang lacks this macro, and objects to the end of an empty list: NULL plus 0.
    add_compile_options(-fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__
                        -fno-sanitize=pointer-overflow -Wno-error)
endif()

# Sets `variable` to the C files under the given folders of src/.
function(lathe_sources variable)
    list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
    set(${variable} ${files} PARENT_SCOPE)
endfunction()

function(lathe_library name)
    lathe_sources(sources ${ARGN})
    add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
    target_include_directories(${name} PUBLIC include PRIVATE src)
endfunction()

# What the compiler and the simulator share. Neither links the other.
lathe_library(lathe_common base isa)
target_link_libraries(lathe_common PRIVATE m)

lathe_library(lathe ir spirv opt codegen amd intel driver)
target_link_libraries(lathe PRIVATE lathe_common)
include(src/spirv/names.cmake)
include(cmake/build-id.cmake)
if(LATHE_PROFILE)
    include(cmake/own-shaders.cmake)
    include(cmake/profile.cmake)
endif()

include(cmake/public-libraries.cmake)
lathe_public_library(compiler lathe)

if(LATHE_SIMULATOR)
    # Archives, because each shared library would add to the start-up of every compile.
    find_library(YAML_ARCHIVE libyaml.a REQUIRED)
    find_library(MSGPACK_ARCHIVE NAMES libmsgpackc.a libmsgpack-c.a REQUIRED)
    lathe_library(lathe_sim sim)
    target_link_libraries(lathe_sim PRIVATE lathe_common ${MSGPACK_ARCHIVE} ${YAML_ARCHIVE})
    lathe_public_library(simulator lathe_sim)
endif()

if(LATHE_PROGRAM)
    add_library(lathe-shaderc MODULE src/cli/shaderc_module.c)
    set_target_properties(lathe-shaderc PROPERTIES PREFIX "")
    target_include_directories(lathe-shaderc PRIVATE src)
    target_link_options(lathe-shaderc PRIVATE LINKER:--no-undefined,--exclude-libs,ALL)
    target_link_libraries(lathe-shaderc PRIVATE shaderc_combined glslang SPIRV MachineIndependent
                          GenericCodeGen OGLCompiler OSDependent SPIRV-Tools-opt SPIRV-Tools
                          stdc++ m)

    # All of the program but its device, which the peer replaces.
    lathe_sources(cli_sources cli)
    list(FILTER cli_sources EXCLUDE REGEX "/(shaderc_module|main|device)\\.c$")
    find_package(Threads REQUIRED)
    find_library(JANSSON_ARCHIVE libjansson.a REQUIRED)
    add_library(lathe_cli STATIC ${cli_sources})
    if(NOT LATHE_FUZZ) # Clang leaves the sanitizers' names undefined in a module
        add_dependencies(lathe_cli lathe-shaderc)
    endif()
    target_compile_definitions(lathe_cli PUBLIC _GNU_SOURCE)
    target_include_directories(lathe_cli PUBLIC src)
    target_link_libraries(lathe_cli PUBLIC lathe_static lathe_sim_static ${JANSSON_ARCHIVE}
                          Threads::Threads)
    include(src/cli/report/embed.cmake)

    add_executable(lathe_program src/cli/main.c src/cli/device.c)
    set_target_properties(lathe_program PROPERTIES OUTPUT_NAME lathe EXPORT_NAME program)
    target_link_libraries(lathe_program PRIVATE lathe_cli)
    target_link_options(lathe_program PRIVATE LINKER:--gc-sections)
    add_executable(lathe::program ALIAS lathe_program)
    include(cmake/lathe-shaders.cmake)
endif()

if(LATHE_INSTALL)
    add_subdirectory(packaging)
endif()

if(PROJECT_IS_TOP_LEVEL AND LATHE_PROGRAM)
    add_subdirectory(bench)
endif()

if(LATHE_TESTS AND LATHE_PROGRAM)
    enable_testing()
    add_subdirectory(tests)
endif()
