# Finds the Python that has GNU Radio, and adds what it lacks to `missing` and `missing_modules`.

# Sets `result` to what Python prints, or to nothing if it fails.
function(ask_python result)
    execute_process(COMMAND ${SPARSEFUSION_PYTHON} ${ARGN}
                    OUTPUT_VARIABLE printed OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    set(${result} "${printed}" PARENT_SCOPE)
endfunction()

# The first python3 on the path may not be the one.
string(REPLACE ":" ";" candidates "$ENV{PATH}:/usr/bin")
list(TRANSFORM candidates APPEND /python3)
if(PYTHON_EXECUTABLE)
    set(candidates ${PYTHON_EXECUTABLE})
endif()
foreach(SPARSEFUSION_PYTHON IN LISTS candidates)
    ask_python(interpreter -c "import sys, gnuradio.gr\nprint(sys.executable)")
    if(interpreter)
        break()
    endif()
endforeach()

if(interpreter)
    # GNU Radio's package sets PYTHON_EXECUTABLE to its own, so the choice has a second name.
    set(SPARSEFUSION_PYTHON ${interpreter})
    set(PYTHON_EXECUTABLE ${interpreter} CACHE FILEPATH "The Python that has GNU Radio" FORCE)
    set(Python_EXECUTABLE ${interpreter})
    ask_python(private_python_dir -c "import sys\nprint('lib/python%d.%d/site-packages' % sys.version_info[:2])")
else()
    set(SPARSEFUSION_PYTHON python3)
    list(APPEND missing
         "A python3 that imports gnuradio (name one with -DPYTHON_EXECUTABLE=, or pass -DENABLE_PYTHON=OFF).")
endif()
need("pybind11, and Python's headers" pybind11)

set(modules jinja2 matplotlib pandas pyqtgraph scipy sklearn soundfile tqdm)
ask_python(missing_modules -c "import sys, importlib.util as u
print(*(name for name in sys.argv[1:] if not u.find_spec(name)), sep=chr(59))" ${modules})
