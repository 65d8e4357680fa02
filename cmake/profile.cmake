# Has GCC optimise the compiler by a profile, which it takes while a counting copy of the compiler
# works through bench/shaders. That is worth about a tenth of the time, and changes no output.

# GCC writes an object's counts beside it, and looks for them there.
if(CMAKE_SCRIPT_MODE_FILE)
    file(GLOB_RECURSE earlier CMakeFiles/train.dir/*.gcda)
    file(REMOVE profile-taken.h ${earlier})
    file(GLOB modules own-modules/*.spv)
    execute_process(COMMAND ./train ${modules} COMMAND_ERROR_IS_FATAL ANY)
    file(COPY CMakeFiles/train.dir/ DESTINATION CMakeFiles/lathe.dir FILES_MATCHING PATTERN *.gcda)
    file(TOUCH profile-taken.h)
    return()
endif()

block()
    # The compiler gets its own copy of what it shares, as the simulator's profile is another.
    get_target_property(shared lathe_common SOURCES)
    target_sources(lathe PRIVATE ${shared})
    get_target_property(sources lathe SOURCES)

    add_executable(train EXCLUDE_FROM_ALL bench/train.c ${sources})
    set_target_properties(train PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    target_include_directories(train PRIVATE $<TARGET_PROPERTY:lathe,INCLUDE_DIRECTORIES>)
    target_link_libraries(train PRIVATE m -fprofile-generate)

    set(taken ${PROJECT_BINARY_DIR}/profile-taken.h)
    add_custom_command(OUTPUT ${taken} DEPENDS train ${OWN_MODULES} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_FILE})
    add_custom_target(profile DEPENDS ${taken})
    add_dependencies(profile own_modules)
    add_dependencies(lathe profile)

    # By default GCC tells static functions apart by the path of their object. Including the empty
    # header makes each object depend on the profile.
    set(by_number --param=profile-func-internal-id=1)
    target_compile_options(train PRIVATE ${by_number} -fPIC -fprofile-generate)
    target_compile_options(lathe PRIVATE ${by_number} -fprofile-use -fprofile-partial-training
                           -include${taken})
    # With a profile GCC clears and copies by `rep` instructions, which are slow to start.
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
        target_compile_options(lathe PRIVATE -mstringop-strategy=libcall)
    endif()
endblock()
