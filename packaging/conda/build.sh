#!/usr/bin/env bash
# rattler-build runs this, with the libraries in $PREFIX and the compilers on the PATH.
set -euo pipefail

export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
# Users may link the static libraries with their system's ld. An older one, such as 2.40, turns this
# assembler's relaxable `push` into a `call`, and the program crashes. Without such relocations, a
# thread's variables need the PLT, which conda's flags turn off.
export CXXFLAGS+=" -Wa,-mrelax-relocations=no -fplt" CUDAFLAGS+=" -Wa,-mrelax-relocations=no"
read -ra conda_options <<<"$CMAKE_ARGS"
# Halogen's own code runs on any x86-64 CPU and on any GPU from Turing on. A model is compiled
# where it runs, by the compilers that the package brings.
cmake -S . -B build-package -G Ninja "${conda_options[@]}" \
    -DHALOGEN_TESTS=OFF -DHALOGEN_EXAMPLES=OFF \
    -DHALOGEN_CUDA="$HALOGEN_CUDA" "-DCMAKE_CUDA_ARCHITECTURES=75-virtual;80-real;90-real" \
    -DHALOGEN_CPU_ARCH=native -DHALOGEN_MODEL_CXX=g++ -DHALOGEN_MODEL_NVCC=nvcc \
    -DHALOGEN_PYTHON_PACKAGE=ON -DPython_EXECUTABLE="$PYTHON" \
    -DHALOGEN_PYTHON_DESTINATION="${SP_DIR#"$PREFIX/"}"
cmake --build build-package
cmake --install build-package --strip
ln -sfr "$PREFIX/bin/halogen" "$SP_DIR/halogen/bin/halogen"
