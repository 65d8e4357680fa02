# Sets OWN_MODULES to bench/shaders as SPIR-V, which the target own_modules makes: each shader as
# glslang leaves it, and optimised, as other producers do.
find_program(GLSLANG glslangValidator REQUIRED)
find_program(SPIRV_OPT spirv-opt REQUIRED)
file(GLOB shaders CONFIGURE_DEPENDS bench/shaders/*.comp bench/shaders/*.vert* bench/shaders/*.frag*)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/own-modules)
foreach(shader IN LISTS shaders)
    cmake_path(GET shader FILENAME name)
    set(stem ${PROJECT_BINARY_DIR}/own-modules/${name})
    add_custom_command(OUTPUT ${stem}.spv ${stem}.optimised.spv DEPENDS ${shader} VERBATIM
                       COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -e main -o ${stem}.spv
                               ${shader}
                       COMMAND ${SPIRV_OPT} -O -o ${stem}.optimised.spv ${stem}.spv)
    list(APPEND OWN_MODULES ${stem}.spv ${stem}.optimised.spv)
endforeach()
add_custom_target(own_modules DEPENDS ${OWN_MODULES})
