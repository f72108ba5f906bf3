# Halogen's conda package, for rattler-build. scripts/package builds it.
context:
  version: ${{ env.get("HALOGEN_VERSION") }}
  commits: ${{ env.get("HALOGEN_COMMITS") | int }}
  backend: ${{ "cuda" if cuda != "none" else "cpu" }}

package:
  name: halogen
  version: ${{ version }}

source:
  path: ../..

build:
  number: ${{ commits }} # So that conda takes a package from a later commit as an update.
  string: ${{ backend }}_${{ mpi }}_py${{ python | version_to_buildstring }}_${{ hash }}_${{ commits }}
  # Where a channel has several, conda takes the one for the CPU and Open MPI unless asked otherwise.
  variant:
    down_prioritize_variant: ${{ (2 if cuda != "none" else 0) + (1 if mpi != "openmpi" else 0) }}
  script:
    file: build.sh
    env:
      HALOGEN_CUDA: ${{ "ON" if cuda != "none" else "OFF" }}
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL") }}
      CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - ccache
    - cmake >=3.25
    - ninja
    - if: cuda != "none"
      then:
        - cuda-nvcc
        - cuda-version ${{ cuda }}.*
  host:
    - python
    - numpy
    - plotly
    - pybind11
    - ${{ mpi }}
    - hdf5 1.14.* mpi_${{ mpi }}_*
    - libnetcdf * mpi_${{ mpi }}_* # It is loaded when a file needs it.
    - cli11
    - fmt
    - libboost-devel
    - libhwloc
    - libpng
    - nlohmann_json
    - tomlplusplus
    - zlib
    - if: cuda != "none"
      then:
        - cuda-cudart-dev
        - cuda-nvtx-dev
        - cuda-profiler-api
        - nccl # Only its header. The library is loaded if it is installed.
        - cuda-cudart-static
        - cuda-version ${{ cuda }}.*
  run:
    - python
    - numpy >=1.24
    # For hg.open, and its plots.
    - h5py
    - matplotlib-base
    - xarray
    - hdf5 * mpi_${{ mpi }}_*
    - libgomp
    - udunits2
    # Users compile models, and find_package(halogen) looks for the libraries' own packages.
    - gxx ${{ cxx_compiler_version }}.*
    - cmake >=3.25
    - make
    - cli11
    - nlohmann_json
    - zlib
    - ${{ pin_compatible("libboost-devel", upper_bound="x.x") }}
    - if: cuda != "none"
      then:
        - cuda-nvcc-impl
        - cuda-cudart-static
        - cuda-version ${{ cuda }}.*
  ignore_run_exports:
    by_name:
      - cuda-cudart
      - cuda-nvtx
      - libboost
      - nccl
      - numpy

tests:
  - script:
      - halogen devices
      - halogen new --python trial
      - python trial/model.py --steps 10
      - python -c "import halogen as hg; hg.open('out'); hg.view('out')"

about:
  summary: Simulations on stencil grids, on CPUs, GPUs and clusters
  license: BSD-3-Clause
  license_file: LICENSE
