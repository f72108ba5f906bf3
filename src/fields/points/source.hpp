#pragma once

#include <algorithm>

#include <halogen/fields/checkpoint_state.hpp>
#include <halogen/fields/field_set.hpp>
#include <halogen/fields/points/point_options.hpp>

namespace halogen::detail {

/// What `inject` was given.
struct Source {
    int field = 0;
    std::vector<Point> points;
    TableBytes samples;  ///< As (row, point, component), of the field's type.
    SourceOptions options;
    /// If the run has members: which have it. The points are an equal number for each, in order.
    std::optional<MemberRange> members{};

    Index first_step() const { return options.first_step.value_or(0); }
    /// The member of each point; empty if the run has none.
    std::vector<int> point_members() const;
    /// Whether it is of the same field, name and members, so that one replaces the other.
    bool has_place_of(const Source& other) const {
        return field == other.field && options.name == other.options.name &&
               members == other.members;
    }
    /// Apart from when it begins.
    bool has_signal_of(const Source& other) const {
        return points == other.points && options.interpolation == other.options.interpolation &&
               std::ranges::equal(samples.bytes(), other.samples.bytes());
    }
};

/// The steps in which a source adds anything, up to and not including the second.
std::pair<Index, Index> steps_of(const Source& source, const Schema& schema);

/// Throws InputError unless the run can take it. It does not communicate.
void check_source(const Source& source, const RunRecord& run, const FieldSet& set);

/// Puts these in place of all sources among the arrays.
void keep_sources(const std::vector<Source>& sources, const Schema& schema, NamedArrays& arrays);
/// The inverse. Throws InputError for arrays that make no source.
std::vector<Source> kept_sources(const NamedArrays& arrays, const Schema& schema);

}  // namespace halogen::detail
