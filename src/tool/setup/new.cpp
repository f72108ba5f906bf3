#include <cctype>
#include <map>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/folder/pending_file.hpp>

#include "commands.hpp"
#include "terminal.hpp"
#include "toolchain.hpp"

namespace halogen::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view project_text = R"(cmake_minimum_required(VERSION 3.25)
project({name} LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

find_package(halogen REQUIRED)
halogen_add_executable({name} {name}.cpp)
)";

constexpr std::string_view model_text = R"(#include <halogen/halogen.hpp>

// Heat spreads from the left half of the grid.
struct {type} {{
    struct Cell {{
        double temperature;
        HALOGEN_FIELDS(Cell, temperature)
    }};
    static constexpr auto stencil = halogen::star<{dims}>(1);  // the neighbours that update may read

    double alpha = {alpha};
    HALOGEN_PARAMETERS({type}, alpha)  // gives --alpha, and is saved with every snapshot

    Cell initial(const halogen::Site<{dims}>& site) const {{
        return {{site.position.x < site.size.x / 2 ? 100.0 : 0.0}};
    }}

    HALOGEN_FN Cell update(const auto& n) const {{
{sums}
        return {{t + alpha * (around - {neighbours} * t)}};
    }}
}};

int main(int argc, char** argv) {{
    return halogen::run<{type}>(
        argc, argv, {{.size = {{{size}}}, .steps = 1000, .snapshot_every = 50}});
}}
)";

constexpr std::string_view sums_2d = R"(        const double t = n(0, 0).temperature;
        const double around = (n(-1, 0).temperature + n(1, 0).temperature) +
                              (n(0, -1).temperature + n(0, 1).temperature);)";

constexpr std::string_view sums_3d = R"(        const double t = n(0, 0, 0).temperature;
        const double around = (n(-1, 0, 0).temperature + n(1, 0, 0).temperature) +
                              (n(0, -1, 0).temperature + n(0, 1, 0).temperature) +
                              (n(0, 0, -1).temperature + n(0, 0, 1).temperature);)";

constexpr std::string_view python_text = R"(import numpy as np

import halogen as hg


class {type}(hg.Model):
    """Heat spreads from the left half of the grid."""

    class Cell:
        temperature: np.float64

    stencil = hg.star({dims}, 1)  # The neighbours that update may read.
    alpha: float = {alpha}  # It gives --alpha, and is saved with every snapshot.

    def initial(self, site):
        return self.Cell(temperature=hg.where(site.position.x < site.size.x // 2, 100.0, 0.0))

    def update(self, n):
{sums}
        return self.Cell(temperature=t + self.alpha * (around - {neighbours} * t))


if __name__ == "__main__":
    hg.run({type}, size=({size}), steps=1000, snapshot_every=50)
)";

constexpr std::string_view python_sums_2d = R"(        t = n(0, 0).temperature
        around = n(-1, 0).temperature + n(1, 0).temperature
        around += n(0, -1).temperature + n(0, 1).temperature)";

constexpr std::string_view python_sums_3d = R"(        t = n(0, 0, 0).temperature
        around = n(-1, 0, 0).temperature + n(1, 0, 0).temperature
        around += n(0, -1, 0).temperature + n(0, 1, 0).temperature
        around += n(0, 0, -1).temperature + n(0, 0, 1).temperature)";

void check_name(const std::string& name) {
    const auto allowed = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_' || c == '-';
    };
    if (name.empty() || name.size() > 64 ||
        std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
        !std::all_of(name.begin(), name.end(), allowed))
        throw InputError(
            fmt::format("'{:.80}' cannot name a project: use a letter and then up to 63 letters, "
                        "digits, '_' or '-'",
                        name));
    constexpr std::string_view taken =
        " all clean depend edit_cache halogen help install list_install_components package "
        "package_source "
        "preinstall rebuild_cache test ALL_BUILD CMakeFiles INSTALL Makefile PACKAGE RUN_TESTS "
        "ZERO_CHECK ";
    if (taken.find(fmt::format(" {} ", name)) != std::string_view::npos)
        throw InputError(fmt::format("'{}' cannot name a project: the build uses that name", name));
}

/// "shallow_water" gives "ShallowWater".
std::string type_named(const std::string& name) {
    std::string type;
    bool starts_word = true;
    for (const unsigned char c : name) {
        if (std::isalnum(c) != 0)
            type += static_cast<char>(starts_word ? std::toupper(c) : std::tolower(c));
        starts_word = std::isalnum(c) == 0;
    }
    // A struct cannot share a name with its members, names in capitals may be macros, and three
    // others are Python's keywords.
    constexpr std::string_view taken = " Cell Medium Output True False None ";
    const bool clashes = taken.find(" " + type + " ") != std::string_view::npos ||
                         type.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
    return clashes ? type + "Model" : type;
}

std::string source_of(const std::string& name, int dims, bool in_python) {
    const std::string_view sums =
        in_python ? (dims == 2 ? python_sums_2d : python_sums_3d) : (dims == 2 ? sums_2d : sums_3d);
    using fmt::arg;
    return fmt::format(fmt::runtime(in_python ? python_text : model_text),
                       arg("type", type_named(name)), arg("dims", dims),
                       arg("neighbours", 2 * dims), arg("alpha", dims == 2 ? 0.2 : 0.1),
                       arg("sums", sums), arg("size", dims == 2 ? "256, 256" : "64, 64, 64"));
}

/// This program lies in PREFIX/bin. The prefix is an installation, a build folder, or the Python
/// package that pip has installed.
std::string commands_for(const std::string& name, bool in_python) {
    using detail::shell_word;
    const fs::path prefix = own_folder().parent_path();
    if (in_python) {
        const bool is_build = fs::exists(prefix / "python/halogen");
        return (is_build ? "PYTHONPATH=" + shell_word(prefix / "python") + " " : "") +
               "python3 model.py";
    }
    if (fs::exists(prefix / "__init__.py"))
        throw InputError(
            "pip installs Halogen only for Python: add --python, or install it with conda or "
            "CMake");
    return fmt::format("cmake -B build -DCMAKE_PREFIX_PATH={}\n  cmake --build build\n  build/{}",
                       shell_word(prefix), name);
}

}  // namespace

void new_project(const std::string& name, int dims, bool in_python) {
    check_name(name);
    const std::string commands = commands_for(name, in_python);
    // A script that is named as the project is might hide a module of that name.
    const std::string model = name + (in_python ? "/model.py" : "/" + name + ".cpp");
    std::map<std::string, std::string> files{{model, source_of(name, dims, in_python)}};
    if (!in_python)
        files[name + "/CMakeLists.txt"] = fmt::format(project_text, fmt::arg("name", name));
    std::error_code failure;
    for (const auto& [path, text] : files)
        if (fs::exists(fs::symlink_status(path, failure)))
            throw InputError(fmt::format("{} exists already, so nothing was written", path));
    fs::create_directory(name, failure);
    if (failure)
        throw InputError(fmt::format("cannot make the folder {}: {}", name, failure.message()));
    for (const auto& [path, text] : files) detail::replace_file(path, text);

    const std::string self =
        find_program("halogen").empty() ? detail::shell_word(own_folder() / "halogen") : "halogen";
    write_out(
        fmt::format("Wrote {}. To run it, and see the result in a browser:\n\n  cd {}\n  {}\n"
                    "  {} view out -o run.html\n",
                    model, name, commands, self));
}

}  // namespace halogen::tool
