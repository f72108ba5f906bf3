// Gray-Scott reaction and diffusion: u feeds v by u + 2v -> 3v, and v decays. Spots, stripes and
// mazes grow from a seed. See Pearson, "Complex patterns in a simple system", Science 261 (1993).
//
//   gray_scott --feed 0.035 --kill 0.065 --image-every 200

#include <halogen/halogen.hpp>

struct GrayScott {
    struct Cell {
        float u, v;
        HALOGEN_FIELDS(Cell, u, v)
    };
    static constexpr auto stencil = halogen::star<2>(1);

    float feed = 0.04F;
    float kill = 0.06F;
    float diffusion_u = 0.16F;
    float diffusion_v = 0.08F;
    HALOGEN_PARAMETERS(GrayScott, feed, kill, diffusion_u, diffusion_v)
    static constexpr std::tuple help{
        halogen::parameter(&GrayScott::feed, "The rate at which u is fed"),
        halogen::parameter(&GrayScott::kill, "The rate at which v decays"),
        halogen::parameter(&GrayScott::diffusion_u, "In cells and steps"),
        halogen::parameter(&GrayScott::diffusion_v, "Likewise")};

    // A square in the middle, with noise to break its symmetry.
    Cell initial(const halogen::Site<2>& site) const {
        const auto near_middle = [&](int axis) {
            return std::abs(site.position[axis] - site.size[axis] / 2) < 10;
        };
        if (!near_middle(0) || !near_middle(1)) return {1, 0};
        return {static_cast<float>(0.5 + 0.02 * site.normal(0)),
                static_cast<float>(0.25 + 0.02 * site.normal(1))};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        const auto [u, v] = n(0, 0);
        const float around_u = (n(-1, 0).u + n(1, 0).u) + (n(0, -1).u + n(0, 1).u);
        const float around_v = (n(-1, 0).v + n(1, 0).v) + (n(0, -1).v + n(0, 1).v);
        const float reaction = u * v * v;
        return {u + (diffusion_u * (around_u - 4 * u) - reaction + feed * (1 - u)),
                v + (diffusion_v * (around_v - 4 * v) + reaction - (feed + kill) * v)};
    }
};

int main(int argc, char** argv) {
    return halogen::run<GrayScott>(argc, argv,
                                   {.size = {512, 512},
                                    .steps = 10'000,
                                    .boundary = "periodic",
                                    .description = "Gray-Scott reaction and diffusion."});
}
