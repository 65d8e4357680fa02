foreach(command IN ITEMS usage compile run draw files intel source inspect diff report manual)
    lathe_python_test(cli_${command} test_${command}.py)
endforeach()

add_test(NAME demo COMMAND ${PROJECT_SOURCE_DIR}/examples/demo)
set_tests_properties(demo PROPERTIES ENVIRONMENT LATHE=${LATHE}
                     PASS_REGULAR_EXPRESSION "@@@@.*executed_instructions")
