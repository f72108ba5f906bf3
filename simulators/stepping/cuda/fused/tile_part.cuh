#pragma once

#include <halogen/simulators/stepping/cuda/fused/shape.cuh>

namespace halogen::detail::cuda {

/// Where a thread of the fused kernel lies: its tile, its cells in that, and their memory.
template <class S, bool HasMarks>
class TilePart {
    using T = typename S::T;
    using Offset = typename S::Offset;
    static constexpr int V = S::V, Y = S::Y, travel = S::travel;
    static constexpr bool is_3d = T::dims == 3, may_join = HasMarks && S::joins_members;

public:
    int x, y;  ///< Of its first cell.
    int member = member_in_launch();
    /// What the model is told, as wrapping a position takes a division.
    int wrapped_x[V], wrapped_y[Y];
    int first, end;  ///< The slices to yield.
    int2 marked{};   ///< The slices that may have marks.
    bool yields[Y];
    bool is_whole;    ///< Whether all of its run is in the box.
    bool has_ghosts;  ///< In every slice.
    bool on_edge;     ///< Whether every turn needs the code for edges. The same for the whole tile.
    bool has_mirror_row;  ///< Whether the tile has ghosts of a mirror across y.
    bool meets_mirror;    ///< Whether it loads ghosts of a mirror across y or z.

    __device__ __forceinline__ TilePart(const ArgumentsOf<S>& args, unsigned index) : args_(args) {
        constexpr Tile tile = S::tile;
        const Box &box = args.box, &cells = args.cells, &inside = args.spacetime.inside;
        const auto [in_row, line] = place_of(index, args.tiles_x, args.tiles);
        int left = args.left + static_cast<int>(in_row) * tile.width;
        const int top = box.low.y + static_cast<int>(line % args.tiles_y) * tile.height;
        x = left - tile.left + static_cast<int>(threadIdx.x) * V;
        if (may_join && args.joined > 1) {
            member = min((x - args.left + tile.left) / args.pitch, args.joined - 1);
            x -= member * args.pitch;
            left -= member * args.pitch;
        }
        const int least_x = may_join ? max(left, args.left) : left;
        y = is_3d ? top - tile.top + warp() * Y : 0;
        first = box.low[travel] + static_cast<int>(line / args.tiles_y) * args.chunk;
        end = min(first + args.chunk, box.high[travel]);

        const bool yields_x = x >= least_x && x < min(left + tile.width, box.high.x);
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j)
            yields[j] = yields_x &&
                        (!is_3d || (y + j >= top && y + j < min(top + tile.height, box.high.y)));
        is_whole = x >= box.low.x && x + V <= box.high.x;
        has_ghosts = x < inside.low.x || x + V > inside.high.x ||
                     (is_3d && (y < inside.low.y || y + Y > inside.high.y));

        HALOGEN_UNROLL
        for (int v = 0; v < V; ++v) wrapped_x[v] = args.spacetime.wrapped({x + v}).x;
        HALOGEN_UNROLL
        for (int j = 0; j < Y; ++j) wrapped_y[j] = args.spacetime.wrapped({0, y + j}).y;

        constexpr Ranges loaded = S::flow.loaded, computed = S::flow.computed;
        const Coord corner{left - tile.left, is_3d ? top - tile.top : 0};
        const Box all{corner, corner + Coord{32 * V, S::warps * Y, 1}};
        // Only the code for edges stores part of a run.
        const bool splits_runs = least_x < box.low.x || (left + tile.width > box.high.x &&
                                                         (args.origin + box.high.x) % V != 0);
        on_edge = splits_runs || all.low.x < inside.low.x || all.high.x > inside.high.x ||
                  (is_3d && (all.low.y <= inside.low.y || all.high.y >= inside.high.y));
        const auto has_mirror_within = [&](int rows) {
            return is_3d && (all.low.y - rows <= args.mirrors.low.y ||
                             all.high.y + rows > args.mirrors.high.y);
        };
        has_mirror_row = has_mirror_within(0);
        meets_mirror = has_mirror_within(S::RY) ||
                       first + loaded.slices.low <= args.mirrors.low[travel] ||
                       end + loaded.slices.high > args.mirrors.high[travel];
        if constexpr (HasMarks)
            marked = args.marked.range_in(
                member,
                with_range(all, travel, first + loaded.slices.low, end + loaded.slices.high),
                travel);
        if constexpr (may_join) agree_in_warp();

        // A thread whose cells nobody needs reads the nearest ones that somebody does.
        const int read_x =
            max(min(x, min(cells.high.x, min(left + tile.width, box.high.x) + loaded.x.high) - 1),
                max(cells.low.x, max(left, box.low.x) + loaded.x.low));
        // A light tiling keeps the ghosts' values from memory, so it must load their rows too.
        constexpr int unread = S::is_light ? 0 : S::RY;
        const int read_y =
            max(min(y, min(cells.high.y - unread, box.high.y + computed.rows.high) - 1),
                cells.low.y + unread - (Y - 1));
        column_ = ((args.origin + read_x) & ~Offset{V - 1}) + (is_3d ? read_y * args.row : 0) +
                  member * args.member;
        if constexpr (HasMarks && S::mirrors_columns) {
            HALOGEN_UNROLL
            for (int row = -S::RY; row < Y + S::RY; ++row)
                inner_columns_[S::RY + row] =
                    column_ + (is_3d ? (inside_mirrors(1, read_y + row) - read_y) * args.row : 0);
        }
    }

    __device__ __forceinline__ static int warp() {
        return S::warps > 1 ? static_cast<int>(threadIdx.y) : 0;
    }

    __device__ __forceinline__ Coord position(int v, int row, int slice) const {
        return is_3d ? Coord{x + v, y + row, slice} : Coord{x + v, slice};
    }

    /// Where the thread's run lies in an array.
    template <class Number>
    __device__ __forceinline__ Number* run_in(Number* array, int row, int slice) const {
        if constexpr (S::is_light && is_3d) {
            // One instruction a row. Left to itself, nvcc holds each row's index in two registers.
            Number* address = array + (column_ + slice * args_.slice);
            if (row != 0)
                asm("mad.wide.s32 %0, %1, %2, %0;"
                    : "+l"(address)
                    : "r"(static_cast<int>(args_.row)), "r"(row * int{sizeof(Number)}));
            return address;
        } else {
            return array + (column_ + (row * args_.row + slice * args_.slice));
        }
    }

    /// As `run_in`, but for a mirror's ghosts across y and z it gives the cells beside them.
    template <int Row, class Number>
    __device__ __forceinline__ Number* run_inside_mirrors(Number* array, int slice) const {
        return array + (inner_columns_[S::RY + Row] + inside_mirrors(travel, slice) * args_.slice);
    }

    template <int N>
    __device__ __forceinline__ auto in_strip(int v, int row, int slice) const {
        constexpr int layer = T::layer_of(S::template SlotAt<N>::field);
        return args_.strips.template find<layer>(position(v, row, slice));
    }

private:
    __device__ __forceinline__ int inside_mirrors(int axis, int at) const {
        return min(max(at, args_.mirrors.low[axis] + 1), args_.mirrors.high[axis] - 1);
    }

    /// All lanes must take the same code, whichever member they have.
    __device__ __forceinline__ void agree_in_warp() {
        on_edge = __any_sync(~0U, on_edge) != 0;
        HALOGEN_UNROLL
        for (int apart = 16; apart > 0; apart /= 2)
            marked = {min(marked.x, __shfl_xor_sync(~0U, marked.x, apart)),
                      max(marked.y, __shfl_xor_sync(~0U, marked.y, apart))};
        // Only from one lane's value does nvcc know that they agree. It would otherwise guard every
        // shuffle of the loops that depend on it.
        marked = {__shfl_sync(~0U, marked.x, 0), __shfl_sync(~0U, marked.y, 0)};
    }

    /// Which tile of its row it is, and which row. A light tiling's tiles on the edges in x are
    /// slower. In 2-D tiles are few and long, so there the first and the last two of every row
    /// start first.
    __device__ __forceinline__ static uint2 place_of(unsigned tile, unsigned per_row,
                                                     unsigned tiles) {
        constexpr unsigned edges = 3;
        if (!S::is_light || T::dims != 2 || per_row <= edges)
            return {tile % per_row, tile / per_row};
        const unsigned early = tiles / per_row * edges, inner = per_row - edges;
        if (tile < early) return {(tile % edges + inner + 1) % per_row, tile / edges};
        return {(tile - early) % inner + 1, (tile - early) / inner};
    }

    const ArgumentsOf<S>& args_;
    Offset column_;                        ///< The first cell's index in slice 0.
    Offset inner_columns_[Y + 2 * S::RY];  ///< That of each row, or of the row that it mirrors.
};

}  // namespace halogen::detail::cuda
