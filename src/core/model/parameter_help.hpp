#pragma once

#include <limits>
#include <tuple>

#include <halogen/core/model/schema.hpp>

namespace halogen {
namespace detail {

/// One end of a parameter's range.
struct Bound {
    double value;
    bool is_allowed = true;
};

/// What a parameter means, and the values that it may have.
struct ParameterHelp {
    static constexpr double unbounded = std::numeric_limits<double>::infinity();

    const char* text = "";
    Bound low{-unbounded}, high{unbounded};

    /// Such as "above 0 and at most 1"; empty if there are no bounds.
    std::string range() const;
    bool allows(const Scalar& value) const;
};

template <class Member>
struct HelpFor {
    Member member;
    ParameterHelp help;

    constexpr HelpFor above(double bound) const {
        return {member, {help.text, {bound, false}, help.high}};
    }
    constexpr HelpFor at_least(double bound) const {
        return {member, {help.text, {bound}, help.high}};
    }
    constexpr HelpFor below(double bound) const {
        return {member, {help.text, help.low, {bound, false}}};
    }
    constexpr HelpFor at_most(double bound) const {
        return {member, {help.text, help.low, {bound}}};
    }
};

template <class T>
inline constexpr bool is_help_list = false;
template <class... Members>
inline constexpr bool is_help_list<const std::tuple<HelpFor<Members>...>> = true;

template <class M>
concept HasHelp = is_help_list<decltype(M::help)>;

}  // namespace detail

/// For a model's `static constexpr std::tuple help{...}`.
template <class T, class Struct>
constexpr detail::HelpFor<T Struct::*> parameter(T Struct::* member, const char* text) {
    return {member, {text}};
}

}  // namespace halogen
