#pragma once

#include <span>
#include <vector>

#include <halogen/core/geometry/reach.hpp>
#include <halogen/core/geometry/stencil.hpp>
#include <halogen/core/model/schema.hpp>
#include <halogen/core/model/traits.hpp>

namespace halogen::detail {

/// Says for each stage and each number of a cell and its medium whether the stage writes it, and at
/// which offsets it may read it. Fields are numbered as they are stored: Cell's, then Medium's.
class AccessTable {
public:
    /// Stands for a stage where `output` and the functions of reductions are meant.
    static constexpr int observers = -1;

    AccessTable() = default;
    /// From what a model declares. `fields` have the roles cell, scratch and medium.
    AccessTable(std::span<const FieldInfo> fields, const Stencil& stencil,
                std::span<const StageMasks> stages, FieldMask local, bool remembers);

    bool writes(int stage, int field) const { return row(stage)[field].written; }
    std::span<const Coord> offsets(int stage, int field, int component) const {
        return list(stage, field, component).offsets;
    }
    /// How far those offsets go.
    const Reach& reach(int stage, int field, int component) const {
        return list(stage, field, component).reach;
    }
    /// Whether it may read the field's previous level, which it can in its own cell only.
    bool reads_previous(int stage, int field) const { return row(stage)[field].reads_previous; }

private:
    struct OffsetList {
        std::vector<Coord> offsets;
        Reach reach;
    };

    struct FieldAccess {
        bool written, reads_previous;
        std::vector<int> lists;  ///< For each component. Most are the same, so they are shared.
    };

    const std::vector<FieldAccess>& row(int stage) const { return rows_[stage - observers]; }
    const OffsetList& list(int stage, int field, int component) const {
        return lists_[row(stage)[field].lists[component]];
    }
    int add_list(std::vector<Coord> offsets);

    std::vector<OffsetList> lists_;
    std::vector<std::vector<FieldAccess>> rows_;
};

}  // namespace halogen::detail
