# A project of its own, which uses the installed library:
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/separate_tones
cmake_minimum_required(VERSION 3.16)
project(separate_tones LANGUAGES C CXX)

find_package(Gnuradio REQUIRED COMPONENTS blocks fft filter analog)
find_package(gnuradio-sparsefusion REQUIRED)

add_executable(separate_tones separate_tones.cc)
target_link_libraries(separate_tones PRIVATE
    gnuradio::gnuradio-sparsefusion gnuradio::gnuradio-analog gnuradio::gnuradio-blocks)
