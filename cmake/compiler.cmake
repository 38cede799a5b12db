set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0) # in a unity build, one file per folder
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -fno-math-errno)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Complex products are otherwise a library call, for the sake of infinite operands.
    add_compile_options(-fcx-fortran-rules -fno-semantic-interposition)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
        add_compile_options(-Wno-maybe-uninitialized -Wno-psabi) # false alarms in Eigen's headers
    endif()
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
        add_compile_options(-Wno-psabi) # notes on how GCC 9 passed arguments
    endif()
endif()

if(ENABLE_SANITIZERS)
    set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1") # optimizing instrumented Eigen takes many minutes
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()
