#include <algorithm>
#include <array>
#include <ctime>

#include <halogen/io/writer/file_writer.hpp>
#include <halogen/io/writer/save.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen::detail {
namespace {

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
    return text.data();
}

/// How many of the planned cells along `axis` lie below the grid's cell `position`.
int planned_below(const SavePlan& plan, int axis, int position) {
    const int low = plan.box.low[axis];
    const Index span = std::clamp(position, low, plan.box.high[axis]) - low;
    return static_cast<int>(ceil_div<Index>(span, plan.stride[axis]));
}

/// The stored cells that come from `box` of the grid.
Box stored_part(const SavePlan& plan, const Box& box) {
    Box part;
    for (int axis = 0; axis < 3; ++axis)
        part = with_range(part, axis, planned_below(plan, axis, box.low[axis]),
                          planned_below(plan, axis, box.high[axis]));
    return part;
}

/// The same from a rank's box, which has whole members along z if there are any.
Box stored_part(const SavePlan& plan, const FieldSet& fields, const Stack& stored) {
    const MemberRange members = fields.stack().members_in(fields.owned());
    const Box part = stored_part(plan, fields.stack().part_of(fields.owned(), members.first));
    return part.empty() ? part : stored.span(part, members);
}

/// The least box of a member's grid from which the stored cells `part` come.
Box source_of(const SavePlan& plan, const Box& part) {
    Box box = {plan.box.low, plan.box.low};
    for (int axis = 0; axis < 3; ++axis) {
        box.low[axis] += part.low[axis] * plan.stride[axis];
        box.high[axis] += (part.high[axis] - 1) * plan.stride[axis] + 1;
    }
    return box;
}

FileHeader make_header(RunView run, const SavePlan& plan) {
    FileHeader header{
        .kind = plan.kind,
        .model = run.fields.schema().model,
        .record = run.record,
        .size = stored_part(plan, plan.box).high,
        .first = plan.box.low,
        .stride = plan.stride,
        .fields = {},
        .provenance = {utc_now(), host_name(), HALOGEN_VERSION, run.fields.communicator().size()},
        .run = run.history.run,
        .notes = run.history.notes};
    if (plan.kind == FileKind::snapshot) header.record.tables.clear();
    if (plan.kind == FileKind::checkpoint) header.arrays = run.state.collect();
    for (const int field : plan.fields)
        header.fields.push_back({run.fields.schema().fields[field]});
    return header;
}

/// Starts the copy. What goes wrong is left in the slab, for the writers to agree on.
std::shared_ptr<Slab> copy_slab(RunView run, const SavePlan& plan, const Stack& stored, int field,
                                const Box& part, std::size_t bytes) {
    auto slab = std::make_shared<Slab>();
    if (part.empty()) return slab;
    try {
        slab->box = part;
        slab->pool = run.fields.staging();
        slab->block = slab->pool->acquire(bytes);
        auto* next = static_cast<std::byte*>(slab->block.data());
        stored.for_each_part(part, [&](int member, const Box& own) {
            slab->arrived = run.fields.read(
                field, run.fields.stack().place(source_of(plan, own), member), plan.stride, next);
            next += own.count() * run.fields.schema().fields[field].cell_bytes();
        });
        if (!slab->arrived.empty()) slab->device = current_device();
    } catch (...) {
        slab->failure = std::current_exception();
    }
    return slab;
}

}  // namespace

void save(RunView run, const Destination& destination, const SavePlan& plan,
          std::function<void()> afterwards) {
    const NvtxRange range("halogen: copy for output");
    OutputQueue& queue = destination.queue();
    const std::vector<FieldInfo>& fields = run.fields.schema().fields;
    for (const int field : plan.fields) run.fields.begin_read(field);

    const auto writer =
        std::make_shared<FileWriter>(queue, destination.path_at(run.record.step),
                                     destination.lock(), make_header(run, plan), plan.compression);
    const Stack stored{run.record.members, stored_part(plan, plan.box).high.z};
    const Box own = stored_part(plan, run.fields, stored);
    const int row = stored_part(plan, plan.box).high.x;
    const int widest = run.fields.communicator().reduce(own.empty() ? 0 : own.size().x, MPI_MAX);
    const Index slab_bytes =
        run.fields.communicator().reduce(static_cast<Index>(queue.slab_bytes()), MPI_MIN);
    const auto slab_cells = [&](int field) { return slab_bytes / fields[field].cell_bytes(); };
    const bool join_rows =
        writer->is_collective() && run.record.geometry.dims > 1 && widest < row &&
        std::ranges::all_of(plan.fields, [&](int field) { return slab_cells(field) / 2 >= row; });

    std::vector<std::vector<Box>> parts;
    std::vector<Index> rounds;
    for (const int field : plan.fields) {
        auto& slabs = parts.emplace_back();
        if (join_rows)
            slabs = RowExchange::slabs(own, widest, row, slab_cells(field));
        else
            for_each_slab(own, slab_cells(field), [&](const Box& part) { slabs.push_back(part); });
        rounds.push_back(std::ssize(slabs));
    }
    run.fields.communicator().reduce(std::span(rounds), MPI_MAX);

    queue.open_batch();
    queue.push([writer] { writer->open(); });
    if (join_rows) queue.push([writer, own] { writer->join_rows(own); });
    for (int i = 0; i < std::ssize(plan.fields); ++i) {
        parts[i].resize(rounds[i]);
        for (const Box& part : parts[i]) {
            const auto bytes =
                static_cast<std::size_t>(part.count() * fields[plan.fields[i]].cell_bytes());
            queue.make_room(bytes);
            queue.push(
                [writer, i, slab = copy_slab(run, plan, stored, plan.fields[i], part, bytes)] {
                    writer->write(i, *slab);
                },
                bytes);
        }
    }
    queue.push([writer, &queue, afterwards = std::move(afterwards)] {
        writer->commit();
        queue.agree([&] {
            if (queue.communicator().rank() == 0) afterwards();
        });
    });
    queue.close_batch();
}

}  // namespace halogen::detail
