#pragma once

// What DistributedFields must do, in any memory and on any ranks, with no model.

#include <cmath>

#include <cxxtest/TestSuite.h>

#include "fields/random_fields.hpp"

namespace test {

/// Calls `check` with seeded fields in 1, 2 and 3 dimensions.
inline void for_random_fields(Space space, int cases,
                              const std::function<void(RandomFields&, DistributedFields&)>& check) {
    RandomFields random(space, 5 + cases);
    for (int i = 0; i < cases; ++i) check(random, *random.fields(random.partition(1 + i % 3)));
}

/// Whether an exchange of that reach fills a cell, or leaves it as the rank's own.
inline bool is_filled(const Halo& halo, const Reach& reach, Coord cell) {
    int outside = 0, messaged = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (cell[axis] >= halo.owned().low[axis] && cell[axis] < halo.owned().high[axis]) continue;
        ++outside;
        if (halo.beyond(axis, cell[axis] < halo.owned().low[axis] ? 0 : 1) == Beyond::rank)
            ++messaged;
    }
    // Without corners, no message may carry one.
    return halo.with_halo(reach).contains(cell) && (reach.corners || outside <= 1 || messaged == 0);
}

/// `link_to` gives the transport for each neighbour.
inline void expect_only_the_asked_halos(Space space, const std::function<Transport(int)>& link_to,
                                        const std::shared_ptr<NcclRanks>& nccl = {}) {
    for_random_fields(space, 45, [&](RandomFields& random, DistributedFields& fields) {
        Links links{{}, nccl};
        for (const auto& [direction, rank] : fields.halo().neighbours())
            links.kinds[rank] = link_to(rank);
        fields.use_links(links);
        std::vector<HaloPart> parts;
        for (int field = 0; field < 4; ++field) {
            const FieldStorage& storage = fields.storage(field);
            const int first = random.between(0, storage.info.components - 1);
            parts.push_back({field, storage.halo, random.between(0, storage.buffers - 1), first,
                             random.between(1, storage.info.components - first)});
        }
        // A smaller one first, so that the buffers must grow; and the whole one twice.
        fields.exchange(std::span(parts).first(1));
        for (int again = 0; again < 2; ++again) {
            fields.start_exchange(parts);
            fields.progress();
            fields.finish_exchange();
        }
        for (const HaloPart& part : parts) {
            const Box cells = fields.grids().of(part.field).cells();
            for (int buffer = 0; buffer < fields.storage(part.field).buffers; ++buffer) {
                const auto expected = [&](Coord cell, int i) {
                    const bool asked = buffer == part.buffer && i >= part.first_component &&
                                       i < part.first_component + part.components;
                    return is_filled(fields.halo(), asked ? part.reach : Reach{}, cell)
                               ? expected_at(fields, part.field, buffer, cell, i)
                               : 0;
                };
                TS_ASSERT(stored_values(fields, part.field, buffer, cells) ==
                          values_of(fields.storage(part.field).info, cells, expected));
            }
        }
    });
}

inline void expect_only_the_asked_halos(Space space, Transport transport) {
    expect_only_the_asked_halos(space, [=](int /*rank*/) { return transport; });
}

/// Messages of many chunks, with other values in each exchange.
inline void expect_long_messages(Space space, Transport transport) {
    Workspace workspace(space, 1);
    const RankGroup ranks(MPI_COMM_WORLD);
    const int rows = 2 * ranks.all.size();
    const Partition partition(make_geometry(2, {300'007, rows}, {1}, {}), {false, true},
                              {1, ranks.all.size(), 1});
    const FieldStorage storage{.info = {"long"}, .halo = {{0, 2, 0}, {0, 1, 0}}};
    DistributedFields fields("Long", {ranks, partition, workspace, true}, {storage});
    Links links;
    for (const auto& [direction, rank] : fields.halo().neighbours()) links.kinds[rank] = transport;
    fields.use_links(links);
    for (int round = 0; round < 3; ++round) {
        const auto value = [&](Coord cell, int /*i*/) {
            return 1e7 * round + 1e6 * wrap(cell.y, rows) + cell.x;
        };
        fields.scatter(0, fields.whole(), values_of(storage.info, fields.whole(), value).data());
        fields.exchange(std::array{HaloPart{0, storage.halo}});
        const Box cells = fields.halo().with_halo(storage.halo);
        TS_ASSERT(stored_values(fields, 0, 0, cells) == values_of(storage.info, cells, value));
    }
}

/// By the definition: the last axis's rule applies to the result of those before it.
inline int with_ghosts(const DistributedFields& fields, int field, const Boundaries& boundaries,
                       Coord cell, int component) {
    for (int axis = 2; axis >= 0; --axis) {
        const int size = fields.whole().high[axis];
        const Boundary& rule = boundaries[axis][cell[axis] < 0 ? 0 : 1];
        if ((cell[axis] >= 0 && cell[axis] < size) || rule.kind == BoundaryKind::periodic) continue;
        if (rule.kind == BoundaryKind::fixed) return static_cast<int>(rule.value);
        cell[axis] = cell[axis] < 0 ? -1 - cell[axis] : 2 * size - 1 - cell[axis];
        return with_ghosts(fields, field, boundaries, cell, component);
    }
    return expected_at(fields, field, 0, cell, component);
}

inline void expect_ghosts(Space space) {
    for_random_fields(space, 30, [](RandomFields& random, DistributedFields& fields) {
        const Partition& partition = fields.domain().partition;
        Boundaries boundaries{};
        for (int face = 0; face < 2 * partition.dims(); ++face)
            boundaries[face / 2][face % 2] =
                partition.periodic(face / 2) ? Boundary{BoundaryKind::periodic}
                : random.between(0, 1) == 0  ? Boundary{BoundaryKind::mirror}
                                             : Boundary{BoundaryKind::fixed, -1.0 - face};
        for (int field = 0; field < 4; ++field) {
            const FieldStorage& storage = fields.storage(field);
            fields.exchange(std::array{HaloPart{field, storage.halo}});
            fields.fill_ghosts(field, boundaries);
            // The ghosts that have the rank's own cells on their inner side, corners included.
            Box cells = fields.owned();
            for (int axis = 0; axis < partition.dims(); ++axis) {
                if (fields.halo().beyond(axis, 0) == Beyond::nothing)
                    cells.low[axis] -= storage.ghosts;
                if (fields.halo().beyond(axis, 1) == Beyond::nothing)
                    cells.high[axis] += storage.ghosts;
            }
            cells = intersect(cells, fields.grids().of(field).cells());
            TS_ASSERT(stored_values(fields, field, 0, cells) ==
                      values_of(storage.info, cells, [&](Coord cell, int i) {
                          return with_ghosts(fields, field, boundaries, cell, i);
                      }));
        }
    });
}

inline void expect_labels(DistributedFields& fields, int field, int buffer, const Box& box) {
    TS_ASSERT(fields.gather(field, box) ==
              values_of(fields.schema().fields[field], box, [&](Coord cell, int i) {
                  return expected_at(fields, field, buffer, cell, i);
              }));
}

inline void expect_boxes_to_be_read_and_written(Space space) {
    for_random_fields(space, 24, [](RandomFields& random, DistributedFields& fields) {
        for (int field = 0; field < 4; ++field) {
            const FieldInfo& info = fields.schema().fields[field];
            expect_labels(fields, field, 0, random.box_in(fields.whole()));

            const Box own = fields.owned();
            const Coord stride{random.between(1, 3), random.between(1, 3), random.between(1, 2)};
            const auto expected = values_of(info, strided(own, stride), [&](Coord k, int i) {
                return expected_at(fields, field, 0, unstrided(own, stride, cell_box(k)).low, i);
            });
            std::vector<std::byte> got(expected.size(), std::byte{1});
            fields.read(field, own, stride, got.data()).wait();
            TS_ASSERT(got == expected);

            const Box box = random.box_in(fields.whole());
            fields.scatter(field, box, values_of(info, box, [](Coord, int) { return -5; }).data());
            TS_ASSERT(fields.gather(field, fields.whole()) ==
                      values_of(info, fields.whole(), [&](Coord cell, int i) {
                          const int before = expected_at(fields, field, 0, cell, i);
                          return before != 0 && box.contains(cell) ? -5 : before;
                      }));
        }
    });
}

inline void expect_reductions(Space space) {
    for_random_fields(space, 12, [](RandomFields& random, DistributedFields& fields) {
        for (int field = 0; field < 4; ++field) {
            double sum = 0, least = HUGE_VAL, most = 0, count = 0;
            for_each_cell(fields.whole(), [&](Coord cell) {
                for (int i = 0; i < fields.schema().fields[field].components; ++i) {
                    const double value = expected_at(fields, field, 0, cell, i);
                    sum += value;
                    least = std::min(least, value);
                    most = std::max(most, value);
                    count += value != 0 ? 1 : 0;
                }
            });
            TS_ASSERT_EQUALS(fields.reduce(Reduction::sum, field), sum);
            TS_ASSERT_EQUALS(fields.reduce(Reduction::min, field), least);
            TS_ASSERT_EQUALS(fields.reduce(Reduction::max, field), most);
            TS_ASSERT_EQUALS(fields.reduce(Reduction::count, field), count);
            TS_ASSERT(!fields.first_non_finite(field));
        }
        const Box region = fields.region(1);
        const Box spoilt = shift(random.box_in({{}, region.size()}), region.low);
        fields.scatter(1, spoilt, values_of(fields.schema().fields[1], spoilt, [](Coord, int) {
                                      return HUGE_VAL;
                                  }).data());
        TS_ASSERT(fields.first_non_finite(1) == spoilt.low);
    });
}

inline void expect_levels_to_move(Space space) {
    for_random_fields(space, 15, [](RandomFields& random, DistributedFields& fields) {
        const Partition other = random.other_than(fields.domain().partition);
        const auto moved = fields.moved_to(other);
        TS_ASSERT(moved->domain().partition == other);
        for (DistributedFields* both : {moved.get(), &fields}) {
            for (int field = 0; field < 4; ++field) {
                for (int level = 0; level < both->storage(field).levels; ++level) {
                    both->swap_buffers(field, 0, level);
                    expect_labels(*both, field, level, both->whole());
                }
            }
        }
    });
}

/// To fields on the host and in the same space, which are cut in another way.
inline void expect_copies(Space space) {
    Workspace host(Space::host, 1);
    for_random_fields(space, 12, [&](RandomFields& random, DistributedFields& fields) {
        const Domain& domain = fields.domain();
        for (Workspace* workspace : {&host, &domain.workspace}) {
            const FieldInfo& info = fields.schema().fields[2];
            DistributedFields copy("Copy",
                                   {domain.ranks, random.other_than(domain.partition), *workspace},
                                   {{info}}, std::byte{0xFF});
            copy.copy(0, fields, 2);
            TS_ASSERT(copy.gather(0, copy.whole()) == fields.gather(2, fields.whole()));
            fields.scatter(2, copy.whole(),
                           values_of(info, copy.whole(), [](Coord, int) { return 1; }).data());
            fields.copy(2, copy, 0);
            expect_labels(fields, 2, 0, fields.whole());
        }
    });
}

}  // namespace test
