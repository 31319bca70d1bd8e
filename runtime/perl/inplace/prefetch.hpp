#pragma once

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {

// For a loop that has reached the item at `index`, of those up to `last`. In a long list of records or rows,
// each step from a reference to a field would wait for memory, so the items ahead are fetched a step at a
// time.
void look_ahead(const Step& step, const Traced<SV**>& items, const Word& index, const Word& last);

}  // namespace percuda::perl::inplace
