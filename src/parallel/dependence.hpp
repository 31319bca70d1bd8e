#pragma once

// The dependence test: whether two iterations of a loop can touch one element. Where that depends on
// parameters, as with `$v->[$to + $i] = $v->[$from + $i]`, the answer is a guard to test before the launch.

#include <set>
#include <utility>
#include <variant>
#include <vector>

#include "src/analysis/references.hpp"
#include "src/parallel/integer_sets.hpp"

namespace percuda::parallel {

struct Guard {
  std::set<std::vector<ir::Constraint>> forbidden;            // No conjunction among these may hold.
  std::vector<std::pair<ir::ExprPtr, ir::ExprPtr>> distinct;  // Variables that must hold different arrays.

  bool implies(const Guard& other) const;
  void add(const Guard& other);
  // None of them may be negative.
  void add_provisos(const std::vector<ir::Polynomial>& provisos);
};

struct Conflict {
  const ir::Reference* write;
  const ir::Reference* other;
  bool is_affine;   // If not, the test could not tell.
  bool is_certain;  // If not, a guard could rule it out, but only for short loops.
};

class DependenceTest {
 public:
  explicit DependenceTest(const ir::References& references);

  // For iterations that agree in their counters outside `level`, and differ in that one.
  std::variant<Guard, Conflict> test(ir::ArrayId array, std::size_t level = 0);
  // The guard under which the array can be private: every iteration of the outermost loop writes the same
  // elements, and reads only those that it has written.
  std::optional<Guard> test_privacy(ir::ArrayId array);

 private:
  // A reference's counters are the dimensions from `first` on.
  struct Instance {
    const ir::Reference& reference;
    unsigned first;
    ir::Polynomial operator()(ir::Polynomial polynomial) const;
  };

  IntegerSet domain_of(const Instance& instance);
  IntegerSet may_be_negative(const ir::Polynomial& value);
  IntegerSet may_be_zero(const ir::Polynomial& value);
  IntegerSet may_meet(const Instance& one, const Instance& other, std::size_t level, Guard& guard);
  IntegerSet with_long_loops(IntegerSet parameters, const ir::Reference& reference, std::size_t level);
  IntegerSet elements_of(const ir::Reference& reference, unsigned first);
  // False if long loops always have a point of the set.
  bool forbid(const IntegerSet& set, const IntegerSet& long_loops, Guard& guard);

  const ir::References& references_;
  unsigned depth_;  // The most counters or subscripts of any reference.
  IntegerSpace space_;
};

}  // namespace percuda::parallel
