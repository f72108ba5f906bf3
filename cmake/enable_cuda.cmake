# Sets HALOGEN_NVCC, and points CMake at it. NVIDIA's installers leave nvcc off the PATH.
function(halogen_find_nvcc)
    if(CMAKE_CUDA_COMPILER)
        set(HALOGEN_NVCC ${CMAKE_CUDA_COMPILER} PARENT_SCOPE)
    elseif(DEFINED ENV{CUDACXX})
        separate_arguments(command UNIX_COMMAND "$ENV{CUDACXX}")
        set(HALOGEN_NVCC ${command} PARENT_SCOPE)
    else()
        find_program(HALOGEN_NVCC nvcc PATHS /usr/local/cuda/bin
                     HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH PATH_SUFFIXES bin)
        if(HALOGEN_NVCC)
            set(ENV{CUDACXX} ${HALOGEN_NVCC})
        endif()
    endif()
endfunction()

# Enables CUDA C++20 in the calling directory. A macro, as enable_language needs file scope.
macro(halogen_enable_cuda)
    halogen_find_nvcc()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        # This machine's GPUs; without any, Ampere code that the driver recompiles for later ones.
        execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                        OUTPUT_VARIABLE halogen_gpus ERROR_QUIET)
        string(REGEX MATCHALL "[0-9]+\\.[0-9]" halogen_gpus "${halogen_gpus}")
        list(TRANSFORM halogen_gpus REPLACE "\\." "")
        list(REMOVE_DUPLICATES halogen_gpus)
        if(NOT halogen_gpus)
            set(halogen_gpus 80)
        endif()
        set(CMAKE_CUDA_ARCHITECTURES "${halogen_gpus}" CACHE STRING "GPU architectures")
    endif()
    enable_language(CUDA)
    if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION) # CMake before 3.25.2 lacks C++20 for nvcc.
        set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
        set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    endif()
endmacro()
