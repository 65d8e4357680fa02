# lathe_public_library(NAME INTERNAL) makes lathe::NAME, which is shared, and lathe::NAME_static from
# an internal library. Each holds all that it needs but libc and libm, and shows only lathe_* names.
# INTERNAL_whole is the same code for the tests, and hides only the names that the optimiser made.
function(lathe_public_library name internal)
    if(NOT LATHE_INSTALL)
        set(on_demand EXCLUDE_FROM_ALL)
    endif()
    get_target_property(archives ${internal} LINK_LIBRARIES)
    list(REMOVE_ITEM archives lathe_common)
    set(parts $<TARGET_OBJECTS:${internal}>)

    # Both libraries are this one object, so the slow optimisation at link time happens once. Its
    # other names are made local, since an archive hides nothing, and any compiler can link it.
    if(LATHE_LTO)
        set(lto -O2 -flto -fPIC -ffunction-sections -ffp-contract=off)
        if(CMAKE_C_COMPILER_ID STREQUAL GNU)
            list(APPEND lto -flto=auto -flinker-output=nolto-rel)
        endif()
    endif()
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${internal}.o)
    set(whole ${CMAKE_CURRENT_BINARY_DIR}/${internal}_whole.o)
    add_custom_command(OUTPUT ${object} ${whole} DEPENDS ${internal} ${parts} lathe_common
                       COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${lto} -o ${whole} ${parts}
                               $<TARGET_FILE:lathe_common> ${archives}
                       COMMAND ${CMAKE_OBJCOPY} --wildcard --localize-symbol=*.* ${whole}
                       COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=lathe_* ${whole}
                               ${object}
                       COMMAND_EXPAND_LISTS VERBATIM)

    add_library(${internal}_shared SHARED ${on_demand} ${object})
    set_target_properties(${internal}_shared PROPERTIES EXPORT_NAME ${name}
                          VERSION ${LATHE_ABI_VERSION}.${PROJECT_VERSION_MINOR}
                          SOVERSION ${LATHE_ABI_VERSION})
    target_link_libraries(${internal}_shared PRIVATE m)
    target_link_options(${internal}_shared PRIVATE LINKER:--gc-sections)
    add_dependencies(${internal}_shared ${internal}_static) # so that only one makes the object
    add_library(lathe::${name} ALIAS ${internal}_shared)

    add_library(${internal}_static STATIC ${on_demand} ${object})
    set_target_properties(${internal}_static PROPERTIES EXPORT_NAME ${name}_static
                          ARCHIVE_OUTPUT_DIRECTORY static)
    target_link_libraries(${internal}_static INTERFACE m)
    add_library(lathe::${name}_static ALIAS ${internal}_static)

    add_library(${internal}_whole INTERFACE)
    target_sources(${internal}_whole INTERFACE ${whole})
    add_dependencies(${internal}_whole ${internal}_static)

    foreach(library IN ITEMS ${internal}_shared ${internal}_static)
        set_target_properties(${library} PROPERTIES OUTPUT_NAME ${internal} LINKER_LANGUAGE C)
        target_include_directories(${library} INTERFACE
                                   $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    endforeach()
endfunction()
