add_library(gnuradio-sparsefusion SHARED)
add_library(gnuradio::gnuradio-sparsefusion ALIAS gnuradio-sparsefusion)

foreach(layer kernels jd separation sparse events blocks)
    file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cc)
    target_sources(gnuradio-sparsefusion PRIVATE ${sources})
    # Highway includes each kernel's file once per instruction set, so those stay on their own.
    if(layer STREQUAL kernels)
        # Tiles are arrays of vectors, which vectors of unknown size (SVE, RVV) cannot form.
        # Complex numbers need two lanes, so the last resort is the emulated 128-bit vector.
        set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS
            "HWY_BROKEN_EMU128=0;HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
    else()
        set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
    endif()
endforeach()

target_include_directories(gnuradio-sparsefusion
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-sparsefusion
    PUBLIC gnuradio::gnuradio-runtime Eigen3::Eigen
    PRIVATE gnuradio::gnuradio-fft gnuradio::gnuradio-filter Volk::volk hwy::hwy
            nlohmann_json::nlohmann_json Threads::Threads)
target_compile_features(gnuradio-sparsefusion PUBLIC cxx_std_17)
set_target_properties(gnuradio-sparsefusion PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    UNITY_BUILD_MODE GROUP)
