#include <atomic>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include <halogen/comm/links/links.hpp>
#include <halogen/comm/partition/redistribute.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/runtime.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/field_set.hpp>
#include <halogen/fields/reduce/finite.hpp>
#include <halogen/fields/reduce/reducer.hpp>

namespace halogen::detail {
namespace {

/// Copies `box` between two arrays on the host, each of which holds its own box of a field.
void copy_on_host(const FieldInfo& info, const Box& box, void* to, const Box& to_box,
                  const void* from, const Box& from_box) {
    const auto view = [&](const void* values, const Box& cells) {
        return FieldView::interleaved(values, info.type, info.components, cells, info.cell_bytes());
    };
    if (!box.empty())
        copy_batch(std::array{copy_of(view(to, to_box), box, view(from, from_box))}, Space::host,
                   nullptr);
}

/// Whether the cells of `part` follow each other among those of `box`.
bool is_run_of(const Box& box, const Box& part) {
    return index_in(box, part.high - every_cell) - index_in(box, part.low) + 1 == part.count();
}

Totals reduced(FieldSet& set, Reduction kind, int field) {
    return reduce_together(
        set.domain(), std::array{Reductions{values_of_field(set, field), set.whole(), {kind}}})[0];
}

template <class Real>
bool any_non_finite(std::span<const std::byte> bytes) {
    return !are_finite(reinterpret_cast<const Real*>(bytes.data()), bytes.size() / sizeof(Real));
}

}  // namespace

bool has_non_finite(const FieldInfo& field, std::span<const std::byte> values) {
    if (field.type == ScalarType::f32) return any_non_finite<float>(values);
    return field.type == ScalarType::f64 && any_non_finite<double>(values);
}

struct FieldSetCount : std::atomic<Index> {};

FieldSet::FieldSet() : identity_(++process_wide<FieldSetCount>()) {}

const Communicator& FieldSet::communicator() const { return domain().ranks.all; }
const Links& FieldSet::links() const {
    static const Links staged;
    return staged;
}

const Stack& FieldSet::stack() const { return domain().partition.stack(); }
Box FieldSet::whole() const { return domain().partition.whole(); }
Box FieldSet::owned() const { return domain().owned(); }
std::shared_ptr<Pool> FieldSet::staging() const { return domain().workspace.host(); }

bool FieldSet::covers(int field, const Box& box) const {
    Index found = 0;
    for (const Box& region : regions(field)) found += intersect(region, box).count();
    return found == box.count();
}

Event FieldSet::read(int field, const Box& box, Coord stride, void* out) {
    if (box.empty()) return nullptr;
    Workspace& workspace = domain().workspace;
    const FieldInfo& info = schema().fields[field];
    const Index bytes = info.cell_bytes();
    const Box all = strided(box, stride);
    if (!covers(field, box)) std::memset(out, 0, all.count() * bytes);
    visit(field, box, stride, [&](const FieldView& view, const Box& part) {
        const Coord skipped = part.low - box.low;
        const Box cells = shift(strided(part, stride),
                                {skipped.x / stride.x, skipped.y / stride.y, skipped.z / stride.z});
        const Column column{view, info.type};
        if (is_run_of(all, cells))
            return workspace.download(
                {&column, 1}, part, stride,
                static_cast<std::byte*>(out) + index_in(all, cells.low) * bytes, bytes);
        const Pool::Block block = workspace.host()->acquire(cells.count() * bytes);
        workspace.download({&column, 1}, part, stride, block.data(), bytes);
        workspace.downloaded().wait();
        copy_on_host(info, cells, out, all, block.data(), cells);
    });
    return workspace.downloaded();
}

void FieldSet::write(int field, const Box& box, const void* in) {
    const FieldInfo& info = schema().fields[field];
    for (const auto& [view, region] : targets(field)) {
        const Column column{view, info.type};
        if (intersect(box, region).empty()) continue;
        domain().workspace.upload({&column, 1}, box, in, info.cell_bytes(), region);
    }
}

std::vector<std::byte> FieldSet::gather(int field, const Box& box) {
    const FieldInfo& info = schema().fields[field];
    begin_read(field);
    const Box own = intersect(box, owned());
    std::vector<std::byte> part(own.count() * info.cell_bytes());
    domain().workspace.stream().wait();  // See Workspace::results.
    read(field, own, every_cell, part.data()).wait();
    if (communicator().size() > 1) {
        std::vector<std::byte> all(box.count() * info.cell_bytes());
        copy_on_host(info, own, all.data(), box, part.data(), own);
        communicator().merge(all);
        part = std::move(all);
    }
    check_gathered(field, part);
    return part;
}

std::vector<std::byte> FieldSet::gather(int field, const Box& box, MemberRange members) {
    if (box.empty()) return gather(field, box);
    std::vector<std::byte> all;
    for (const Box& some : stack().boxes(box, members)) {
        std::vector<std::byte> part = gather(field, some);
        if (all.empty())
            all = std::move(part);
        else
            all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

void FieldSet::scatter(int field, const Box& box, const void* values) {
    begin_write(field);
    write_own_part(field, box, values);
}

void FieldSet::scatter(int field, const Box& box, MemberRange members, const void* values,
                       bool repeats) {
    begin_write(field);
    const Index bytes = repeats ? 0 : box.count() * schema().fields[field].cell_bytes();
    for (int member = members.first; member < members.end; ++member)
        write_own_part(field, stack().place(box, member),
                       static_cast<const std::byte*>(values) + (member - members.first) * bytes);
}

void FieldSet::write_own_part(int field, const Box& box, const void* values) {
    const FieldInfo& info = schema().fields[field];
    const Box own = intersect(box, owned());
    if (own.empty()) return;
    std::vector<std::byte> part(own.count() * info.cell_bytes());
    copy_on_host(info, own, part.data(), own, values, box);
    write(field, own, part.data());
}

void FieldSet::copy(int field, FieldSet& from, int from_field) {
    const Box all = domain().partition.member_box();
    if (from.domain().partition.member_box() != all)
        throw InputError(
            "a whole field can be copied only between simulators of one size: give two boxes");
    copy(field, all, from, from_field, all);
}

void FieldSet::copy(int field, const Box& box, FieldSet& from, int from_field,
                    const Box& from_box) {
    int likeness = MPI_UNEQUAL;
    check_mpi(MPI_Comm_compare(communicator().handle(), from.communicator().handle(), &likeness),
              "MPI_Comm_compare");
    if (from.stack().members != stack().members ||
        (likeness != MPI_IDENT && likeness != MPI_CONGRUENT))
        throw InputError(
            "a field can be copied only between simulators on the same ranks, and with as many "
            "members");
    if (box.size() != from_box.size())
        throw InputError(fmt::format("a box of {} cannot be copied to one of {}",
                                     size_text(from_box.size(), from.schema().dims),
                                     size_text(box.size(), schema().dims)));
    if (&from == this && from_field == field && box == from_box) return;
    if (&from == this && from_field == field && !intersect(box, from_box).empty())
        throw InputError("a field cannot be copied between two of its boxes that overlap");
    if (&from == this && schema().fields[from_field].role == FieldRole::output)
        throw InputError("an output cannot be copied into the simulator that it is computed from");
    from.begin_read(from_field);
    begin_write(field);
    if (from.stack() == stack()) {
        for (const Box& cells : stack().boxes(from_box, stack().all()))
            copy_cells(field, from, from_field, cells, box.low - from_box.low);
        return;
    }
    for (int member = 0; member < stack().count(); ++member) {
        const Box cells = from.stack().place(from_box, member);
        copy_cells(field, from, from_field, cells, stack().place(box.low, member) - cells.low);
    }
}

void FieldSet::copy_cells(int field, FieldSet& from, int from_field, const Box& cells, Coord by) {
    const Index bytes = schema().fields[field].cell_bytes();
    const auto read_box = [&](const Box& box, void* out) {
        from.read(from_field, box, every_cell, out).wait();
    };
    const auto write_box = [&](const Box& box, const void* in) { write(field, box, in); };
    const Workspace &here = domain().workspace, &there = from.domain().workspace;
    const Box shared = intersect(intersect(cells, from.owned()), shift(owned(), Coord{} - by));
    if (here.space() == there.space() &&
        (from.covers(from_field, shared) ||
         (by == Coord{} && from.regions(from_field) == regions(field)))) {
        if (&here != &there) here.stream().wait();
        const std::vector<Target> places = targets(field);
        from.visit(from_field, shared, every_cell, [&](const FieldView& view, const Box& box) {
            std::vector<StridedCopy> copies;
            for (const Target& target : places)
                if (const Box part = intersect(shift(box, by), target.region); !part.empty())
                    copies.push_back(copy_of(target.view, part, view, part.low - by));
            there.copy(copies);
        });
        if (&here != &there) there.stream().wait();
    } else {
        for_each_slab(shared, temporary_bytes / bytes, [&](const Box& slab) {
            const Pool::Block block = staging()->acquire(slab.count() * bytes);
            read_box(slab, block.data());
            write_box(shift(slab, by), block.data());
        });
    }
    // Models of different reach, and balancing, can cut one grid differently.
    redistribute(domain().ranks.placed, from.domain().partition, domain().partition, cells, by,
                 bytes, read_box, write_box);
}

double FieldSet::reduce(Reduction kind, int field) {
    return value_of(kind, reduced(*this, kind, field));
}

std::optional<Coord> FieldSet::first_non_finite(int field) {
    if (!is_floating(schema().fields[field].type)) return std::nullopt;
    return cell_of(reduced(*this, Reduction::first_non_finite, field), whole());
}

}  // namespace halogen::detail
