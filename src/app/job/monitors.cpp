#include <cerrno>
#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

#include <halogen/app/job/monitors.hpp>
#include <halogen/core/error.hpp>

namespace halogen::detail {
namespace {

/// One for each number of the struct at `values`.
std::vector<Parameter> columns(const MonitorType& type, const void* values) {
    std::vector<Parameter> all;
    for (const FieldInfo& field : type.fields) {
        const auto* at = static_cast<const std::byte*>(values) + field.member_offset;
        for (int i = 0; i < field.components; ++i, at += size_of(field.type))
            all.push_back({field.is_array ? fmt::format("{}[{}]", field.name, i) : field.name,
                           Scalar::at(field.type, at)});
    }
    return all;
}

std::vector<std::max_align_t> room_for(const MonitorType& type) {
    return std::vector<std::max_align_t>(ceil_div(type.size, sizeof(std::max_align_t)));
}

/// The bytes of the file's header and of its whole rows up to `last`; 0 if there is no header.
Index bytes_up_to(const std::string& path, const std::string& header, Index last) {
    std::ifstream file(path, std::ios::binary);
    std::string line;
    // A line that a crash has cut short ends the file.
    const auto next_line = [&] { return std::getline(file, line) && !file.eof(); };
    if (!next_line()) return 0;
    if (line != header && line != header + "\r")
        throw InputError(
            fmt::format("{} cannot be continued: its columns are not {}", path, header));
    Index bytes = std::ssize(line) + 1;
    for (; next_line(); bytes += std::ssize(line) + 1) {
        const auto step = Scalar::parse(ScalarType::i64, line.substr(0, line.find(',')));
        if (!step || static_cast<Index>(step->value()) > last) break;
    }
    return bytes;
}

}  // namespace

Monitors::Monitors(const MonitorType& type, const AnySimulator& simulator, Index every,
                   std::string path, bool later_checkpoints)
    : type_(type),
      simulator_(simulator),
      simulation_(*simulator.simulation),
      every_(every),
      path_(std::move(path)),
      holding_back_(later_checkpoints) {
    simulation_.communicator().agree([&] {
        if (simulation_.communicator().rank() == 0 && !path_.empty()) open_file();
    });
    if (simulation_.step() == 0 && simulation_.history().restart_step < 0) record();
}

void Monitors::fail_to_write() const {
    throw Error(fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno)));
}

void Monitors::open_file() {
    std::string header = "step,time";
    for (const Parameter& column : columns(type_, room_for(type_).data()))
        header += "," + column.name;
    const Index restart = simulation_.history().restart_step;
    cut_at_ = restart < 0 ? 0 : bytes_up_to(path_, header, is_due(restart) ? restart : restart - 1);
    if (cut_at_ == 0) unwritten_ = header + "\n";
    file_.reset(std::fopen(path_.c_str(), "ae"));
    if (!file_) fail_to_write();
    write_out();
}

void Monitors::write_out() {
    if (holding_back_) return;
    if (cut_at_ && ftruncate(fileno(file_.get()), *cut_at_) != 0) fail_to_write();
    cut_at_.reset();
    if (std::fputs(unwritten_.c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0)
        fail_to_write();
    unwritten_.clear();
}

bool Monitors::record() {
    auto values = room_for(type_);
    type_.measure(simulator_.object.get(), values.data());
    newest_ = columns(type_, values.data());
    if (file_) {
        std::string row = fmt::format("{},{}", simulation_.step(), simulation_.time());
        for (const Parameter& column : newest_) row += "," + column.value.text();
        unwritten_ += row + "\n";
        write_out();
    }
    return type_.converged != nullptr && type_.converged(simulation_.model().data(), values.data());
}

void Monitors::record_last() {
    if (is_due(simulation_.step())) return;
    // In place, since events may hold references.
    std::map<std::string, double> remembered = simulation_.values();
    record();
    for (auto& [name, value] : simulation_.values()) value = remembered[name];
}

void Monitors::sync() {
    simulation_.communicator().agree([&] {
        if (!file_) return;
        holding_back_ = false;
        write_out();
        if (fsync(fileno(file_.get())) != 0) fail_to_write();
    });
}

std::string Monitors::summary() const {
    std::string text;
    for (const auto& [name, value] : newest_)
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name,
                            is_floating(value.type)
                                ? fmt::format("{:.6g}", static_cast<double>(value.value()))
                                : value.text());
    return text;
}

}  // namespace halogen::detail
