// sample_job DIMS SCRIPT: drives a simulator for the Python tests of input, images and the tool.
// Each line of the script is a command and its arguments, parted by tabs, and gets a line of
// answer.

#include <fstream>
#include <iostream>
#include <optional>
#include <span>
#include <sstream>
#include <thread>

#include <halogen/app/flags/config_file.hpp>
#include <halogen/comm/mpi/environment.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/memory/ops.hpp>
#include <halogen/io/folder/output_folder.hpp>
#include <halogen/io/folder/steering.hpp>
#include <halogen/io/input/cf/times.hpp>
#include <halogen/io/input/grid_input.hpp>
#include <halogen/io/input/load.hpp>
#include <halogen/io/recorders/checkpoints.hpp>
#include <halogen/io/recorders/images.hpp>
#include <halogen/io/recorders/probes.hpp>
#include <halogen/io/recorders/snapshots.hpp>
#include <halogen/simulators/simulator.hpp>

using namespace halogen;
using Words = std::vector<std::string>;

/// `value` starts as x + 100 y + 10000 z, and grows by `rate` a step. Nothing else changes.
template <int Dims>
struct Sample {
    static constexpr const char* name = "Sample";
    struct Cell {
        double value;
        float flow[2];
        std::uint8_t label;
        bool flag;
        std::int64_t count;
        HALOGEN_FIELDS(Cell, value, flow, label, flag, count)
    };
    struct Medium {
        float speed;
        HALOGEN_FIELDS(Medium, speed)
    };
    struct Output {
        double twice;
        HALOGEN_FIELDS(Output, twice)
    };
    static constexpr auto stencil = star<Dims>(1);
    static constexpr int max_fused_steps = 1;

    double rate = 0.5;
    HALOGEN_PARAMETERS(Sample, rate)

    Cell initial(const Site<Dims>& site) const {
        const auto [x, y, z] = site.position;
        return {x + 100.0 * y + 10000.0 * z,
                {3.0F * static_cast<float>(x), 4.0F * static_cast<float>(x)},
                7,
                x == y,
                -x};
    }

    HALOGEN_FN static Cell centre(const auto& n) {
        if constexpr (Dims == 1)
            return n(0);
        else if constexpr (Dims == 2)
            return n(0, 0);
        else
            return n(0, 0, 0);
    }

    HALOGEN_FN Cell update(const auto& n) const {
        Cell cell = centre(n);
        cell.value += rate;
        return cell;
    }

    HALOGEN_FN Output output(const auto& n) const { return {2 * centre(n).value}; }
};

namespace {

Coord coord(const std::string& text) {
    Coord p;
    std::istringstream(text) >> p.x >> p.y >> p.z;
    return p;
}

/// Holds a folder and answers requests, after `deaf_for` seconds, until one says stop. Its step is
/// the number of requests so far.
std::string serve(const detail::Simulation& simulation, const std::string& folder, int deaf_for) {
    const detail::OutputFolder held(simulation.communicator(), folder);
    const detail::SteeringInbox inbox(folder);
    std::cout << "serving\n" << std::flush;
    std::this_thread::sleep_for(std::chrono::seconds(deaf_for));
    std::string heard;
    for (Index step = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
        for (const auto& letter : inbox.take()) {
            const auto request = detail::SteeringRequest::parse(letter.text);
            heard += letter.text + ";";
            if (request.name == "other")
                inbox.refuse(letter, "no such parameter");
            else
                inbox.accept(letter, ++step);
            if (request.action == detail::SteeringRequest::Action::stop) return heard;
        }
    }
}

/// Of a field of doubles, with all their digits.
std::string values_text(detail::Simulation& simulation, const std::string& name) {
    detail::FieldSet& fields = simulation.fields();
    const auto bytes = fields.gather(fields.schema().find(name), simulation.geometry().box());
    std::ostringstream text;
    text.precision(17);
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(double))
        text << detail::number_at(&bytes[at], detail::ScalarType::f64, 0) << ' ';
    return text.str();
}

std::string obey(detail::Simulation& simulation, const Words& w) {
    const auto record = [&](detail::Recorder&& recorder) {
        recorder.record(simulation);
        recorder.finish(simulation);
    };
    if (w[0] == "size") {
        const detail::Schema& schema = simulation.fields().schema();
        const detail::GridInput input(w[2], schema.fields[schema.find(w[1])], schema.dims, {}, {});
        return detail::size_text(input.size().value_or(Coord{}), 3);
    }
    if (w[0] == "times") {
        const auto units = detail::time_units({.units = w[1], .calendar = w[2]});
        return units ? std::to_string(units->seconds) + " " + std::to_string(units->reference)
                     : "none";
    }
    if (w[0] == "serve") return serve(simulation, w[1], std::stoi(w[2]));
    if (w[0] == "load") {
        // The sample's grid is the same for all files, so only "unit=" has their places compared.
        LoadOptions options{.ignore_coordinates = true};
        for (const std::string& word : std::span(w).subspan(3)) {
            const std::string value = word.substr(word.find('=') + 1);
            if (word.starts_with("missing=")) options.missing = value;
            if (word.starts_with("record=")) options.record = std::stoi(value);
            if (word.starts_with("pad=")) options.pad = std::stoi(value);
            if (word.starts_with("unit=")) {
                options.length_unit = value;
                options.ignore_coordinates = false;
            }
            if (word.starts_with("box="))
                options.box = {coord(value), coord(value.substr(value.find(':') + 1))};
        }
        load(simulation, w[1], w[2], options);
        if (w.back() == "print") return values_text(simulation, w[1]);
    } else if (w[0] == "points") {
        std::ostringstream text;
        text.precision(17);
        for (const Point& point : read_points(w[1], 2)) text << point.x << ' ' << point.y << ' ';
        return text.str();
    } else if (w[0] == "config") {
        const auto flag = [](const char* name, const char* form, bool repeatable) {
            return detail::Flag{name, form, "", {}, [](auto&&...) {}, "", repeatable, "", "", name};
        };
        const std::vector flags{flag("size", "NXxNY", false), flag("output", "DIR", false),
                                flag("probe", "X,Y", true)};
        std::string found;
        for (const auto& [name, texts] : detail::read_config(w[1], flags))
            for (const std::string& text : texts) found.append(name).append("=" + text + "|");
        return found;
    } else if (w[0] == "checkpoint") {
        record(Checkpoints(w[1]));
    } else if (w[0] == "snapshot") {
        record(Snapshots(w[1], {.fields = {w.begin() + 2, w.end()}}));
    } else if (w[0] == "part") {
        record(Snapshots(
            w[1], {.box = Box{coord(w[2]), coord(w[3])}, .stride = coord(w[4]), .compression = 1}));
    } else if (w[0] == "image") {
        const auto component = w[3] == "-" ? std::nullopt : std::optional(std::stoi(w[3]));
        const auto text = [&](int i) { return w[i] == "-" ? "" : w[i]; };
        record(Images(w[1], {text(2), component, text(4), w[5], text(6)}));
    } else {
        throw Error("no command " + w[0]);
    }
    return "ok";
}

template <int Dims>
void follow(std::istream& script) {
    const detail::Communicator world(MPI_COMM_WORLD);
    std::optional<Simulator<Sample<Dims>>> sim;
    for (std::string line; std::getline(script, line);) {
        Words words;
        std::istringstream parts(line);
        for (std::string word; std::getline(parts, word, '\t');) words.push_back(word);
        std::string answer = "ok";
        try {
            if (words[0] == "grid")
                sim.emplace(Sample<Dims>{}, Options{.size = coord(words[1]),
                                                    .spacing = {0.5, 2, 4},
                                                    .guard = false,
                                                    .threads = 1});
            else if (words[0] == "film")
                sim->every(std::stoi(words[2]), Images(words[1]));
            else if (words[0] == "run")
                sim->run_to(std::stoi(words[1]));
            else
                answer = obey(*sim, words);
        } catch (const InputError& error) {
            answer = std::string("refused: ") + error.what();
        }
        // It may quote a damaged file.
        std::ranges::replace_if(answer, [](char c) { return c < ' ' || c > '~'; }, '?');
        if (world.rank() == 0) std::cout << answer << '\n' << std::flush;
    }
}

}  // namespace

int main(int argc, char** argv) {
    const Environment mpi(argc, argv);
    std::ifstream script(argv[2]);
    std::array{follow<1>, follow<2>, follow<3>}.at(std::stoi(argv[1]) - 1)(script);
}
