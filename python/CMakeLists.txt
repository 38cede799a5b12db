# The build tree holds an importable gnuradio/sparsefusion: the bindings, and links to the sources.
set(package ${PROJECT_BINARY_DIR}/python/gnuradio/sparsefusion)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sparsefusion
     sparsefusion/[a-z]* sparsefusion/_*.py)
foreach(entry ${entries} _native) # that folder holds the type stubs
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sparsefusion/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

# Those in bindings/blocks need GNU Radio, and stay out of the wheel.
file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cc bindings/blocks/*.cc)
pybind11_add_module(_native NO_EXTRAS ${bindings})
target_include_directories(_native PRIVATE bindings)
target_link_libraries(_native PRIVATE gnuradio-sparsefusion)
target_compile_definitions(_native PRIVATE SPARSEFUSION_VERSION="${PROJECT_VERSION}" SPARSEFUSION_BLOCKS)
target_compile_options(_native PRIVATE -O1)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

# before_install.cmake sets python_dir, which is always three folders deep.
set(destination "\${python_dir}/gnuradio/sparsefusion")
set(libraries ${CMAKE_INSTALL_LIBDIR})
if(NOT IS_ABSOLUTE ${libraries})
    set(libraries "$ORIGIN/../../../../../${libraries}")
endif()
set_target_properties(_native PROPERTIES INSTALL_RPATH ${libraries})

install(TARGETS _native DESTINATION ${destination})
install(DIRECTORY sparsefusion/ DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)

file(RELATIVE_PATH python_dir_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/${private_python_dir})
configure_file(gr-sparsefusion.in gr-sparsefusion @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/gr-sparsefusion TYPE BIN)
