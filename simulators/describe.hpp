#pragma once

// Makes a whole ModelType from a model. Where nvcc compiles this, it includes the CUDA kernels.

#include <halogen/simulators/description.hpp>
#include <halogen/simulators/stepping/cpu/kernels.hpp>
#ifdef __CUDACC__
#include <halogen/simulators/stepping/cuda/kernels.cuh>
#endif

namespace halogen::detail {

// One program may have the same model from both compilers.
#ifdef __CUDACC__
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

// g++ would share these static variables among all shared objects, which may have different models
// of one name.
#pragma GCC visibility push(hidden)

template <class M>
const ModelType& model_type(const M& sample) {
    static const ModelType type = [&] {
        ModelType made = describe_model(sample);
        cpu::add_kernels<M>(made);
#ifdef __CUDACC__
        cuda::add_kernels<M>(made);
#endif
        return made;
    }();
    return type;
}

/// Of a function to reduce or to assign.
template <class M, class Function, class Value>
const Derived& function_type() {
    using Op = ComputeFunction<M, Function, Value>;
    static const Derived derived = [] {
        Derived made = describe_derived<Op>();
        made.cpu = &cpu::sweep<Op>;
#ifdef __CUDACC__
        made.cuda = &cuda::sweep<Op>;
#endif
        return made;
    }();
    return derived;
}

#pragma GCC visibility pop

}  // inline namespace
}  // namespace halogen::detail
