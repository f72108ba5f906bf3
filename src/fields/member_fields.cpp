#include <halogen/fields/member_fields.hpp>

namespace halogen::detail {
namespace {

/// A working rank of this rank's group. Idle ranks join the last.
int rank_of_group(const Domain& domain) {
    return std::min(domain.ranks.placed.rank(), domain.partition.working_ranks() - 1);
}

Domain domain_of_group(const Domain& all) {
    const Communicator& placed = all.ranks.placed;
    const int group = all.partition.place_of(rank_of_group(all)).z;
    return {RankGroup(placed.split(group, placed.rank()).handle()), all.partition.of_group(),
            all.workspace};
}

}  // namespace

MemberFields::MemberFields(FieldSet& all)
    : all_(all),
      identity_of_all_(all.identity()),
      partition_of_all_(all.domain().partition),
      domain_(domain_of_group(all.domain())),
      members_(all.stack().members_in(partition_of_all_.box_of(rank_of_group(all.domain())))) {}

bool MemberFields::is_of(const FieldSet& all) const {
    return all.identity() == identity_of_all_ && all.domain().partition == partition_of_all_;
}

Index MemberFields::version(int field) const {
    return all_.version(field) * all_.stack().count() + member_;
}

FieldSet::Target MemberFields::own_part(Target part) const {
    part.view.layout.offset = part.view.layout.index(all_.stack().place(Coord{}, member_));
    return {part.view, all_.stack().part_of(part.region, member_)};
}

void MemberFields::visit(int field, const Box& box, Coord stride, const Visitor& visitor) {
    all_.visit(field, all_.stack().place(box, member_), stride,
               [&](const FieldView& view, const Box& cells) {
                   const Target own = own_part({view, cells});
                   visitor(own.view, own.region);
               });
}

std::vector<Box> MemberFields::regions(int field) const {
    std::vector<Box> found;
    for (const Box& region : all_.regions(field))
        if (const Box part = all_.stack().part_of(region, member_); !part.empty())
            found.push_back(part);
    return found;
}

std::vector<FieldSet::Target> MemberFields::targets(int field) const {
    std::vector<Target> found;
    for (const Target& target : all_.targets(field))
        if (const Target own = own_part(target); !own.region.empty()) found.push_back(own);
    return found;
}

}  // namespace halogen::detail
