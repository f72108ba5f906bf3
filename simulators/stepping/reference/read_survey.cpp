#include <cmath>
#include <cstring>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/stepping/reference/read_survey.hpp>

namespace halogen::detail {
namespace {

using Outcome = std::optional<std::vector<std::byte>>;  ///< Nothing if the update failed.

/// One number at one offset.
struct Origin {
    StructNumber number;
    Coord offset;

    bool is(const StructNumber& other, Coord at) const {
        return other.field == number.field && other.component == number.component && at == offset;
    }
};

/// The fields that the stage writes, with every NaN the same.
Outcome outcome_of(const ReferenceStepper& stepper, int stage, Coord cell,
                   const ReferenceStepper::ReadFilter& filter) {
    std::vector<std::byte> result, written;
    try {
        result = stepper.update_cell(cell, stage, filter);
    } catch (const Error&) {
        return std::nullopt;  // The change has led it outside its stencil.
    }
    for (const StructNumber& number : stepper.numbers()) {
        if (!stepper.type().access->writes(stage, number.field)) continue;
        Scalar value = Scalar::at(number.type, &result[number.place]);
        if (is_floating(number.type) && std::isnan(value.value()))
            value = *Scalar::convert(number.type, NAN);
        written.insert(written.end(), std::begin(value.bytes), std::end(value.bytes));
    }
    return written;
}

/// All numbers of the structs that one update asks for, under that filter.
std::vector<Origin> sources_of(const ReferenceStepper& stepper, int stage, Coord cell,
                               const ReferenceStepper::ReadFilter& filter) {
    std::vector<Origin> sources;
    std::set<std::tuple<int, int, int, int, int>> known;
    outcome_of(stepper, stage, cell, [&](const StructNumber& number, Coord at, Scalar& value) {
        filter(number, at, value);
        if (known.emplace(number.field, number.component, at.x, at.y, at.z).second)
            sources.push_back({number, at});
    });
    return sources;
}

/// Moves a floating-point number a little, by an amount that the key and its place decide. Where
/// all cells are alike, a limiter or an upwind choice would hide what it reads.
void perturb(unsigned key, const StructNumber& number, Coord at, Scalar& value) {
    if (key == 0 || !is_floating(number.type)) return;
    const auto word = [](int i) { return static_cast<std::uint32_t>(i); };
    const PhiloxBlock bits = philox({word(at.x), word(at.y), word(at.z), key}, word(number.field),
                                    word(number.component));
    const long double share = unit_interval(bits.w0, bits.w1) / 16, v = value.value();
    value = *Scalar::convert(number.type, v == 0 ? share - 1.0 / 32 : v * (1 - share));
}

/// The corners, edges and middle of the window, and then cells at random; or all, if they are few.
std::vector<Coord> sample_of(const ReferenceStepper& stepper, Index count) {
    const Box window = stepper.window();
    const Box landmarks{{}, on_axes(stepper.type().stencil.dims, 2) + Coord{1, 1, 1}};
    std::mt19937_64 random(stepper.step());
    std::vector<Coord> cells;
    for (Index i = 0; i < std::min(count, window.count()); ++i) {
        const bool all = window.count() <= count;
        Coord& cell = cells.emplace_back(
            position_in(window, all ? i : static_cast<Index>(random() % window.count())));
        for (int axis = 0; axis < 3 && !all && i < landmarks.count(); ++axis)
            cell[axis] = window.low[axis] + static_cast<int>(Index{window.size()[axis] - 1} *
                                                             position_in(landmarks, i)[axis] / 2);
    }
    return cells;
}

/// For `perturb`: every other cell of a sample is tried as it is.
unsigned key_of(std::size_t place_in_sample) {
    return place_in_sample % 2 == 0 ? 0 : static_cast<unsigned>(place_in_sample);
}

/// A value near this one, and not far from what a model that indexes or divides by it can take.
Scalar nudged(const Scalar& value) {
    const long double v = value.value();
    const long double near = is_floating(value.type)             ? (v == 0 ? 0.0625 : 0.9375 * v)
                             : value.type == ScalarType::boolean ? 1 - v
                             : v > 1                             ? v - 1
                             : v == -1                           ? 1
                                                                 : v + 1;
    return Scalar::convert(value.type, near).value_or(value);
}

}  // namespace

const ReadSurvey::Offsets& ReadSurvey::seen(int stage, int field, int component) const {
    static const Offsets none;
    const auto found = seen_.find({stage, field, component});
    return found == seen_.end() ? none : found->second;
}

// An arbitrary value could crash a right model, so each number is changed only to a value near its
// own, or to the one that it has in the cell `donor`.
void ReadSurvey::try_cell(const ReferenceStepper& stepper, int stage, Coord cell, Coord donor,
                          unsigned key) {
    const auto perturbed = [&](const StructNumber& number, Coord at, Scalar& value) {
        perturb(key, number, at, value);
    };
    const Outcome usual = outcome_of(stepper, stage, cell, perturbed);
    for (const Origin& source : sources_of(stepper, stage, cell, perturbed)) {
        const int field = source.number.field, component = source.number.component;
        const std::tuple offset{source.offset.z, source.offset.y, source.offset.x};
        if (seen(stage, field, component).contains(offset) ||
            !type_.access->reads(stage, field, component, source.offset))
            continue;
        for (const bool borrowed : {false, true}) {
            const auto change = [&](const StructNumber& number, Coord at, Scalar& value) {
                perturb(key, number, at, value);
                if (source.is(number, at))
                    value = borrowed ? stepper.number_at(number, donor) : nudged(value);
            };
            if (outcome_of(stepper, stage, cell, change) == usual) continue;
            seen_[{stage, field, component}].insert(offset);
            break;
        }
    }
}

void ReadSurvey::advance(ReferenceStepper& stepper) {
    constexpr Index most_cells = 128, most_numbers_read = 20'000'000;
    stepper.advance([&](int stage) {
        const Index sources =
            std::ssize(sources_of(stepper, stage, stepper.window().low, [](auto&&...) {}));
        const std::vector<Coord> cells = sample_of(
            stepper, std::clamp<Index>(most_numbers_read / (1 + sources * sources), 2, most_cells));
        for (std::size_t i = 0; i < cells.size(); ++i)
            try_cell(stepper, stage, cells[i], cells[cells.size() - 1 - i], key_of(i));
    });
}

std::string ReadSurvey::offsets_text(const Offsets& offsets) const {
    std::vector<std::string> items;
    for (const auto& [z, y, x] : offsets) {
        const std::array along{x, y, z};
        items.push_back(fmt::format(
            "{{{}}}", fmt::join(along.begin(), along.begin() + type_.stencil.dims, ", ")));
    }
    return offsets.size() == type_.access->stencil_size() && offsets.size() > 1
               ? "stencil"
               : fmt::format("{{{}}}", fmt::join(items, ", "));
}

std::string ReadSurvey::declaration() const {
    std::vector<std::string> entries;
    bool leaves_out = false;
    for (int stage = 0; stage < type_.stage_count(); ++stage) {
        for (int field = 0; field < type_.own_fields; ++field) {
            const FieldInfo& info = type_.stored[field];
            bool alike = true;
            for (int i = 0; i < info.components; ++i) {
                alike = alike && seen(stage, field, i) == seen(stage, field, 0);
                leaves_out = leaves_out || seen(stage, field, i).size() <
                                               type_.access->offsets(stage, field, i).size();
            }
            for (int i = 0; i < (alike ? 1 : info.components); ++i) {
                if (seen(stage, field, i).empty()) continue;
                entries.push_back(
                    fmt::format("    halogen::read(&{}::{}, {}){}{}",
                                info.role == FieldRole::medium ? "Medium" : "Cell", info.name,
                                offsets_text(seen(stage, field, i)),
                                alike ? "" : fmt::format(".component({})", i),
                                type_.stage_count() > 1 ? fmt::format(".stage({})", stage) : ""));
            }
        }
    }
    if (entries.empty() || !leaves_out) return "";
    return fmt::format("static constexpr std::tuple reads{{\n{}}};", fmt::join(entries, ",\n"));
}

}  // namespace halogen::detail
