# Removes the install that this file came with: cmake -P PREFIX/share/gr-sparsefusion/uninstall.cmake
cmake_minimum_required(VERSION 3.22)
get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/installed.txt" files ENCODING UTF-8)
list(APPEND files share/gr-sparsefusion/installed.txt share/gr-sparsefusion/uninstall.cmake)

set(folders)
foreach(file IN LISTS files)
    file(REMOVE "${prefix}/${file}")
    if(EXISTS "${prefix}/${file}")
        message(FATAL_ERROR "Cannot remove ${prefix}/${file}. Run this as its owner.")
    endif()
    cmake_path(GET file PARENT_PATH folder)
    while(folder MATCHES sparsefusion) # other folders are shared
        list(APPEND folders "${folder}")
        cmake_path(GET folder PARENT_PATH folder)
    endwhile()
endforeach()

# Deepest first. A folder stays if someone has saved a file of their own in it.
list(REMOVE_DUPLICATES folders)
list(SORT folders ORDER DESCENDING)
foreach(folder IN LISTS folders)
    file(REMOVE_RECURSE "${prefix}/${folder}/__pycache__")
    execute_process(COMMAND rmdir "${prefix}/${folder}" ERROR_QUIET)
endforeach()
message(STATUS "Removed gr-sparsefusion from ${prefix}")
