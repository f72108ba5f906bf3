#pragma once

#include <memory>

#include <halogen/core/geometry/coord.hpp>

namespace halogen {

template <class Model>
class Simulator;

namespace detail {
struct SavedRun;
}

/// What Simulator::save gives. Copies share its memory, which is freed with the last.
class SavedState {
public:
    SavedState() = default;

    Index step() const;
    /// Of the cells of the whole grid, with their previous level.
    Index bytes() const;

private:
    template <class>
    friend class Simulator;
    explicit SavedState(std::shared_ptr<const detail::SavedRun> saved) : saved_(std::move(saved)) {}

    std::shared_ptr<const detail::SavedRun> saved_;
};

}  // namespace halogen
