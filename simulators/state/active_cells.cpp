#include <halogen/simulators/state/active_cells.hpp>

namespace halogen::detail {

std::vector<double> work_along(ModelFields& fields, const ModelType& type, int axis) {
    if (!type.has_active()) return {};
    constexpr double idle_work = 0.03;  // Of finding that a cell is not active.
    const Box whole = fields.whole();
    const Along others{axis != 0, axis != 1, axis != 2};
    std::vector<double> work = reduce_along(
        fields.domain(), fields.values({.derived = &type.active}), Reduction::count, whole, others);
    const double cells = static_cast<double>(whole.count()) / whole.size()[axis];
    for (double& active : work) active += idle_work * (cells - active);
    return work;
}

}  // namespace halogen::detail
