#include <cmath>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/records.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/loop/cell_calls.hpp>
#include <halogen/simulators/state/reduction_cache.hpp>

namespace halogen::detail {

CellCalls::CellCalls(ModelFields& fields, const RunRecord& record)
    : fields_(fields), record_(record), reductions_(std::make_unique<ReductionCache>(fields)) {}

CellCalls::~CellCalls() = default;

MemberRange CellCalls::chosen() const { return fields_.chosen(); }

std::string CellCalls::value_suffix() const {
    return is_in_each_member_ ? fmt::format("[{}]", chosen().first) : "";
}

std::string CellCalls::value_key(const std::string& name) const {
    const auto own = record_.values.lower_bound(name + "[");
    const bool has_own = own != record_.values.end() && own->first.starts_with(name + "[");
    if (is_in_each_member_ ? record_.values.contains(name) : record_.members > 0 && has_own)
        throw Error(fmt::format(
            "the value '{}' is used for all members at once, and also for one at a time, as in "
            "`start` and `monitors`: use it only inside each_member, or only outside",
            name));
    return name + value_suffix();
}

Box CellCalls::owned() const {
    const Halo& halo = fields_.stored().halo();
    return halo.members().shared_with(chosen()).count() > 0 ? halo.owned() : Box{};
}

Index CellCalls::count(const Box& box) const {
    return checked_box(record_.geometry, box).count() * chosen().count();
}

Source CellCalls::for_each_member(Source source) const {
    if (record_.members == 0) return source;
    check_source(source, record_.of_member(0), fields_);
    const std::span<const std::byte> samples = source.samples.bytes();
    const std::size_t row =
        source.points.size() * fields_.schema().fields[source.field].cell_bytes();
    std::vector<std::byte> rows;
    for (std::size_t first = 0; first < samples.size(); first += row)
        std::ranges::copy(repeated(samples.subspan(first, row), chosen().count()),
                          std::back_inserter(rows));
    return {source.field, repeated<Point>(source.points, chosen().count()), TableBytes(rows),
            source.options, chosen()};
}

Gauge::Request CellCalls::for_each_member(const Gauge::Request& request) const {
    return record_.members == 0 ? request : request.in_each(chosen());
}

void CellCalls::each_member(const std::function<void(int)>& work) {
    if (record_.members == 0) return work(0);
    if (is_in_each_member_) return work(chosen().first);
    struct Choosing {
        CellCalls& calls;
        ~Choosing() {
            calls.is_in_each_member_ = false;
            calls.fields_.choose(calls.record_.stack().all());
        }
    } const choosing{*this};
    is_in_each_member_ = true;
    for (int member = 0; member < record_.members; ++member) {
        fields_.choose(MemberRange::only(member));
        work(member);
    }
}

void CellCalls::require_all_members(std::string_view call) const {
    if (is_in_each_member_)
        throw Error(
            fmt::format("{} is for all members at once: call it outside each_member", call));
}

void CellCalls::require_one_member(std::string_view call) const {
    if (chosen().count() > 1)
        throw InputError(
            fmt::format("{} is of one member, and there are {}: call it in each_member", call,
                        chosen().count()));
}

bool CellCalls::are_for_one(const Box& box, int per_cell, std::size_t given) const {
    const auto needed = static_cast<std::size_t>(box.count() * per_cell);
    const int members = chosen().count();
    if (given != needed && given != needed * members)
        throw InputError(fmt::format(
            "a box of {} takes {} values{}, but {} were given",
            size_text(box.size(), record_.geometry.dims), needed,
            members > 1 ? fmt::format(", or {} for all members", needed * members) : "", given));
    return given == needed;
}

std::vector<std::byte> CellCalls::read(int field, const Box& box) {
    return fields_.gather(field, checked_box(record_.geometry, box), chosen());
}

void CellCalls::write(int field, const Box& box, const void* values, std::size_t given) {
    const Box checked = checked_box(record_.geometry, box);
    fields_.scatter(field, checked, chosen(), values,
                    are_for_one(checked, fields_.schema().fields[field].components, given));
}

void CellCalls::read_cells(const Box& box, void* cells, std::size_t cell_size) {
    for (const int field : fields_.schema().fields_with(FieldRole::cell))
        put_values(fields_.schema().fields[field], cells, cell_size, read(field, box));
}

void CellCalls::write_cells(const Box& box, const void* cells, std::size_t cell_size,
                            std::size_t given) {
    are_for_one(checked_box(record_.geometry, box), 1, given);
    for (const int field : fields_.schema().fields_with(FieldRole::cell)) {
        const FieldInfo& info = fields_.schema().fields[field];
        write(field, box, values_in(info, cells, cell_size, static_cast<Index>(given)).data(),
              given * info.components);
    }
}

void CellCalls::copy(int field, CellCalls& from, int from_field, const std::optional<Box>& box,
                     const std::optional<Box>& from_box) {
    for (const CellCalls* calls : {this, &from}) calls->require_all_members("copy");
    if (!box && !from_box) return fields_.copy(field, from.fields_, from_field);
    const auto cells = [](const Geometry& grid, const std::optional<Box>& given) {
        return given ? checked_box(grid, *given) : grid.box();
    };
    fields_.copy(field, cells(record_.geometry, box), from.fields_, from_field,
                 cells(from.record_.geometry, from_box));
}

void CellCalls::assign(int field, const Operand& function) {
    fields_.assign(field, function);
    fields_.update_views();
}

ExposedField CellCalls::expose(int field, Space space) {
    const std::string& name = fields_.schema().fields[field].name;
    const Workspace& workspace = fields_.domain().workspace;
    fields_.communicator().agree([&] {
        if (space != workspace.space())
            throw InputError(fmt::format("a view of {} must be of Space::{}, where the cells are",
                                         name,
                                         workspace.space() == Space::host ? "host" : "device"));
    });
    if (fields_.guard().unchecked_steps() >= most_unguarded_steps_in_sight)
        fields_.check_new_steps();
    fields_.begin_view(field);
    if (fields_.regions(field) != std::vector{fields_.whole()})
        throw InputError(
            fmt::format("the field {} lies in a layer, and so is no one array to view", name));
    workspace.stream().wait();
    return fields_.open_view(field);
}

Box CellCalls::box_to_reduce(const std::optional<Box>& box) const {
    const Box checked = box ? checked_box(record_.geometry, *box) : record_.geometry.box();
    if (checked.empty()) throw InputError("a reduction's box has no cells");
    return checked;
}

double CellCalls::reduce(Reduction kind, const Operand& operand, const std::optional<Box>& box) {
    require_one_member("a reduction without Along");
    return reductions_->reduce(kind, operand,
                               record_.stack().place(box_to_reduce(box), chosen().first));
}

std::vector<double> CellCalls::reduce_each(Reduction kind, const Operand& operand,
                                           const std::optional<Box>& box) {
    if (chosen().count() == 1) return {reduce(kind, operand, box)};
    const Box cells = box_to_reduce(box);
    std::vector<Box> boxes;
    for (int member = chosen().first; member < chosen().end; ++member)
        boxes.push_back(record_.stack().place(cells, member));
    return reductions_->reduce(kind, operand, boxes);
}

std::vector<double> CellCalls::reduce(Reduction kind, const Operand& operand, const Along& axes) {
    const int dims = record_.geometry.dims;
    if ((axes.y && dims < 2) || (axes.z && dims < 3))
        throw InputError(
            fmt::format("a reduction cannot go along an axis that a {}-D grid lacks", dims));
    const Box box = box_to_reduce(axes.box);
    const Values values = fields_.values(operand);
    std::vector<double> results;
    const auto add = [&](const Box& cells) {
        std::ranges::copy(reduce_along(fields_.domain(), values, kind, cells, axes),
                          std::back_inserter(results));
    };
    if (axes.z)
        for (int member = chosen().first; member < chosen().end; ++member)
            add(record_.stack().place(box, member));
    else
        std::ranges::for_each(record_.stack().boxes(box, chosen()), add);
    if (!std::ranges::all_of(results, [](double result) { return std::isfinite(result); }))
        fields_.check_new_steps();
    return results;
}

void CellCalls::measure(const std::function<void()>& monitors) { reductions_->measure(monitors); }

}  // namespace halogen::detail
