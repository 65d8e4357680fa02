lathe_unit_test(codegen_allocation SOURCES allocation.c ../sim/tools.c LIBRARIES lathe)
target_include_directories(codegen_allocation PRIVATE ..)
lathe_python_test(codegen_kernels kernels.py)
