#include <cmath>
#include <numeric>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/io/input/arranged_array.hpp>

namespace halogen::detail {
namespace {

/// Takes out and gives the first of `places` that passes, or -1.
int take_first(std::vector<int>& places, const std::function<bool(int)>& passes) {
    const auto found = std::ranges::find_if(places, passes);
    if (found == places.end()) return -1;
    const int place = *found;
    places.erase(found);
    return place;
}

/// Whether roles, the slowest first, may stay as they are. A 2-D grid may be any two of z, y, x.
bool are_in_order(const std::string& roles) {
    char before = 'z' + 1;
    for (std::size_t i = 0; i < roles.size(); ++i) {
        const std::size_t axis = roles.size() - 1 - i;
        if (roles[i] == 0) continue;
        const bool fits = roles[i] == 'x'   ? axis == 0
                          : roles[i] == 'y' ? axis < 2
                                            : axis > 0 || roles.size() == 1;
        if (!fits || roles[i] >= std::exchange(before, roles[i])) return false;
    }
    return true;
}

/// Puts a zero after each.
template <class T>
void add_imaginary_parts(std::vector<T>& reals) {
    std::vector<T> pairs(2 * reals.size());
    for (std::size_t i = 0; i < reals.size(); ++i) pairs[2 * i] = reals[i];
    reals = std::move(pairs);
}

}  // namespace

InputCells decoded(InputValues stored, const Encoding& encoding, bool counts_nan) {
    if (const auto* whole = std::get_if<std::vector<std::int64_t>>(&stored);
        whole != nullptr && encoding.unsigned_bits > 0) {
        std::vector<std::uint64_t> values(whole->begin(), whole->end());
        for (std::uint64_t& value : values) value &= ~0ULL >> (64 - encoding.unsigned_bits);
        stored = std::move(values);
    }
    InputCells cells;
    const auto decode = [&](auto& values) {
        for (std::size_t i = 0; i < values.size() && (counts_nan || encoding.marks_any()); ++i) {
            const auto value = static_cast<double>(values[i]);
            const char* attribute = encoding.why_missing(value);
            if (attribute == nullptr && !(counts_nan && std::isnan(value))) continue;
            if (cells.is_missing.empty() && attribute != nullptr)
                cells.why = fmt::format("its {} marks {} as missing", attribute,
                                        std::isnan(value) ? "it" : fmt::to_string(values[i]));
            cells.is_missing.resize(values.size());
            cells.is_missing[i] = 1;
        }
        if (!encoding.is_packed()) return InputValues(std::move(values));
        std::vector<double> unpacked(values.begin(), values.end());
        for (double& value : unpacked) value = value * encoding.scale + encoding.offset;
        return InputValues(std::move(unpacked));
    };
    cells.values = std::visit(decode, stored);
    return cells;
}

ArrangedArray::ArrangedArray(StoredArray& stored, const FieldInfo& field, int dims,
                             bool wants_records)
    : stored_(stored), dims_(dims), components_(field.components), is_complex_(field.is_complex) {
    const int length_of_list = field.axis_in_files();
    const bool is_array = length_of_list > 0;
    const std::vector<InputAxis>& axes = stored.axes;
    std::vector<int> rest(axes.size());
    std::iota(rest.begin(), rest.end(), 0);
    if (stored.by_columns) std::ranges::reverse(rest);
    const auto has_role = [&](char role) {
        return [&, role](int i) { return axes[i].role == role; };
    };

    // Units alone do not take from the grid an axis that it needs.
    for (InputAxis& one : stored.axes)
        if (one.role == 't' && !wants_records && std::ssize(axes) == dims + (is_array ? 1 : 0) &&
            !boost::iequals(one.name, "time") && !boost::iequals(one.name, "t"))
            one.role = 0;
    time_ = take_first(rest, has_role('t'));
    component_ = take_first(rest, has_role('c'));
    if (!is_array && component_ >= 0)
        stored.refuse(fmt::format("has {} bands or channels: choose one, as in FILE:1",
                                  axes[component_].length));
    if (is_array && component_ < 0) {
        std::ranges::reverse(rest);
        component_ = take_first(rest, has_role(0));
        std::ranges::reverse(rest);
    }
    if (wants_records && time_ < 0 && std::ssize(rest) > dims && axes[rest[0]].role == 0)
        time_ = take_first(rest, has_role(0));
    while (std::ssize(rest) > dims &&
           take_first(rest, [&](int i) { return axes[i].length == 1; }) >= 0) {
    }

    if (time_ >= 0 && std::ssize(rest) + 1 == dims)
        stored.refuse(
            fmt::format("has '{}' where the grid has a direction in space", axes[time_].name));
    if (std::ssize(rest) != dims ||
        (is_array && (component_ < 0 || axes[component_].length != length_of_list)))
        stored.refuse(
            fmt::format("has shape {}, but {} needs ({}{}){}", shape_text(shape()), field.name,
                        std::string_view("nz, ny, nx").substr(std::size_t{4} * (3 - dims)),
                        is_array ? fmt::format(", {}", length_of_list) : "",
                        std::ssize(rest) == dims + 1 && time_ < 0 && axes[rest[0]].role == 0
                            ? "; if its first axis is time, choose with --init-record"
                            : ""));
    place_axes(rest);

    double cells = 1;
    for (int i = 0; i < dims; ++i) {
        const Index length = axis(i).length;
        cells *= static_cast<double>(length);
        if (length == 0 || (time_ >= 0 && time()->length == 0))
            stored.refuse(fmt::format("has shape {}, with no cells", shape_text(shape())));
        if (length > max_axis || cells > max_cells)
            stored.refuse(fmt::format("has shape {}, too large for any grid", shape_text(shape())));
        if (!axis(i).is_in_order())
            stored.refuse(fmt::format(
                "has coordinates '{}' that neither rise nor fall: sort by them", axis(i).name));
        size_[i] = static_cast<int>(length);
    }
}

// Of all orders that the roles allow, the first, so axes without one keep theirs.
void ArrangedArray::place_axes(std::vector<int> rest) {
    std::vector<int> order(dims_);
    std::iota(order.begin(), order.end(), 0);
    do {
        std::string roles;
        for (const int i : order) roles += stored_.axes[rest[i]].role;
        if (roles.find('t') != std::string::npos || !are_in_order(roles)) continue;
        for (int i = 0; i < dims_; ++i) place_[dims_ - 1 - i] = rest[order[i]];
        return;
    } while (std::next_permutation(order.begin(), order.end()));
    std::vector<std::string> names;
    names.reserve(stored_.axes.size());
    for (const InputAxis& one : stored_.axes) names.push_back(one.name.empty() ? "?" : one.name);
    stored_.refuse(fmt::format("has the dimensions ({}), of which two go the same way",
                               fmt::join(names, ", ")));
}

Lengths ArrangedArray::shape() const {
    Lengths lengths = stored_.whole().count;
    if (stored_.by_columns) std::ranges::reverse(lengths);
    return lengths;
}

Region ArrangedArray::region_of(const Box& box, Index record) const {
    Region region = stored_.whole();
    for (int i = 0; i < dims_; ++i) {
        region.start[place_[i]] = axis(i).descends ? size_[i] - box.high[i] : box.low[i];
        region.count[place_[i]] = box.size()[i];
    }
    if (time_ >= 0) {
        region.start[time_] = record;
        region.count[time_] = 1;
    }
    return region;
}

std::vector<Box> ArrangedArray::parts(const Box& box, Index most) const {
    std::vector<Box> found;
    for_each_part(stored_, region_of(box, 0), most, component_, [&](const Region& part) {
        Box& cells = found.emplace_back(box);
        for (int i = 0; i < dims_; ++i) {
            const auto low = static_cast<int>(part.start[place_[i]]);
            const auto high = low + static_cast<int>(part.count[place_[i]]);
            cells = axis(i).descends ? with_range(cells, i, size_[i] - high, size_[i] - low)
                                     : with_range(cells, i, low, high);
        }
    });
    return found;
}

InputCells ArrangedArray::read(const Box& box, Index record, bool counts_nan) const {
    const Region region = region_of(box, record);
    const auto stride_of = [&](int place) {
        return product({region.count.begin() + place + 1, region.count.end()});
    };
    Vec<Index> stride;
    Index first = 0;
    const Index across = component_ < 0 ? 1 : stride_of(component_);
    bool is_plain = across == 1;
    const int numbers = components_ / (is_complex_ ? 2 : 1), parts = stored_.is_complex ? 2 : 1;
    for (Index i = 0, plain = numbers; i < dims_; plain *= box.size()[static_cast<int>(i++)]) {
        const auto one = static_cast<int>(i);
        stride[one] = stride_of(place_[one]) * (axis(one).descends ? -1 : 1);
        if (axis(one).descends) first -= stride[one] * (box.size()[one] - 1);
        is_plain = is_plain && stride[one] == plain;
    }

    InputValues values = stored_.read(region);
    const auto rearrange = [&]<class T>(std::vector<T>& as_stored) {
        std::vector<T> arranged(as_stored.size());
        T* next = arranged.data();
        for_each_cell({{}, box.size()}, [&](Coord p) {
            const Index cell = first + p.x * stride.x + p.y * stride.y + p.z * stride.z;
            for (int k = 0; k < numbers; ++k)
                for (int part = 0; part < parts; ++part)
                    *next++ = as_stored[(cell + k * across) * parts + part];
        });
        as_stored = std::move(arranged);
    };
    if (!is_plain) std::visit(rearrange, values);
    InputCells cells = decoded(std::move(values), stored_.encoding, counts_nan);
    if (is_complex_ && !stored_.is_complex) {
        std::visit([](auto& reals) { add_imaginary_parts(reals); }, cells.values);
        add_imaginary_parts(cells.is_missing);
    }
    return cells;
}

}  // namespace halogen::detail
