# lathe_add_shaders(NAME SOURCES file... [GPU target] [EMIT elf|bin|asm|spv] [OUTPUT_DIRECTORY folder]
#                   [DEFINES NAME[=VALUE]...] [INCLUDE_DIRECTORIES folder...] [OPTIONS option...])
#
# Adds the target NAME, which compiles each source to FOLDER/FILE.EXTENSION, such as blur.comp.elf,
# whenever it or a file that it includes has changed. Sets NAME_OUTPUTS to those paths. FOLDER is by
# default NAME in the current binary directory.
function(lathe_add_shaders name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "GPU;EMIT;OUTPUT_DIRECTORY"
                          "SOURCES;DEFINES;INCLUDE_DIRECTORIES;OPTIONS")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "lathe_add_shaders does not know '${arg_UNPARSED_ARGUMENTS}'")
    endif()
    if(NOT arg_EMIT)
        set(arg_EMIT elf)
    endif()
    if(NOT arg_SOURCES OR NOT (arg_GPU OR arg_EMIT STREQUAL "spv"))
        message(FATAL_ERROR "lathe_add_shaders needs SOURCES, and a GPU unless it emits spv")
    endif()
    if(NOT arg_OUTPUT_DIRECTORY)
        set(arg_OUTPUT_DIRECTORY ${name})
    endif()
    cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    string(REPLACE asm s extension ${arg_EMIT})

    list(TRANSFORM arg_DEFINES PREPEND -D OUTPUT_VARIABLE options)
    foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
        cmake_path(ABSOLUTE_PATH folder)
        list(APPEND options -I ${folder})
    endforeach()
    if(arg_GPU)
        list(APPEND options -t ${arg_GPU})
    endif()

    set(outputs)
    foreach(source IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source FILENAME file)
        set(output ${arg_OUTPUT_DIRECTORY}/${file}.${extension})
        if(output IN_LIST outputs)
            message(FATAL_ERROR "lathe_add_shaders: two sources would be compiled to ${output}")
        endif()
        add_custom_command(OUTPUT ${output} DEPENDS ${source} lathe::program DEPFILE ${output}.d
                           COMMAND ${CMAKE_COMMAND} -E make_directory ${arg_OUTPUT_DIRECTORY}
                           COMMAND lathe::program compile ${options} ${arg_OPTIONS}
                                   --emit ${arg_EMIT} --depfile ${output}.d -o ${output} ${source}
                           COMMENT "Compiling shader ${file}" VERBATIM)
        list(APPEND outputs ${output})
    endforeach()
    add_custom_target(${name} ALL DEPENDS ${outputs})
    set(${name}_OUTPUTS ${outputs} PARENT_SCOPE)
endfunction()
