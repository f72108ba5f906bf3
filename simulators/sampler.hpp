#pragma once

#include <functional>

#include <halogen/comm/state.hpp>
#include <halogen/simulators/workspace.hpp>

namespace halogen::detail {

/// Calls its last argument with parts of a box, and views that hold a field's values there.
using FieldVisitor = std::function<void(int field, const Box&,
                                        const std::function<void(const FieldView&, const Box&)>&)>;

std::unique_ptr<Sampler> make_sampler(State& state, Workspace& workspace,
                                      std::span<const Coord> points, std::span<const int> fields,
                                      int capacity, FieldVisitor visit);

}  // namespace halogen::detail
