foreach(suite IN ITEMS integers floats subgroups memory control programs pressure)
    lathe_python_test(execute_${suite} run.py ${suite})
endforeach()
lathe_python_test(execute_relatives run.py --target all --only geometry_and_matrices-float16)
