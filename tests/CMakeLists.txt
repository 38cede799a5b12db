# One program per folder. Each links the core itself, since the library hides its parts.
file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cpp cpp/*)
add_custom_target(test_programs)
if(FEW_UNITS)
    set(layers all)
endif()
foreach(layer ${layers})
    string(REGEX REPLACE "^all$" "*" folder ${layer})
    file(GLOB sources CONFIGURE_DEPENDS cpp/${folder}/*.cc)
    if(sources)
        add_executable(test_${layer} ${sources} $<TARGET_OBJECTS:test_main>)
        target_link_libraries(test_${layer} PRIVATE test_settings sparsefusion-core)
        add_test(NAME ${layer} COMMAND test_${layer})
        add_dependencies(test_programs test_${layer})
    endif()
endforeach()

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE cpp)
target_compile_definitions(test_settings INTERFACE
    BOOST_TEST_DYN_LINK FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_compile_options(test_settings INTERFACE -O0) # they run for seconds
target_link_libraries(test_settings INTERFACE Boost::unit_test_framework hwy::hwy)

add_library(test_main OBJECT cpp/main.cc)
target_link_libraries(test_main PRIVATE test_settings)

# Programs that are built elsewhere, listed so that clang-tidy finds how to compile them.
add_library(linted OBJECT EXCLUDE_FROM_ALL fuzz/model_reader.cc ../examples/cpp/separate_tones.cc)
target_link_libraries(linted PRIVATE gnuradio-sparsefusion)

if(ENABLE_PYTHON)
    add_test(NAME python COMMAND ${SPARSEFUSION_PYTHON} -m pytest -q
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_property(TEST python PROPERTY ENVIRONMENT_MODIFICATION
        PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/test-packages
        PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python
        GRC_BLOCKS_PATH=path_list_prepend:${PROJECT_SOURCE_DIR}/grc)
endif()
