#include <fmt/format.h>

#include <halogen/app/job/monitors.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/records.hpp>

namespace halogen::detail {
namespace {

/// A named value, as a changing dt hides which steps were due.
constexpr const char* last_timed_row = "halogen_monitored_step";

/// One for each number of the struct at `values`.
std::vector<Parameter> columns(const MonitorType& type, const void* values) {
    std::vector<Parameter> all;
    for (const FieldInfo& field : type.fields) {
        const std::vector<std::byte> numbers = values_in(field, values, type.size, 1);
        const std::byte* at = numbers.data();
        for (int i = 0; i < field.components; ++i, at += size_of(field.type))
            all.push_back({field.is_array ? fmt::format("{}[{}]", field.name, i) : field.name,
                           Scalar::at(field.type, at)});
    }
    return all;
}

std::vector<std::max_align_t> room_for(const MonitorType& type) {
    return std::vector<std::max_align_t>(ceil_div(type.size, sizeof(std::max_align_t)));
}

}  // namespace

Monitors::Monitors(const MonitorType& type, const AnySimulator& simulator,
                   std::optional<Schedule> schedule, const std::string& folder)
    : type_(type), simulator_(simulator), simulation_(*simulator.simulation), schedule_(schedule) {
    const Index restart = simulation_.history().restart_step;
    if (!folder.empty()) {
        const bool has_members = simulation_.record().members > 0;
        std::string names = has_members ? ",member" : "";
        for (const Parameter& column : columns(type_, room_for(type_).data())) {
            if (has_members && column.name == "member")
                throw InputError("with members, a monitor cannot be named member");
            names += "," + column.name;
        }
        file_.emplace(simulation_, folder, names, is_due(restart) ? restart : restart - 1);
    }
    if (simulation_.step() == 0 && restart < 0) record();
}

bool Monitors::is_due(Index step) const {
    if (step == 0 || !schedule_) return step == 0;
    if (!schedule_->is_timed()) return step > 0 && schedule_->next({}, step - 1) == step;
    const auto last = simulation_.values().find(last_timed_row);
    return last != simulation_.values().end() && last->second == static_cast<double>(step);
}

bool Monitors::record() {
    auto values = room_for(type_);
    std::vector<std::vector<Scalar>> by_column;
    std::vector<std::string> rows;
    bool has_converged = type_.converged != nullptr;
    CellCalls& cells = simulation_.cells();
    cells.each_member([&](int member) {
        cells.measure([&] { type_.measure(simulator_.object.get(), values.data()); });
        newest_ = columns(type_, values.data());
        by_column.resize(newest_.size());
        rows.push_back(cells.is_in_each_member() ? fmt::format(",{}", member) : "");
        for (std::size_t i = 0; i < newest_.size(); ++i)
            rows.back() += "," + by_column[i].emplace_back(newest_[i].value).text();
        has_converged = has_converged && type_.converged(simulation_.chosen_model(), values.data());
    });
    for (std::size_t i = 0; i < newest_.size(); ++i)
        newest_[i] = Parameter::of_members(newest_[i].name, std::move(by_column[i]));
    if (schedule_ && schedule_->is_timed())
        simulation_.values()[last_timed_row] = static_cast<double>(simulation_.step());
    if (file_) file_->add(simulation_.record(), rows);
    return has_converged;
}

void Monitors::record_last() {
    if (is_due(simulation_.step())) return;
    // In place, since events may hold references.
    std::map<std::string, double> remembered = simulation_.values();
    record();
    for (auto& [name, value] : simulation_.values()) value = remembered[name];
}

void Monitors::sync() {
    if (file_) file_->sync();
}

std::string Monitors::summary() const {
    const auto short_text = [](const Scalar& value) {
        return is_floating(value.type) ? fmt::format("{:.6g}", static_cast<double>(value.value()))
                                       : value.text();
    };
    std::string text;
    for (const auto& [name, value, by_member] : newest_) {
        text += fmt::format("{}{} ", text.empty() ? "" : ", ", name);
        if (by_member.empty()) {
            text += short_text(value);
        } else {
            const auto [least, most] = std::ranges::minmax(by_member, {}, &Scalar::value);
            text += fmt::format("{} to {}", short_text(least), short_text(most));
        }
    }
    return text;
}

}  // namespace halogen::detail
