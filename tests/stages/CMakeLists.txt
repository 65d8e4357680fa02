lathe_python_test(stage_sequences sequences.py)
