foreach(suite IN ITEMS images fragments vertices)
    lathe_python_test(draw_${suite} run.py ${suite})
endforeach()
foreach(target IN ITEMS gfx1100 tgl)
    add_test(NAME draw_handles_${target} COMMAND ${LATHE} run -t ${target} --validate
             ${CMAKE_CURRENT_SOURCE_DIR}/chosen_handles.vk_shader_test
             ${CMAKE_CURRENT_SOURCE_DIR}/table_samplers.vk_shader_test)
endforeach()

lathe_long_tests(10 draw_images)
