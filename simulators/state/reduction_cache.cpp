#include <cmath>

#include <halogen/simulators/state/reduction_cache.hpp>

namespace halogen::detail {

std::vector<double> ReductionCache::answer(const std::vector<Question>& questions) {
    std::vector<Reductions> groups;
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < questions.size(); ++i) {
        if (std::ranges::count(order, i) > 0) continue;
        groups.push_back({fields_.values(questions[i].operand()), questions[i].box, {}});
        for (std::size_t j = i; j < questions.size(); ++j) {
            if (!questions[j].is_of(questions[i])) continue;
            groups.back().kinds.push_back(questions[j].kind);
            order.push_back(j);
        }
    }
    const std::vector<Totals> totals = reduce_together(fields_.domain(), groups);
    std::vector<double> answers(questions.size());
    for (std::size_t i = 0; i < order.size(); ++i)
        answers[order[i]] = value_of(questions[order[i]].kind, totals[i]);
    return answers;
}

double ReductionCache::reduce(Reduction kind, const Operand& operand, const Box& box) {
    const Question question{kind,
                            box,
                            operand.field,
                            operand.derived,
                            {operand.function.begin(), operand.function.end()}};
    double value = 0;
    if (is_measuring_ && operand.is_plain) asked_.push_back(question);
    const auto known = std::ranges::find(expected_, question);
    if (is_measuring_ && operand.is_plain && known != expected_.end() &&
        (answers_.empty() || answered_version_ == fields_.version())) {
        if (answers_.empty()) answers_ = answer(expected_);
        answered_version_ = fields_.version();
        value = answers_[known - expected_.begin()];
    } else {
        value = answer({question})[0];
    }
    if (!std::isfinite(value)) explain_non_finite(operand, box);
    return value;
}

std::vector<double> ReductionCache::reduce(Reduction kind, const Operand& operand,
                                           std::span<const Box> boxes) {
    const Values values = fields_.values(operand);
    std::vector<Reductions> each;
    for (const Box& box : boxes) each.push_back({values, box, {kind}});
    std::vector<double> found;
    for (const Totals& totals : reduce_together(fields_.domain(), each))
        found.push_back(value_of(kind, totals));
    const auto first = std::ranges::find_if(found, [](double one) { return !std::isfinite(one); });
    if (first != found.end()) explain_non_finite(operand, boxes[first - found.begin()]);
    return found;
}

void ReductionCache::explain_non_finite(const Operand& operand, const Box& box) {
    fields_.check_new_steps();
    // The cell is found now, as the function will be gone when `set_dt` refuses its result.
    if (operand.derived != nullptr) fields_.note_non_finite(operand, box);
}

void ReductionCache::measure(const std::function<void()>& monitors) {
    struct Measuring {
        bool& flag;
        ~Measuring() { flag = false; }
    } const measuring{is_measuring_ = true};
    asked_.clear();
    answers_.clear();
    monitors();
    expected_ = asked_;
    if (!asked_before_.empty())
        std::erase_if(expected_, [&](const Question& question) {
            return std::ranges::count(asked_before_, question) == 0;
        });
    asked_before_ = asked_;
}

}  // namespace halogen::detail
