#include <cmath>
#include <deque>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/numerics/math.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/reduce/running_sums.hpp>
#include <halogen/io/recorders/spectra.hpp>
#include <halogen/io/recorders/sums/box_sums.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen {

using namespace detail;

class Spectra::Impl final : public BoxSums {
public:
    Impl(std::string file, std::vector<double> frequencies, SpectraOptions options)
        : BoxSums("spectra", std::move(file)), options_(std::move(options)) {
        header.frequencies = std::move(frequencies);
        if (header.frequencies.empty()) throw InputError("the spectra have no frequencies");
        for (const double frequency : header.frequencies)
            if (!std::isfinite(frequency))
                throw InputError(
                    fmt::format("the spectra cannot have the frequency {}", frequency));
    }

    void start(RunView run) {
        if (!sums_.empty())
            throw InputError("one Spectra, with its copies, can be given to `every` only once");
        const Schema& schema = run.fields.schema();
        header.choose_box(run.record, options_.box);
        std::vector<int> fields = chosen_fields(schema, options_.fields);
        if (options_.fields.empty())
            std::erase_if(fields,
                          [&](int field) { return !is_floating(schema.fields[field].type); });
        check_fields(schema, fields);
        check_file(run);
        indices_ = fields;
        for (const int field : fields)
            sums_.emplace_back(run.fields, header.box,
                               2 * static_cast<int>(header.frequencies.size()),
                               fields_.emplace_back(schema.fields[field]).components);
        begin(run, "", 0);
    }

    void record(RunView run) {
        take_saved();
        const double time = run.record.time(), weight = time - header.time;
        refuse_aliasing(weight);
        prepare_sample(run.fields.communicator());
        header.time = time;
        std::vector<double> phases;
        for (const double frequency : header.frequencies) {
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
                    run_op(job, field.count(), run.fields.domain().workspace);
                }
            });
    }

    std::vector<std::complex<double>> values(const std::string& name) {
        if (sums_.empty()) return {};
        take_saved();
        const int field = Schema{.model = "the Spectra", .fields = fields_}.find(name);
        const std::vector<double>& parts = sums_[field].whole();
        const Index numbers = header.cells() * fields_[field].components;
        std::vector<std::complex<double>> found(parts.size() / 2);
        for (Index i = 0; i < std::ssize(found); ++i)
            found[i] = {parts[i + i / numbers * numbers], parts[i + (i / numbers + 1) * numbers]};
        return found;
    }

private:
    /// Samples so far apart cannot tell a higher frequency from a lower one.
    void refuse_aliasing(double interval) const {
        // The interval is a difference of two rounded times.
        constexpr double half_a_period = 0.5 + 1e-6;
        for (const double frequency : header.frequencies)
            if (std::abs(frequency) * interval > half_a_period)
                throw InputError(fmt::format(
                    "the spectra cannot have the frequency {}: their samples lie {:.6g} apart in "
                    "time, and so resolve frequencies up to {:.6g}. Sample at least every {:.6g} "
                    "in time",
                    frequency, interval, 0.5 / interval, 0.5 / std::abs(frequency)));
    }

    std::vector<Array> arrays() override {
        std::vector<Array> all;
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            all.push_back({fields_[i].name + ".times", {}, true});
            all.push_back({fields_[i].name + ".sums", sums_[i].whole()});
        }
        return all;
    }

    std::vector<BoxDataset> datasets() override {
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
            sums += static_cast<double>(header.cells()) * info.components *
                    static_cast<double>(header.frequencies.size());
        }
        if (sums == 0) throw InputError("the spectra have no fields");
        if (sums > most_sums)
            throw InputError(
                fmt::format("the spectra have {} sums, and the limit is {}: take a smaller box, or "
                            "fewer fields or frequencies",
                            sums, most_sums));
    }

    SpectraOptions options_;
    std::vector<int> indices_;
    std::vector<FieldInfo> fields_;
    std::deque<RunningSums> sums_;  ///< A real and an imaginary array for each frequency.
};

Spectra::Spectra(std::string file, std::vector<double> frequencies, SpectraOptions options)
    : impl_(std::make_shared<Impl>(std::move(file), std::move(frequencies), std::move(options))) {}

std::vector<std::complex<double>> Spectra::values(const std::string& field) const {
    return impl_->values(field);
}

void Spectra::note_interval(Index steps, double time) { impl_->note_interval(steps, time); }
void Spectra::start(RunView run) { impl_->start(run); }
void Spectra::record(RunView run) { impl_->record(run); }
void Spectra::finish(RunView run) { impl_->finish(run.fields.communicator()); }
void Spectra::stop(RunView /*run*/) { impl_->stop(); }

}  // namespace halogen
