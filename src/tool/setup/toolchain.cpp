#include "toolchain.hpp"

#include <cstdio>
#include <cstdlib>
#include <regex>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include <halogen/comm/mpi/communicator.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>

namespace halogen::tool {
namespace {

using detail::shell_word;

bool is_program(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

struct Outcome {
    bool succeeded;
    std::string output;
};

/// Runs shell commands in an empty folder, which is then removed.
Outcome run_in_scratch(const std::string& commands) {
    const std::string script = fmt::format(
        R"(exec 2>&1 </dev/null; export LC_ALL=C; d=$(mktemp -d) || exit; trap 'rm -rf "$d"' EXIT; )"
        R"(cd "$d" && {})",
        commands);
    std::FILE* pipe = popen(script.c_str(), "r");  // NOLINT(bugprone-command-processor)
    if (pipe == nullptr) throw Error("cannot start a shell");
    std::string output;
    for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
    return {pclose(pipe) == 0, output};
}

/// The first line that has one of those words, or else the first.
std::string line_with(const std::string& text, std::initializer_list<const char*> words) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
        for (const char* word : words)
            if (line.find(word) != std::string::npos) return line;
    return text.substr(0, text.find('\n'));
}

CheckedProgram try_compiler(const std::filesystem::path& recorded, const char* source,
                            const std::string& flags) {
    std::string path = find_program(recorded.filename());
    if (is_program(own_folder() / recorded.filename())) path = own_folder() / recorded.filename();
    if (recorded.is_absolute() && is_program(recorded)) path = recorded;
    if (path.empty()) return {"", recorded.filename().string() + " is not on the PATH"};
    const auto [succeeded, output] =
        run_in_scratch(fmt::format("printf %s {} >trial.cpp && {} -std=c++20 {} -shared trial.cpp",
                                   shell_word(source), shell_word(path), flags));
    if (succeeded) return {path, ""};
    return {path, fmt::format("{} fails: {}", path, line_with(output, {"error", "fatal"}))};
}

}  // namespace

std::filesystem::path own_folder() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

std::string find_program(const std::string& name) {
    const char* const all = std::getenv("PATH");
    std::istringstream folders(all != nullptr ? all : "");
    for (std::string folder; std::getline(folders, folder, ':');)
        if (const auto path = std::filesystem::path(folder) / name; is_program(path))
            return std::filesystem::absolute(path);
    return "";
}

CheckedProgram check_cpu_compiler(const std::string& recorded, const std::string& boost_folder) {
    return try_compiler(recorded,
                        "#include <span>\n#include <boost/preprocessor/cat.hpp>\n"
                        "#if !defined __clang__ && __GNUC__ < 12\n#error g++ is older than 12\n"
                        "#endif\nstd::span<int> cells;\n",
                        "-fPIC -idirafter " + shell_word(boost_folder));
}

CheckedProgram check_gpu_compiler(const std::string& recorded, const CheckedProgram& cpu_compiler) {
    if (!has_cuda()) return {"", "this build has no CUDA"};
    if (!cpu_compiler.problem.empty()) return {"", "nvcc needs the C++ compiler"};
    return try_compiler(recorded, "__global__ void step() {}\n",
                        "-x cu -Xcompiler=-fPIC -ccbin " + shell_word(cpu_compiler.path));
}

CheckedProgram check_mpirun() {
    const std::string library = detail::mpi_library();
    std::string path = find_program("mpirun");
    if (path.empty()) path = find_program("mpiexec");
    if (path.empty()) return {"", "there is no mpirun on the PATH, so only one rank can run"};

    const auto [succeeded, output] = run_in_scratch(shell_word(path) + " --version");
    if (!succeeded) return {path, fmt::format("{} fails: {}", path, line_with(output, {}))};
    // Open MPI's launcher fits its own major version. MPICH's fits all of its kin.
    const std::regex open_mpi(R"((?:Open MPI|OpenRTE)\)? v?(\d+)\.)");
    const auto kind_in = [&](const std::string& text) {
        std::smatch found;
        return std::regex_search(text, found, open_mpi) ? "Open MPI " + found[1].str()
                                                        : std::string("MPICH or its kin");
    };
    if (kind_in(output) == kind_in(library)) return {path, ""};
    return {path, fmt::format("{} is of {}, but Halogen uses {}: put that one's first on the PATH",
                              path, kind_in(output), library)};
}

}  // namespace halogen::tool
