#pragma once

// Sets of integer points with parameters, on isl. This is the only part of the compiler that calls it.

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "src/analysis/symbolic.hpp"

struct isl_ctx;
struct isl_set;

namespace percuda::parallel {

// Once its space has spent its budget of operations, a set is unknown, and so is all that is made from it.
class IntegerSet {
 public:
  explicit IntegerSet(isl_set* owned) : set_(owned) {}
  IntegerSet(const IntegerSet& other);
  IntegerSet(IntegerSet&&) = default;
  IntegerSet& operator=(IntegerSet other);
  ~IntegerSet() = default;

  friend IntegerSet operator&(IntegerSet one, IntegerSet other);
  friend IntegerSet operator|(IntegerSet one, IntegerSet other);
  friend IntegerSet operator-(IntegerSet one, IntegerSet other);

  // The same set, with any value for its dimensions from `first` on.
  IntegerSet freed_from(unsigned first) const;
  bool is_known() const { return set_ != nullptr; }
  bool is_surely_empty() const;
  bool is_surely_within(const IntegerSet& other) const;

 private:
  friend class IntegerSpace;
  struct Free {
    void operator()(isl_set* set) const;
  };

  std::unique_ptr<isl_set, Free> set_;
};

// Each inner list is a conjunction.
using Disjunction = std::vector<std::vector<ir::Constraint>>;

// Points with a fixed number of dimensions. Every product of other atoms is a parameter of its own.
class IntegerSpace {
 public:
  explicit IntegerSpace(unsigned dimensions);
  IntegerSpace(const IntegerSpace&) = delete;
  IntegerSpace& operator=(const IntegerSpace&) = delete;
  ~IntegerSpace();

  // The atom that stands for a dimension in a polynomial.
  static ir::Atom dimension(unsigned number);
  // Whether no dimension is multiplied by anything but a constant.
  static bool is_affine(const ir::Polynomial& polynomial);

  IntegerSet everything() const;
  IntegerSet nothing() const;
  // The constraint must be affine.
  IntegerSet where(const ir::Constraint& constraint);
  // Constraints on the parameters, which hold at least wherever the set has a point. Nothing if it is
  // unknown.
  std::optional<Disjunction> parameters_of(const IntegerSet& set) const;

 private:
  isl_ctx* context_;
  unsigned dimensions_;
  std::vector<std::vector<ir::Atom>> parameters_;  // By the number that is their name.
};

}  // namespace percuda::parallel
