#pragma once

// All of halogen::storage's public interface.

#include <halogen/storage/buffer.hpp>
#include <halogen/storage/cuda_array.hpp>
#include <halogen/storage/deep_copy.hpp>
#include <halogen/storage/device.hpp>
#include <halogen/storage/errors.hpp>
#include <halogen/storage/event.hpp>
#include <halogen/storage/graph.hpp>
#include <halogen/storage/pool.hpp>
#include <halogen/storage/profiler.hpp>
#include <halogen/storage/space.hpp>
#include <halogen/storage/stream.hpp>
#include <halogen/storage/view.hpp>
