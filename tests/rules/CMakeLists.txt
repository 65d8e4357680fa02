file(GLOB cases CONFIGURE_DEPENDS *.rules)
lathe_test_program(check_rules SOURCES check.c expression.c mutate.c run.c trial.c wrong_rules.c
                   LIBRARIES lathe_whole)
lathe_unit_test(rules_evaluator SOURCES evaluator.c run.c LIBRARIES lathe_whole)
add_test(NAME rules_text COMMAND check_rules text ${cases})
add_test(NAME rules_machine COMMAND check_rules machine ${cases})
lathe_python_test(rules_proofs prove.py $<TARGET_FILE:check_rules> ${cases})

# The checks must catch a wrong rule by a difference in value.
set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/wrong.cases)
foreach(rule unordered-median any-count-mask any-float-minimum)
    add_test(NAME rules_catch_${rule} COMMAND check_rules machine --wrong ${rule} ${seeds})
    set_tests_properties(rules_catch_${rule} PROPERTIES PASS_REGULAR_EXPRESSION " became ")
endforeach()
lathe_python_test(rules_refute prove.py $<TARGET_FILE:check_rules> --wrong any-count-mask ${seeds})
set_tests_properties(rules_refute PROPERTIES PASS_REGULAR_EXPRESSION "refuted by")

if(TARGET lathe_program)
    file(GLOB traps CONFIGURE_DEPENDS traps/*.vk_shader_test)
    add_test(NAME rules_traps COMMAND ${LATHE} run -t gfx1100 --validate ${traps})
    add_test(NAME rules_clamp WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND sh -c
             "'${LATHE}' compile -t gfx1100 --emit asm -o - clamp.comp | '${FILECHECK}' clamp.comp")
endif()

lathe_long_tests(10 rules_machine rules_proofs)
