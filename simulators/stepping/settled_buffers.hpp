#pragma once

#include <vector>

#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

/// A cell that is not active keeps its values, but a field's buffers take turns. So a stage can
/// leave such a cell out only once the buffers that it writes have those values already, and are
/// then *settled*. This knows which are.
class SettledBuffers {
public:
    explicit SettledBuffers(const ModelType& type) : type_(type) {}

    /// Something other than a stage may have changed the cells, or which of them are active.
    void forget() { is_known_ = false; }
    /// Is given each pass in turn, and says whether all that it writes is settled.
    bool take(const Pass& pass);

private:
    const ModelType& type_;
    bool is_known_ = false;
    std::vector<const void*> settled_;
};

}  // namespace halogen::detail
