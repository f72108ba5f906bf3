#include <fmt/format.h>

#include <halogen/app/report/console.hpp>
#include <halogen/app/report/plan.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/writer/destination.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {
namespace {

/// The rank that stores the most cells. Each axis is searched by itself, so few ranks are examined.
int fullest_rank(const Partition& partition, int halo_width) {
    Coord place;
    for (int axis = 0; axis < partition.dims(); ++axis) {
        const std::vector<int>& cuts = partition.cuts(axis);
        const int parts = partition.layout()[axis];
        Index most = 0;
        for (int part = 0; part < parts; ++part) {
            const int halos = partition.periodic(axis) ? 2 : (part > 0) + (part + 1 < parts);
            const Index stored = cuts[part + 1] - cuts[part] + Index{halos} * halo_width;
            if (stored > most) place[axis] = part;
            most = std::max(most, stored);
        }
    }
    return partition.rank_at(place);
}

struct Traffic {
    Index messages = 0, largest = 0, total = 0;
};

Traffic traffic_of(const ModelType& type, const Boundaries& boundaries, const Partition& partition,
                   const Halo& halo, int depth) {
    const MessageList list = outgoing_messages(
        halo, halo_shapes(plan_storage(type, partition.whole(), boundaries, depth, false),
                          plan_round(type, boundaries, depth).halo, partition.whole()));
    Traffic traffic{std::ssize(list.messages), 0, list.bytes()};
    for (const Message& message : list.messages)
        traffic.largest = std::max(traffic.largest, message.bytes);
    return traffic;
}

/// The most numbers of a cell that cross a face one way, for one step.
int numbers_across_a_face(const ModelType& type, const Boundaries& boundaries) {
    std::array<int, 6> numbers{};
    for (const HaloPart& part : plan_round(type, boundaries, 1).halo)
        for (int face = 0; face < 6; ++face)
            if (part.buffer == 0 && part.field < type.cell_fields &&
                part.reach.on(face / 2, face % 2) > 0)
                numbers[face] += part.components;
    return std::ranges::max(numbers);
}

std::string size_of_bytes(Index bytes) { return bytes_text(static_cast<double>(bytes)); }

}  // namespace

std::string plan_text(const Request& request) {
    const ModelType& type = request.model.type();
    const Options options = request.simulator_options();
    const Boundaries boundaries = make_boundaries(type, options.boundary);
    const Geometry grid = make_spacetime(type, options, boundaries).geometry;
    int on_a_host = 8;  // A guess, which seldom changes the cuts.
    while (request.plan % on_a_host != 0) --on_a_host;
    const Decomposition shares =
        decompose(type, grid, boundaries, options, request.plan, on_a_host);
    const Stack& stack = shares.partition.stack();
    const Partition partition = stack.members > 0 ? shares.partition.of_group() : shares.partition;
    const int members_a_rank =
        stack.members > 0 ? ceil_div(stack.members, shares.partition.layout().z) : 1;
    const Halo halo(partition, fullest_rank(partition, shares.max_depth * shares.reach), false);

    std::string text = fmt::format("{}, {} cells, on {}", type.schema.model,
                                   size_text(grid.size, grid.dims), counted(request.plan, "rank"));
    const auto add = [&](const std::string& name, const std::string& value) {
        text += fmt::format("\n  {:<22}{}", name, value);
    };
    const int idle = request.plan - shares.partition.working_ranks();
    if (stack.members > 0)
        add("members", fmt::format("{}, and up to {} a rank", stack.members, members_a_rank));
    add("split", size_text(partition.layout(), grid.dims) +
                     (idle > 0 ? ", and " + counted(idle, "idle rank") : ""));
    Coord smallest{1, 1, 1}, largest{1, 1, 1};
    for (int axis = 0; axis < grid.dims; ++axis) {
        smallest[axis] = partition.thinnest(axis);
        largest[axis] =
            static_cast<int>(ceil_div<Index>(grid.size[axis], partition.layout()[axis]));
    }
    add("cells a rank", size_text(smallest, grid.dims) +
                            (largest == smallest ? "" : " to " + size_text(largest, grid.dims)));

    const Traffic deepest = traffic_of(type, boundaries, partition, halo, shares.max_depth);
    const auto memory = [&](bool fuses, Space space) {
        const auto grids = lay_out_grids(
            plan_storage(type, grid.box(), boundaries, shares.max_depth, fuses), partition, halo);
        return size_of_bytes(members_a_rank * (bytes_of(grids, space) + 2 * deepest.total));
    };
    add("memory a rank", fmt::format("{} on a CPU, {} on a GPU", memory(false, Space::host),
                                     memory(std::ranges::any_of(type.cuda.fused,
                                                                [&](const FusedKernel& kernel) {
                                                                    return kernel.steps <=
                                                                           shares.max_depth;
                                                                }),
                                            Space::device)));
    if (deepest.messages > 0) {
        int numbers = 0;
        for (int field = 0; field < type.cell_fields; ++field)
            numbers += type.stored[field].components;
        add("across a face",
            fmt::format("{} of {} a cell, at depth 1", numbers_across_a_face(type, boundaries),
                        counted(numbers, "number")));
        for (const int depth : {1, shares.max_depth}) {
            const Traffic traffic = traffic_of(type, boundaries, partition, halo, depth);
            add(fmt::format("exchange at depth {}", depth),
                fmt::format("{} from a rank, the largest {}, in all {}",
                            counted(traffic.messages, "message"),
                            size_of_bytes(members_a_rank * traffic.largest),
                            size_of_bytes(members_a_rank * traffic.total)));
            if (shares.max_depth == 1) break;
        }
    }
    const Index saved = type.schema.cell_bytes(checkpoint_fields(type.schema));
    add("checkpoint", bytes_text(static_cast<double>(shares.partition.whole().count()) *
                                 static_cast<double>(saved)));
    return text;
}

}  // namespace halogen::detail
