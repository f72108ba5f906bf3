#pragma once

#include <halogen/fields/recorder.hpp>
#include <halogen/io/format/file_header.hpp>

namespace halogen::detail {

/// Collective. What a simulator that continues that checkpoint takes over.
History resumed_history(const Communicator& ranks, const FileHeader& checkpoint);

}  // namespace halogen::detail
