lathe_unit_test(ir_text SOURCES text.c LIBRARIES lathe)
target_compile_definitions(ir_text PRIVATE SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/everything.ir")
