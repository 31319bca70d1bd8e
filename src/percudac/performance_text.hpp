#pragma once

// How a call's grids ran on a GPU, for people and as JSON.

#include <span>
#include <string>

#include "runtime/gpu/performance.hpp"
#include "src/driver/options.hpp"

namespace percuda::cli {

// The schedules that were tried for each grid, and the one that is kept.
std::string search_text(std::span<const gpu::Performance> grids);

// Each schedule and, if there is just one, how near `run_seconds` comes to the card's limits.
std::string limits_text(Engine engine, std::span<const gpu::Performance> grids, double run_seconds);
// The same as members of an object, each after a comma.
std::string limits_json(std::span<const gpu::Performance> grids);

}  // namespace percuda::cli
