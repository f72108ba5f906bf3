# Flags for the code that a model is compiled into. They belong to the project that has the model,
# so this file is installed and runs there: an imported target is never written into a package.

set(halogen_cpu_arch native)
# conda's compilers put -march=nocona, the oldest x86-64, in every build's flags.
if(CMAKE_CXX_FLAGS MATCHES ".*-march=([^ ]+)" AND NOT CMAKE_MATCH_1 STREQUAL "nocona")
    set(halogen_cpu_arch ${CMAKE_MATCH_1})
elseif(CMAKE_CROSSCOMPILING)
    set(halogen_cpu_arch "")
endif()
set(HALOGEN_CPU_ARCH "${halogen_cpu_arch}" CACHE STRING
    "The -march for models; empty for the compiler's default")

# Without a build type, CMake does not optimise, and a model runs many times slower.
set(halogen_default_optimisation "")
if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
    set(halogen_default_optimisation $<$<CONFIG:>:-O3>)
endif()

function(halogen_add_model_flags)
    set(flags "")
    if(HALOGEN_CPU_ARCH)
        list(APPEND flags -march=${HALOGEN_CPU_ARCH})
    endif()
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(APPEND flags -mprefer-vector-width=512)
    endif()
    # Only the compiler can tell a field left out of a Cell{...} from one that is given as 0.
    list(APPEND flags -Wmissing-field-initializers)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # The loop over cells vectorises only once a lattice's loops are unrolled, and under -O2
        # only with the cost model of -O3.
        list(APPEND flags --param=max-completely-peel-times=32
                          --param=max-completely-peeled-insns=4000
                          -fvect-cost-model=dynamic)
        # It does so with a choice by y and z at once only if it has a copy for each outcome.
        list(APPEND flags --param=max-unswitch-insns=1500)
    elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
        # A model whose loop over cells does not vectorise is slower, but no mistake.
        list(APPEND flags -Wno-pass-failed)
        # Choosing the tiles of a heavy model takes more than clang allows by default.
        list(APPEND flags -fconstexpr-steps=100000000)
    endif()
    list(TRANSFORM flags PREPEND $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>)
    list(APPEND flags ${halogen_default_optimisation})

    # Halogen's own libraries hold no model, and must run on any CPU.
    add_library(halogen::model_flags INTERFACE IMPORTED GLOBAL)
    target_compile_options(halogen::model_flags INTERFACE
        "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:HALOGEN_MODULE>>>:${flags}>")
endfunction()

if(NOT TARGET halogen::model_flags)
    halogen_add_model_flags()
endif()
