#pragma once

#include <halogen/fields/checkpoint_state.hpp>

namespace halogen::detail {

using Keeper = Checkpointed;
using Keepsakes = CheckpointState;

}  // namespace halogen::detail
