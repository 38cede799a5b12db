# pybind11 modules see each other's types only when they carry the same tag, which spells out
# pybind11's data layout and the compiler's ABI. With another tag than GNU Radio's, the import
# would fail with "unknown base type".

function(read_binding_tag result binary)
    set(pattern "__pybind11_internals_v[0-9]+[A-Za-z0-9_]*__")
    file(STRINGS ${binary} line REGEX ${pattern} LIMIT_COUNT 1)
    string(REGEX MATCH ${pattern} tag "${line}")
    set(${result} "${tag}" PARENT_SCOPE)
endfunction()

function(require_binding_tag theirs)
    set(setup "${theirs} ${CMAKE_CXX_COMPILER_VERSION} ${pybind11_VERSION} ${CMAKE_CXX_FLAGS}")
    if(NOT theirs OR setup STREQUAL MATCHING_BINDING_SETUP)
        return()
    endif()

    set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/binding_tag)
    file(WRITE ${probe}.cc "#include <pybind11/pybind11.h>\nconst char* tag = PYBIND11_INTERNALS_ID;\n")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(compiled ${probe} ${probe}.cc LINK_LIBRARIES pybind11::module
                COPY_FILE ${probe}.a OUTPUT_VARIABLE log)
    if(NOT compiled)
        message(FATAL_ERROR "pybind11's headers do not compile:\n${log}")
    endif()
    read_binding_tag(ours ${probe}.a)

    if(NOT ours STREQUAL theirs)
        ask_python(compiler -c "from gnuradio import gr\nprint(gr.cxx_compiler().splitlines()[0])")
        message(FATAL_ERROR
            "This pybind11 and compiler do not match those that built GNU Radio, so the import "
            "would fail with \"unknown base type\".\n"
            "  GNU Radio:  ${theirs}\n"
            "              ${compiler}\n"
            "  This build: ${ours}\n"
            "              ${CMAKE_CXX_COMPILER} ${CMAKE_CXX_COMPILER_VERSION}\n"
            "              pybind11 ${pybind11_VERSION} in ${pybind11_DIR}\n"
            "If the numbers after _v differ, take pybind11 from where GNU Radio came from, not from "
            "pip, and name it with -Dpybind11_DIR=. (In conda, install the pybind11 that goes with "
            "the installed pybind11-abi.) If the rest differs, set CXX to GNU Radio's compiler. "
            "Then delete ${PROJECT_BINARY_DIR} and start again.")
    endif()
    set(MATCHING_BINDING_SETUP "${setup}" CACHE INTERNAL "")
endfunction()

ask_python(gnuradio_bindings -c "from gnuradio.gr import gr_python\nprint(gr_python.__file__)")
read_binding_tag(gnuradio_tag ${gnuradio_bindings})

# conda-forge builds GNU Radio with the compiler's parts of the tag left blank, so ours must be too.
if(gnuradio_tag MATCHES "_v[0-9]+(_lib[a-z]+)?__$")
    target_compile_definitions(pybind11::module INTERFACE
        PYBIND11_COMPILER_TYPE="" PYBIND11_STDLIB="${CMAKE_MATCH_1}" PYBIND11_BUILD_ABI="")
endif()
require_binding_tag("${gnuradio_tag}")
