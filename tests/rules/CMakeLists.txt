file(GLOB cases CONFIGURE_DEPENDS *.rules)
lathe_test_program(check_rules SOURCES check.c expression.c mutate.c run.c trial.c wrong_rules.c
                   LIBRARIES lathe)
add_test(NAME rules_text COMMAND check_rules text ${cases})
add_test(NAME rules_machine COMMAND check_rules machine ${cases})
