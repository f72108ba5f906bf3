#pragma once

// What the suites that write files share.

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <cxxtest/TestSuite.h>

#include <halogen/app/job/restart.hpp>
#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/recorders/checkpoints.hpp>
#include <halogen/io/recorders/snapshots.hpp>
#include <halogen/io/writer/output_buffer.hpp>

#include "runs.hpp"

using namespace halogen;
using namespace halogen::detail;
using io_test::pond;
using io_test::ramp;
namespace fs = std::filesystem;

using Bytes = std::vector<std::byte>;
using Names = std::vector<std::string>;

#define ASSERT_REFUSED(Type, statement, words)            \
    TS_ASSERT_THROWS_ASSERT(statement, const Type& error, \
                            TSM_ASSERT(error.what(), std::strstr(error.what(), words)))

/// As the loop does before a recorder's first step.
inline void start(Recorder&& recorder, Simulation& simulation) { recorder.start(simulation); }

inline Options pond_options(MPI_Comm communicator = MPI_COMM_WORLD) {
    return {.size = {19, 13},
            .spacing = {0.5, 0.25},
            .origin = {-1, 2},
            .dt = 0.1,
            .boundary = "x=periodic,y-=mirror,y+=fixed:1",
            .seed = 0xfedcba9876543210,
            .threads = 1,
            .communicator = communicator};
}

/// Collective. A whole field, on every rank.
inline Bytes whole_field(Simulation& simulation, int field) {
    const Index width = simulation.fields().schema().fields[field].cell_bytes();
    const Box owned = simulation.fields().owned(), grid = simulation.geometry().box();
    Bytes own(owned.count() * width);
    simulation.fields().begin_read(field);
    simulation.fields().read(field, owned, {1, 1, 1}, own.data()).wait();
    std::vector<int> all(grid.count() * width);
    for_each_cell(owned, [&](Coord p) {
        for (Index i = 0; i < width; ++i)
            all[index_in(grid, p) * width + i] =
                static_cast<int>(own[index_in(owned, p) * width + i]);
    });
    simulation.communicator().reduce(std::span(all), MPI_SUM);
    Bytes bytes(all.size());
    std::transform(all.begin(), all.end(), bytes.begin(), [](int b) { return std::byte(b); });
    return bytes;
}

inline std::vector<Bytes> all_fields_of(Simulation& simulation) {
    std::vector<Bytes> fields(simulation.fields().schema().fields.size());
    for (int i = 0; i < std::ssize(fields); ++i) fields[i] = whole_field(simulation, i);
    return fields;
}

/// The pond's fields at a step, from one rank that writes no file.
inline std::vector<Bytes> undisturbed_pond(Index step) {
    const auto run = pond(pond_options(MPI_COMM_SELF));
    run->run_to(step);
    return all_fields_of(run->simulation());
}

inline Bytes stored_field(const StoredFile& file, int field) {
    const Box box{{}, file.header().size};
    Bytes bytes(box.count() * file.header().fields[field].cell_bytes());
    file.read(field, box, bytes.data());
    return bytes;
}

inline std::string contents(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

inline void put(const fs::path& path, const std::string& text) {
    std::ofstream(path, std::ios::binary) << text;
}

/// Gives each test an empty folder that all ranks share. cxxtestgen finds suites by this name.
class TestSuite : public CxxTest::TestSuite {
public:
    void setUp() override {
        world_.emplace(MPI_COMM_WORLD);
        folder = fs::temp_directory_path() / world().broadcast("halogen-" + unique_token());
        on_rank_0([&] { fs::create_directory(folder); });
    }

    void tearDown() override {
        output_switches() = {};
        set_output_buffer(0);
        on_rank_0([&] { fs::remove_all(folder); });
        world_.reset();
    }

protected:
    const Communicator& world() const { return *world_; }

    void on_rank_0(const std::function<void()>& work) const {
        world().barrier();
        if (world().rank() == 0) work();
        world().barrier();
    }

    /// Runs `work` on the first `ranks` ranks, with their communicator.
    void on_ranks(int ranks, const std::function<void(MPI_Comm)>& work) const {
        MPI_Comm part = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, world().rank() < ranks ? 0 : MPI_UNDEFINED, 0, &part);
        if (part != MPI_COMM_NULL) {
            work(part);
            MPI_Comm_free(&part);
        }
        world().barrier();
    }

    fs::path snapshot(Index step) const { return folder / file_name(FileKind::snapshot, step); }
    fs::path checkpoint(Index step) const { return folder / file_name(FileKind::checkpoint, step); }

    /// Collective. The names in the folder that are not hidden, in order and with blanks between.
    std::string listing() const {
        world().barrier();
        Names names;
        for (const auto& entry : fs::directory_iterator(folder))
            if (!entry.path().filename().string().starts_with('.'))
                names.push_back(entry.path().filename());
        std::sort(names.begin(), names.end());
        std::string text;
        for (const std::string& name : names) text += (text.empty() ? "" : " ") + name;
        world().barrier();
        return text;
    }

    /// Collective.
    bool has_temporaries() const {
        world().barrier();
        bool found = false;
        for (const auto& entry : fs::directory_iterator(folder))
            found = found || entry.path().extension() == ".part";
        world().barrier();
        return found;
    }

    /// Runs a fresh pond with checkpoints.
    void save_pond(Index every, Index last, int keep = 2) const {
        const auto run = pond(pond_options());
        run->every(every, Checkpoints(folder, {keep}));
        run->run_to(last);
    }

    fs::path folder;

private:
    std::optional<Communicator> world_;
};
