# Has GCC optimise the compiler by a profile, which it takes while a counting copy of the compiler
# works through bench/shaders. That is worth about a tenth of the time, and changes no output.
block()
    # The compiler gets its own copy of what it shares, as the simulator's profile is another.
    get_target_property(shared lathe_common SOURCES)
    target_sources(lathe PRIVATE ${shared})
    get_target_property(sources lathe SOURCES)

    add_executable(train EXCLUDE_FROM_ALL bench/train.c ${sources})
    set_target_properties(train PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF
                          EXPORT_COMPILE_COMMANDS OFF)
    target_include_directories(train PRIVATE $<TARGET_PROPERTY:lathe,INCLUDE_DIRECTORIES>)
    target_link_libraries(train PRIVATE m)

    # By default GCC tells static functions apart by the path of their object.
    foreach(target IN ITEMS train lathe)
        target_compile_options(${target} PRIVATE --param=profile-func-internal-id=1)
    endforeach()
    set(counts ${PROJECT_BINARY_DIR}/profile)
    set(objects ${PROJECT_BINARY_DIR}/CMakeFiles)
    target_compile_options(train PRIVATE -fPIC -fprofile-generate=${counts}
                           -fprofile-prefix-path=${objects}/train.dir)
    target_link_options(train PRIVATE -fprofile-generate)
    add_custom_command(OUTPUT ${counts}/taken.h DEPENDS train ${OWN_MODULES} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E rm -rf ${counts}
                       COMMAND train ${OWN_MODULES}
                       COMMAND ${CMAKE_COMMAND} -E touch ${counts}/taken.h)
    add_custom_target(profile DEPENDS ${counts}/taken.h)
    add_dependencies(profile own_modules)

    # Including the empty header makes each object depend on the profile.
    add_dependencies(lathe profile)
    target_compile_options(lathe PRIVATE -fprofile-use=${counts} -fprofile-partial-training
                           -fprofile-prefix-path=${objects}/lathe.dir -include${counts}/taken.h)
endblock()
