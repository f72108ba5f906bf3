#pragma once

#include <span>
#include <vector>

#include <halogen/core/geometry/reach.hpp>
#include <halogen/core/geometry/stencil.hpp>
#include <halogen/core/model/reads.hpp>
#include <halogen/core/model/schema.hpp>

namespace halogen::detail {

/// Says for each stage and each number of a cell and its medium whether the stage writes it, and at
/// which offsets it may read it. Fields are numbered as they are stored: Cell's, then Medium's.
/// `observing` counts as a stage that writes nothing.
class AccessTable {
public:
    AccessTable() = default;
    /// From what a model declares. `fields` have the roles cell, scratch and medium.
    AccessTable(std::span<const FieldInfo> fields, const Stencil& stencil,
                std::span<const StageMasks> stages, FieldMask local, bool remembers,
                std::span<const DeclaredRead> declared);

    /// Whether it follows a list of `reads`.
    bool is_declared() const { return is_declared_; }
    /// How many offsets the stencil has.
    std::size_t stencil_size() const { return stencil_size_; }

    bool writes(int stage, int field) const { return row(stage)[field].written; }
    std::span<const Coord> offsets(int stage, int field, int component) const {
        return list(stage, field, component).offsets;
    }
    bool reads(int stage, int field, int component, Coord offset) const;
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

    const std::vector<FieldAccess>& row(int stage) const { return rows_[stage - observing]; }
    const OffsetList& list(int stage, int field, int component) const {
        return lists_[row(stage)[field].lists[component]];
    }
    int add_list(std::vector<Coord> offsets);

    bool is_declared_ = false;
    std::size_t stencil_size_ = 0;
    std::vector<OffsetList> lists_;
    std::vector<std::vector<FieldAccess>> rows_;
};

}  // namespace halogen::detail
