foreach(suite IN ITEMS images fragments vertices)
    lathe_python_test(draw_${suite} run.py ${suite})
endforeach()
