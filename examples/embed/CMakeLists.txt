# A project of its own, which takes an installed Lathe, or with -DLATHE_GIT=URL fetches and builds it.
cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES C)

if(LATHE_GIT)
    include(FetchContent)
    FetchContent_Declare(lathe GIT_REPOSITORY ${LATHE_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(lathe)
else()
    find_package(lathe 0.2 REQUIRED)
endif()

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE lathe::compiler_static lathe::simulator_static)

if(TARGET lathe::program)
    lathe_add_shaders(shaders EMIT spv SOURCES scale.comp)
endif()
