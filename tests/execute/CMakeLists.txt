foreach(suite IN ITEMS integers floats subgroups memory control programs pressure)
    lathe_python_test(execute_${suite} run.py ${suite})
endforeach()
