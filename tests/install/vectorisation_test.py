"""The recipe in docs/models.md tells a scalar stage from a vectorised one."""

import re

from consumer import BUILD, SOURCE, ConsumerTest
from programs import main

MODEL = """
#include <cmath>
#include <halogen/halogen.hpp>

struct Two {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<1>(1);
    static constexpr int stages = 2;

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        return Cell{stage == 0 ? halogen::math::pow(n(-1).u, n(1).u) : std::tan(n(0).u)};
    }
};
int main(int argc, char** argv) { return halogen::run<Two>(argc, argv); }
"""


class Vectorisation(ConsumerTest):
    def test_the_scalar_stage_shows(self):
        page = (SOURCE / "docs/models.md").read_text()
        flag, search, shown = re.search(
            r"(?s)-DCMAKE_CXX_FLAGS=(-fdump\S+).*?\n(grep .*?)\n.*?\n```\n(Update.*?)```", page
        ).groups()
        (self.project / "blur.cpp").write_text(MODEL)
        self.build = self.folder / "vect"
        self.configure(flag, halogen_ROOT=BUILD, HALOGEN_CUDA="OFF")
        self.compile()
        self.assertCountEqual(
            re.findall(r"Update.*\n(?:loop vectorized\n)?", self.call("sh", "-c", search)),
            re.findall(r"Update.*\n(?:loop vectorized\n)?", shown),
        )


if __name__ == "__main__":
    main()
