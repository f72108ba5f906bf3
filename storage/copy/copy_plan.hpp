#pragma once

// How deep_copy chooses to move a pair of views.

#include <halogen/storage/copy/deep_copy.hpp>
#include <halogen/storage/copy/strided_copy.hpp>

namespace halogen::detail {

enum class CopyMethod {
    host,     ///< The calling thread copies.
    memcpy,   ///< One cudaMemcpyAsync.
    pitched,  ///< One 2-D or 3-D copy by the GPU's copy engine.
    kernel,   ///< One kernel, which reads or writes pinned memory directly.
    staged,   ///< A kernel and the calling thread, through pinned memory.
};

struct CopyPlan {
    CopyMethod method;
    StridedCopy copy;  ///< With merged axes, and elements of any size.
};

/// The views have equal extents, none zero.
CopyPlan plan_copy(const AnyView& to, const AnyView& from);

}  // namespace halogen::detail
