#pragma once

// Seeded runs of the zoo's models, each compared with the reference stepper.

#include <random>
#include <string>

#include <cxxtest/TestSuite.h>
#include <fmt/format.h>

#include <halogen/comm/transport/halo_transport.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/loop/verifier.hpp>
#include <halogen/storage/device/device.hpp>

#include "simulators/zoo.hpp"

namespace test {

using namespace halogen;
using namespace halogen::detail;

inline int world_size() { return Communicator(MPI_COMM_WORLD).size(); }
inline int world_rank() { return Communicator(MPI_COMM_WORLD).rank(); }

inline void expect_reference_bits(const Verifier& verifier, const ModelInstance& model,
                                  EngineOptions options) {
    options.switches.poison = true;
    const auto verdict = verifier.compare(options);
    if (!verdict.difference) return;
    TS_FAIL(
        fmt::format("{} on {}, {}, ranks {}, depth {}, {}, {} threads, overlap {}, loopback {}: {}",
                    model.type().schema.model, size_text(options.size, 3), options.boundary,
                    size_text(verdict.run.layout, 3), verdict.run.max_depth, verdict.run.variant,
                    verdict.run.threads, options.switches.overlap, options.switches.loopback,
                    *verdict.difference));
}

inline void expect_reference_bits(const ModelInstance& model, const EngineOptions& options,
                                  int steps) {
    expect_reference_bits(Verifier(model, options, steps), model, options);
}

inline bool can_be_negated(const ModelType& type) {
    return std::all_of(type.stored.begin(), type.stored.begin() + type.cell_fields,
                       [](const FieldInfo& field) { return is_floating(field.type); });
}

/// The ten rules that one axis can have. `negated` has a bit for each side whose mirror is an
/// antimirror.
inline std::string axis_boundary(int axis, int choice, bool has_model, int negated = 0) {
    const char name = "xyz"[axis];
    if (choice == 9) return fmt::format("{}=periodic", name);
    const auto rule = [&](int kind, int side) {
        if (kind == 0) return fmt::format("fixed:{}", 2 * axis + side + 1);
        return std::string(kind == 2 && has_model       ? "model"
                           : (negated >> side & 1) != 0 ? "antimirror"
                                                        : "mirror");
    };
    return fmt::format("{0}-={1},{0}+={2}", name, rule(choice % 3, 0), rule(choice / 3, 1));
}

/// Draws the same cases on every rank.
class Cases {
public:
    Cases(Backend backend, unsigned seed) : backend_(backend), random_(seed) {}

    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

    /// What the result depends on. Sizes go up to `largest`, and are often tiny.
    Options problem(const ModelInstance& model, Coord largest, bool never_tiny = false) {
        Options options{.spacing = {0.5, 2, 3},
                        .origin = {1, -1, 2},
                        .dt = 0.25,
                        .boundary = "no-model",
                        .seed = random_()};
        const bool takes_one_only = model.type().schema.model == "Pointwise";
        for (int axis = 0; axis < model.type().schema.dims; ++axis) {
            options.size[axis] = !never_tiny && between(0, 4) == 0
                                     ? between(1, 4)
                                     : between(largest[axis] * 2 / 3, largest[axis]);
            const int choice = between(0, 15);  // Periodic, and fixed at both ends, more often.
            const int negated = can_be_negated(model.type()) ? between(0, 3) : 0;
            options.boundary += "," + axis_boundary(axis, choice > 12 ? 0 : std::min(choice, 9),
                                                    model.type().checked_ghost != nullptr, negated);
        }
        add_entries(model.type(), options);
        stretch(model.type(), options);
        if (takes_one_only) options.boundary = between(0, 1) == 0 ? "fixed:1" : "periodic";
        return options;
    }

    /// Often on a centre, a face, the middle of the grid, where ranks meet, or the point before.
    std::vector<Point> places(const Options& options, int dims) {
        std::vector<Point> points(between(0, 2) == 0 ? between(20, 60) : between(1, 4));
        const auto spacing = [&](int axis) {
            return options.spacing[axis] > 0 ? options.spacing[axis] : options.spacing.x;
        };
        for (std::size_t i = 0; i < points.size(); ++i) {
            for (int axis = 0; axis < dims; ++axis) {
                const int size = options.size[axis];
                const std::array<double, 6> cells{0,
                                                  1. * size,
                                                  0.5 * size,
                                                  between(0, size - 1) + 0.5,
                                                  size * between(0, 999) / 999.,
                                                  size * between(0, 999) / 999.};
                points[i][axis] = options.origin[axis] + spacing(axis) * cells[between(0, 5)];
            }
            if (i > 0 && between(0, 5) == 0) points[i] = points[i - 1];
        }
        return points;
    }

    /// Sources and records of any fields that can have them.
    GivenPoints points(const ModelInstance& model, const Options& options,
                       bool only_marked = false) {
        const ModelType& type = model.type();
        const auto interpolation = [&](const FieldInfo& info) {
            return static_cast<Interpolation>(is_floating(info.type) ? between(0, 2) : 0);
        };
        GivenPoints given;
        for (int field = 0; field < std::ssize(type.schema.fields); ++field) {
            const FieldInfo& info = type.schema.fields[field];
            if (info.role == FieldRole::scratch || info.role == FieldRole::previous) continue;
            const bool is_marked = info.role == FieldRole::cell &&
                                   type.pieces_of(field)[0] == field &&
                                   type.last_writer(field) >= 0;
            if (is_marked || (!only_marked && between(0, 3) == 0))
                given.records.push_back(
                    {{field}, places(options, type.schema.dims), interpolation(info), false});
            for (int i = is_marked && is_floating(info.type) ? between(1, 2) : 0; i > 0; --i) {
                std::vector<Point> at = places(options, type.schema.dims);
                std::vector<double> samples(at.size() * info.components * between(3, 12));
                for (double& sample : samples) sample = between(-99, 99) / 77.;
                const TableBytes bytes =
                    info.type == ScalarType::f64
                        ? array_of(samples)
                        : array_of(std::vector<float>(samples.begin(), samples.end()));
                given.sources.push_back({field,
                                         std::move(at),
                                         bytes,
                                         {interpolation(info), between(0, 2), i == 2 ? "a" : "b"}});
            }
        }
        return given;
    }

    /// What it does not depend on.
    EngineOptions way(const ModelInstance& model, EngineOptions options) {
        options.backend = backend_;
        options.threads = between(1, 3);
        options.depth = between(0, 3) == 0 ? 0 : between(1, 13);
        options.switches = {between(0, 1) == 0 ? between(-1, 5) : between(0, 1), between(0, 4) > 0,
                            between(0, 3) == 0};
        if (backend_ == Backend::cuda) {
            options.transport = between(0, 1) == 0 ? Transport::staged : Transport::peer;
            options.switches.graphs = between(0, 3) == 0 ? 1 : between(-1, 0);
        }
        Coord ranks{1, 1, 1};
        for (int left = world_size(), factor = 2; left > 1; ++factor)
            for (; left % factor == 0; left /= factor)
                ranks[between(0, model.type().schema.dims - 1)] *= factor;
        const int reach = std::max(model.type().reach(), model.type().stencil.radius + 1);
        bool fits = true;
        for (int axis = 0; axis < 3; ++axis)
            fits = fits && (ranks[axis] == 1 || options.size[axis] / ranks[axis] >= reach);
        if (fits) options.ranks = ranks;
        return options;
    }

    /// Each model, on `problems` grids, in `ways` ways each.
    void run(int problems, int ways, const std::array<Coord, 3>& largest, int most_steps,
             bool never_tiny = false) {
        for (const ModelInstance& model : zoo()) {
            for (int i = 0; i < problems; ++i) {
                const Options options =
                    problem(model, largest[model.type().schema.dims - 1], never_tiny);
                const GivenPoints given =
                    between(0, 2) == 0 ? GivenPoints{} : points(model, options);
                const Verifier verifier(model, options, between(most_steps * 2 / 3, most_steps), {},
                                        Verifier::Probing::off, given);
                for (int j = 0; j < ways; ++j)
                    expect_reference_bits(verifier, model, way(model, options));
            }
        }
    }

    /// Gives some faces rules for single fields and components.
    void add_entries(const ModelType& type, Options& options) {
        const std::array<std::string, 8> kinds{"fixed:1",       "mirror",    "antimirror",
                                               "value:0",       "value:0.3", "gradient:0",
                                               "gradient:-0.2", "model"};
        for (int left = between(0, 1) * between(1, 8); left > 0; --left) {
            const int axis = between(0, type.schema.dims - 1),
                      index = between(0, type.cell_fields - 1);
            const FieldInfo& field = type.stored[index];
            const char name = "xyz"[axis];
            if (options.size[axis] <= type.stencil.radius || type.is_layered(index) ||
                options.boundary.find(fmt::format("{}=periodic", name)) != std::string::npos)
                continue;
            const int last = !is_floating(field.type) ? 1 : type.checked_ghost != nullptr ? 7 : 6;
            const int component = field.is_array ? between(-1, field.components - 1) : -1;
            const char* side = std::array{"", "-", "+"}[between(0, 2)];
            options.boundary += fmt::format(",{}{}.{}{}={}", field.name,
                                            component < 0 ? "" : fmt::format("[{}]", component),
                                            name, side, kinds[between(0, last)]);
        }
    }

private:
    /// Within the same ends.
    void stretch(const ModelType& type, Options& options) {
        for (int axis = 0; axis < type.schema.dims; ++axis) {
            const int size = options.size[axis];
            if (!has_field(type.stretched, axis) || between(0, 2) == 0) continue;
            for (int i = 0; i <= size; ++i) {
                const double shift = i % size == 0 ? 0 : between(-9, 9) / 20.;
                options.edges[axis].push_back(options.origin[axis] +
                                              options.spacing[axis] * (i + shift));
            }
        }
    }

    Backend backend_;
    std::mt19937 random_;
};

inline constexpr std::array small_grids{Coord{300}, Coord{45, 41}, Coord{15, 14, 13}};
/// Several tiles and several threads' worth along each axis.
inline constexpr std::array wide_grids{Coord{9000}, Coord{5400, 12}, Coord{130, 9, 16}};
inline constexpr std::array tall_grids{Coord{70000}, Coord{150, 200}, Coord{14, 100, 30}};

inline void expect_every_boundary_mix(Backend backend) {
    Cases cases(backend, 2);
    const ModelInstance& model = from_zoo("Staged<2, true>");
    for (int mix = 0; mix < 100; ++mix) {
        const Options options{.size = {19, 17},
                              .boundary = "no-model," + axis_boundary(0, mix % 10, true) + "," +
                                          axis_boundary(1, mix / 10, true)};
        expect_reference_bits(model, cases.way(model, options), 5);
    }
}

inline void expect_every_depth(Backend backend) {
    const ModelInstance& model = from_zoo("Lopsided<double, 2, 1, false>");
    EngineOptions options = Options{
        .size = {131, 143}, .boundary = "x=periodic,y-=mirror,y+=fixed:3", .backend = backend};
    const Verifier verifier(model, options, 23);
    for (options.depth = 1; options.depth <= 17; ++options.depth)
        for (options.switches.variant = 0;
             options.switches.variant < (backend == Backend::cpu ? 2 : 4);
             ++options.switches.variant)
            expect_reference_bits(verifier, model, options);
}

inline void expect_awkward_shapes(Backend backend) {
    const auto expect = [&](const char* name, Coord size, const char* boundary, int steps) {
        EngineOptions options = Options{.size = size, .boundary = boundary, .backend = backend};
        const Verifier verifier(from_zoo(name), options, steps);
        for (options.switches.variant = 0; options.switches.variant < 2; ++options.switches.variant)
            expect_reference_bits(verifier, from_zoo(name), options);
    };
    expect("Lopsided<float, 3, 1, false>", {37, 41, 53}, "x=periodic", 5);  // No remainder is lost.
    expect("Lopsided<float, 2, 4, false>", {10, 10}, "periodic", 5);        // Thinner than a halo.
    expect("Lopsided<unsigned char, 2, 1, true>", {23, 1}, "periodic", 9);
    expect("Lopsided<unsigned char, 2, 1, true>", {1, 1}, "mirror", 9);
    expect("Leapfrog<2, 2>", {24, 24}, "no-model", 9);  // The source is on a corner of four ranks.
    if (world_size() > 2) return;
    expect("Lopsided<double, 2, 1, false>", {1, 70001}, "y=mirror", 9);  // Past CUDA's grid limits.
    expect("Lopsided<float, 3, 1, false>", {1, 70001, 1}, "fixed:1", 5);
    expect("Lopsided<float, 3, 1, false>", {1, 1, 70001}, "z=periodic", 5);
}

}  // namespace test
