#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include <halogen/core/numerics/exact_sum.hpp>
#include <halogen/core/text.hpp>

#include "commands.hpp"
#include "files.hpp"
#include "reports.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

/// As `<`, but with -0 below +0.
template <class T>
bool below(T a, T b) {
    if constexpr (std::is_floating_point_v<T>)
        if (a == b) return std::signbit(a) && !std::signbit(b);
    return a < b;
}

template <class T>
struct Tally {
    T min{}, max{};
    Index min_cell = 0, max_cell = 0, finite = 0, nans = 0, infinities = 0;
    ExactSum sum;
    long double squares = 0;  ///< Wide enough for the square of any double.

    void add(T value, Index cell) {
        const auto number = static_cast<double>(value);
        if (!std::isfinite(number)) {
            ++(std::isnan(number) ? nans : infinities);
            return;
        }
        if (finite == 0 || below(value, min)) std::tie(min, min_cell) = std::pair(value, cell);
        if (finite == 0 || below(max, value)) std::tie(max, max_cell) = std::pair(value, cell);
        ++finite;
        sum.add(number);
        squares += static_cast<long double>(number) * number;
    }
};

template <class T>
void measure(const StoredFile& file, int index, std::vector<Statistics>& rows) {
    FieldStream stream(file, index);
    const StoredField& field = stream.info();
    const Box whole{{}, file.header().size};
    std::vector<Tally<T>> tallies(field.components);
    Index cell = 0;
    for_each_slab(whole, slab_cells(field.cell_bytes()), [&](const Box& slab) {
        const auto* value = reinterpret_cast<const T*>(stream.read(slab).data());
        for (const Index end = cell + slab.count(); cell < end; ++cell)
            for (Tally<T>& tally : tallies) tally.add(*value++, cell);
    });
    stream.finish();

    const auto extreme = [&](T value, Index at) {
        return Extreme{Scalar::at(number_type(field), &value),
                       run_cell(file.header(), position_in(whole, at))};
    };
    for (int component = 0; component < field.components; ++component) {
        const Tally<T>& tally = tallies[component];
        Statistics& row = rows.emplace_back();
        row.field = label_of(field);
        if (field.is_array) row.component = component;
        if (tally.finite > 0) {
            row.min = extreme(tally.min, tally.min_cell);
            row.max = extreme(tally.max, tally.max_cell);
        }
        row.sum = tally.sum.value();
        row.mean = row.sum / static_cast<double>(tally.finite);
        row.norm = static_cast<double>(std::sqrt(tally.squares));
        row.nans = tally.nans;
        row.infinities = tally.infinities;
    }
}

}  // namespace

void stats(const std::string& path, const std::vector<std::string>& fields,
           std::optional<int> member, std::optional<double> frequency, bool json) {
    const StoredFile file = open_results(series_of(path).back(), member, frequency);
    const FileHeader& header = file.header();
    const RunRecord& record = header.record;
    StatsReport report{file.path(), record.geometry.dims, record.step, record.time(), {}, {}};
    if (file.sums() != nullptr) report.sums = *file.sums();
    for (const int field : choose_fields(file, fields))
        with_scalar_type(number_type(header.fields[field]),
                         [&]<class T>(T) { measure<T>(file, field, report.rows); });
    if (json) return print_json(report);

    std::vector<std::vector<std::string>> table{
        {"field", "min", "at", "max", "at", "mean", "norm", "nan", "inf"}};
    for (const Statistics& row : report.rows) {
        auto& line = table.emplace_back();
        line.push_back(row.component ? fmt::format("{}[{}]", row.field, *row.component)
                                     : row.field);
        for (const auto& extreme : {row.min, row.max}) {
            line.push_back(extreme ? extreme->value.text() : "-");
            line.push_back(extreme ? position_text(extreme->cell, report.dims) : "-");
        }
        line.insert(line.end(), {row.min ? fmt::format("{:.9g}", row.mean) : "-",
                                 fmt::format("{:.9g}", row.norm), std::to_string(row.nans),
                                 std::to_string(row.infinities)});
    }
    say(fmt::format("{}, {}", report.path, moment_of(file)));
    say_table(table);
}

}  // namespace halogen::tool
