#include <algorithm>

#include <halogen/core/model/run_record.hpp>

namespace halogen::detail {

Parameter Parameter::of_members(std::string name, std::vector<Scalar> values) {
    const Scalar first = values.at(0);
    if (std::ranges::count(values, first) == std::ssize(values)) values.clear();
    return {std::move(name), first, std::move(values)};
}

std::string Parameter::text() const {
    std::string all = value.text();
    for (std::size_t i = 1; i < by_member.size(); ++i) all += "," + by_member[i].text();
    return all;
}

RunRecord RunRecord::of_member(int member) const {
    RunRecord own{geometry, step, clock, seed + member, boundaries, {}, values};
    for (const Parameter& parameter : parameters)
        own.parameters.push_back({parameter.name, parameter.of(member)});
    const Index each = std::ssize(tables) / stack().count();
    own.tables.assign(tables.begin() + member * each, tables.begin() + (member + 1) * each);
    return own;
}

}  // namespace halogen::detail
