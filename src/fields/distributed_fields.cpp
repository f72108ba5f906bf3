#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/distributed_fields.hpp>
#include <halogen/fields/faces/ghosts.hpp>
#include <halogen/fields/memory/parallel.hpp>

namespace halogen::detail {

DistributedFields::DistributedFields(std::string owner, Domain domain,
                                     std::vector<FieldStorage> fields, std::byte filler)
    : schema_{std::move(owner), domain.partition.dims(), {}},
      domain_(std::move(domain)),
      fields_(std::move(fields)),
      filler_(filler),
      exchange_(domain_.halo(),
                {domain_.ranks.placed, domain_.workspace.cells(), *domain_.workspace.host(),
                 domain_.workspace.urgent()},
                domain_.workspace.stream(),
                [this](auto copies, auto& stream) { domain_.workspace.copy(copies, stream); }) {
    for (const FieldStorage& field : fields_) schema_.fields.push_back(field.info);
    check_regions();
    const Workspace& workspace = domain_.workspace;
    const std::vector<GridLayout> layouts = lay_out_grids(fields_, domain_.partition, halo());
    const Index host_bytes =
        workspace.space() == Space::host ? stored_members() * bytes_of(layouts, Space::host) : 0;
    allocate_or_refuse(domain_, host_bytes, [&] {
        grids_ = GridSet(layouts, halo().owned().low.x, workspace.space(), stored_members());
        const int threads = workspace.cell_threads();
        in_parallel(threads, [&](int part) {
            for (const Grid& grid : grids_.all())
                grid.fill_bytes(filler_, part, threads, workspace.stream());
        });
    });
}

DistributedFields::~DistributedFields() { domain_.workspace.settle(); }

void DistributedFields::check_regions() const {
    const Box all = domain_.partition.member_box();
    for (const FieldStorage& field : fields_) {
        if (!field.region || field.region->empty()) continue;
        if (intersect(*field.region, all) != *field.region)
            throw InputError(
                fmt::format("the region of the field {} is not inside the grid", field.info.name));
        for (int axis = 0; axis < 3; ++axis)
            if (domain_.partition.periodic(axis) && field.region->size()[axis] != all.high[axis])
                throw InputError(fmt::format(
                    "the field {} lies in a part of the periodic axis {}, but must span it",
                    field.info.name, "xyz"[axis]));
    }
}

std::unique_ptr<DistributedFields> DistributedFields::moved_to(const Partition& partition) {
    auto moved = std::make_unique<DistributedFields>(
        schema_.model, Domain{domain_.ranks, partition, domain_.workspace, domain_.loopback},
        fields_, filler_);
    moved->use_links(links());
    for (int field = 0; field < std::ssize(fields_); ++field) {
        for (int level = 0; level < fields_[field].levels; ++level) {
            const auto swap_with_present = [&] {
                swap_buffers(field, 0, level);
                moved->swap_buffers(field, 0, level);
            };
            swap_with_present();
            moved->copy(field, *this, field);
            swap_with_present();
        }
    }
    return moved;
}

FieldView DistributedFields::member_view(int member, int field, int buffer) const {
    return grids_.view(field, grids_.further(field, grids_.buffer(field, buffer),
                                             member - halo().members().first));
}

std::vector<Box> DistributedFields::regions(int field) const {
    return stack().boxes(region(field), stack().all());
}

// A member without a z has no ghosts there, so one view can step from member to member along z.
std::vector<FieldSet::Target> DistributedFields::targets_among(MemberRange members, int field,
                                                               int buffer) const {
    const FieldView first = view(field, buffer);
    if (stack().members == 0) return {{first, region(field)}};
    const Index apart = grids_.of(field).layout().member;
    const int together = schema_.dims < 3 ? members.count() : 1;
    std::vector<Target> found;
    for (int member = members.first; member < members.end; member += together) {
        Target& target = found.emplace_back(
            Target{first, stack().span(region(field), {member, member + together})});
        Strides& layout = target.view.layout;
        if (schema_.dims < 3) layout.slice = apart;
        layout.offset += (member - halo().members().first) * apart -
                         stack().place(Coord{}, member).z * layout.slice;
    }
    return found;
}

std::vector<FieldSet::Target> DistributedFields::targets_in(int field, int buffer) const {
    return targets_among(halo().members(), field, buffer);
}

void DistributedFields::visit_buffer(int field, int buffer, const Box& box, Coord stride,
                                     const Visitor& visitor) const {
    if (box.empty()) return;
    for (const auto& [values, cells] : targets_among(stack().members_in(box), field, buffer)) {
        Box part = intersect(box, cells);
        if (part.empty()) continue;
        for (int axis = 0; axis < 3; ++axis)
            part.low[axis] += wrap(box.low[axis] - part.low[axis], stride[axis]);
        if (!part.empty()) visitor(values, part);
    }
}

std::vector<HaloShape> DistributedFields::shapes_of(std::span<const HaloPart> parts) const {
    std::vector<HaloShape> shapes = halo_shapes(fields_, parts, domain_.partition.member_box());
    for (HaloShape& shape : shapes) shape.components *= stored_members();
    return shapes;
}

void DistributedFields::reserve_exchange(std::span<const HaloPart> parts) {
    exchange_.reserve(shapes_of(parts));
}

void DistributedFields::start_exchange(std::span<const HaloPart> parts) {
    std::vector<FieldView> views;
    views.reserve(parts.size());
    for (const HaloPart& part : parts) {
        const FieldStorage& field = fields_[part.field];
        if (covering(field.halo, part.reach) != field.halo)
            throw Error(fmt::format("an exchange reaches past the halo of {}", field.info.name));
        const FieldView all = bundle(part.field, part.buffer);
        const int each = stored_members();
        views.push_back(part.components > 0
                            ? all.some(part.first_component * each, part.components * each)
                            : all);
    }
    exchange_.start(shapes_of(parts), views);
}

void DistributedFields::exchange(std::span<const HaloPart> parts) {
    start_exchange(parts);
    finish_exchange();
}

void DistributedFields::fill_ghosts(int field, const Boundaries& boundaries, int buffer) {
    const Partition& partition = domain_.partition;
    const Box inside = inside_of(partition.member_box(), partition.periodic());
    // Its grid may be wider than its own ghosts.
    const Box cells = intersect(grids_.of(field).cells(),
                                grow(inside, on_axes(partition.dims(), fields_[field].ghosts)));
    detail::fill_ghosts(std::array{bundle(field, buffer)}, cells, inside, boundaries,
                        domain_.workspace.space(), domain_.workspace.stream());
}

}  // namespace halogen::detail
