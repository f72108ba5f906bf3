#pragma once

#include <halogen/fields/domain.hpp>
#include <halogen/fields/field_set.hpp>

namespace halogen::detail {

/// Memory for saved fields: beside the cells while that has room, and then on the host.
class SavedMemory {
public:
    explicit SavedMemory(Space space);
    /// Work on the cells' stream alone may use it. Throws OutOfMemory.
    Pool::Block acquire(std::size_t bytes);
    /// About what this rank could still get beside its cells.
    Index free_bytes(const Domain& domain) const;

private:
    Pool near_;
    std::optional<Pool> far_;
};

/// A copy of some stored fields of another set. It takes their arrays whole, which is fastest.
class SavedFields final : public FieldSet {
public:
    /// Collective. It does not wait for a device. Throws Error on all ranks if there is no room.
    SavedFields(FieldSet& from, std::vector<int> fields, std::shared_ptr<SavedMemory> memory);

    /// What a copy of those fields would take on this rank.
    static Index bytes_for(FieldSet& set, const std::vector<int>& fields);

    /// Collective. `to` is the set that they came from, however it is now cut.
    void put_back(FieldSet& to);

    const Schema& schema() const override { return schema_; }
    const Domain& domain() const override { return domain_; }
    void visit(int field, const Box& box, Coord stride, const Visitor& visitor) override;
    std::vector<Box> regions(int field) const override { return regions_[field]; }
    std::vector<Target> targets(int /*field*/) const override { return {}; }

private:
    struct Piece {
        int field;
        FieldView view;
        Box cells;
    };

    static std::vector<Piece> pieces_in(FieldSet& set, const std::vector<int>& fields);
    /// The pieces of several members share one.
    static std::vector<FieldView> arrays_of(const std::vector<Piece>& pieces);

    const Schema& schema_;
    Domain domain_;
    std::vector<int> fields_;
    std::vector<std::vector<Box>> regions_;
    std::vector<Piece> pieces_;
    std::shared_ptr<SavedMemory> memory_;
    std::vector<Pool::Block> blocks_;
};

}  // namespace halogen::detail
