# find_package(gnuradio-sparsefusion) defines the target gnuradio::gnuradio-sparsefusion.
include(CMakeFindDependencyMacro)
find_dependency(Gnuradio 3.10)
find_dependency(Eigen3 NO_MODULE)
include(${CMAKE_CURRENT_LIST_DIR}/gnuradio-sparsefusionTargets.cmake)
