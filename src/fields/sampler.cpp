#include <halogen/core/error.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/sampler.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {

Sampler::Sampler(FieldSet& set, std::span<const Coord> points, std::span<const int> fields,
                 int capacity)
    : set_(set),
      workspace_(set.domain().workspace),
      points_(points.begin(), points.end()),
      fields_(fields.begin(), fields.end()),
      capacity_(capacity) {
    for (const int field : fields_)
        rings_.push_back(workspace_.cells().acquire(capacity * sample_bytes(field)));
    clear(capacity);
}

Sampler::~Sampler() { workspace_.settle(); }

void Sampler::sample() {
    if (count_ == capacity_) throw Error("a sampler is full, and must be drained");
    for (std::size_t i = 0; i < fields_.size(); ++i) sample_field(fields_[i], rings_[i]);
    ++count_;
}

std::vector<std::vector<std::byte>> Sampler::drain() {
    std::vector<std::vector<std::byte>> all;
    workspace_.stream().wait();  // See Workspace::results.
    for (std::size_t i = 0; i < fields_.size(); ++i) {
        auto& bytes = all.emplace_back(count_ * sample_bytes(fields_[i]));
        copy_bytes(bytes.data(), Space::host, rings_[i].data(), workspace_.space(), bytes.size(),
                   workspace_.stream());
        workspace_.stream().wait();
        set_.communicator().merge(bytes);
    }
    clear(std::exchange(count_, 0));
    return all;
}

Index Sampler::sample_bytes(int field) const {
    return std::ssize(points_) * set_.schema().fields[field].cell_bytes();
}

void Sampler::clear(int samples) {
    copies_.clear();
    for (std::size_t i = 0; i < fields_.size(); ++i)
        copies_.push_back({.to = rings_[i].data(),
                           .extent = {samples * sample_bytes(fields_[i]), 1, 1, 1},
                           .to_stride = {1, 0, 0, 0}});
    copy_batch(copies_, workspace_.space(), workspace_.stream());
}

void Sampler::sample_field(int field, const Pool::Block& ring) {
    const FieldInfo& info = set_.schema().fields[field];
    auto* row = static_cast<std::byte*>(ring.data()) + count_ * sample_bytes(field);
    const auto take = [&](std::size_t first, std::size_t end, const Box& box) {
        set_.visit(field, box, every_cell, [&](const FieldView& view, const Box& part) {
            copies_.clear();
            for (std::size_t i = first; i < end; ++i) {
                if (!part.contains(points_[i])) continue;
                const Box cell = cell_box(points_[i]);
                const auto slot = FieldView::interleaved(row + i * info.cell_bytes(), info.type,
                                                         info.components, cell, info.cell_bytes());
                copies_.push_back(copy_of(slot, cell, view));
            }
            copy_batch(copies_, workspace_.space(), workspace_.stream());
        });
    };
    set_.begin_read(field);
    const Box owned = set_.owned();
    if (info.role != FieldRole::output) return take(0, points_.size(), owned);

    // An output is computed on a box around each run of points, as large as costs less than
    // another launch.
    const Index free_cells = workspace_.space() == Space::host ? 16 : 4096;
    for (std::size_t first = 0, end = 0; first < points_.size(); first = end) {
        Box box = cell_box(points_[first]);
        for (end = first + 1; end < points_.size(); ++end) {
            const Box wider = bounding(box, cell_box(points_[end]));
            if (wider.count() - box.count() > free_cells) break;
            box = wider;
        }
        take(first, end, intersect(box, owned));
    }
}

}  // namespace halogen::detail
