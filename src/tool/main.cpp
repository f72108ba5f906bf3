// The command line of `halogen`. Exit status: 0 all is well, 1 damaged or different, 2 trouble.

#include <iostream>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "terminal.hpp"

namespace {

using namespace halogen::tool;

/// Each subcommand's flags, and the call that it makes once they are read.
class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "halogen " HALOGEN_VERSION);
        app_.require_subcommand(0, 1);
        app_.footer(
            "halogen SUBCOMMAND --help says more.\nExit status: 0 all is well, 1 damaged or "
            "different, 2 trouble.");
        add_reports();
        add_diff();
        add_extract();
        add_render();
        add_view();
        add_others();
    }

    int run(int argc, char** argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::ParseError& error) {
            return app_.exit(error) == 0 ? 0 : 2;
        }
        if (!app_.get_subcommands().empty()) return well_ ? 0 : 1;
        std::cerr << app_.help();
        return 2;
    }

private:
    CLI::App* reporting(const char* name, const char* description) {
        CLI::App* command = app_.add_subcommand(name, description);
        command->add_flag("--json", json_, "Report as JSON");
        return command;
    }

    static void add_file(CLI::App* command, const char* name, std::string& path) {
        command->add_option(name, path, "A file, or a folder for its last snapshot")->required();
    }

    static void add_fields(CLI::App* command, std::vector<std::string>& fields) {
        command->add_option("-f,--field", fields, "Only these fields")
            ->type_name("NAME,...")
            ->delimiter(',')
            ->allow_extra_args(false);
    }

    static void add_member(CLI::App* command, std::optional<int>& member) {
        command->add_option_function<int>(
            "-m,--member", [&member](int given) { member = given; },
            "Of a run that has members, from 0");
    }

    static void add_frequency(CLI::App* command, std::optional<double>& frequency) {
        command->add_option_function<double>(
            "--frequency", [&frequency](double given) { frequency = given; },
            "Of a file of spectra that has several");
    }

    void add_reports() {
        CLI::App* command = reporting("info", "Describe an output folder, its files, or any input");
        command->add_option("PATH", path_, "A folder, FILE or FILE:DATASET")->required();
        command->callback([this] { info(path_, json_); });

        command = reporting("stats", "Give each field's extremes, mean, norm, NaNs and infinities");
        add_file(command, "FILE", path_);
        add_fields(command, words_);
        add_member(command, member_);
        add_frequency(command, frequency_);
        command->callback([this] { stats(path_, words_, member_, frequency_, json_); });

        command = reporting("check", "Verify checksums");
        command->add_option("PATH", words_, "Snapshots, checkpoints or folders")->required();
        command->callback([this] { well_ = check(words_, json_); });
    }

    void add_diff() {
        CLI::App* command =
            reporting("diff", "Compare two files, bit for bit or within a tolerance");
        add_file(command, "A", diff_.a);
        add_file(command, "B", diff_.b);
        add_fields(command, diff_.fields);
        add_member(command, diff_.member);
        command->add_option_function<double>(
            "--abs", [this](double e) { diff_.absolute = e; }, "Allow this difference");
        command->add_option_function<double>(
            "--rel", [this](double e) { diff_.relative = e; },
            "Allow this share of the larger magnitude");
        command->callback([this] { well_ = diff(diff_, json_); });
    }

    void add_extract() {
        CLI::App* command =
            app_.add_subcommand("extract", "Write a point, line, slice or box as CSV or .npy");
        add_file(command, "FILE", extract_.path);
        add_fields(command, extract_.fields);
        add_member(command, extract_.member);
        const std::array names{"-x,--x", "-y,--y", "-z,--z"};
        for (int axis = 0; axis < 3; ++axis)
            command
                ->add_option(names[axis], extract_.ranges[axis],
                             "One cell, or those from LOW to before HIGH; default all")
                ->type_name("CELL|LOW:HIGH");
        command->add_option(
            "-o,--output", extract_.output,
            "A .csv or .npy file, or .sgy for the probes; default CSV on standard output");
        command->callback([this] { extract(extract_); });
    }

    void add_render() {
        CLI::App* command =
            app_.add_subcommand("render", "Draw a field, as PNG, a film or in the terminal");
        halogen::ImageOptions& image = render_.image;
        command->add_option("PATH", render_.path, "A file, or a folder for all its snapshots")
            ->required();
        command->add_option(
            "-o,--output", render_.output,
            "OUT.png (a folder gives OUT_STEP.png), OUT.mp4 or OUT.gif; default the terminal");
        command->add_option("-f,--field", image.field, "Default: the first");
        add_member(command, image.member);
        command->add_option_function<int>(
            "-c,--component", [&image](int c) { image.component = c; },
            "Of an array field, from 0; default the magnitude");
        command
            ->add_option("--slice", image.slice, "The plane of a 3-D grid; default the middle in z")
            ->type_name("AXIS=CELL");
        command->add_option("--colormap", image.colormap,
                            "perceptual (default), diverging or gray");
        command
            ->add_option("--range", image.range,
                         "The values at the colour map's ends; default those of all frames")
            ->type_name("LOW:HIGH");
        add_frequency(command, render_.frequency);
        command
            ->add_option_function<int>(
                "--scale", [this](int pixels) { render_.scale = pixels; },
                "Pixels along a cell's side; default 1, or more for a small grid's film")
            ->check(CLI::Range(1, 4096));
        command->add_option("--fps", render_.frames_per_second, "A film's frames a second")
            ->capture_default_str();
        command->callback([this] { render(render_); });
    }

    void add_view() {
        CLI::App* command =
            app_.add_subcommand("view", "Write a run as one page to explore in a browser");
        command->add_option("PATH", view_.path, "A folder, a snapshot or a checkpoint")->required();
        command->add_option("-o,--output", view_.output, "OUT.html")->required();
        add_fields(command, view_.fields);
        add_member(command, view_.member);
        command->callback([this] { view(view_); });
    }

    void add_others() {
        CLI::App* command = reporting("steer", "Have a running job set a parameter, save or stop");
        command->add_option("DIR", path_, "The job's output folder")->required();
        command
            ->add_option("REQUEST", words_,
                         "set NAME=VALUE, snapshot, checkpoint or stop; several go in turn")
            ->required();
        command->add_option("--wait", seconds_, "Seconds to wait for each answer")
            ->capture_default_str();
        command->callback([this] { steer(path_, words_, seconds_, json_); });

        reporting("devices", "List the GPUs, and check the compilers and mpirun")->callback([this] {
            devices(json_);
        });

        command = app_.add_subcommand("new", "Start a project with a working model");
        command->add_option("NAME", path_, "The folder to make, and the program's name")
            ->required();
        command->add_option("--dims", dims_, "The grid's dimensions; default 2")
            ->check(CLI::Range(2, 3));
        command->add_flag("--python", in_python_, "Write the model in Python, and not in C++");
        command->callback([this] { new_project(path_, dims_, in_python_); });
    }

    CLI::App app_{"Inspects Halogen's files, steers its jobs and starts new projects.", "halogen"};
    std::string path_;
    std::vector<std::string> words_;
    DiffOptions diff_;
    ExtractOptions extract_;
    RenderOptions render_;
    ViewOptions view_;
    std::optional<int> member_;
    std::optional<double> frequency_;
    double seconds_ = 30;
    int dims_ = 2;
    bool json_ = false, in_python_ = false, well_ = true;
};

}  // namespace

int main(int argc, char** argv) {
    try {
        return CommandLine().run(argc, argv);
    } catch (const std::exception& error) {
        warn(error.what());
        return 2;
    }
}
