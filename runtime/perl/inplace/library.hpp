#pragma once

// The XS functions that in-place code does itself, for a few plain numbers.

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {

enum class LibraryFunction { Other, Sum, Least, Greatest, Floor, Ceiling };

// It guards that the sub stays that function.
LibraryFunction library_function(const Step& step, CV* code);
// For an `entersub` whose arguments and sub are items of the state.
Next do_library_call(const Step& step, CV* code);
// The `sum` of List::Util that gets all the results of the map and nothing else, or null. The sum so far can
// stand for the results so far.
CV* sum_around(const Step& step, OP* map);
// List::Util keeps to integers until it meets a scalar that has a double, as a truth value does.
std::optional<Item> term_of_sum(const Step& step, const Item& item);
std::optional<Item> add_as_sum_does(const Step& step, const Item& sum, const Item& term);

}  // namespace percuda::perl::inplace
