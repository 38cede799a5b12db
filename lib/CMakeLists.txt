# The core: all but the blocks. It knows nothing of GNU Radio.
add_library(sparsefusion-core OBJECT)
set_target_properties(sparsefusion-core PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD_MODE GROUP)

add_library(sparsefusion-dependencies INTERFACE)
target_include_directories(sparsefusion-dependencies INTERFACE ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(sparsefusion-dependencies INTERFACE Boost::headers Eigen3::Eigen Volk::volk
    ${fftw3f_threads} PkgConfig::fftw3f hwy::hwy nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(sparsefusion-core PUBLIC sparsefusion-dependencies)

add_library(sparsefusion-archive STATIC EXCLUDE_FROM_ALL) # for the wheel
target_link_libraries(sparsefusion-archive PUBLIC sparsefusion-core)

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
list(FILTER sources EXCLUDE REGEX ^blocks/)
target_sources(sparsefusion-core PRIVATE ${sources})
foreach(source ${sources})
    # GCC's time grows faster than a file does, so the largest layer is taken in parts.
    string(REGEX MATCH "^separation/(convolutive|estimation|tracking)|^[^/]*" layer ${source})
    string(REPLACE / _ layer ${layer})
    if(FEW_UNITS AND NOT layer STREQUAL kernels)
        string(REGEX REPLACE "^(separation.*|jd|linalg)$" separation layer ${layer})
        if(NOT layer STREQUAL separation)
            set(layer others)
        endif()
    endif()
    # Highway includes each kernel's file once per instruction set, so those stay on their own.
    if(layer STREQUAL kernels)
        set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS "${highway_targets}")
    elseif(NOT FILE_BY_FILE OR NOT source MATCHES "${FILE_BY_FILE}")
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
    endif()
endforeach()
