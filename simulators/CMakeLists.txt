halogen_module(simulators
    SOURCES
        balance.cpp
        cpu/cpu_stepper.cpp
        cuda/cuda_stepper.cpp
        cuda/device_model.cpp
        cuda/shell.cpp
        engine.cpp
        ghosts.cpp
        levels.cpp
        model/model_instance.cpp
        model/model_type.cpp
        parallel.cpp
        records.cpp
        reduce/reducer.cpp
        reference/reference_stepper.cpp
        reference/verifier.cpp
        resources.cpp
        sampler.cpp
        schedule.cpp
        setup.cpp
        simulation.cpp
        simulation_fields.cpp
        stopwatch.cpp
        subdomain.cpp
        tuner.cpp
        workspace.cpp
    CUDA_SOURCES
        cuda/occupancy.cpp
        reduce/reduce_kernel.cu
    HEADERS
        cpu/kernels.hpp
        cuda/fused.cuh
        cuda/fused_shape.cuh
        cuda/kernels.cuh
        cuda/occupancy.hpp
        cuda/sweep.cuh
        cuda/tiling.hpp
        engine.hpp
        kernel.hpp
        members.hpp
        model/describe.hpp
        model/host_code.hpp
        model/model_instance.hpp
        model/model_type.hpp
        model/operations.hpp
        options.hpp
        records.hpp
        reduce/reduction.hpp
        reference/kernels.hpp
        schedule.hpp
        simulation.hpp
        simulator.hpp)
target_link_libraries(halogen_simulators PUBLIC halogen::comm PRIVATE fmt::fmt OpenMP::OpenMP_CXX)

# Flags for the code that a model is compiled into. g++ needs the limits raised to unroll a
# lattice's loops, without which the loop over cells does not vectorise.
if(HALOGEN_CPU_ARCH)
    set(host_flags -march=${HALOGEN_CPU_ARCH})
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND host_flags -mprefer-vector-width=512)
endif()
foreach(flag ${host_flags})
    target_compile_options(halogen_simulators INTERFACE
        $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>${flag})
endforeach()
foreach(limit max-completely-peel-times=32 max-completely-peeled-insns=4000)
    target_compile_options(halogen_simulators INTERFACE
        $<$<CXX_COMPILER_ID:GNU>:$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>--param=${limit}>)
endforeach()
