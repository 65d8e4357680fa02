cmake_minimum_required(VERSION 3.25)
project(lathe VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off)

file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS src/base/*.c src/ir/*.c src/spirv/*.c
     src/opt/*.c src/isa/*.c src/codegen/*.c src/amd/*.c src/driver/*.c)
add_library(lathe ${compiler_sources})
target_include_directories(lathe PUBLIC include PRIVATE src)
target_link_libraries(lathe PRIVATE m)
