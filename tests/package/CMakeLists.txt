# A sanitized build is nothing to ship: its libraries need the sanitizers' own.
if(NOT LATHE_SANITIZE)
    lathe_python_test(package_deb test_package.py Deb)
    lathe_python_test(package_git test_package.py Git)
    set_property(TEST package_deb APPEND PROPERTY ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
    lathe_long_tests(25 package_git)
endif()
