#pragma once

#include <halogen/fields/domain.hpp>
#include <halogen/fields/field_set.hpp>

namespace halogen::detail {

/// One member of a stack at a time, as the fields of a run without members. Its ranks are those of
/// this rank's group, so the groups can work on their members independently. The caller therefore
/// begins all reads and writes on the stack itself.
class MemberFields final : public FieldSet {
public:
    /// Collective.
    explicit MemberFields(FieldSet& all);

    /// Whether it was made from that set, whose cuts have not moved since.
    bool is_of(const FieldSet& all) const;
    /// Those of this rank's group.
    MemberRange members() const { return members_; }
    void choose(int member) { member_ = member; }

    const Schema& schema() const override { return all_.schema(); }
    const Domain& domain() const override { return domain_; }
    Index version(int field) const override;
    void visit(int field, const Box& box, Coord stride, const Visitor& visitor) override;
    std::vector<Box> regions(int field) const override;
    std::vector<Target> targets(int field) const override;

private:
    /// From a part of the stack, the chosen member's part in its own grid.
    Target own_part(Target part) const;

    FieldSet& all_;
    Index identity_of_all_;
    Partition partition_of_all_;
    Domain domain_;
    MemberRange members_;
    int member_ = 0;
};

}  // namespace halogen::detail
