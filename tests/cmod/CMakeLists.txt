lathe_unit_test(cmod_rewrites SOURCES rewrites.c cases.c ../sim/iga.c ../sim/tools.c
                LIBRARIES lathe_whole lathe_sim_static)
target_include_directories(cmod_rewrites PRIVATE ..)
target_compile_definitions(cmod_rewrites PRIVATE NAME="rewrites" IGA="${IGA}")
lathe_python_test(cmod_sources sources.py)
