#include "runs.hpp"

#include <cstdint>
#include <tuple>

#include <halogen/simulators/simulator.hpp>

namespace io_test {

using halogen::Index;

template <int Dims>
struct Ramp {
    struct Cell {
        double value;
        HALOGEN_FIELDS(Cell, value)
    };
    struct Output {
        float pair[2];
        bool odd;
        HALOGEN_FIELDS(Output, pair, odd)
    };
    static constexpr const char* name = "Ramp";
    static constexpr auto stencil = halogen::star<Dims>(1);
    static constexpr auto offsets = std::tuple{halogen::offset(&Output::pair, {0.5})};
    static constexpr int max_fused_steps = 1;

    Cell initial(const halogen::Site<Dims>& site) const {
        return {site.position.x + 100.0 * site.position.y + 10000.0 * site.position.z};
    }
    HALOGEN_FN Cell update(const auto& n) const {
        if constexpr (Dims == 1) return {n(0).value + 1e6};
        if constexpr (Dims == 2) return {n(0, 0).value + 1e6};
        if constexpr (Dims == 3) return {n(0, 0, 0).value + 1e6};
    }
    HALOGEN_FN Output output(const auto& n) const {
        const halogen::Coord p = n.position();
        return {{static_cast<float>(p.x), static_cast<float>(-p.y)}, p.x % 2 == 1};
    }
};

/// The fixture is a checkpoint of this model: leave it as it is.
struct Pond {
    struct Cell {
        double height;
        float drift[2];
        std::int16_t drops;
        bool wet;
        HALOGEN_FIELDS(Cell, height, drift, drops, wet)
    };
    struct Medium {
        float speed;
        HALOGEN_FIELDS(Medium, speed)
    };
    struct Output {
        double slope;
        HALOGEN_FIELDS(Output, slope)
    };
    static constexpr const char* name = "Pond";
    static constexpr auto stencil = halogen::star<2>(1);
    static constexpr bool remembers_previous = true;
    static constexpr int max_fused_steps = 1;

    double rain = 0.1;
    int weight = 3;
    bool windy = true;
    halogen::Table<double> gusts{0.5, -0.25, 0.125};
    HALOGEN_PARAMETERS(Pond, rain, weight, windy)

    Medium medium(const halogen::Site<2>& site) const {
        return {static_cast<float>(rain + 0.3 * site.random())};
    }
    Cell initial(const halogen::Site<2>& site) const { return {site.random(), {1, 2}, 0, false}; }

    HALOGEN_FN Cell update(const auto& n) const {
        const Cell here = n(0, 0);
        const double around =
            (n(-1, 0).height + n(1, 0).height) + (n(0, -1).height + n(0, 1).height);
        const bool drop = n.random(0) < rain;
        const double gust = windy ? gusts[n.step() % 3] * n.time() : 0;
        return {2 * here.height - n.previous().height +
                    n.medium(0, 0).speed * (around - 4 * here.height) + (drop ? weight : 0),
                {n(-1, 0).drift[1] + static_cast<float>(gust), n(0, 1).drift[0]},
                static_cast<std::int16_t>(here.drops - (drop ? 1 : 0)),
                here.wet != drop};
    }
    HALOGEN_FN Output output(const auto& n) const {
        return Output{n(1, 0).height - n(0, -1).height};
    }
};

namespace {

using halogen::detail::Recorder;
using halogen::detail::RunView;
using halogen::detail::Simulation;

class AnyRecorder : public Recorder {
public:
    explicit AnyRecorder(std::unique_ptr<Recorder> inner) : inner_(std::move(inner)) {}

    halogen::detail::Phase phase() const override { return inner_->phase(); }
    bool takes_schedule(
        const std::function<Index(const halogen::detail::Clock&, Index)>& next) override {
        return inner_->takes_schedule(next);
    }
    void note_interval(Index steps, double time) override { inner_->note_interval(steps, time); }
    void start(RunView run) override { inner_->start(run); }
    void record(RunView run) override { inner_->record(run); }
    void finish(RunView run) override { inner_->finish(run); }
    void finish_failed(RunView run) override { inner_->finish_failed(run); }

private:
    std::unique_ptr<Recorder> inner_;
};

template <class M>
class RunOf : public Run {
public:
    RunOf(const M& model, const halogen::Options& options) : simulator_(model, options) {}

    Simulation& simulation() override { return simulator_; }
    void run_to(Index step) override { simulator_.run_to(step); }
    void call_every(Index steps, std::function<void()> event) override {
        simulator_.every(steps, [event](auto& /*simulator*/) { event(); });
    }

private:
    void add(Index steps, std::unique_ptr<Recorder> recorder) override {
        simulator_.every(steps, AnyRecorder(std::move(recorder)));
    }

    halogen::Simulator<M> simulator_;
};

template <class M>
std::unique_ptr<Run> run_of(const M& model, const halogen::Options& options) {
    return std::make_unique<RunOf<M>>(model, options);
}

}  // namespace

std::unique_ptr<Run> ramp(int dims, const halogen::Options& options) {
    if (dims == 1) return run_of(Ramp<1>{}, options);
    return dims == 2 ? run_of(Ramp<2>{}, options) : run_of(Ramp<3>{}, options);
}

std::unique_ptr<Run> pond(const halogen::Options& options, bool usual) {
    return run_of(usual ? Pond{} : Pond{0.05, -1, false, {7.0}}, options);
}

}  // namespace io_test
