#pragma once

#include "runtime/devices/device.hpp"
#include "runtime/gpu/performance.hpp"
#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::gpu {

// Reading a card's clocks takes milliseconds, so it is done once.
devices::DeviceRates known_rates(const devices::Device& device);

// What the card's limits allow for a call, whatever its schedule.
Performance least_times(const devices::Device& device, const ir::Kernel& kernel, const ir::CallShape& call);

}  // namespace percuda::gpu
