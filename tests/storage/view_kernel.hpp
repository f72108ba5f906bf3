#pragma once

#include <halogen/storage/device/stream.hpp>
#include <halogen/storage/memory/view.hpp>

/// Sets element (x, y) to x + 100 y, in a kernel that takes subviews.
void number_cells(halogen::View<int, 2, halogen::Space::device, halogen::Layout::strided> cells,
                  const halogen::Stream& stream);
