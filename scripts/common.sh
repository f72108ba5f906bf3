# What the scripts share. They speak on standard error, and leave standard output to the program.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/${HALOGEN_BUILD_FOLDER:-build}

# Packages of Debian and Ubuntu.
to_build=(g++ cmake ninja-build ccache libboost-dev libcli11-dev libfmt-dev libhdf5-openmpi-dev
    libhwloc-dev libnetcdf-dev libopenmpi-dev libpng-dev libsegyio-dev libtomlplusplus-dev
    libudunits2-0 nlohmann-json3-dev openmpi-bin zlib1g-dev)
to_build_python=(pybind11-dev python3-dev python3-numpy)
to_build_tool=(python3-plotly)
to_build_tests=(cxxtest libhypre-dev python3-h5py "${to_build_python[@]}")
to_build_site=(mkdocs mkdocs-material python3-numpy python3-pymdownx)
to_run_tests=(chromium-driver ffmpeg python3-ipykernel python3-matplotlib python3-selenium
    "${to_build_site[@]}" file dpkg-dev git iproute2 libtiff-tools python3-cftime python3-gdal python3-h5netcdf
    python3-mpi4py python3-netcdf4 python3-pytest python3-scipy python3-segyio python3-tifffile
    python3-vtk9 python3-xarray)

say() { echo "$*" >&2; }

# Prints the calling script's opening comment if its first argument asks for help.
answer_help() {
    if [[ ${1-} == -h || ${1-} == --help ]]; then
        sed -n '2,/^[^#]/s/^# \?//p' "$0"
        exit 0
    fi
}

# Installs those of the packages that are missing. Failing that, the build goes on: the libraries
# may be there by other means, as on a cluster, and CMake names any that is not.
need() {
    [[ ${HALOGEN_APT-} != no ]] && command -v apt-get >/dev/null || return 0
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "Installing ${missing[*]}"
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    if command -v "${apt[0]}" >/dev/null; then
        # One broken source fails the update, though the others are enough.
        "${apt[@]}" update >&2 || true
        "${apt[@]}" install -y --no-install-recommends -o DPkg::Lock::Timeout=300 \
            "${missing[@]}" </dev/null >&2 && return 0
    fi
    say "Could not install them, so trying without. To install them, run as root:"
    say "  apt-get install ${missing[*]}"
}

# need_from_conda PROGRAM PACKAGE: puts a program on the PATH that Debian does not have.
need_from_conda() {
    local conda
    PATH=$PATH:$build/$1/bin
    command -v "$1" >/dev/null && return 0
    conda=$(type -P micromamba mamba conda | head -1) || true
    [[ $conda ]] || { say "This needs $1, or micromamba, mamba or conda to install it." && exit 1; }
    say "Installing $1 in $build/$1"
    "$conda" create -y -q -p "$build/$1" --override-channels -c conda-forge "$2" >&2
}

# One for each core, as far as there is 1.5 GB of memory for each.
job_count() {
    local bytes limit jobs cores
    bytes=$(($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) * 1024))
    limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null) || true
    if [[ $limit =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi
    cores=$(env -u OMP_NUM_THREADS nproc)
    jobs=$((bytes / 1500000000))
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 1 ? 1 : jobs < cores ? jobs : cores))}"
}

# CMake reads these when it first configures a folder, so later choices are kept.
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
use_ccache() {
    command -v ccache >/dev/null || return 0
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
    export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
}

# Two scripts started at once take turns in the build folder.
cmake_in_turn() {
    use_ccache
    mkdir -p "$build"
    flock "$build" cmake "$@" </dev/null >&2
}

configure() { cmake_in_turn -S "$root" -B "$build" --log-level=WARNING "$@"; }
compile() { cmake_in_turn --build "$build" --parallel "$(job_count)" --target "$1"; }
