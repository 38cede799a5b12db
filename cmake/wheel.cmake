# What `pip install .` builds: the core and its bindings in one module, with no GNU Radio.
set(PREBUILT_CORE "" CACHE FILEPATH "An archive of the core from another build of these sources, to link as it is")

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED)
add_subdirectory(lib EXCLUDE_FROM_ALL)

file(GLOB bindings CONFIGURE_DEPENDS python/bindings/*.cc)
pybind11_add_module(_native NO_EXTRAS ${bindings})
target_link_libraries(_native PRIVATE sparsefusion-dependencies)
if(PREBUILT_CORE)
    target_link_libraries(_native PRIVATE ${PREBUILT_CORE} sparsefusion-dependencies)
else()
    target_link_libraries(_native PRIVATE sparsefusion-archive)
endif()
target_compile_options(_native PRIVATE $<IF:$<BOOL:${PREBUILT_CORE}>,-O0,-O1>)

# gnuradio.sparsefusion has the same classes, and one process may import both. So this module keeps
# its own registry of types, and its symbols to itself.
target_compile_definitions(_native PRIVATE
    SPARSEFUSION_VERSION="${PROJECT_VERSION}" PYBIND11_COMPILER_TYPE="_sparsefusion")
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)

set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _native DESTINATION sparsefusion)
