cmake_minimum_required(VERSION 3.25)
project(gr-sparsefusion VERSION 0.1.0 LANGUAGES C CXX)

option(ENABLE_PYTHON "Build the Python module, the command and the Companion blocks" ON)
option(ENABLE_SANITIZERS "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(CTest)
include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(lib)
if(ENABLE_PYTHON)
    add_subdirectory(python)
endif()
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
