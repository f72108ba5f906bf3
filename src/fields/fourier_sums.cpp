#include <halogen/fields/domain.hpp>
#include <halogen/fields/fourier_sums.hpp>
#include <halogen/fields/points/point_jobs.hpp>
#include <halogen/storage/memory/shared_pool.hpp>

namespace halogen::detail {

FourierSums::FourierSums(FieldSet& set, int field, const Box& box, int frequencies)
    : set_(set),
      field_(field),
      components_(set.schema().fields[field].components),
      box_(box),
      whole_(2 * box.count() * frequencies * components_),
      pool_(shared_pool(set.domain().workspace.space(), PoolUse::cells)) {}

void FourierSums::move(bool to_whole) {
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

void FourierSums::add(std::span<const double> phases) {
    // Balancing moves the cuts on all ranks at once, but not all of their boxes change.
    if (is_shared_out_ && set_.domain().partition != *partition_) whole();
    if (!is_shared_out_) {
        partition_ = std::make_shared<Partition>(set_.domain().partition);
        own_ = intersect(box_, set_.owned());
        allocate_or_refuse(set_.domain(), 0, [&] { move(false); });
        is_shared_out_ = true;
    }
    set_.begin_read(field_);
    if (own_.empty()) return;
    set_.visit(field_, own_, every_cell, [&](const FieldView& view, const Box& part) {
        constexpr std::size_t batch = std::size_t{2} * Transform::most_frequencies;
        for (std::size_t first = 0; first < phases.size(); first += batch) {
            const auto some = phases.subspan(first, std::min(batch, phases.size() - first));
            Transform job{view, part,
                          own_, static_cast<int>(some.size() / 2),
                          {},   data_of<double>(sums_) + first * own_.count() * components_};
            std::ranges::copy(some, job.phases);
            run_job(job, part.count() * components_, set_.domain().workspace);
        }
    });
}

std::vector<double>& FourierSums::whole() {
    if (!std::exchange(is_shared_out_, false)) return whole_;
    std::ranges::fill(whole_, 0);
    move(true);
    sums_ = {};
    set_.communicator().merge(std::as_writable_bytes(std::span(whole_)));
    return whole_;
}

}  // namespace halogen::detail
