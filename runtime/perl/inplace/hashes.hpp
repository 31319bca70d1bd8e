#pragma once

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {

// The value under the key, or null, in a hash that is neither tied nor locked. Nothing if perl has to make
// text of the key.
std::optional<Traced<SV*>> look_up(const Step& step, const Traced<HV*>& hash, const Item& key, bool makes_it);
// The class of that name, if perl has it in its cache.
std::optional<Traced<HV*>> class_named(const Step& step, const Item& name);

}  // namespace percuda::perl::inplace
