#pragma once

#include <cxxtest/TestSuite.h>

#include <halogen/comm/halo_exchange.hpp>
#include <halogen/storage/deep_copy.hpp>
#include <halogen/storage/device.hpp>

namespace test {

using namespace halogen;
using namespace halogen::detail;

/// Cells hold their global index, in fields of two widths, and every halo cell is checked.
inline void expect_halos(Space space, bool direct, Coord layout, Periodic periodic, bool loopback,
                         int width, bool diagonals) {
    const Communicator world(MPI_COMM_WORLD);
    const Geometry grid = make_geometry(3, {13, 14, 15}, {1}, {});
    const Halo halo(Partition(grid, periodic, layout), world.rank(), loopback);
    const Box cells = halo.with_halo(width);
    const auto index = [&](Coord p) {
        return index_in(grid.box(),
                        {wrap(p.x, grid.size.x), wrap(p.y, grid.size.y), wrap(p.z, grid.size.z)});
    };
    std::vector<std::int16_t> narrow(cells.count(), -1);
    std::vector<Index> wide(2 * cells.count(), -1);
    for_each_cell(halo.owned(), [&](Coord p) {
        const Index i = index_in(cells, p);
        narrow[i] = static_cast<std::int16_t>(wide[i] = index(p));
        wide[i + cells.count()] = -index(p);
    });

    Pool pool(space), host(space == Space::host ? Space::host : Space::pinned);
    const Stream stream = space == Space::host ? Stream(nullptr) : Stream();
    const auto a = pool.acquire(2 * narrow.size()), b = pool.acquire(8 * wide.size());
    copy_bytes(a.data(), space, narrow.data(), Space::host, a.size(), stream);
    copy_bytes(b.data(), space, wide.data(), Space::host, b.size(), stream);
    HaloExchange exchange(world, halo, width, 18, pool, host, stream);
    exchange.set_direct(direct);
    for (int again = 0; again < 2; ++again) {
        exchange.start(std::array{FieldView::packed(a.data(), ScalarType::i16, 1, cells),
                                  FieldView::packed(b.data(), ScalarType::i64, 2, cells)},
                       width, diagonals);
        exchange.progress();
        exchange.finish();
    }
    copy_bytes(narrow.data(), Space::host, a.data(), space, a.size(), stream);
    copy_bytes(wide.data(), Space::host, b.data(), space, b.size(), stream);
    stream.wait();

    Index wrong = 0;
    for_each_cell(cells, [&](Coord p) {
        int outside = 0, messaged = 0;
        for (int axis = 0; axis < 3; ++axis) {
            if (p[axis] >= halo.owned().low[axis] && p[axis] < halo.owned().high[axis]) continue;
            ++outside;
            messaged +=
                halo.beyond(axis, p[axis] < halo.owned().low[axis] ? 0 : 1) == Beyond::rank ? 1 : 0;
        }
        const Index i = index_in(cells, p);
        // Without diagonals, no message may carry a corner.
        const bool filled = diagonals || outside <= 1 || messaged == 0;
        const bool right = filled ? narrow[i] == index(p) && wide[i] == index(p) &&
                                        wide[i + cells.count()] == -index(p)
                                  : wide[i] == -1;
        wrong += right ? 0 : 1;
    });
    TS_ASSERT_EQUALS(wrong, 0);
}

inline void expect_all_halos(Space space, bool direct) {
    const int ranks = Communicator(MPI_COMM_WORLD).size();
    for_each_cell({{1, 1, 1}, {4, 4, 4}}, [&](Coord layout) {
        if (layout.x * layout.y * layout.z != ranks) return;
        for (const Periodic periodic : {Periodic{true, true, true}, Periodic{false, true, false}}) {
            for (const bool loopback : {false, true}) {
                expect_halos(space, direct, layout, periodic, loopback, 3, true);
                expect_halos(space, direct, layout, periodic, loopback, 1, false);
            }
        }
    });
}

}  // namespace test

class HaloExchangeTest : public CxxTest::TestSuite {
public:
    void test_every_halo_cell() { test::expect_all_halos(halogen::Space::host, false); }
};

class HaloExchangeGpuTest : public CxxTest::TestSuite {
public:
    void test_staged() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        test::expect_all_halos(halogen::Space::device, false);
    }

    void test_direct() {
        if (halogen::device_count() == 0) TS_SKIP("there is no GPU");
        if (!halogen::detail::mpi_takes_device_pointers()) TS_SKIP("MPI is not CUDA-aware");
        test::expect_all_halos(halogen::Space::device, true);
    }
};
