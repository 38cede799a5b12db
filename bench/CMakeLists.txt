# The C++ side of the kernels' benchmark, which bench_kernels.py builds and loads.
file(GLOB sources CONFIGURE_DEPENDS *_kernels.cc)
add_library(timed_kernels MODULE EXCLUDE_FROM_ALL ${sources})
target_include_directories(timed_kernels PRIVATE .)
target_link_libraries(timed_kernels PRIVATE sparsefusion-core)
set_target_properties(timed_kernels PROPERTIES UNITY_BUILD OFF)
