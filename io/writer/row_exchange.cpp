#include <halogen/io/writer/row_exchange.hpp>

namespace halogen::detail {

std::vector<Box> RowExchange::slabs(const Box& own, int widest, int row, Index cells) {
    if (own.empty()) return {};
    // A slab of several planes is shared out by planes, so large ones must go one at a time.
    const Index rows = own.size().y;
    if (2 * rows * row > cells) cells = std::min(cells, rows * widest);
    std::vector<Box> all;
    for_each_slab(with_range(own, 0, 0, widest), cells, [&](const Box& slab) {
        all.push_back(with_range(slab, 0, own.low.x, own.high.x));
    });
    return all;
}

RowExchange::RowExchange(const Communicator& ranks, const Box& own, Coord size)
    : beside_(ranks.split(own.empty() ? size.y : own.low.y, 0).split(own.low.z, own.low.x)),
      cuts_(beside_.size() + 1, size.x) {
    check_mpi(MPI_Allgather(&own.low.x, 1, MPI_INT, cuts_.data(), 1, MPI_INT, beside_.handle()),
              "MPI_Allgather");
}

Box RowExchange::share(const Box& slab, int rank) const {
    if (slab.empty()) return {};
    const int axis = slab.size().z > 1 ? 2 : 1;
    const auto start = [&](Index of) {
        return slab.low[axis] + static_cast<int>(of * slab.size()[axis] / beside_.size());
    };
    return with_range(with_range(slab, 0, 0, cuts_.back()), axis, start(rank), start(rank + 1));
}

void RowExchange::exchange(const Box& slab, Index cell_bytes, const void* cells, void* rows) const {
    if (slab.empty()) return;
    const auto bytes = [&](Index count) { return static_cast<int>(count * cell_bytes); };
    const auto rows_of = [&](int rank) { return share(slab, rank).count() / cuts_.back(); };
    const int count = beside_.size(), own_rows = static_cast<int>(rows_of(beside_.rank()));
    const std::vector<MPI_Datatype> plain(count, MPI_BYTE);
    const std::vector<int> each(count, own_rows > 0 ? 1 : 0);
    std::vector<MPI_Datatype> columns(count);
    std::vector<int> sent(count), from(count), to(count);
    for (int rank = 0; rank < count; ++rank) {
        sent[rank] = bytes(rows_of(rank) * slab.size().x);
        from[rank] = rank == 0 ? 0 : from[rank - 1] + sent[rank - 1];
        to[rank] = bytes(cuts_[rank]);
        check_mpi(MPI_Type_vector(own_rows, bytes(cuts_[rank + 1] - cuts_[rank]),
                                  bytes(cuts_.back()), MPI_BYTE, &columns[rank]),
                  "MPI_Type_vector");
        check_mpi(MPI_Type_commit(&columns[rank]), "MPI_Type_commit");
    }
    check_mpi(MPI_Alltoallw(cells, sent.data(), from.data(), plain.data(), rows, each.data(),
                            to.data(), columns.data(), beside_.handle()),
              "MPI_Alltoallw");
    for (MPI_Datatype& type : columns) check_mpi(MPI_Type_free(&type), "MPI_Type_free");
}

}  // namespace halogen::detail
