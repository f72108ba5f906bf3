#pragma once

#include <halogen/comm/halo/halo_exchange.hpp>
#include <halogen/core/geometry/boundary.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/field_layout.hpp>
#include <halogen/fields/field_set.hpp>

namespace halogen::detail {

/// Fields that are stored across ranks. Buffer 0 of each holds its present values, which are the
/// ones that a FieldSet's calls reach.
class DistributedFields final : public FieldSet {
public:
    /// Collective. Every byte starts as `filler`. `owner` is for messages. Throws InputError on all
    /// ranks if the fields do not fit.
    DistributedFields(std::string owner, Domain domain, std::vector<FieldStorage> fields,
                      std::byte filler = {});
    DistributedFields(const DistributedFields&) = delete;
    DistributedFields& operator=(const DistributedFields&) = delete;
    /// Waits for the device.
    ~DistributedFields() override;

    /// Collective. The same fields, with their levels' values, cut in another way. Their halos and
    /// ghosts are not filled. Throws InputError on all ranks unless both sets fit.
    std::unique_ptr<DistributedFields> moved_to(const Partition& partition);

    const Schema& schema() const override { return schema_; }
    const Domain& domain() const override { return domain_; }
    std::vector<Box> regions(int field) const override;
    void visit(int field, const Box& box, Coord stride, const Visitor& visitor) override {
        visit_buffer(field, 0, box, stride, visitor);
    }
    std::vector<Target> targets(int field) const override { return targets_in(field, 0); }

    std::vector<Target> targets_in(int field, int buffer) const;
    void visit_buffer(int field, int buffer, const Box& box, Coord stride,
                      const Visitor& visitor) const;

    // Boxes and views from here on are in a member's own grid.
    Box region(int field) const {
        return fields_[field].region.value_or(domain_.partition.member_box());
    }
    const FieldStorage& storage(int field) const { return fields_[field]; }
    const Halo& halo() const { return exchange_.halo(); }
    /// Fields of one region share a Grid, in their order.
    GridSet& grids() { return grids_; }
    /// Of this rank's first member.
    FieldView view(int field, int buffer = 0) const {
        return grids_.view(field, grids_.buffer(field, buffer));
    }
    FieldView member_view(int member, int field, int buffer) const;
    /// As Grid::bundle.
    FieldView bundle(int field, int buffer = 0) const {
        return grids_.bundle(field, grids_.buffer(field, buffer));
    }
    /// No cell moves.
    void swap_buffers(int field, int a, int b) { grids_.swap_buffers(field, a, b); }

    /// Collective. Fills those halos.
    void exchange(std::span<const HaloPart> parts);

    // As for HaloExchange.
    void start_exchange(std::span<const HaloPart> parts);
    void await_packing() { exchange_.await_packing(); }
    void progress() { exchange_.progress(); }
    void finish_exchange() { exchange_.finish(); }
    void reserve_exchange(std::span<const HaloPart> parts);
    void use_links(Links links) { exchange_.use(std::move(links)); }
    const Links& links() const override { return exchange_.links(); }

    /// Not collective. Fills the ghosts of fixed and mirroring faces, beside the halos too, which
    /// must therefore have been filled. A fixed value must fit the field's type.
    void fill_ghosts(int field, const Boundaries& boundaries, int buffer = 0);

private:
    void check_regions() const;
    int stored_members() const { return std::max(halo().members().count(), 1); }
    std::vector<HaloShape> shapes_of(std::span<const HaloPart> parts) const;
    /// Those that hold some of this rank's members.
    std::vector<Target> targets_among(MemberRange members, int field, int buffer) const;

    Schema schema_;
    Domain domain_;
    std::vector<FieldStorage> fields_;
    std::byte filler_;
    GridSet grids_;
    HaloExchange exchange_;
};

}  // namespace halogen::detail
