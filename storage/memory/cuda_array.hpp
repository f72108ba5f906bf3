#pragma once

#include <halogen/storage/memory/buffer.hpp>

namespace halogen {

/// An array on the GPU that is current when it is made. The host reaches its elements through
/// `load`, `save` and deep_copy.
template <class T>
using CUDAArray = Buffer<T, Space::device>;

}  // namespace halogen
