# Finds the tools that tests share, then adds every folder that has a CMakeLists.txt.

# Debian's numpy and z3 belong to the system's Python, whichever comes first on the PATH.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
find_program(FILECHECK FileCheck-22 REQUIRED)
find_program(LLVM_MC llvm-mc-22 REQUIRED)
find_program(LLVM_OBJDUMP llvm-objdump-22 REQUIRED)
find_program(LLVM_OBJCOPY llvm-objcopy-22 REQUIRED)
find_program(CLANG clang-22 REQUIRED)
find_program(LLD ld.lld-22 REQUIRED)
find_program(IGA iga64 REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)
find_program(SPIRV_AS spirv-as REQUIRED)
set(LATHE ${PROJECT_BINARY_DIR}/lathe)

# lathe_test_program(NAME SOURCES file... [LIBRARIES library...]): a program that sees src/.
# It takes at most one of lathe_whole and lathe_sim_whole, which are already optimised.
function(lathe_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} lathe_common m)
endfunction()

# lathe_unit_test(NAME SOURCES file... [LIBRARIES library...]): the same, with cmocka, as a test.
function(lathe_unit_test name)
    lathe_test_program(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE cmocka)
    add_test(NAME ${name} COMMAND ${name})
endfunction()

# lathe_python_test(NAME SCRIPT [argument...]): the script can import the modules of tests/, and
# finds the program in $LATHE.
function(lathe_python_test name script)
    add_test(NAME ${name} COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES
                         ENVIRONMENT "LATHE=${LATHE};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endfunction()

# lathe_long_tests(SECONDS NAME...): they start first, so that no core is idle at the end.
function(lathe_long_tests seconds)
    set_tests_properties(${ARGN} PROPERTIES COST ${seconds})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
