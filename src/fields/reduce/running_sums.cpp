#include <halogen/fields/domain.hpp>
#include <halogen/fields/reduce/running_sums.hpp>
#include <halogen/storage/memory/shared_pool.hpp>

namespace halogen::detail {

RunningSums::RunningSums(FieldSet& set, const Box& box, int arrays, int components)
    : set_(set),
      components_(components),
      cells_(box),
      stack_{set.stack().members, box.size().z},
      box_(stack_.span(box, stack_.all())),
      whole_(box_.count() * arrays * components_),
      pool_(shared_pool(set.domain().workspace.space(), PoolUse::cells)) {}

void RunningSums::move(bool to_whole) {
    Workspace& workspace = set_.domain().workspace;
    const Index all = box_.count() * components_, own = own_.count() * components_;
    const Index parts = std::ssize(whole_) / all, cell_bytes = Index{8} * components_;
    if (!to_whole) sums_ = pool_->acquire(parts * own * sizeof(double));
    std::vector<double> packed(own);
    for (Index part = 0; part < parts && own > 0; ++part) {
        const auto view = [&](double* sums, const Box& cells) {
            return FieldView::interleaved(sums, ScalarType::f64, components_, cells, cell_bytes);
        };
        const FieldView in_whole = view(&whole_[part * all], box_);
        const Column column{view(data_of<double>(sums_) + part * own, own_), ScalarType::f64};
        if (to_whole) {
            workspace.stream().wait();  // See Workspace::results.
            workspace.download({&column, 1}, own_, every_cell, packed.data(), cell_bytes);
            workspace.downloaded().wait();
            copy_batch(std::array{copy_of(in_whole, own_, view(packed.data(), own_))}, Space::host,
                       nullptr);
        } else {
            workspace.upload({&column, 1}, box_, in_whole.data, cell_bytes, own_);
        }
    }
}

double* RunningSums::beside_cells() {
    // Balancing moves the cuts on all ranks at once, but not all of their boxes change.
    if (is_shared_out_ && set_.domain().partition != *partition_) whole();
    if (!is_shared_out_) {
        partition_ = std::make_shared<Partition>(set_.domain().partition);
        const Halo halo = set_.domain().halo();
        own_ = intersect(cells_, halo.owned());
        if (!own_.empty()) own_ = stack_.span(own_, halo.members());
        allocate_or_refuse(set_.domain(), 0, [&] { move(false); });
        is_shared_out_ = true;
    }
    return data_of<double>(sums_);
}

void RunningSums::sample(int field, const std::function<void(const Sampler&, double*)>& add) {
    double* sums = beside_cells();
    set_.begin_read(field);
    if (own_.empty()) return;
    const Stack& grids = set_.stack();
    for (const Box& box : grids.boxes(cells_, grids.members_in(set_.owned()))) {
        const int left_out = grids.member_at(box.low) * (grids.thickness - stack_.thickness);
        set_.visit(field, intersect(box, set_.owned()), every_cell,
                   [&](FieldView view, const Box& part) {
                       view.layout.offset += left_out * view.layout.slice;
                       add({view, shift(part, {0, 0, -left_out}), own_}, sums);
                   });
    }
}

std::vector<double>& RunningSums::whole() {
    if (!std::exchange(is_shared_out_, false)) return whole_;
    std::ranges::fill(whole_, 0);
    move(true);
    sums_ = {};
    set_.communicator().merge(std::as_writable_bytes(std::span(whole_)));
    return whole_;
}

}  // namespace halogen::detail
