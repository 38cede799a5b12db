cmake_minimum_required(VERSION 3.22)
project(gr-sparsefusion VERSION 0.2.0 LANGUAGES C CXX)

option(ENABLE_PYTHON "Build the Python module, the command and the Companion blocks" ON)
option(ENABLE_SANITIZERS "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FEW_UNITS "In a unity build, join the core into two files and the tests into one, for clang-tidy" OFF)
set(FILE_BY_FILE "" CACHE STRING "In a unity build, the paths in lib/ that are compiled singly: a regular expression")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(CTest)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
if(SKBUILD) # pip is building
    include(cmake/wheel.cmake)
    return()
endif()
include(cmake/prefix.cmake)

# An install starts by removing the one before it, so that an upgrade leaves nothing stale.
install(CODE "include([[${PROJECT_BINARY_DIR}/before_install.cmake]])")

if(ENABLE_PYTHON) # first, since the bindings are the longest compilation
    add_subdirectory(python)
    install(DIRECTORY grc/ DESTINATION ${blocks_dir})
endif()
add_subdirectory(lib)
add_subdirectory(lib/blocks)
if(BUILD_TESTING)
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()

install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/examples/sparsefusion
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(CODE "include([[${PROJECT_BINARY_DIR}/after_install.cmake]])")

add_custom_target(uninstall ${CMAKE_COMMAND} -P ${CMAKE_INSTALL_PREFIX}/${uninstaller} VERBATIM)

# The launcher's notes of what is built.
set_property(DIRECTORY PROPERTY ADDITIONAL_CLEAN_FILES stamps/built-all stamps/built-_native)
