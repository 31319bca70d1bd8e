#pragma once

// From isl's functions and sets back to expressions.

#include <map>
#include <string>

#include "src/parallel/nests/polyhedra.hpp"

namespace percuda::parallel::nests {

// The counters of isl's own loops, by their names.
using Iterators = std::map<std::string, ExprPtr>;

// An I64, or a Bool if it is a test.
ExprPtr to_expr(const ir::Kernel& kernel, const isl::ast_expr& expr, const Iterators& iterators = {});

// These take the parameters to be in the `context`.
ExprPtr test_of(const ir::Kernel& kernel, const isl::set& parameters, const isl::set& context);
ExprPtr value_of(const ir::Kernel& kernel, const isl::pw_aff& value, const isl::set& context);

// It covers all that a dimension takes in a set, and may cover more.
struct Interval {
  ExprPtr first;
  ExprPtr last;
  isl::set known;  // Of one dimension. It has every value from the first to the last.

  ExprPtr end() const { return plus(last, word(1)); }
};

Interval interval_of(const ir::Kernel& kernel, const isl::set& points, std::size_t dimension,
                     const isl::set& context);

}  // namespace percuda::parallel::nests
