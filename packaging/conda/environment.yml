# What building, running and testing need from conda-forge.
name: gr-sparsefusion
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake
  - cxx-compiler
  - distributed
  - eigen
  - gnuradio >=3.10.12
  - jinja2
  - jsonschema
  - libboost-devel
  - libhwy
  - matplotlib-base
  - ninja
  - nlohmann_json
  - pandas
  - pip
  - pkg-config
  - pybind11
  - pyqtgraph
  - pysoundfile
  - pytest
  - qwt=6.3.0=*_0 # later builds use Qt 6, and GNU Radio's Qt 5 sinks then abort
  - scikit-learn
  - scipy
  - tqdm
  - typing_extensions
