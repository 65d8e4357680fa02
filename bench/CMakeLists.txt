# Built on request, since only the benchmark and the conformance run need Vulkan.
add_library(peer_device OBJECT EXCLUDE_FROM_ALL peer/driver.c peer/graphics.c peer/launch.c
            peer/memory.c peer/module.c peer/support.c)
target_link_libraries(peer_device PUBLIC lathe_cli vulkan)

# Mesa's compilers, with a stand-in for the kernel's Intel driver.
add_library(peer_compilers OBJECT EXCLUDE_FROM_ALL peer/i915.c peer/subject.c)
target_link_libraries(peer_compilers PUBLIC lathe_cli vulkan)
target_include_directories(peer_compilers SYSTEM PRIVATE /usr/include/libdrm)
target_link_options(peer_compilers INTERFACE
                    LINKER:--export-dynamic-symbol=drm*,--export-dynamic-symbol=ioctl)

add_executable(peer EXCLUDE_FROM_ALL peer/main.c peer/measure.c peer/partner.c)
set_target_properties(peer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(peer PRIVATE peer_device peer_compilers)

# The simulator for Python's ctypes, which launches ACO's code.
lathe_sources(simulator_sources base isa sim)
add_library(simulator MODULE EXCLUDE_FROM_ALL ${simulator_sources})
set_target_properties(simulator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(simulator PRIVATE ../include ../src)
target_link_libraries(simulator PRIVATE msgpackc ${YAML_ARCHIVE} m)
add_dependencies(peer simulator)
