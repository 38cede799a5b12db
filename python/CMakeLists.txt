# The build tree holds an importable gnuradio/sparsefusion: the bindings, and links to the sources.
set(package ${PROJECT_BINARY_DIR}/python/gnuradio/sparsefusion)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sparsefusion
     sparsefusion/[a-z]* sparsefusion/_*.py sparsefusion/_*.pyi)
foreach(entry ${entries})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sparsefusion/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cc)
pybind11_add_module(_native NO_EXTRAS ${bindings})
target_link_libraries(_native PRIVATE gnuradio-sparsefusion)
target_compile_definitions(_native PRIVATE SPARSEFUSION_VERSION="${PROJECT_VERSION}")
target_compile_options(_native PRIVATE -O1)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
