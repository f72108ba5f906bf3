#pragma once

// All of halogen::storage's public interface.

#include <halogen/storage/copy/deep_copy.hpp>
#include <halogen/storage/device/device.hpp>
#include <halogen/storage/device/errors.hpp>
#include <halogen/storage/device/event.hpp>
#include <halogen/storage/device/graph.hpp>
#include <halogen/storage/device/profiler.hpp>
#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/buffer.hpp>
#include <halogen/storage/memory/cuda_array.hpp>
#include <halogen/storage/memory/pool.hpp>
#include <halogen/storage/memory/space.hpp>
#include <halogen/storage/memory/view.hpp>
