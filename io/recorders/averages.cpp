#include <cmath>
#include <deque>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/domain.hpp>
#include <halogen/fields/reduce/running_sums.hpp>
#include <halogen/io/recorders/averages.hpp>
#include <halogen/io/recorders/sums/box_sums.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen {

using namespace detail;

class Averages::Impl final : public BoxSums {
public:
    Impl(std::string file, AveragesOptions options)
        : BoxSums("averages", std::move(file)), options_(std::move(options)) {
        if (!std::isfinite(options_.first_time))
            throw InputError(
                fmt::format("the averages cannot start at time {}", options_.first_time));
    }

    void start(RunView run) {
        if (!fields_.empty())
            throw InputError("one Averages, with its copies, can be given to `every` only once");
        const Schema& schema = run.fields.schema();
        header.choose_box(run.record, options_.box);
        std::vector<std::string> names = options_.fields;
        for (const auto& pair : options_.products)
            for (const std::string& factor : pair)
                if (const std::string name = factor.substr(0, factor.find('['));
                    std::ranges::count(names, name) == 0)
                    names.push_back(name);
        const std::vector<int> chosen = chosen_fields(schema, names);
        check_size(schema, chosen);
        check_file(run);

        for (const int index : chosen) {
            const FieldInfo& info = schema.fields[index];
            fields_.push_back(
                {info, index, {run.fields, header.box, Average::arrays, info.components}});
        }
        try {
            for (const auto& [a, b] : options_.products)
                if (find_pair(a, b) == nullptr)
                    pairs_.push_back({{factor(a), factor(b)}, {run.fields, header.box, 1, 1}});
        } catch (const InputError&) {
            fields_.clear();
            pairs_.clear();
            throw;
        }
        begin(run, fingerprint({options_.first_time}) + ".", options_.first_time);
    }

    void record(RunView run) {
        prepare_sample(run.fields.communicator());
        const double time = run.record.time();
        if (has_reached(header.time, time)) return;
        const double share = (time - std::exchange(header.time, time)) / (time - header.first_time);
        const Workspace& workspace = run.fields.domain().workspace;
        for (Field& field : fields_)
            field.sums.sample(field.index, [&](const Sampler& values, double* sums) {
                run_op(Average{values, share, sums}, values.count(), workspace);
            });
        for (Pair& pair : pairs_) {
            Covary job{{}, {}, share, pair.sums.beside_cells()};
            const Index cells = pair.sums.own().count();
            for (const int i : {0, 1}) {
                const auto [field, component] = pair.factors[i];
                job.strides[i] = field->info.components;
                job.deviations[i] =
                    field->sums.beside_cells() +
                    (cells > 0 ? Average::deviation * cells * job.strides[i] + component : 0);
            }
            run_op(job, cells, workspace);
        }
    }

    std::vector<double> values(const std::string& name, Average::Array array) {
        if (fields_.empty()) return {};
        take_saved();
        Field& field = find_field(name);
        const std::vector<double>& all = field.sums.whole();
        const Index length = std::ssize(all) / Average::arrays;
        return or_nan({all.begin() + array * length, all.begin() + (array + 1) * length});
    }

    std::vector<double> values(const std::string& a, const std::string& b, bool with_means) {
        if (fields_.empty()) return {};
        take_saved();
        Pair* pair = find_pair(a, b);
        if (pair == nullptr)
            throw InputError(fmt::format("the averages have no product of {} and {}", a, b));
        return values(*pair, with_means);
    }

private:
    struct Field {
        FieldInfo info;
        int index;
        RunningSums sums;
    };
    using Factor = std::pair<Field*, int>;  ///< With its component.
    struct Pair {
        std::array<Factor, 2> factors;
        RunningSums sums;
    };

    void check_size(const Schema& schema, const std::vector<int>& chosen) const {
        auto numbers = static_cast<double>(options_.products.size());
        for (const int field : chosen) numbers += 2 * schema.fields[field].components;
        numbers *= static_cast<double>(header.cells());
        if (numbers > RunningSums::most)
            throw InputError(fmt::format(
                "the averages have {} numbers, and the limit is {}: take a smaller box, or fewer "
                "fields",
                numbers, RunningSums::most));
    }

    Field& find_field(const std::string& name) {
        Schema schema{.model = "the Averages", .fields = {}};
        for (const Field& field : fields_) schema.fields.push_back(field.info);
        return fields_[schema.find(name)];
    }

    Factor factor(const std::string& text) {
        Field& field = find_field(text.substr(0, text.find('[')));
        const FieldInfo& info = field.info;
        for (int i = 0; i < info.components; ++i)
            if (text == (info.is_array ? fmt::format("{}[{}]", info.name, i) : info.name))
                return {&field, i};
        throw InputError(
            fmt::format("'{}' cannot be part of a product: name one number, such as {}{}", text,
                        info.name, info.is_array ? "[0]" : ""));
    }

    Pair* find_pair(const std::string& a, const std::string& b) {
        const std::array wanted{factor(a), factor(b)};
        for (Pair& pair : pairs_)
            if (std::ranges::is_permutation(pair.factors, wanted)) return &pair;
        return nullptr;
    }

    static std::string name_of(const Pair& pair) {
        std::string name;
        for (const auto& [field, component] : pair.factors)
            name +=
                field->info.name + (field->info.is_array ? fmt::format("_{}_", component) : "_");
        return name;
    }

    std::vector<double> values(Pair& pair, bool with_means) const {
        std::vector<double> found = pair.sums.whole();
        const auto mean = [&](int which, std::size_t cell) {
            const auto [field, component] = pair.factors[which];
            return field->sums.whole()[cell * field->info.components + component];
        };
        for (std::size_t cell = 0; with_means && cell < found.size(); ++cell)
            found[cell] += mean(0, cell) * mean(1, cell);
        return or_nan(std::move(found));
    }

    /// An average of no samples has no value.
    std::vector<double> or_nan(std::vector<double> values) const {
        if (header.time == header.first_time) std::ranges::fill(values, std::nan(""));
        return values;
    }

    std::vector<Array> arrays() override {
        std::vector<Array> all{{"times", {}, true}};
        for (Field& field : fields_) {
            const std::span sums(field.sums.whole());
            all.push_back({"field." + field.info.name,
                           sums.first(sums.size() / Average::arrays * Average::deviation)});
        }
        for (Pair& pair : pairs_) all.push_back({"pair." + name_of(pair), pair.sums.whole()});
        return all;
    }

    std::vector<BoxDataset> datasets() override {
        const FieldInfo one_number;
        std::vector<BoxDataset> all;
        for (const auto& [info, index, sums] : fields_) {
            all.push_back({info.name + "_mean", info, values(info.name, Average::mean)});
            all.push_back({info.name + "_variance", info, values(info.name, Average::variance)});
        }
        for (Pair& pair : pairs_) {
            all.push_back({name_of(pair) + "product", one_number, values(pair, true)});
            all.push_back({name_of(pair) + "covariance", one_number, values(pair, false)});
        }
        return all;
    }

    AveragesOptions options_;
    std::deque<Field> fields_;
    std::deque<Pair> pairs_;
};

Averages::Averages(std::string file, AveragesOptions options)
    : impl_(std::make_shared<Impl>(std::move(file), std::move(options))) {}

std::vector<double> Averages::mean(const std::string& field) const {
    return impl_->values(field, Average::mean);
}

std::vector<double> Averages::variance(const std::string& field) const {
    return impl_->values(field, Average::variance);
}

std::vector<double> Averages::product(const std::string& a, const std::string& b) const {
    return impl_->values(a, b, true);
}

std::vector<double> Averages::covariance(const std::string& a, const std::string& b) const {
    return impl_->values(a, b, false);
}

void Averages::note_interval(Index steps, double time) { impl_->note_interval(steps, time); }
void Averages::start(RunView run) { impl_->start(run); }
void Averages::record(RunView run) { impl_->record(run); }
void Averages::finish(RunView run) { impl_->finish(run.fields.communicator()); }
void Averages::stop(RunView /*run*/) { impl_->stop(); }

}  // namespace halogen
