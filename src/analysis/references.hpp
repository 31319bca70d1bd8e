#pragma once

// The array references of a loop nest, each with its subscripts and its iteration domain.

#include <map>
#include <optional>
#include <vector>

#include "src/analysis/symbolic.hpp"

namespace percuda::ir {

struct Counter {
  VariableId variable;
  Symbolic begin;
  Symbolic end;
  bool operator==(const Counter&) const = default;
};

// The values of the counters for which a statement may run.
struct Domain {
  std::vector<Counter> counters;  // The outermost first.
  std::vector<Constraint> constraints;
  bool is_exact = true;  // It does run for each of them.

  // Estimates, as a Symbolic's are, that have none of the counters from `level` on. None if there are none.
  std::vector<Polynomial> bounds_of(std::vector<Polynomial> bounds, std::size_t level = 0) const;
  bool has_counter(const Polynomial& polynomial) const;
  bool operator==(const Domain&) const = default;
};

struct Reference {
  enum class Mode { Load, Store, Update };

  const Stmt* stmt;
  const Expr* load;  // Null unless the mode is Load.
  Mode mode;
  std::vector<ArrayId> origins;
  ExprPtr root;  // A whole array or a variable. If it is null, outer subscripts are missing.
  std::vector<Symbolic> subscripts;  // Provisos have no counters.
  ExprPtr index;                     // The last subscript as it is written.
  Domain domain;

  Span span() const { return load ? load->span : stmt->span; }
  bool touches(ArrayId array) const;
};

// A variable to which each iteration adds the same.
struct Induction {
  Polynomial step;
  std::vector<Polynomial> provisos;
};

struct References {
  std::vector<Reference> all;  // In the order in which an iteration makes them.
  Definitions definitions;
  std::map<VariableId, Induction> inductions;  // Of the outermost loop.
  std::map<const Stmt*, Domain> loops;         // Inside each For.
};

// `nest` is a For or a Parallel, and must stay where it is. `entry` runs before it, and assigns no variable
// twice. This may add variables to the kernel.
References find_references(Kernel& kernel, const Stmt& nest, const Block& entry = {});

}  // namespace percuda::ir
