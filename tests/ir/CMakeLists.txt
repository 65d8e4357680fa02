foreach(sample IN ITEMS everything fragment)
    lathe_unit_test(ir_text_${sample} SOURCES text.c LIBRARIES lathe_whole)
    target_compile_definitions(ir_text_${sample}
                               PRIVATE SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/${sample}.ir")
endforeach()
