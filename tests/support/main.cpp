// Runs CxxTest suites: PROGRAM [--mpi] [SUITE [TEST]]. A run with a skipped test counts as skipped.

#include <optional>
#include <string_view>

#include <cxxtest/ErrorPrinter.h>
#include <cxxtest/Root.cpp>  // NOLINT(bugprone-suspicious-include): CxxTest ships as source.
#include <cxxtest/TestMain.h>

#include <halogen/comm/mpi/environment.hpp>

const char* CxxTest::RealWorldDescription::_worldName = "halogen";

int main(int argc, char** argv) {
    std::optional<halogen::Environment> mpi;
    if (argc > 1 && std::string_view(argv[1]) == "--mpi") {
        mpi.emplace(argc, argv);
        --argc;
        ++argv;
    }
    CxxTest::ErrorPrinter printer;
    if (CxxTest::Main(printer, argc, argv) != 0) return 1;
    constexpr int skipped = 77;
    return CxxTest::tracker().skippedTests() > 0 ? skipped : 0;
}
