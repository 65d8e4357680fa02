# What `cmake --install` and the .deb hold. No path in them is absolute, so they work anywhere.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lathe)

function(lathe_install_library library description)
    install(TARGETS ${library}_shared ${library}_static EXPORT lathe
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(lathe.pc.in ${library}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# The notices of a library whose code is linked into ours.
function(lathe_install_notices)
    foreach(package IN LISTS ARGN)
        if(EXISTS /usr/share/doc/${package}/copyright)
            file(REAL_PATH /usr/share/doc/${package}/copyright notice)
            install(FILES ${notice} TYPE DOC RENAME copyright.${package})
        endif()
    endforeach()
endfunction()

lathe_install_library(lathe "${PROJECT_DESCRIPTION}")
lathe_install_notices(libxxhash-dev)
install(DIRECTORY ../include/lathe TYPE INCLUDE)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
install(FILES ../README.md ../CHANGELOG.md TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS)

if(LATHE_SIMULATOR)
    lathe_install_library(lathe_sim "Runs AMD and Intel GPU code on the CPU")
    lathe_install_notices(libyaml-dev libmsgpack-dev)
endif()

if(LATHE_PROGRAM)
    # The program looks for its module in its own folder, so bin/ gets a link.
    install(TARGETS lathe_program EXPORT lathe DESTINATION lib/lathe)
    install(TARGETS lathe-shaderc DESTINATION lib/lathe)
    file(RELATIVE_PATH program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/lib/lathe/lathe)
    file(CREATE_LINK ${program} ${CMAKE_CURRENT_BINARY_DIR}/lathe SYMBOLIC)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lathe TYPE BIN)
    install(FILES ../cmake/lathe-shaders.cmake DESTINATION ${package_folder})
    lathe_install_notices(libshaderc-dev glslang-dev spirv-tools libjansson-dev)

    add_custom_command(OUTPUT lathe.1 DEPENDS lathe_program
                       COMMAND lathe_program help man >lathe.1)
    add_custom_target(lathe_manual ALL DEPENDS lathe.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lathe.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

    set(data ${CMAKE_INSTALL_DATADIR})
    install(FILES completion.bash DESTINATION ${data}/bash-completion/completions RENAME lathe)
    install(FILES completion.fish DESTINATION ${data}/fish/vendor_completions.d RENAME lathe.fish)
    install(FILES completion.zsh DESTINATION ${data}/zsh/vendor-completions RENAME _lathe)
endif()

install(EXPORT lathe NAMESPACE lathe:: FILE lathe-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lathe-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES lathe-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/lathe-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Lathe project")
    set(CPACK_PACKAGE_DESCRIPTION "An optimising GPU shader compiler with no LLVM: the lathe program,
and the libraries and headers of the compiler and of its simulator.")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libpng16-16) # loaded when a PNG file is met
    include(CPack)
endif()
