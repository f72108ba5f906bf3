#include <cmath>
#include <deque>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/core/text.hpp>
#include <halogen/fields/fourier_sums.hpp>
#include <halogen/io/recorders/spectra.hpp>
#include <halogen/io/recorders/spectra_file.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen {

using namespace detail;

class Spectra::Impl final : public Keeper {
public:
    Impl(std::string file, std::vector<double> frequencies, SpectraOptions options)
        : file_(std::move(file)), options_(std::move(options)) {
        layout_.frequencies = std::move(frequencies);
        if (layout_.frequencies.empty()) throw InputError("the spectra have no frequencies");
        for (const double frequency : layout_.frequencies)
            if (!std::isfinite(frequency))
                throw InputError(
                    fmt::format("the spectra cannot have the frequency {}", frequency));
    }

    void start(RunView run) {
        if (!sums_.empty())
            throw InputError("one Spectra, with its copies, can be given to `every` only once");
        const Schema& schema = run.fields.schema();
        choose_box(run.record.geometry);
        std::vector<int> fields = chosen_fields(schema, options_.fields);
        if (options_.fields.empty())
            std::erase_if(fields,
                          [&](int field) { return !is_floating(schema.fields[field].type); });
        check_fields(schema, fields);
        if (!file_.empty())
            on_rank_0(run.fields.communicator(), [&] { check_spectra_path(file_); });
        layout_.model = schema.model;
        std::vector<double> numbers = layout_.frequencies;
        for (int axis = 0; axis < 3; ++axis)
            numbers.insert(numbers.end(),
                           {1. * layout_.box.low[axis], 1. * layout_.box.high[axis]});
        for (const char letter : std::filesystem::path(file_).filename().string())
            numbers.push_back(static_cast<unsigned char>(letter));
        key_ = "spectra." + fingerprint(numbers) + ".";
        for (const int field : fields) {
            layout_.fields.push_back(schema.fields[field]);
            sums_.emplace_back(run.fields, field, layout_.box,
                               static_cast<int>(layout_.frequencies.size()));
        }
        layout_.first_time = layout_.time = run.record.time();
        resume(run.keepsakes.restored());
    }

    void record(const RunRecord& record) {
        const double time = record.time(), weight = time - std::exchange(layout_.time, time);
        std::vector<double> phases;
        for (const double frequency : layout_.frequencies) {
            const double angle = 2 * math::pi * (frequency * time - std::floor(frequency * time));
            phases.insert(phases.end(), {weight * math::cos(angle), -weight * math::sin(angle)});
        }
        for (FourierSums& sums : sums_) sums.add(phases);
        is_written_ = false;
    }

    void finish(const Communicator& ranks) {
        std::vector<std::span<const double>> all;
        all.reserve(sums_.size());
        for (FourierSums& sums : sums_) all.emplace_back(sums.whole());
        if (!is_written_ && !file_.empty() && !all.empty())
            on_rank_0(ranks, [&] { write_spectra(file_, layout_, all); });
        is_written_ = true;
    }

    std::vector<std::complex<double>> values(const std::string& name) {
        if (sums_.empty()) return {};
        const int field = Schema{.model = "the Spectra", .fields = layout_.fields}.find(name);
        const std::vector<double>& parts = sums_[field].whole();
        const Index numbers = layout_.box.count() * layout_.fields[field].components;
        std::vector<std::complex<double>> found(parts.size() / 2);
        for (Index i = 0; i < std::ssize(found); ++i)
            found[i] = {parts[i + i / numbers * numbers], parts[i + (i / numbers + 1) * numbers]};
        return found;
    }

    void keep(NamedArrays& arrays) override {
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            const std::string key = key_ + layout_.fields[i].name;
            arrays[key + ".times"] = array_of(std::vector{layout_.first_time, layout_.time});
            arrays[key + ".sums"] = array_of(sums_[i].whole());
        }
    }

    // All fields or none, so that they cover the same time.
    void resume(const NamedArrays& arrays) override {
        std::vector<double> times;
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            const std::string key = key_ + layout_.fields[i].name;
            times = values_of<double>(arrays, key + ".times");
            const auto sums = arrays.find(key + ".sums");
            if (times.size() != 2 || sums == arrays.end() ||
                sums->second.size() != sums_[i].whole().size() * sizeof(double))
                return;
        }
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            sums_[i].whole() = values_of<double>(arrays, key_ + layout_.fields[i].name + ".sums");
            layout_.first_time = times[0];
            layout_.time = times[1];
        }
    }

private:
    void choose_box(const Geometry& grid) {
        Box& box = layout_.box = options_.box.value_or(grid.box());
        for (int axis = grid.dims; axis < 3; ++axis) box = with_range(box, axis, 0, 1);
        if (box.empty() || intersect(box, grid.box()) != box)
            throw InputError(fmt::format(
                "the spectra's box from {} to {} is empty, or not inside the grid of {}",
                position_text(box.low, grid.dims), position_text(box.high, grid.dims),
                size_text(grid.size, grid.dims)));
        layout_.grid = grid;
    }

    void check_fields(const Schema& schema, const std::vector<int>& fields) const {
        constexpr double most_sums = 1 << 26;  // Each rank holds all of them for a checkpoint.
        double sums = 0;
        for (const int field : fields) {
            const FieldInfo& info = schema.fields[field];
            if (!is_floating(info.type))
                throw InputError(fmt::format(
                    "the field {} holds whole numbers, and has no spectrum", info.name));
            sums += static_cast<double>(layout_.box.count()) * info.components *
                    static_cast<double>(layout_.frequencies.size());
        }
        if (sums == 0) throw InputError("the spectra have no fields");
        if (sums > most_sums)
            throw InputError(
                fmt::format("the spectra have {} sums, and the limit is {}: take a smaller box, or "
                            "fewer fields or frequencies",
                            sums, most_sums));
    }

    std::string file_, key_;
    SpectraOptions options_;
    SpectraLayout layout_;
    std::deque<FourierSums> sums_;
    bool is_written_ = false;
};

Spectra::Spectra(std::string file, std::vector<double> frequencies, SpectraOptions options)
    : impl_(std::make_shared<Impl>(std::move(file), std::move(frequencies), std::move(options))) {}

std::vector<std::complex<double>> Spectra::values(const std::string& field) const {
    return impl_->values(field);
}

void Spectra::start(RunView run) {
    impl_->start(run);
    run.keepsakes.add(impl_);
}

void Spectra::record(RunView run) { impl_->record(run.record); }
void Spectra::finish(RunView run) { impl_->finish(run.fields.communicator()); }

}  // namespace halogen
