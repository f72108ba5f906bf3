// With MISTAKE, it must stop the compiler with one sentence.

#include <halogen/halogen.hpp>

struct Model {
    struct Cell {
        double u;
        HALOGEN_FIELDS(Cell, u)
    };
    static constexpr auto stencil = halogen::star<1>(1);

#ifndef MISTAKE
    HALOGEN_FN Cell update(const auto& n) const { return n(1); }
#endif
};

int main(int argc, char** argv) { return halogen::run<Model>(argc, argv); }
