lathe_python_test(stage_sequences sequences.py)
lathe_python_test(stage_helpers helpers.py)
