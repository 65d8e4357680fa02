include(${CMAKE_CURRENT_LIST_DIR}/lathe-targets.cmake)
if(TARGET lathe::program)
    include(${CMAKE_CURRENT_LIST_DIR}/lathe-shaders.cmake)
endif()
