# The library adds the blocks to the core, and exports the public API alone.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(gnuradio-sparsefusion SHARED ${sources})
add_library(gnuradio::gnuradio-sparsefusion ALIAS gnuradio-sparsefusion)

if(FILE_BY_FILE)
    list(FILTER sources INCLUDE REGEX "${FILE_BY_FILE}")
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

target_include_directories(gnuradio-sparsefusion
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-sparsefusion
    PUBLIC gnuradio::gnuradio-runtime Eigen3::Eigen
    PRIVATE $<BUILD_INTERFACE:sparsefusion-core>)
target_link_options(gnuradio-sparsefusion PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/lib/exports.map)
target_compile_features(gnuradio-sparsefusion PUBLIC cxx_std_17)
set_target_properties(gnuradio-sparsefusion PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-sparsefusion)
write_basic_package_version_file(gnuradio-sparsefusionConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS gnuradio-sparsefusion EXPORT gnuradio-sparsefusionTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT gnuradio-sparsefusionTargets NAMESPACE gnuradio:: DESTINATION ${config_dir})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/gnuradio-sparsefusionConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/gnuradio-sparsefusionConfigVersion.cmake
        DESTINATION ${config_dir})
