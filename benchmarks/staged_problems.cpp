#include "elastic.hpp"
#include "problem.hpp"
#include "shallow_water.hpp"

std::vector<bench::Problem> bench::staged_problems() {
    return {lone_problem<Elastic>("elastic", 84, 512, 256),
            lone_problem<AbsorbingElastic>("elastic-pml", 84, 512, 256),
            lone_problem<Water>("water", 24, 4096, 4096),
            lone_problem<StagedWater>("water-staged", 24, 4096, 4096)};
}
