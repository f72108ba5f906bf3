#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include <halogen/core/text.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

bool is_bitwise(const DiffOptions& options) { return !options.absolute && !options.relative; }

/// How far apart two values are, or nothing if they count as the same. All NaNs are one.
std::optional<double> distance(const Scalar& first, const Scalar& second,
                               const DiffOptions& options) {
    if (first == second) return std::nullopt;
    const long double a = first.value(), b = second.value();
    if ((std::isnan(a) && std::isnan(b)) || (a == b && !is_bitwise(options))) return std::nullopt;
    if (!std::isfinite(a) || !std::isfinite(b)) return HUGE_VAL;
    const long double allowed = options.absolute.value_or(0) +
                                options.relative.value_or(0) * std::max(std::abs(a), std::abs(b));
    if (!is_bitwise(options) && std::abs(a - b) <= allowed) return std::nullopt;
    return static_cast<double>(std::abs(a - b));
}

FieldComparison compare(FieldStream a, FieldStream b, const FileHeader& header,
                        const DiffOptions& options) {
    const StoredField& field = a.info();
    const ScalarType a_type = number_type(field), b_type = number_type(b.info());
    const Index a_bytes = size_of(a_type), b_bytes = size_of(b_type);
    FieldComparison result{label_of(field)};
    const Index cells = slab_cells(std::max(field.cell_bytes(), b.info().cell_bytes()));
    for_each_slab(header.whole(), cells, [&](const Box& slab) {
        const std::vector<std::byte>&left = a.read(slab), &right = b.read(slab);
        if (a_type == b_type && std::memcmp(left.data(), right.data(), left.size()) == 0) return;
        Index i = 0;
        for_each_cell(slab, [&](Coord cell) {
            bool differs = false;
            for (int component = 0; component < field.components; ++component, ++i) {
                const Scalar x = Scalar::at(a_type, &left[i * a_bytes]),
                             y = Scalar::at(b_type, &right[i * b_bytes]);
                const auto size = distance(x, y, options);
                differs = differs || size;
                if (!size || (result.worst && *size <= result.worst->size)) continue;
                result.worst = {run_cell(header, cell),
                                field.is_array ? std::optional(component) : std::nullopt, x, y,
                                *size};
                if (header.record.members > 0)
                    result.worst->member = header.stack().member_at(cell);
                if (!result.first) result.first = result.worst;
            }
            result.count += differs ? 1 : 0;
        });
    });
    a.finish();
    b.finish();
    return result;
}

std::string cells_text(const FileHeader& header) {
    const Geometry& grid = header.record.geometry;
    std::string whole = header.record.stack().grid_text(grid.size, grid.dims);
    if (header.size == grid.size) return whole;
    return fmt::format("{} from {} in steps of {} of {}", size_text(header.size, grid.dims),
                       position_text(header.first, grid.dims),
                       position_text(header.stride, grid.dims), whole);
}

std::vector<std::string> setting_notes(const FileHeader& a, const FileHeader& b) {
    std::vector<std::string> notes;
    const auto note = [&](std::string_view what, const auto& first, const auto& second) {
        if (first != second) notes.push_back(fmt::format("{} is {} and {}", what, first, second));
    };
    note("model", a.model, b.model);
    note("step", a.record.step, b.record.step);
    note("time", a.record.time(), b.record.time());
    note("seed", a.record.seed, b.record.seed);
    note("boundary", boundaries_text(a.record.boundaries, a.record.geometry.dims),
         boundaries_text(b.record.boundaries, b.record.geometry.dims));
    const Geometry grid = a.geometry(), other = b.geometry();
    note("spacing", position_text(grid.spacing, grid.dims),
         position_text(other.spacing, other.dims));
    note("origin", position_text(grid.origin, grid.dims), position_text(other.origin, other.dims));
    for (int axis = 0; axis < 3; ++axis)
        if (edges_of(grid)[axis] != edges_of(other)[axis])
            notes.push_back(fmt::format("the edges of {} differ", "xyz"[axis]));
    for (const Parameter& first : a.record.parameters)
        for (const Parameter& second : b.record.parameters)
            if (first.name == second.name) note(first.name, first.text(), second.text());
    return notes;
}

void compare_fields(const StoredFile& a, const StoredFile& b, const DiffOptions& options,
                    DiffReport& report) {
    std::vector<int> unmatched = choose_fields(b, options.fields);
    for (const int i : choose_fields(a, options.fields)) {
        const StoredField& first = a.header().fields[i];
        const std::string label = label_of(first);
        const auto match = std::find_if(unmatched.begin(), unmatched.end(), [&](int j) {
            return label_of(b.header().fields[j]) == label;
        });
        if (match == unmatched.end()) {
            report.mismatches.push_back(fmt::format("{} is only in {}", label, a.path().string()));
            continue;
        }
        const StoredField& second = b.header().fields[*match];
        if (first.components != second.components)
            report.mismatches.push_back(fmt::format("{} has {} and {} components", label,
                                                    first.components, second.components));
        else if (first.type != second.type && is_bitwise(options))
            report.mismatches.push_back(
                fmt::format("{} is {} and {}: --abs or --rel compares their values", label,
                            type_name(first.type), type_name(second.type)));
        else
            report.fields.push_back(compare({a, i}, {b, *match}, a.header(), options));
        unmatched.erase(match);
    }
    for (const int j : unmatched)
        report.mismatches.push_back(
            fmt::format("{} is only in {}", label_of(b.header().fields[j]), b.path().string()));
}

void say_difference(const char* which, const Difference& d, int dims) {
    say(fmt::format("  {} at {}{}{}: {} and {}, {:.6g} apart", which, position_text(d.cell, dims),
                    d.member ? fmt::format(" of member {}", *d.member) : "",
                    d.component ? fmt::format(", component {}", *d.component) : "", d.a.text(),
                    d.b.text(), d.size));
}

}  // namespace

bool diff(const DiffOptions& options, bool json) {
    for (const auto& tolerance : {options.absolute, options.relative})
        if (tolerance && !(std::isfinite(*tolerance) && *tolerance >= 0))
            throw InputError(
                fmt::format("a tolerance must be finite and not negative, unlike {}", *tolerance));
    StoredFile a(series_of(options.a).back()), b(series_of(options.b).back());
    const bool has_members = a.header().record.members + b.header().record.members > 0;
    for (StoredFile* file : {&a, &b})
        if (options.member && (file->header().record.members > 0 || !has_members))
            file->choose_member(*options.member);
    DiffReport report;
    report.dims = a.header().record.geometry.dims;
    report.notes = setting_notes(a.header(), b.header());
    if (cells_text(a.header()) == cells_text(b.header()))
        compare_fields(a, b, options, report);
    else
        report.mismatches.push_back(fmt::format("the sizes differ: {} and {}",
                                                cells_text(a.header()), cells_text(b.header())));
    report.same = report.mismatches.empty();
    for (const FieldComparison& field : report.fields)
        report.same = report.same && field.count == 0;
    if (json) {
        print_json(report);
        return report.same;
    }

    for (const std::string& note : report.notes) say("note: " + note);
    for (const std::string& mismatch : report.mismatches) say(mismatch);
    for (const FieldComparison& field : report.fields) {
        if (field.count == 0) {
            say(field.field + (is_bitwise(options) ? ": identical" : ": within the tolerance"));
            continue;
        }
        say(fmt::format("{}: {} of {} cells differ", field.field, field.count,
                        a.header().whole().count()));
        say_difference("first", *field.first, report.dims);
        say_difference("worst", *field.worst, report.dims);
    }
    return report.same;
}

}  // namespace halogen::tool
