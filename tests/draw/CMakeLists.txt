foreach(suite IN ITEMS images fragments vertices)
    lathe_python_test(draw_${suite} run.py ${suite})
endforeach()
file(GLOB scripts CONFIGURE_DEPENDS *.vk_shader_test)
foreach(target IN ITEMS gfx1100 tgl)
    add_test(NAME draw_scripts_${target} COMMAND ${LATHE} run -t ${target} --validate ${scripts})
endforeach()

lathe_long_tests(10 draw_images)
