#include <halogen/halogen.hpp>

// Fast arithmetic would change these results: they divide, could be fused, and are subnormal in
// the right half of the grid.
struct Blur {
    struct Cell {
        float u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<2>(1);

    Cell initial(const halogen::Site<2>& site) const {
        const auto level = static_cast<float>((7 * site.position.x + 3 * site.position.y) % 11);
        return {level * (site.position.x < site.size.x / 2 ? 1.0F : 1e-40F)};
    }

    HALOGEN_FN Cell update(const auto& n) const {
        return Cell{(n(-1, 0).u + 0.7F * n(0, 0).u + n(0, 1).u) / 2.7F};
    }
};

int main(int argc, char** argv) {
    return halogen::run<Blur>(argc, argv, {.size = {37, 23}, .steps = 5});
}
