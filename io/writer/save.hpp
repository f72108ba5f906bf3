#pragma once

#include <functional>
#include <vector>

#include <halogen/io/format/file_header.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen::detail {

struct SavePlan {
    FileKind kind = FileKind::snapshot;
    std::vector<int> fields;
    Box box{};  ///< In each member.
    Coord stride{1, 1, 1};
    int compression = 0;
};

/// Collective. Copies the planned cells into the output buffer, waiting for room as need be, and
/// queues their file. Once that is durable, the writer runs `afterwards` on rank 0. Throws if
/// earlier output has failed. The destination must have made way.
void save(RunView run, const Destination& destination, const SavePlan& plan,
          std::function<void()> afterwards);

}  // namespace halogen::detail
