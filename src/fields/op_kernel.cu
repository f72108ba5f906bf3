#include <halogen/fields/blend.hpp>
#include <halogen/fields/op_kernel.cuh>
#include <halogen/fields/points/point_ops.hpp>
#include <halogen/fields/reduce/along_op.hpp>
#include <halogen/fields/reduce/sum_ops.hpp>
#include <halogen/fields/tracers/tracer_ops.hpp>

namespace halogen::detail {

template void run_on_device(const Emission&, Index, const Stream&);
template void run_on_device(const Gather&, Index, const Stream&);
template void run_on_device(const Collect&, Index, const Stream&);
template void run_on_device(const Transform&, Index, const Stream&);
template void run_on_device(const Average&, Index, const Stream&);
template void run_on_device(const Covary&, Index, const Stream&);
template void run_on_device(const Blend&, Index, const Stream&);
template void run_on_device(const ReduceAlong&, Index, const Stream&);
template void run_on_device(const MoveTracer&, Index, const Stream&);
template void run_on_device(const SampleAtTracer&, Index, const Stream&);
template void run_on_device(const BinTracer&, Index, const Stream&);

}  // namespace halogen::detail
