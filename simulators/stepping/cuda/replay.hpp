#pragma once

#include <functional>
#include <map>

#include <halogen/storage/device/stream.hpp>

namespace halogen::detail {

/// Launches a round's kernels as one CUDA graph. Their arguments differ from round to round, so
/// each is captured anew, and that updates the graph of the last one like it.
class Replay {
public:
    /// Records, and does not run, what `enqueue` puts on `stream`. Rounds of one `kind` should
    /// mostly have the same launches.
    void capture(int kind, const Stream& stream, const std::function<void()>& enqueue);
    /// Queues what was captured last.
    void launch(const Stream& stream) const;

private:
    std::map<int, Handle<CUgraphExec_st>> graphs_;
    int kind_ = 0;
};

}  // namespace halogen::detail
