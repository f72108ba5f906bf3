#pragma once

namespace halogen::detail {

/// How a rank takes a round. None of it changes the result.
struct RoundWay {
    int steps;
    int variant;
    bool overlap = false;   ///< Advances the interior while the halos travel.
    bool as_graph = false;  ///< On a GPU, and never with `overlap`.
};

}  // namespace halogen::detail
