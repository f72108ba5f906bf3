#pragma once

#include <halogen/simulators/simulator.hpp>

// The shallow-water equations over any bed, wet or dry, in second-order finite volumes with Heun's
// two stages. A lake at rest stays so by the hydrostatic reconstruction of E. Audusse and others,
// SIAM Journal on Scientific Computing 25 (2004). The faces of the grid are walls, unless periodic.
struct ShallowWater {
    struct Cell {
        double depth, flow_x, flow_y;  // A flow is the depth times the velocity.
        double midway[3];
        HALOGEN_FIELDS(Cell, depth, flow_x, flow_y, midway)
    };
    struct Medium {
        double bed;  // Its height.
        HALOGEN_FIELDS(Medium, bed)
    };
    struct Output {
        double surface;  // 0 on dry land.
        HALOGEN_FIELDS(Output, surface)
    };
    static constexpr auto stencil = halogen::star<2>(2);
    static constexpr int stages = 2, max_fused_steps = 0;
    using Scratch = halogen::Fields<&Cell::midway>;
    using Writes =
        halogen::Stages<Scratch, halogen::Fields<&Cell::depth, &Cell::flow_x, &Cell::flow_y>>;

    double gravity = 9.81, courant = 0.45, film = 1e-6, height = 2, width = 0.05;
    HALOGEN_PARAMETERS(ShallowWater, gravity, courant, film, height, width)
    static constexpr std::tuple help{
        halogen::parameter(&ShallowWater::gravity, "The acceleration").above(0),
        halogen::parameter(&ShallowWater::courant, "The Courant number").above(0).at_most(0.5),
        halogen::parameter(&ShallowWater::film, "The depth below which water rests").above(0),
        halogen::parameter(&ShallowWater::height, "Of the hump on the sea at the start"),
        halogen::parameter(&ShallowWater::width, "Of the hump, as a share of the grid's").above(0)};

    static double bump(const halogen::Site<2>& site, double x, double y, double radius) {
        const double dx = (site.position.x + 0.5) / site.size.x - x;
        const double dy = (site.position.y + 0.5) / site.size.y - y;
        return halogen::math::exp(-(dx * dx + dy * dy) / (radius * radius));
    }

    // A sea floor that rises to a coast, with an island.
    Medium medium(const halogen::Site<2>& site) const {
        const double x = (site.position.x + 0.5) / site.size.x;
        return {-100 + 120 * x * x * x + 110 * bump(site, 0.55, 0.4, 0.07)};
    }

    Cell initial(const halogen::Site<2, Medium>& site) const {
        const double surface = height * bump(site, 0.25, 0.5, width);
        return {site.medium.bed < 0 ? std::max(surface - site.medium.bed, 0.0) : 0, 0, 0, {}};
    }

    struct Water {
        double depth, surface, along, across;  // The last two are velocities.
    };
    struct Change {
        double depth, along, across;
    };

    HALOGEN_FN double per_depth(double depth) const {
        return (depth > film ? 1 : 0) / std::max(depth, film);
    }

    // In the cell so far along an axis, as a stage sees it.
    HALOGEN_FN Water water(const auto& n, int stage, int axis, int i) const {
        const halogen::Coord at{axis == 0 ? i : 0, axis == 1 ? i : 0};
        const Cell c = n(at);
        const double depth = stage == 0 ? c.depth : c.midway[0];
        const double u = (stage == 0 ? c.flow_x : c.midway[1]) * per_depth(depth);
        const double v = (stage == 0 ? c.flow_y : c.midway[2]) * per_depth(depth);
        return {depth, depth + n.medium(at).bed, axis == 0 ? u : v, axis == 0 ? v : u};
    }

    // At the face of `b` that is `side` cells from its centre, by the lesser of two slopes.
    HALOGEN_FN static Water at_face(const Water& a, const Water& b, const Water& c, double side) {
        const auto moved = [&](double low, double middle, double high) {
            const double left = middle - low, right = high - middle;
            return middle + side * (std::max(std::min(left, right), 0.0) +
                                    std::min(std::max(left, right), 0.0));
        };
        return {moved(a.depth, b.depth, c.depth), moved(a.surface, b.surface, c.surface),
                moved(a.along, b.along, c.along), moved(a.across, b.across, c.across)};
    }

    // The HLL flux through a face, less the pressure of the water on its low or its high side.
    HALOGEN_FN Change flux(const Water& l, const Water& r, bool for_low_side) const {
        const double bed = std::max(l.surface - l.depth, r.surface - r.depth);
        const double hl = std::min(std::max(l.surface - bed, 0.0), l.depth);
        const double hr = std::min(std::max(r.surface - bed, 0.0), r.depth);
        const double wave = std::sqrt(gravity * std::max(hl, hr));
        const double low = std::min(std::min(l.along, r.along) - wave, 0.0);
        const double high = std::max(std::max(l.along, r.along) + wave, 0.0);
        const double spread = 1 / std::max(high - low, 1e-300);
        const double from_l = high * spread * hl * (l.along - low),
                     from_r = low * spread * hr * (high - r.along);
        const double jump = 0.5 * gravity * (hr * hr - hl * hl);
        return {from_l + from_r,
                from_l * l.along + from_r * r.along - jump * spread * (for_low_side ? low : high),
                (from_l + from_r) * (from_l + from_r > 0 ? l.across : r.across)};
    }

    // What the faces along an axis bring in a unit of time.
    HALOGEN_FN Change change(const auto& n, int stage, int axis) const {
        const auto is_open = [&](int i) { return n.inside(axis == 0 ? i : 0, axis == 1 ? i : 0); };
        const auto or_else = [](bool takes, const Water& a, const Water& b, double turn) {
            return Water{takes ? a.depth : b.depth, takes ? a.surface : b.surface,
                         takes ? a.along : turn * b.along, takes ? a.across : b.across};
        };
        const auto beside = [&](int i, const Water& inner) {
            return or_else(is_open(i), water(n, stage, axis, i), inner, -1);
        };
        const Water own = water(n, stage, axis, 0), west = beside(-1, own), east = beside(1, own);
        const Water low = at_face(west, own, east, -0.5), high = at_face(west, own, east, 0.5);
        const Change in = flux(
            or_else(is_open(-1), at_face(beside(-2, west), west, own, 0.5), low, -1), low, false);
        const Change out = flux(
            high, or_else(is_open(1), at_face(own, east, beside(2, east), -0.5), high, -1), true);
        const double push = 0.5 * gravity * (low.depth + high.depth) * (low.surface - high.surface);
        const double per_length = 1 / n.spacing()[axis];
        return {(in.depth - out.depth) * per_length, (in.along - out.along + push) * per_length,
                (in.across - out.across) * per_length};
    }

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        const Change x = change(n, stage, 0), y = change(n, stage, 1);
        const double rates[] = {x.depth + y.depth, x.along + y.across, x.across + y.along};
        const Cell c = n(0, 0);
        const double before[] = {c.depth, c.flow_x, c.flow_y};
        double after[3];
        HALOGEN_UNROLL
        for (int i = 0; i < 3; ++i)
            after[i] = stage == 0 ? before[i] + n.dt() * rates[i]
                                  : 0.5 * (before[i] + (c.midway[i] + n.dt() * rates[i]));
        const double depth = std::max(after[0], 0.0);
        const double flow_x = depth > film ? after[1] : 0, flow_y = depth > film ? after[2] : 0;
        return {depth, flow_x, flow_y, {depth, flow_x, flow_y}};
    }

    HALOGEN_FN Output output(const auto& n) const {
        return Output{n(0, 0).depth > film ? n(0, 0).depth + n.medium().bed : 0};
    }
};

struct Tsunami : ShallowWater {
    HALOGEN_FN double stable_dt(const auto& n) const {
        const Cell c = n(0, 0);
        const double wave = std::sqrt(gravity * c.depth), share = per_depth(c.depth);
        const halogen::Point h = n.spacing();
        return courant * h.x * h.y /
               ((std::abs(c.flow_x) * share + wave) * h.y +
                (std::abs(c.flow_y) * share + wave) * h.x);
    }

    struct Monitors {
        double volume, highest;
        HALOGEN_FIELDS(Monitors, volume, highest)
    };
    Monitors monitors(auto& sim) const {
        const halogen::Point h = sim.grid().spacing;
        return {sim.sum(&Cell::depth) * h.x * h.y, sim.max(&Output::surface)};
    }
};
