# Where things are installed. Nothing here depends on the prefix, so one build serves any.

# By default, where GNU Radio looks by itself. /usr belongs to the package manager.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
    get_target_property(headers gnuradio::gnuradio-runtime INTERFACE_INCLUDE_DIRECTORIES)
    list(GET headers 0 headers)
    file(REAL_PATH ${headers}/.. gnuradio_prefix)
    if(NOT gnuradio_prefix STREQUAL /usr)
        set(CMAKE_INSTALL_PREFIX ${gnuradio_prefix} CACHE PATH "Where to install" FORCE)
    endif()
endif()

include(GNUInstallDirs)
set(blocks_dir ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)
set(uninstaller share/gr-sparsefusion/uninstall.cmake)
set(CMAKE_INSTALL_MESSAGE NEVER)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for a GNU Radio outside the loader's path

if(ENABLE_PYTHON)
    ask_python(known_blocks_dirs "${CMAKE_CURRENT_LIST_DIR}/search_paths.py" companion)
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/before_install.cmake.in before_install.cmake @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/after_install.cmake.in after_install.cmake @ONLY)
