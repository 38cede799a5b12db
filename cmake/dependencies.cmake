if(ENABLE_PYTHON)
    include(${CMAKE_CURRENT_LIST_DIR}/python.cmake)
endif()

find_package(Gnuradio 3.10 REQUIRED COMPONENTS fft filter)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(hwy 1.0 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(Threads REQUIRED)
