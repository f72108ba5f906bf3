#pragma once

// What the subcommands find, and the same as JSON. Positions are cells of the run's grid.

#include <optional>
#include <string>
#include <vector>

#include <halogen/io/format/file_header.hpp>
#include <halogen/io/format/sums_header.hpp>
#include <halogen/io/input/survey.hpp>
#include <halogen/storage/device/device.hpp>

namespace halogen::tool {

struct FolderReport {
    std::string path;
    bool running = false;
    std::vector<Index> snapshots, checkpoints;  ///< Their steps.
};

struct InfoReport {
    std::string path;
    std::optional<detail::FileHeader> header;
    std::optional<FolderReport> folder;
};

struct Extreme {
    detail::Scalar value;
    Coord cell;
};

/// Of one component's finite values.
struct Statistics {
    std::string field;
    std::optional<int> component;
    std::optional<Extreme> min, max;
    double sum = 0, mean = 0, norm = 0;
    Index nans = 0, infinities = 0;
};

struct StatsReport {
    std::string path;
    int dims = 0;
    Index step = 0;
    double time = 0;
    std::optional<detail::SumsHeader> sums;  ///< If so, it has no step.
    std::vector<Statistics> rows;
};

struct CheckedFile {
    std::string path;
    std::vector<std::string> damaged_fields{};
    std::string problem{};  ///< Empty if the file is sound.
};

/// Throws InputError for a file that cannot be judged.
CheckedFile check_file(const std::string& path);

struct Difference {
    Coord cell;
    std::optional<int> component;
    detail::Scalar a, b;
    double size = 0;  ///< Infinite where one side is not finite.
    std::optional<int> member{};
};

struct FieldComparison {
    std::string field;
    Index count = 0;  ///< Of the cells that differ.
    std::optional<Difference> first{}, worst{};
};

struct DiffReport {
    int dims = 0;
    std::vector<std::string> mismatches;  ///< Differences that are not of values.
    std::vector<std::string> notes;       ///< Differences that do not count.
    std::vector<FieldComparison> fields;
    bool same = true;
};

struct SteeredRequest {
    std::string request;
    Index step = 0;
};

/// A program that Halogen's users need.
struct CheckedProgram {
    std::string path;     ///< Empty if there is none.
    std::string problem;  ///< Empty if it will do.
};

struct DevicesReport {
    std::string compiler, mpi, hdf5;
    bool parallel_hdf5 = false;
    std::string cuda_runtime, cuda_driver, gpu_code;  ///< Empty where there is none.
    unsigned cpu_threads = 0;
    std::vector<DeviceInfo> gpus;
    CheckedProgram cpu_compiler, gpu_compiler, launcher;
};

void print_json(const InfoReport& report);
void print_json(const detail::InputSurvey& survey);
void print_json(const StatsReport& report);
void print_json(const std::vector<CheckedFile>& files);
void print_json(const DiffReport& report);
void print_json(const std::vector<SteeredRequest>& requests);
void print_json(const DevicesReport& report);

}  // namespace halogen::tool
