#pragma once

#include <halogen/simulators/state/model_fields.hpp>

namespace halogen::detail {

/// Answers reductions. Monitors ask for theirs one by one, and mostly for the same ones each time.
/// So their first call computes all that they are expected to ask for, in one pass. Calls are
/// collective.
class ReductionCache {
public:
    explicit ReductionCache(ModelFields& fields) : fields_(fields) {}

    double reduce(Reduction kind, const Operand& operand, const Box& box);
    /// One for each of the boxes.
    std::vector<double> reduce(Reduction kind, const Operand& operand, std::span<const Box> boxes);
    /// Runs what a model's monitors do.
    void measure(const std::function<void()>& monitors);

private:
    struct Question {
        Reduction kind;
        Box box;
        int field;
        const Derived* derived;
        std::vector<std::byte> function;

        Operand operand() const { return {field, derived, function}; }
        bool is_of(const Question& other) const {
            return box == other.box && field == other.field && derived == other.derived &&
                   function == other.function;
        }
        friend bool operator==(const Question&, const Question&) = default;
    };

    void explain_non_finite(const Operand& operand, const Box& box);
    std::vector<double> answer(const std::vector<Question>& questions);

    ModelFields& fields_;
    bool is_measuring_ = false;
    std::vector<Question> asked_, asked_before_;  ///< In this measurement, and in the last.
    /// What is worked out in advance: the questions that both of the last two measurements asked.
    std::vector<Question> expected_;
    std::vector<double> answers_;
    Index answered_version_ = -1;
};

}  // namespace halogen::detail
