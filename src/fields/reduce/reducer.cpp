#include <bit>
#include <mutex>

#include <halogen/fields/reduce/along_op.hpp>
#include <halogen/fields/reduce/finite.hpp>
#include <halogen/fields/reduce/reducer.hpp>
#include <halogen/storage/copy/deep_copy.hpp>

namespace halogen::detail {
namespace {

template <class T>
Totals reduce_on_host(Reduction kind, const FieldView& view, const Box& box,
                      const Box& whole_grid) {
    Totals totals;
    Partial partial(kind, [&totals](double rest) { totals.sum.add(rest); });
    const int width = box.size().x;
    for (int component = 0; component < view.components; ++component) {
        for_each_cell(with_range(box, 0, box.low.x, box.low.x + 1), [&](Coord first) {
            const T* row = static_cast<const T*>(view.at(first)) + component * view.layout.plane;
            // The guard nearly always finds nothing, which a loop on vectors can tell much sooner.
            if constexpr (std::is_floating_point_v<T>)
                if (kind == Reduction::first_non_finite && are_finite(row, width)) return;
            const Index cell = index_in(whole_grid, first);
            for (int x = 0; x < width; ++x) partial.add(row[x], cell + x);
        });
    }
    totals.least = partial.finish();
    return totals;
}

/// Totals that grow where the cells are.
class Tally {
public:
    Tally(Index count, Workspace& workspace) : workspace_(workspace), totals_(count) {}

    /// Where work on so many numbers may add, without normalising on a device.
    Totals* room_for(Index numbers) {
        if (workspace_.space() == Space::host) return totals_.data();
        if (added_ + numbers > most_at_once) collect();
        if (added_ == 0) {
            if (device_.size() == 0) {
                device_ = workspace_.cells().acquire(bytes());
                pinned_ = workspace_.results().acquire(bytes());
            }
            std::uninitialized_fill_n(data_of<Totals>(pinned_), totals_.size(), Totals{});
            copy_bytes(device_.data(), Space::device, pinned_.data(), Space::pinned, bytes(),
                       workspace_.stream());
        }
        added_ += numbers;
        return data_of<Totals>(device_);
    }

    /// For cells that a field lacks.
    void add_zero(Index i, Reduction kind) {
        Partial partial(kind, [](double /*rest*/) {});
        partial.add(0.0, 0);
        totals_[i].least = std::min(totals_[i].least, partial.finish());
    }

    /// Collective.
    std::vector<Totals> combined(const Communicator& ranks) {
        collect();
        if (ranks.size() == 1) return std::move(totals_);
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Op add = MPI_OP_NULL;
        check_mpi(MPI_Type_contiguous(sizeof(Totals) / sizeof(Index), MPI_INT64_T, &type),
                  "MPI_Type_contiguous");
        check_mpi(MPI_Type_commit(&type), "MPI_Type_commit");
        check_mpi(MPI_Op_create(add_totals, 1, &add), "MPI_Op_create");
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, totals_.data(), static_cast<int>(totals_.size()),
                                type, add, ranks.handle()),
                  "MPI_Allreduce");
        check_mpi(MPI_Op_free(&add), "MPI_Op_free");
        check_mpi(MPI_Type_free(&type), "MPI_Type_free");
        return std::move(totals_);
    }

    /// A value can spill twice, and so can each thread.
    static constexpr Index most_at_once = ExactSum::capacity / 4;

private:
    // NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature.
    static void add_totals(void* from, void* to, int* count, MPI_Datatype* /*type*/) {
        for (int i = 0; i < *count; ++i)
            static_cast<Totals*>(to)[i].add(static_cast<const Totals*>(from)[i]);
    }

    Index bytes() const { return std::ssize(totals_) * Index{sizeof(Totals)}; }

    void collect() {
        if (std::exchange(added_, 0) == 0) return;
        copy_bytes(pinned_.data(), Space::pinned, device_.data(), Space::device, bytes(),
                   workspace_.stream());
        workspace_.stream().wait();
        for (std::size_t i = 0; i < totals_.size(); ++i)
            totals_[i].add(data_of<Totals>(pinned_)[i]);
    }

    Workspace& workspace_;
    std::vector<Totals> totals_;
    Pool::Block device_, pinned_;
    Index added_ = 0;
};

void add_on_host(std::span<const Reduction> kinds, const FieldView& view, const Box& box,
                 const Domain& domain, Totals* totals) {
    constexpr Index cells_in_cache = 1 << 14;
    std::mutex mutex;
    in_parallel_over(box, domain.workspace.threads(), [&](const Box& part) {
        std::vector<Totals> own(kinds.size());
        for_each_slab(part, cells_in_cache, [&](const Box& slab) {
            for (std::size_t i = 0; i < kinds.size(); ++i)
                own[i].add(with_stored_type(view.type, [&]<class T>(T) {
                    return reduce_on_host<T>(kinds[i], view, slab, domain.partition.whole());
                }));
        });
        const std::scoped_lock lock(mutex);
        for (std::size_t i = 0; i < kinds.size(); ++i) totals[i].add(own[i]);
    });
}

void add_view(std::span<const Reduction> kinds, const FieldView& view, const Box& box,
              const Domain& domain, Tally& tally, Index first) {
    if (domain.workspace.space() == Space::host)
        return add_on_host(kinds, view, box, domain, tally.room_for(0) + first);
    if constexpr (HALOGEN_HAS_CUDA)
        for_each_slab(box, Tally::most_at_once / view.components, [&](const Box& slab) {
            Totals* totals = tally.room_for(slab.count() * view.components) + first;
            for (Index done = 0; done < std::ssize(kinds); done += KindsAtOnce::most) {
                KindsAtOnce some{
                    {}, std::min(KindsAtOnce::most, static_cast<int>(kinds.size() - done))};
                std::copy_n(&kinds[done], some.count, some.kinds);
                reduce_on_device(some, view, slab, domain.partition.whole(), totals + done,
                                 domain.workspace.stream());
            }
        });
}

/// `box` on the axes that are reduced, or on the others, and [0, 1) on the rest.
Box only_on(Box box, const Along& axes, bool reduced) {
    for (int axis = 0; axis < 3; ++axis)
        if (std::array{axes.x, axes.y, axes.z}[axis] != reduced) box = with_range(box, axis, 0, 1);
    return box;
}

}  // namespace

Values values_of_field(FieldSet& set, int field) {
    set.begin_read(field);
    return {[&set, field](const Box& box, const FieldSet::Visitor& visitor) {
                set.visit(field, box, every_cell, visitor);
            },
            [&set, field](const Box& box) { return set.covers(field, box); },
            set.schema().fields[field].role == FieldRole::output};
}

std::vector<Totals> reduce_together(const Domain& domain, std::span<const Reductions> all) {
    std::vector<Index> firsts{0};
    for (const Reductions& some : all) firsts.push_back(firsts.back() + std::ssize(some.kinds));
    Tally tally(firsts.back(), domain.workspace);
    // Computed values may read what the others do, so all take a slab while it is in the cache.
    const bool share_cells = all.size() > 1 && std::ranges::any_of(all, [](const Reductions& some) {
                                 return some.values.are_computed;
                             });
    constexpr Index cells_in_cache = 1 << 21;
    const Box owned = domain.owned();
    for_each_slab(owned, share_cells ? cells_in_cache : owned.count(), [&](const Box& slab) {
        for (std::size_t i = 0; i < all.size(); ++i)
            if (const Box part = intersect(slab, all[i].box); !part.empty())
                all[i].values.visit(part, [&](const FieldView& view, const Box& box) {
                    add_view(all[i].kinds, view, box, domain, tally, firsts[i]);
                });
    });
    for (std::size_t i = 0; i < all.size(); ++i)
        for (Index k = 0; k < std::ssize(all[i].kinds) && !all[i].values.covers(all[i].box); ++k)
            tally.add_zero(firsts[i] + k, all[i].kinds[k]);
    return tally.combined(domain.ranks.all);
}

std::vector<double> reduce_along(const Domain& domain, const Values& values, Reduction kind,
                                 const Box& box, const Along& axes) {
    constexpr Index results_at_once = 1 << 14, threads_to_fill_a_device = 1 << 18;
    const Box line = only_on(box, axes, true);
    const auto cells_of = [&](const Box& results) {
        return Box{results.low + line.low, results.high + line.high - every_cell};
    };
    std::vector<double> found;
    for_each_slab(only_on(box, axes, false), results_at_once, [&](const Box& results) {
        Tally tally(results.count(), domain.workspace);
        const auto add = [&](const FieldView& view, const Box& slab) {
            ReduceAlong op{kind,
                           view,
                           only_on(slab, axes, false),
                           only_on(slab, axes, true),
                           results,
                           1,
                           tally.room_for(slab.count() * view.components)};
            if (domain.workspace.space() == Space::device)
                op.shares = std::min(ceil_div(threads_to_fill_a_device, op.kept.count()),
                                     ceil_div<Index>(op.reduced.count(), 16));
            run_op(op, op.kept.count() * op.shares, domain.workspace, op.reduced.count());
        };
        if (const Box own = intersect(cells_of(results), domain.owned()); !own.empty())
            values.visit(own, [&](const FieldView& view, const Box& part) {
                for_each_slab(part, Tally::most_at_once / view.components,
                              [&](const Box& slab) { add(view, slab); });
            });
        if (!values.covers(cells_of(results)))
            for_each_cell(results, [&](Coord place) {
                if (!values.covers(cells_of(cell_box(place))))
                    tally.add_zero(index_in(results, place), kind);
            });
        for (const Totals& totals : tally.combined(domain.ranks.all))
            found.push_back(value_of(kind, totals));
    });
    return found;
}

double value_of(Reduction kind, const Totals& totals) {
    if (kind == Reduction::norm2) return std::sqrt(totals.sum.value());
    if (is_sum(kind)) return totals.sum.value();
    if (totals.least == nan_key) return std::numeric_limits<double>::quiet_NaN();
    const auto least = std::bit_cast<double>(ordered(totals.least));
    return kind == Reduction::min ? least : -least;
}

std::optional<Coord> cell_of(const Totals& totals, const Box& whole_grid) {
    if (totals.least == no_key) return std::nullopt;
    return position_in(whole_grid, totals.least);
}

}  // namespace halogen::detail
