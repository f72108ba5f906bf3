#include <cmath>
#include <deque>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/running_sums.hpp>
#include <halogen/io/recorders/box_file.hpp>
#include <halogen/io/recorders/spectra.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen {

using namespace detail;

class Spectra::Impl final : public Checkpointed {
public:
    Impl(std::string file, std::vector<double> frequencies, SpectraOptions options)
        : file_(std::move(file)), options_(std::move(options)) {
        header_.frequencies = std::move(frequencies);
        if (header_.frequencies.empty()) throw InputError("the spectra have no frequencies");
        for (const double frequency : header_.frequencies)
            if (!std::isfinite(frequency))
                throw InputError(
                    fmt::format("the spectra cannot have the frequency {}", frequency));
    }

    void start(RunView run) {
        if (!sums_.empty())
            throw InputError("one Spectra, with its copies, can be given to `every` only once");
        const Schema& schema = run.fields.schema();
        header_.choose_box(run.record.geometry, options_.box);
        std::vector<int> fields = chosen_fields(schema, options_.fields);
        if (options_.fields.empty())
            std::erase_if(fields,
                          [&](int field) { return !is_floating(schema.fields[field].type); });
        check_fields(schema, fields);
        if (!file_.empty()) on_rank_0(run.fields.communicator(), [&] { check_box_path(file_); });
        header_.model = schema.model;
        key_ = header_.key(file_);
        indices_ = fields;
        for (const int field : fields)
            sums_.emplace_back(run.fields, header_.box,
                               2 * static_cast<int>(header_.frequencies.size()),
                               fields_.emplace_back(schema.fields[field]).components);
        header_.first_time = header_.time = run.record.time();
        resume(run.state.restored());
    }

    void record(RunView run) {
        const double time = run.record.time(), weight = time - std::exchange(header_.time, time);
        std::vector<double> phases;
        for (const double frequency : header_.frequencies) {
            const double angle = 2 * math::pi * (frequency * time - std::floor(frequency * time));
            phases.insert(phases.end(), {weight * math::cos(angle), -weight * math::sin(angle)});
        }
        for (std::size_t i = 0; i < sums_.size(); ++i)
            sums_[i].sample(indices_[i], [&](const Sampler& field, double* sums) {
                for (std::size_t first = 0; first < phases.size();
                     first += Transform::most_arrays) {
                    Transform job{
                        field,
                        std::min(static_cast<int>(phases.size() - first), Transform::most_arrays),
                        {},
                        sums + first * field.array_length()};
                    std::copy_n(&phases[first], job.arrays, job.factors);
                    run_job(job, field.count(), run.fields.domain().workspace);
                }
            });
        is_written_ = false;
    }

    void finish(const Communicator& ranks) {
        for (RunningSums& sums : sums_) sums.whole();
        if (!is_written_ && !file_.empty() && !sums_.empty())
            on_rank_0(ranks, [&] { write_box_file(file_, header_, datasets()); });
        is_written_ = true;
    }

    std::vector<std::complex<double>> values(const std::string& name) {
        if (sums_.empty()) return {};
        const int field = Schema{.model = "the Spectra", .fields = fields_}.find(name);
        const std::vector<double>& parts = sums_[field].whole();
        const Index numbers = header_.box.count() * fields_[field].components;
        std::vector<std::complex<double>> found(parts.size() / 2);
        for (Index i = 0; i < std::ssize(found); ++i)
            found[i] = {parts[i + i / numbers * numbers], parts[i + (i / numbers + 1) * numbers]};
        return found;
    }

    void keep(NamedArrays& arrays) override {
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            const std::string key = key_ + fields_[i].name;
            arrays[key + ".times"] = array_of(std::vector{header_.first_time, header_.time});
            arrays[key + ".sums"] = array_of(sums_[i].whole());
        }
    }

    // All fields or none, so that they cover the same time.
    void resume(const NamedArrays& arrays) override {
        std::vector<double> times;
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            const std::string key = key_ + fields_[i].name;
            times = values_of<double>(arrays, key + ".times");
            const auto sums = arrays.find(key + ".sums");
            if (times.size() != 2 || sums == arrays.end() ||
                sums->second.size() != sums_[i].whole().size() * sizeof(double))
                return;
        }
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            sums_[i].whole() = values_of<double>(arrays, key_ + fields_[i].name + ".sums");
            header_.first_time = times[0];
            header_.time = times[1];
        }
    }

private:
    std::vector<BoxDataset> datasets() {
        std::vector<BoxDataset> all;
        for (const FieldInfo& field : fields_) {
            const std::vector<std::complex<double>> sums = values(field.name);
            BoxDataset real{field.name + "_real", field, {}},
                imaginary{field.name + "_imag", field, {}};
            for (const std::complex<double> sum : sums) {
                real.values.push_back(sum.real());
                imaginary.values.push_back(sum.imag());
            }
            all.push_back(std::move(real));
            all.push_back(std::move(imaginary));
        }
        return all;
    }

    void check_fields(const Schema& schema, const std::vector<int>& fields) const {
        constexpr double most_sums = RunningSums::most;
        double sums = 0;
        for (const int field : fields) {
            const FieldInfo& info = schema.fields[field];
            if (!is_floating(info.type))
                throw InputError(fmt::format(
                    "the field {} holds whole numbers, and has no spectrum", info.name));
            sums += static_cast<double>(header_.box.count()) * info.components *
                    static_cast<double>(header_.frequencies.size());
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
    BoxHeader header_{"spectra"};
    std::vector<int> indices_;
    std::vector<FieldInfo> fields_;
    std::deque<RunningSums> sums_;  ///< A real and an imaginary array for each frequency.
    bool is_written_ = false;
};

Spectra::Spectra(std::string file, std::vector<double> frequencies, SpectraOptions options)
    : impl_(std::make_shared<Impl>(std::move(file), std::move(frequencies), std::move(options))) {}

std::vector<std::complex<double>> Spectra::values(const std::string& field) const {
    return impl_->values(field);
}

void Spectra::start(RunView run) {
    impl_->start(run);
    run.state.add(impl_);
}

void Spectra::record(RunView run) { impl_->record(run); }
void Spectra::finish(RunView run) { impl_->finish(run.fields.communicator()); }

}  // namespace halogen
