# rattler-build build --recipe packaging/conda/recipe.yaml --channel conda-forge
package:
  name: gr-sparsefusion
  version: "0.2.0"

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      cmake -B build -G Ninja -Wno-dev ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib
      -DPYTHON_EXECUTABLE=$PYTHON -DCMAKE_UNITY_BUILD=ON -DBUILD_TESTING=OFF
    - cmake --build build --parallel $CPU_COUNT
    - cmake --install build

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - pkg-config
  host:
    - eigen
    - fftw
    - fmt
    - gmp
    - gnuradio-core >=3.10.12
    - libboost-devel
    - libhwy
    - nlohmann_json
    - numpy
    - pybind11
    - pybind11-abi
    - python
    - spdlog
    - volk
  run:
    - ${{ pin_compatible("gnuradio-core", upper_bound="x.x.x") }}
    - distributed
    - jinja2
    - matplotlib-base
    - numpy
    - pandas
    - pyqtgraph
    - pysoundfile
    - python
    - scikit-learn
    - scipy
    - tqdm

tests:
  - script:
      - gr-sparsefusion demo
      - test -f $PREFIX/share/gnuradio/grc/blocks/sparsefusion_separator.block.yml
      - test -f $PREFIX/lib/cmake/gnuradio-sparsefusion/gnuradio-sparsefusionConfig.cmake
  # All Python tests that need neither Companion nor Qt, against the installed package.
  - script:
      - PIP_NO_INDEX=0 pip install --no-deps --requirement requirements/test.pip # conda-forge has no sigmf
      - pytest -q --ignore tests/python/companion
    requirements:
      run:
        - jsonschema
        - pip
        - pytest
        - typing_extensions
    files:
      source:
        - LICENSE
        - README.md
        - docs/
        - examples/
        - pyproject.toml
        - requirements/test.pip
        - tests/fixtures/
        - tests/python/

about:
  summary: Blind separation and naming of signals for GNU Radio
  license: GPL-3.0-or-later
  license_file: LICENSE
