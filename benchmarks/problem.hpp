#pragma once

// Both runners of a model.

#include <algorithm>

#include <halogen/simulators/simulator.hpp>
#include <halogen/storage/storage.hpp>

#include "plain_rules.hpp"
#include "runner.hpp"

namespace bench {

/// Structs of one type of number, as one array for each of their numbers.
template <class T, class Struct>
std::vector<T> planes_of(const std::vector<Struct>& structs) {
    constexpr std::size_t numbers = sizeof(Struct) / sizeof(T);
    std::vector<T> planes(numbers * structs.size());
    for (std::size_t i = 0; i < planes.size(); ++i)
        planes[i] = reinterpret_cast<const T*>(&structs[i % structs.size()])[i / structs.size()];
    return planes;
}

template <class T>
std::vector<std::byte> bytes_of(const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    return {bytes.begin(), bytes.end()};
}

template <class Model, class T>
class HalogenRunner final : public Runner {
public:
    explicit HalogenRunner(const halogen::detail::EngineOptions& options) : sim_(Model{}, options) {
        if constexpr (requires { Model::start(sim_); }) Model::start(sim_);
    }
    void run(Index steps) override { sim_.run_to(sim_.step() + steps); }
    std::vector<std::byte> cells() override {
        return bytes_of(planes_of<T>(sim_.read(sim_.grid().box())));
    }
    halogen::detail::Simulation* simulation() override {
        return &static_cast<halogen::detail::Simulation&>(sim_);
    }
    halogen::detail::EventLoop* loop() override { return &halogen::detail::loop_of(sim_); }

private:
    halogen::Simulator<Model> sim_;
};

template <class T, class M>
HALOGEN_FN At<T, M> moved(At<T, M> a, Coord to) {
    const Index by = to.x + to.y * a.y + to.z * a.z;
    return {a.in + by, a.out + by, a.medium + by, a.y, a.z, a.next, a.position + to};
}

#ifdef __CUDACC__
template <class Model, class T, class M>
__global__ void plain_kernel(Model model, At<T, M> first, Coord size) {
    const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
    if (x < size.x && y < size.y)
        plain_update(model, moved(first, {x, y, static_cast<int>(blockIdx.z)}));
}
#endif

/// One step a pass: a vectorised OpenMP loop, or one launch with a thread for each cell.
template <class Model, class T, class M, halogen::Space Where>
class PlainRunner final : public Runner {
    static constexpr int dims = Model::stencil.dims, radius = Model::stencil.radius;
    static constexpr Index numbers = sizeof(typename Model::Cell) / sizeof(T);

public:
    /// `cells` and `media` fill a grid of `small`.
    PlainRunner(const Model& model, const halogen::Options& options, Coord small, T ghosts,
                const std::vector<T>& cells, const std::vector<M>& media)
        : model_(model),
          size_{options.size.x, options.size.y, std::max(options.size.z, 1)},
          threads_(options.threads),
          y_(Index{size_.x + 2 * radius + 31} / 32 * 32),
          z_(y_ * (size_.y + 2 * radius)),
          first_(32 + radius * (y_ + (dims == 3 ? z_ : 0))),
          next_(z_ * (size_.z + (dims == 3 ? 2 * radius : 0)) + 96),
          in_(spread(cells, small, numbers, ghosts)),
          out_(in_),
          media_(spread(media, small, media.empty() ? 0 : 1, M{})) {}

    void run(Index steps) override {
        for (const Index end = step_ + steps; step_ < end; ++step_) {
            const M* media =
                media_.empty() ? reinterpret_cast<const M*>(in_.data()) : media_.data();
            const auto passes = plain_passes(model_, step_, size_);
            if (std::tuple_size_v<decltype(passes)> == 1) std::swap(in_, out_);
            const At<T, M> first{
                out_.data() + first_, in_.data() + first_, media + first_, y_, z_, next_};
            std::apply([&](const auto&... rules) { (this->sweep(rules, first), ...); }, passes);
        }
        stream_.wait();
    }

    std::vector<std::byte> cells() override {
        std::vector<T> padded(in_.size()), values;
        in_.save(padded.data());
        for (Index row = 0; row < numbers * size_.z * size_.y; ++row)
            values.insert(values.end(), &padded[row_start(row)], &padded[row_start(row) + size_.x]);
        return bytes_of(values);
    }

private:
    Index row_start(Index row) const {
        return first_ + row % size_.y * y_ + row / size_.y % size_.z * z_ +
               row / size_.y / size_.z * next_;
    }

    template <class V>
    halogen::Buffer<V, Where> spread(const std::vector<V>& values, Coord small, Index planes,
                                     V ghosts) const {
        std::vector<V> padded(planes * next_, ghosts);
        for (Index row = 0; row < planes * size_.z * size_.y; ++row) {
            const Index y = row % size_.y % small.y, z = row / size_.y % size_.z % small.z;
            const V* source =
                &values[((row / size_.y / size_.z * small.z + z) * small.y + y) * small.x];
            for (int x = 0; x < size_.x; x += small.x)
                std::copy_n(source, std::min(small.x, size_.x - x), &padded[row_start(row) + x]);
        }
        return halogen::Buffer<V, Where>(padded);
    }

    template <class Rule>
    __attribute__((flatten)) static void sweep_row(const Rule rule, const At<T, M> row, int width) {
        HALOGEN_INDEPENDENT
        for (int x = 0; x < width; ++x) plain_update(rule, moved(row, {x}));
    }

    template <class Rule>
    void sweep(const Rule& rule, At<T, M> first) const {
        if constexpr (Where == halogen::Space::host) {
#pragma omp parallel for collapse(2) num_threads(threads_)
            for (int z = 0; z < size_.z; ++z)
                for (int y = 0; y < size_.y; ++y) sweep_row(rule, moved(first, {0, y, z}), size_.x);
        } else {
#ifdef __CUDACC__
            const dim3 block(128, 2), blocks((size_.x + 127) / 128, (size_.y + 1) / 2, size_.z);
            plain_kernel<<<blocks, block, 0, stream_>>>(rule, first, size_);
            HALOGEN_CUDA_CHECK(cudaGetLastError());
#endif
        }
    }

    Model model_;
    Index step_ = 0;
    Coord size_;
    int threads_;
    Index y_, z_, first_, next_;
    halogen::Buffer<T, Where> in_, out_;
    halogen::Buffer<M, Where> media_;
    halogen::Stream stream_ =
        Where == halogen::Space::host ? halogen::Stream(nullptr) : halogen::Stream();
};

/// One without a plain loop. T is the type of the cell's numbers.
template <class Model, class T = float>
Problem lone_problem(std::string name, int bytes, int on_gpu, int on_cpu) {
    constexpr int dims = Model::stencil.dims;
    const auto cube = [](int n) { return Coord{n, n, dims == 3 ? n : 1}; };
    return {std::move(name),
            dims,
            bytes,
            cube(on_gpu),
            cube(on_cpu),
            [](const halogen::detail::EngineOptions& options) -> std::unique_ptr<Runner> {
                return std::make_unique<HalogenRunner<Model, T>>(options);
            }};
}

/// `Medium` is the medium's one member, if there is one.
template <class Model, class T, class M = T, auto Medium = nullptr>
Problem problem(std::string name, int bytes, int on_gpu, int on_cpu, double ghosts = 0) {
    Problem both = lone_problem<Model, T>(std::move(name), bytes, on_gpu, on_cpu);
    both.ghosts = ghosts;
    both.plain = [](const halogen::Options& options, Coord small,
                    double fixed) -> std::unique_ptr<Runner> {
        halogen::Simulator sim(Model{}, {.size = small,
                                         .dt = options.dt,
                                         .backend = halogen::Backend::cpu,
                                         .communicator = MPI_COMM_SELF});
        const auto cells = planes_of<T>(sim.read(sim.grid().box()));
        std::vector<M> media;
        if constexpr (Medium != nullptr) media = sim.read(Medium, sim.grid().box());
        if (options.backend == halogen::Backend::cpu)
            return std::make_unique<PlainRunner<Model, T, M, halogen::Space::host>>(
                sim.model(), options, small, static_cast<T>(fixed), cells, media);
        return std::make_unique<PlainRunner<Model, T, M, halogen::Space::device>>(
            sim.model(), options, small, static_cast<T>(fixed), cells, media);
    };
    return both;
}

}  // namespace bench
