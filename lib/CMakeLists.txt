# The core knows nothing of GNU Radio. The library adds the blocks, and exports the public API alone.
add_library(sparsefusion-core OBJECT)
add_library(gnuradio-sparsefusion SHARED)
add_library(gnuradio::gnuradio-sparsefusion ALIAS gnuradio-sparsefusion)

# Each instruction set costs a compilation of every kernel, so only those that differ for them are
# kept. Complex numbers need two lanes, so the last resort is the emulated 128-bit vector.
set(highway_targets HWY_BROKEN_EMU128=0)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND highway_targets "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_EMU128))")
else()
    # Every 64-bit Arm has NEON, so there is nothing to choose at run time. Tiles are arrays of
    # vectors, which vectors of unknown size (SVE, RVV) cannot form.
    list(APPEND highway_targets HWY_COMPILE_ONLY_STATIC
         "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
foreach(source ${sources})
    string(REGEX REPLACE "/.*" "" layer ${source})
    if(layer STREQUAL blocks)
        target_sources(gnuradio-sparsefusion PRIVATE ${source})
    else()
        target_sources(sparsefusion-core PRIVATE ${source})
    endif()
    # Highway includes each kernel's file once per instruction set, so those stay on their own.
    if(layer STREQUAL kernels)
        set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS "${highway_targets}")
    elseif(NOT FILE_BY_FILE OR NOT source MATCHES "${FILE_BY_FILE}")
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
    endif()
endforeach()

target_include_directories(sparsefusion-core PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(sparsefusion-core PUBLIC
    Eigen3::Eigen Volk::volk fftw3f::fftw3f hwy::hwy nlohmann_json::nlohmann_json Threads::Threads)

target_include_directories(gnuradio-sparsefusion
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-sparsefusion
    PUBLIC gnuradio::gnuradio-runtime Eigen3::Eigen
    PRIVATE $<BUILD_INTERFACE:sparsefusion-core>)
target_link_options(gnuradio-sparsefusion PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(gnuradio-sparsefusion PUBLIC cxx_std_17)
set_target_properties(gnuradio-sparsefusion PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(sparsefusion-core gnuradio-sparsefusion PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    UNITY_BUILD_MODE GROUP)

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-sparsefusion)
write_basic_package_version_file(gnuradio-sparsefusionConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS gnuradio-sparsefusion EXPORT gnuradio-sparsefusionTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT gnuradio-sparsefusionTargets NAMESPACE gnuradio:: DESTINATION ${config_dir})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/gnuradio-sparsefusionConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/gnuradio-sparsefusionConfigVersion.cmake
        DESTINATION ${config_dir})
