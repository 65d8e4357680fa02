# Built on request, since only the benchmark and the conformance run need Vulkan.
add_executable(peer EXCLUDE_FROM_ALL peer/device.c peer/dispatch.c peer/main.c peer/measure.c
               peer/module.c)
set_target_properties(peer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(peer PRIVATE vulkan jansson)
