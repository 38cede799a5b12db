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
  - scikit-learn
  - scipy
  - tqdm
  - typing_extensions
