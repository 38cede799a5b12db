# Fetches the packages in LIST into FOLDER, with PYTHON's pip. Their own needs, NumPy above all,
# stay the system's: GNU Radio works only with the NumPy that it was built for.
file(REMOVE_RECURSE ${FOLDER})
execute_process(
    COMMAND ${PYTHON} -m pip install --quiet --disable-pip-version-check --no-deps --no-compile
            --target ${FOLDER} --requirement ${LIST}
    RESULT_VARIABLE failed ERROR_VARIABLE log)
if(failed)
    message(FATAL_ERROR "pip could not fetch ${LIST}:\n${log}"
                        "To build without a network, configure with -DENABLE_BUNDLING=OFF.")
endif()
file(REMOVE_RECURSE ${FOLDER}/bin)
