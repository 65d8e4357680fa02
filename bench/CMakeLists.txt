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

# Python's ctypes launches ACO's code on it.
add_dependencies(peer lathe_sim_shared)

# For the lints alone: cmake/profile.cmake builds it.
add_library(train_source OBJECT EXCLUDE_FROM_ALL train.c)
target_link_libraries(train_source PRIVATE lathe::compiler)
