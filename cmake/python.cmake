# The first python3 on the path may not be the one that has GNU Radio.
function(has_gnuradio result candidate)
    execute_process(COMMAND ${candidate} -c "from gnuradio import gr"
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(failed)
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()

find_program(PYTHON_EXECUTABLE python3 VALIDATOR has_gnuradio)
if(NOT PYTHON_EXECUTABLE)
    message(FATAL_ERROR "No python3 on the path imports gnuradio. "
                        "Name one with -DPYTHON_EXECUTABLE=, or pass -DENABLE_PYTHON=OFF.")
endif()
# GNU Radio's package sets PYTHON_EXECUTABLE to its own, so the choice is kept under another name.
set(SPARSEFUSION_PYTHON ${PYTHON_EXECUTABLE})
find_package(pybind11 REQUIRED)
