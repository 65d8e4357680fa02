# Writes build_id.inc: a hash of the compiler's sources, for the cache key. The version alone would
# let two commits share their cached code.

if(CMAKE_SCRIPT_MODE_FILE)
    file(STRINGS ${LIST} files ENCODING UTF-8)
    foreach(file IN LISTS files)
        file(SHA256 ${file} hash)
        string(APPEND hashes ${hash})
    endforeach()
    string(SHA256 hash ${hashes})
    file(WRITE ${OUTPUT} "\"${hash}\"\n")
    return()
endif()

block()
    set(generated ${PROJECT_BINARY_DIR}/generated)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS src/*.c src/*.h src/*.def include/lathe/lathe.h)
    list(FILTER files EXCLUDE REGEX "/src/(cli|sim)/([a-z]+/)?[^/]+$")
    list(JOIN files "\n" lines)
    file(WRITE ${generated}/sources.txt "${lines}\n")
    add_custom_command(OUTPUT ${generated}/build_id.inc DEPENDS ${files} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DLIST=${generated}/sources.txt
                               -DOUTPUT=${generated}/build_id.inc -P ${CMAKE_CURRENT_LIST_FILE})
    target_sources(lathe PRIVATE ${generated}/build_id.inc)
endblock()
