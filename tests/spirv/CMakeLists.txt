lathe_test_program(mutate_spirv SOURCES mutate.c LIBRARIES lathe)
lathe_python_test(spirv_shapes run.py shapes)
lathe_python_test(spirv_refusals run.py refusals)
lathe_python_test(spirv_mutations run.py mutations $<TARGET_FILE:mutate_spirv>)
