#include <fmt/format.h>

#include <halogen/app/job/changes.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/model/records.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {
namespace {

/// Calls a model's `medium`, with the settings of a record.
class MediumMaker {
public:
    MediumMaker(const ModelInstance& model, const RunRecord& run)
        : model_(model), spacetime_{run.geometry, run.geometry.box(), run.clock, run.seed} {
        for (const Parameter& parameter : run.parameters) model_.set_parameter(parameter);
        model_.prepare(run.geometry, run.clock.dt);
        model_.set_tables(run.tables);
    }

    std::vector<std::byte> make(const Box& box) const {
        std::vector<std::byte> media(box.count() * model_.type().medium_size);
        model_.type().medium(model_.data(), spacetime_, box, nullptr, media.data());
        return media;
    }

private:
    ModelInstance model_;
    Spacetime spacetime_;
};

/// For each field of the schema, 1 if it is a medium that comes out differently in `cells`.
std::vector<int> differing_media(const ModelInstance& model, const Box& cells,
                                 const RunRecord& before, const RunRecord& now) {
    constexpr Index cells_at_a_time = 1 << 14;
    const ModelType& type = model.type();
    const MediumMaker earlier(model, before), later(model, now);
    std::vector<int> differs(type.schema.fields.size());
    for_each_slab(cells, cells_at_a_time, [&](const Box& slab) {
        const std::vector<std::byte> a = earlier.make(slab), b = later.make(slab);
        for (const int field : type.schema.fields_with(FieldRole::medium)) {
            const FieldInfo& info = type.schema.fields[field];
            if (values_in(info, a.data(), type.medium_size, slab.count()) !=
                values_in(info, b.data(), type.medium_size, slab.count()))
                differs[field] = 1;
        }
    });
    return differs;
}

}  // namespace

void check_overrides(const Resolved& resolved, Console& console) {
    const Request& request = resolved.request;
    const ModelType& type = request.model.type();
    const RunRecord& saved = resolved.saved_record;
    const bool previous_is_the_cell = saved.step == 0 && type.initial_previous == nullptr;
    if (type.remembers && request.options.dt != saved.clock.dt && !previous_is_the_cell)
        throw InputError(fmt::format(
            "{0} holds the previous level for a dt of {1}, so it cannot continue with a dt of {2}: "
            "give --dt {1}, or start afresh",
            resolved.checkpoint->path, saved.clock.dt, request.options.dt));

    const Geometry& grid = resolved.checkpoint->header.record.geometry;
    const auto compare = [&](const char* what, Point before, Point now, const char* effect) {
        const std::string from = position_text(before, grid.dims);
        const std::string to = position_text(now, grid.dims);
        if (from == to) return;
        console.warn(
            fmt::format("warning: the {} changes from {} to {}, but the saved cells are not "
                        "interpolated, so what they hold is {}",
                        what, from, to, effect));
    };
    compare("spacing", saved.geometry.spacing, grid.spacing, "stretched");
    compare("origin", saved.geometry.origin, grid.origin, "moved");
}

void warn_of_kept_media(const Program& program, const Request& request, Simulation& simulation,
                        const RunRecord& before, Console& console) {
    const ModelType& type = request.model.type();
    if (type.medium == nullptr) return;
    std::vector<int> differs(type.schema.fields.size(), 1);
    // On a restart, `configure` need not have read what `medium` uses, so it cannot be called.
    if (!(program.configure && request.options.restarting)) {
        try {
            differs = differing_media(simulation.model(), simulation.fields().owned(), before,
                                      simulation.record());
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): then all may differ.
        }
        simulation.communicator().reduce(std::span(differs), MPI_MAX);
    }
    for (const int field : type.schema.fields_with(FieldRole::medium))
        if (differs[field] != 0 &&
            std::ranges::count(request.forcing, type.schema.fields[field].name,
                               &FieldSource::field) == 0)
            console.warn(fmt::format(
                "warning: the medium {} is not made anew, so this change does not reach it",
                type.schema.fields[field].name));
}

}  // namespace halogen::detail
