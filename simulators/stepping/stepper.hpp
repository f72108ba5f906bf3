#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include <halogen/simulators/model/bound_model.hpp>
#include <halogen/storage/device/stream.hpp>

namespace halogen::detail {

/// Runs passes on a Grid with one back end. It has variants, which differ in speed only.
class Stepper {
public:
    virtual ~Stepper() = default;

    /// The likeliest to be fastest comes first.
    virtual int variants() const = 0;
    virtual std::string describe(int variant) const = 0;

    /// How many of `steps` steps the next pass should fuse; 0 for single stages.
    virtual int fused_steps(int variant, int steps, bool marked) const = 0;
    /// A round shows the variant's full speed if it has a multiple of so many steps.
    virtual int natural_steps(int variant) const = 0;
    /// Widths of which a box should be a multiple if no work is to be wasted; 0 for any.
    virtual Coord tile(int variant) const = 0;
    /// Whether it copies the halos that Wraps can take after each stage, and computes none of them.
    virtual bool copies_halos(int variant) const = 0;

    /// Runs each pass on its box. What a pass reads must come from earlier passes here, or be
    /// there already. While it blocks, it calls `progress` often, on the calling thread.
    virtual void advance(int variant, std::span<const Pass> passes, std::span<const Box> boxes,
                         const Stream& stream, const std::function<void()>& progress) = 0;
};

}  // namespace halogen::detail
