#pragma once

namespace halogen {

/// How a GPU's halos travel: by MPI, through pinned memory or as device pointers; straight into the
/// memory of the GPUs on its host; or by NCCL.
enum class Transport { automatic, staged, direct, peer, nccl };

}  // namespace halogen
