#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/recorder.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/history/kinds.hpp>
#include <halogen/io/image/picture.hpp>
#include <halogen/io/image/plane.hpp>
#include <halogen/io/recorders/images.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen {
namespace {

using namespace detail;

/// What the options choose of a simulation.
struct Subject {
    int field;
    Plane plane;
};

Subject choose(RunView run, const ImageOptions& options) {
    const Schema& schema = run.fields.schema();
    const Geometry& grid = run.record.geometry;
    const int field = options.field.empty() ? schema.fields_with(FieldRole::cell).at(0)
                                            : schema.find(options.field);
    check_component(schema.fields[field], options.component);
    if (const int members = run.record.members;
        options.member ? !MemberRange{0, members}.contains(*options.member) : members > 0)
        throw InputError(fmt::format("an image shows one member, and the run has {}: {}", members,
                                     members > 0 ? "choose one, counted from 0" : "choose none"));
    std::optional<Slice> slice;
    if (!options.slice.empty()) slice = Slice::parse(options.slice, grid.dims);
    return {field, Plane(grid.size, slice)};
}

/// Collective. Puts each rank's samples in their places on rank 0; the others get nothing.
std::vector<double> gather(const Communicator& ranks, const Plane& plane, const Box& mine,
                           const std::vector<double>& values) {
    std::vector<Box> boxes(ranks.rank() == 0 ? ranks.size() : 0);
    check_mpi(MPI_Gather(&mine, sizeof(Box), MPI_BYTE, boxes.data(), sizeof(Box), MPI_BYTE, 0,
                         ranks.handle()),
              "MPI_Gather");
    std::vector<int> counts, starts;
    int total = 0;
    for (const Box& box : boxes) {
        starts.push_back(total);
        total += counts.emplace_back(static_cast<int>(box.count()));
    }
    std::vector<double> by_rank(total), by_place(total);
    check_mpi(
        MPI_Gatherv(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, by_rank.data(),
                    counts.data(), starts.data(), MPI_DOUBLE, 0, ranks.handle()),
        "MPI_Gatherv");
    auto next = by_rank.begin();
    for (const Box& box : boxes)
        for_each_cell(box, [&](Coord s) { by_place[index_in({{}, plane.samples}, s)] = *next++; });
    return by_place;
}

}  // namespace

Images::Images(std::string directory, ImageOptions options)
    : directory_(std::move(directory)), options_(std::move(options)) {
    [[maybe_unused]] const Palette checked(options_.colormap, options_.range);
}

void detail::check_image_options(RunView run, const ImageOptions& options) { choose(run, options); }

void Images::open(RunView run) {
    if (destination_ && destination_->serves(run)) return;
    const FieldInfo& field = run.fields.schema().fields[choose(run, options_).field];
    const std::string look =
        fmt::format("{} {} {} {} {}", options_.component.value_or(-1), options_.slice,
                    options_.colormap, options_.range, options_.member.value_or(-1));
    destination_ = std::make_shared<Destination>(run, directory_, image_kind(field.name), look);
    destination_->set_scheduled();
}

void Images::start(RunView run) {
    open(run);
    if (run.record.step == 0) record(run);
}

void Images::record(RunView run) {
    const Subject subject = choose(run, options_);
    const Plane& plane = subject.plane;
    const FieldInfo& field = run.fields.schema().fields[subject.field];
    const Communicator& ranks = run.fields.communicator();
    open(run);
    destination_->make_way(run);
    run.fields.begin_read(subject.field);

    const Stack& stack = run.fields.stack();
    const int member = options_.member.value_or(0);
    const Box owned = stack.part_of(run.fields.owned(), member);
    const Box mine = plane.samples_in(owned.empty() ? Box{} : owned);
    std::vector<double> values;
    ranks.agree([&] {
        values = read_samples(
            plane, mine, field, options_.component, *run.fields.staging(),
            [&](const Box& box, Coord stride, void* out) {
                run.fields.read(subject.field, stack.place(box, member), stride, out).wait();
            });
    });
    values = gather(ranks, plane, mine, values);

    on_rank_0(ranks, [&] {
        Palette palette(options_.colormap, options_.range);
        palette.cover(values);
        const Raster raster = raster_of(std::move(values), plane, run.record.geometry);
        replace_file(
            destination_->path_at(run.record.step),
            encode_png(run.record.geometry.dims == 1 ? graph(raster.values, graph_height, palette)
                                                     : paint(raster.values, raster.width, palette)),
            destination_->lock());
    });
}

}  // namespace halogen
