// Reverse-time migration. Each step shoots once over a velocity model in m/s, whose first row is
// the surface, and adds what its echoes say of the reflectors to `image`, knowing only a smoothed
// model.
//
//   migration
//   mpirun -n 8 migration --groups 4 --init velocity=marmousi.sgy --spacing 25 --frequency 7
//   --shots 40

#include "echo.hpp"

using halogen::Index;
using Values = std::vector<float>;

struct Migration {
    struct Cell {
        float image;
        HALOGEN_FIELDS(Cell, image)
    };
    struct Medium {
        float velocity;
        HALOGEN_FIELDS(Medium, velocity)
    };
    static constexpr auto stencil = halogen::star<2>(0);
    static constexpr int max_fused_steps = 0;

    int shots = 4;
    double frequency = 20;
    int smoothing = 6;
    HALOGEN_PARAMETERS(Migration, shots, frequency, smoothing)
    static constexpr std::tuple help{
        halogen::parameter(&Migration::shots, "Evenly spaced along the top").at_least(1),
        halogen::parameter(&Migration::frequency, "The source's peak"),
        halogen::parameter(&Migration::smoothing, "Of the velocity, in cells to each side")
            .at_least(1)
            .at_most(100)};

    void prepare(const halogen::GridInfo& grid) const {
        if (grid.spacing.x != grid.spacing.y) throw halogen::InputError("the cells must be square");
    }

    Medium medium(const halogen::Site<2>& site) const {
        const int tenth = 10 * site.position.y / site.size.y;
        return {tenth < 4 ? 2000.F : tenth < 7 ? 2150.F : 2300.F};
    }
    HALOGEN_FN Cell update(const auto& n) const { return n(0, 0); }
};

// One group's simulators, on the grid with a sponge around it.
class Survey {
public:
    Survey(halogen::Simulator<Migration>& sim, MPI_Comm group, double megabytes)
        : sim_(sim),
          size_(sim.grid().size),
          dx_(sim.grid().spacing.x),
          sharp_(sim.read(&Migration::Medium::velocity, sim.grid().box())),
          grid_{.size = size_ + halogen::Coord{2 * sponge, 2 * sponge},
                .spacing = {dx_},
                .origin = {-sponge * dx_, -sponge * dx_},
                .dt = 0.5 * dx_ / sim.max(&Migration::Medium::velocity),
                .communicator = group},
          memory_(megabytes * 1e6) {
        if (!(memory_ > 0)) throw halogen::InputError("--memory must be positive");
        for (int x = 0; x < size_.x; ++x) receivers_.push_back({(x + 0.5) * dx_, dx_});
    }

    Values image_of(int shot) {
        const Migration& plan = sim_.model();
        // Time enough to go down and up a typical column at a slant.
        double seconds = 3 / plan.frequency;
        for (const float velocity : sharp_) seconds += 2.4 * dx_ / velocity / size_.x;
        const auto steps = static_cast<Index>(seconds / grid_.dt) + 1;

        const double x = (shot + 0.5) * size_.x * dx_ / plan.shots;
        forward_.inject(wave, {{x, dx_}}, ricker(plan.frequency, grid_.dt, 1));
        start(sharp_);
        const Values heard = shoot(steps).values();
        start(smoothed(plan.smoothing));
        halogen::Tape tape = forward_.tape(memory_);
        const auto traces = shoot(steps);
        const Values expected = traces.values();
        // What goes back is the echoes' change in a step: a reflector then shows as a peak. Far
        // from the shot they are faded out, as they are mostly waves that have run along a
        // reflector.
        Values echoes(heard.size());
        const auto echo = [&](std::size_t i) {
            const double offset = (receivers_[i % size_.x].x - x) / (size_.y * dx_);
            return static_cast<float>(plan.frequency * grid_.dt *
                                      std::max(1 - 2 * offset * offset, 0.)) *
                   (heard[i] - expected[i]);
        };
        for (std::size_t row = size_.x, i = row; i + row < heard.size(); ++i)
            echoes[i] = echo(i - row) - echo(i + row);

        halogen::Simulator backward(Imaging{}, tape);
        tape.go_back(backward, {{traces, echoes}});
        return backward.read(&Imaging::Cell::image,
                             {{sponge, sponge}, {sponge + size_.x, sponge + size_.y}});
    }

private:
    static constexpr int sponge = 40;
    static constexpr auto wave = &Echo::Cell::wave;

    float at(const Values& values, int x, int y) const {
        return values[std::clamp(x, 0, size_.x - 1) +
                      Index{size_.x} * std::clamp(y, 0, size_.y - 1)];
    }

    // Twice a mean of the slowness along each axis, which keeps the travel times.
    Values smoothed(int reach) const {
        Values values = sharp_;
        for (int pass = 0; pass < 4; ++pass) {
            const Values before = values;
            for (Index i = 0; i < std::ssize(values); ++i) {
                const auto x = static_cast<int>(i % size_.x), y = static_cast<int>(i / size_.x);
                double sum = 0;
                for (int k = -reach; k <= reach; ++k)
                    sum += 1. / at(before, x + pass % 2 * k, y + (1 - pass % 2) * k);
                values[i] = static_cast<float>((2 * reach + 1) / sum);
            }
        }
        return values;
    }

    void start(const Values& velocity) {
        Values kept, gain;
        for (int y = -sponge; y < size_.y + sponge; ++y) {
            for (int x = -sponge; x < size_.x + sponge; ++x) {
                const int across = std::max({-x, x + 1 - size_.x, 0}),
                          down = std::max({-y, y + 1 - size_.y, 0});
                const double courant = at(velocity, x, y) * grid_.dt / dx_;
                kept.push_back(
                    static_cast<float>(1 - 20 * courant * (across * across + down * down) /
                                               (sponge * sponge * sponge)));
                gain.push_back(static_cast<float>(courant) * std::sqrt(kept.back()));
            }
        }
        forward_.reset();
        forward_.write(&Echo::Medium::kept, forward_.grid().box(), kept);
        forward_.write(&Echo::Medium::gain, forward_.grid().box(), gain);
    }

    halogen::Traces<float> shoot(Index steps) {
        auto traces = forward_.record(wave, receivers_);
        forward_.run_to(steps);
        return traces;
    }

    halogen::Simulator<Migration>& sim_;
    halogen::Coord size_;
    double dx_;
    Values sharp_;
    halogen::Options grid_;
    halogen::Simulator<Echo> forward_{{}, grid_};
    double memory_;
    std::vector<halogen::Point> receivers_;
};

// The groups take the next shots at once. Their images are added in the order of the shots, so the
// number of groups changes no bit.
void share_shots(halogen::Simulator<Migration>& sim, int groups, double megabytes) {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (groups < 1 || ranks % groups != 0)
        throw halogen::InputError("--groups must divide the number of ranks");
    if (!(sim.min(&Migration::Medium::velocity) > 0))
        throw halogen::InputError("the velocity must be positive");
    const int members = ranks / groups, own = sim.rank() / members;
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, own, 0, &group);
    const auto survey = std::make_shared<Survey>(sim, group, megabytes);
    MPI_Comm_free(&group);

    sim.every(1, [=](halogen::Simulator<Migration>& s) {
        const auto first = static_cast<int>(s.value("shots done")),
                   count = std::min(groups, s.model().shots - first);
        if (first >= s.step() || count <= 0) return;
        Values image = s.read(&Migration::Cell::image, s.grid().box());
        const Values ours = own < count ? survey->image_of(first + own) : image;
        for (int shot = 0; shot < count; ++shot) {
            Values more = ours;
            MPI_Bcast(more.data(), static_cast<int>(more.size()), MPI_FLOAT, shot * members,
                      MPI_COMM_WORLD);
            std::ranges::transform(image, more, image.begin(), std::plus{});
        }
        s.write(&Migration::Cell::image, s.grid().box(), image);
        s.value("shots done") += count;
    });
}

int main(int argc, char** argv) {
    int groups = 1;
    double memory = 500;
    return halogen::run<Migration>(
        argc, argv,
        {.size = {200, 100},
         .spacing = {10},
         .description = "Reverse-time migration of shots, one in each step.",
         .length_unit = "m"},
        {.flags = {{"groups", "Of ranks, each of which takes other shots", &groups},
                   {"memory", "Megabytes for each rank's saved waves", &memory}},
         .configure = [](const Migration& model,
                         halogen::RunOptions& options) { options.steps = model.shots; },
         .events = [&](auto& sim) { share_shots(sim, groups, memory); }});
}
