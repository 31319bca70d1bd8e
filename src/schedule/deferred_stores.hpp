#pragma once

#include <set>
#include <vector>

#include "src/schedule/walks.hpp"

namespace percuda::schedule {

// What has to go with a walk whose stores have been deferred.
struct DeferredStores {
  ir::Block before;  // These two run around the loop, if it has any trips.
  ir::Block after;
  std::vector<Polynomial> strides;  // None may be zero.
  std::set<ir::ArrayId> unsettled;  // The trip still loads what it stores in these, so no load may run ahead.
};

// Turns the stores of the walk's trip into outputs where it can. What a trip loads of the last few trips'
// stores, as in `$v->[$k] += $v->[$k - 1]`, is then carried in variables. `fixed` are those that the trip
// does not change, and the counter.
DeferredStores defer_stores(ir::Kernel& kernel, const ir::VariableSet& fixed, Walk& walk);

}  // namespace percuda::schedule
