#pragma once

// The subcommands. Each throws Error for trouble; those that judge return whether all is well.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <halogen/io/recorders/images.hpp>

namespace halogen::tool {

void info(const std::string& path, bool json);
/// What `info` does for a file that is no snapshot or checkpoint. False if it is one.
bool info_of_input(const std::string& source, bool json);

void stats(const std::string& path, const std::vector<std::string>& fields,
           std::optional<int> member, std::optional<double> frequency, bool json);

bool check(const std::vector<std::string>& paths, bool json);

struct DiffOptions {
    std::string a, b;
    std::vector<std::string> fields;
    std::optional<double> absolute, relative;
    std::optional<int> member;  ///< Of each file that has any. Otherwise all are compared.
};
bool diff(const DiffOptions& options, bool json);

struct ExtractOptions {
    std::string path, output;
    std::vector<std::string> fields;
    std::array<std::string, 3> ranges;  ///< By axis: "", "CELL" or "LOW:HIGH".
    std::optional<int> member;
};
void extract(const ExtractOptions& options);
/// What `extract` does for an output in SEG-Y.
void extract_gather(const ExtractOptions& options);

struct RenderOptions {
    std::string path, output;
    ImageOptions image;
    std::optional<double> frequency;
    std::optional<int> scale;
    double frames_per_second = 10;
};
void render(const RenderOptions& options);

struct ViewOptions {
    std::string path, output;
    std::vector<std::string> fields;
    std::optional<int> member;
};
void view(const ViewOptions& options);

void steer(const std::string& folder, const std::vector<std::string>& words, double seconds,
           bool json);

void devices(bool json);

void new_project(const std::string& name, int dims, bool in_python);

}  // namespace halogen::tool
