#include <chrono>
#include <thread>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/loop/rank_checks.hpp>

namespace halogen::detail {

SharedValues& SharedValues::add(std::string name, std::string text) {
    if (ranks_.size() > 1) values_.emplace_back(std::move(name), std::move(text));
    return *this;
}

SharedValues& SharedValues::add(std::string name, std::span<const std::byte> bytes) {
    if (ranks_.size() == 1) return *this;
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return add(std::move(name), fmt::format("{} bytes with the hash {:x}", bytes.size(),
                                            std::hash<std::string_view>()(text)));
}

SharedValues& SharedValues::add(const Options& options) {
    const auto text = [](const auto& v) { return fmt::format("({}, {}, {})", v.x, v.y, v.z); };
    for (int axis = 0; axis < 3; ++axis)
        add(fmt::format("the list of {}'s edges", "xyz"[axis]),
            std::as_bytes(std::span(options.edges[axis])));
    return add("the size", text(options.size))
        .add("the spacing", text(options.spacing))
        .add("the origin", text(options.origin))
        .add("dt", fmt::to_string(options.dt))
        .add("the boundary", fmt::format("'{}'", options.boundary))
        .add("the seed", fmt::to_string(options.seed))
        .add("the number of members", fmt::to_string(options.members))
        .add("the option guard", fmt::to_string(options.guard))
        .add("the option ranks", text(options.ranks))
        .add("the option balance_every", fmt::to_string(options.balance_every));
}

SharedValues& SharedValues::add(const ModelInstance& model, const ModelInstance* checked) {
    if (ranks_.size() == 1) return *this;
    add("the model", model.type().schema.model);
    for (const Parameter& one : model.parameters()) add("the parameter " + one.name, one.text());
    const auto tables = model.tables();
    const auto known = checked != nullptr ? checked->tables() : tables;
    for (std::size_t i = 0; i < tables.size(); ++i) {
        std::string name = fmt::format("the model's table number {}", i + 1);
        if (checked != nullptr && tables[i]->data() == known[i]->data())
            add(std::move(name), "unchanged");
        else
            add(std::move(name), tables[i]->bytes());
    }
    return *this;
}

SharedValues& SharedValues::add(const Source& source) {
    const auto& [interpolation, first_step, name] = source.options;
    return add("a source's list of points", std::as_bytes(std::span(source.points)))
        .add("a source's list of samples", source.samples.bytes())
        .add("a source's field, interpolation, first step and name",
             fmt::format("({}, {}, {}, '{}')", source.field, static_cast<int>(interpolation),
                         first_step.value_or(-1), name));
}

void SharedValues::require_same() const {
    if (ranks_.size() == 1) return;
    std::string all;
    for (const auto& value : values_) all += value.second + '\0';
    const std::uint64_t hash = std::hash<std::string>()(all);
    std::array extremes{hash, ~hash};
    ranks_.reduce(std::span<std::uint64_t>(extremes), MPI_MAX);
    if (extremes[0] == ~extremes[1]) return;

    const std::string first = ranks_.broadcast(all);
    ranks_.agree([&] {
        std::string_view rest = first;
        for (const auto& [name, text] : values_) {
            const std::string_view theirs = rest.substr(0, rest.find('\0'));
            if (theirs != text)
                throw InputError(fmt::format(
                    "{} is {} here, but {} on rank 0: all ranks must give the same value, so "
                    "seed any random numbers alike, or broadcast it",
                    name, text, theirs));
            rest.remove_prefix(std::min(theirs.size() + 1, rest.size()));
        }
        if (!rest.empty()) throw InputError("the ranks have different models");
    });
}

bool FailureVote::all_arrive() const {
    using namespace std::chrono_literals;
    // Ranks that fail together are much closer than this, and a lone failure is held up by it.
    constexpr auto patience = 1500ms;
    MPI_Request arrival = MPI_REQUEST_NULL;
    if (MPI_Ibarrier(ranks_.handle(), &arrival) != MPI_SUCCESS) return false;
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (int done = 0; std::chrono::steady_clock::now() < deadline;) {
        if (MPI_Test(&arrival, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS) return false;
        if (done != 0) return true;
        std::this_thread::sleep_for(1ms);
    }
    return false;
}

// A late rank passes the first barrier after the others have given up, but not the second.
bool FailureVote::all_have_failed() {
    for (int barrier = 0; barrier < 2 && is_in_step_; ++barrier) is_in_step_ = all_arrive();
    return is_in_step_;
}

}  // namespace halogen::detail
