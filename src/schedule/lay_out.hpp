#pragma once

#include "src/schedule/choose.hpp"
#include "src/schedule/skeleton.hpp"

namespace percuda::schedule {

// The verified skeleton of tiles, walks or strips.
skeleton::Skeleton lay_out(const Scheduled& scheduled);

}  // namespace percuda::schedule
