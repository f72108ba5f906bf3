#include <cctype>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/io/folder/pending_file.hpp>

#include "commands.hpp"
#include "terminal.hpp"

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
    return halogen::run<{type}>(argc, argv, {{.size = {{{size}}}, .steps = 1000}});
}}
)";

constexpr std::string_view sums_2d = R"(        const double t = n(0, 0).temperature;
        const double around = (n(-1, 0).temperature + n(1, 0).temperature) +
                              (n(0, -1).temperature + n(0, 1).temperature);)";

constexpr std::string_view sums_3d = R"(        const double t = n(0, 0, 0).temperature;
        const double around = (n(-1, 0, 0).temperature + n(1, 0, 0).temperature) +
                              (n(0, -1, 0).temperature + n(0, 1, 0).temperature) +
                              (n(0, 0, -1).temperature + n(0, 0, 1).temperature);)";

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
    // A struct cannot share a name with its members, and names in capitals may be macros.
    const bool clashes = type == "Cell" || type == "Medium" || type == "Output" ||
                         type.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
    return clashes ? type + "Model" : type;
}

}  // namespace

void new_project(const std::string& name, int dims) {
    check_name(name);
    const std::string project = name + "/CMakeLists.txt", model = fmt::format("{0}/{0}.cpp", name);
    std::error_code failure;
    for (const std::string& path : {project, model})
        if (fs::exists(fs::symlink_status(path, failure)))
            throw InputError(fmt::format("{} exists already, so nothing was written", path));
    fs::create_directory(name, failure);
    if (failure)
        throw InputError(fmt::format("cannot make the folder {}: {}", name, failure.message()));

    using detail::shell_word, fmt::arg;
    detail::replace_file(
        model, fmt::format(model_text, arg("type", type_named(name)), arg("dims", dims),
                           arg("neighbours", 2 * dims), arg("alpha", dims == 2 ? 0.2 : 0.1),
                           arg("sums", dims == 2 ? sums_2d : sums_3d),
                           arg("size", dims == 2 ? "256, 256" : "64, 64, 64")));
    detail::replace_file(project, fmt::format(project_text, arg("name", name)));

    // This program lies in PREFIX/bin, beside the package that it belongs to.
    const fs::path self = fs::read_symlink("/proc/self/exe");
    write_out(
        fmt::format("Wrote {} and {}. To build it, run it and see the result:\n\n"
                    "  cd {}\n"
                    "  cmake -B build -DCMAKE_PREFIX_PATH={}\n"
                    "  cmake --build build\n"
                    "  build/{}\n"
                    "  {} render out\n",
                    model, project, name, shell_word(self.parent_path().parent_path()), name,
                    shell_word(self)));
}

}  // namespace halogen::tool
