#include "src/parallel/integer_sets.hpp"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <algorithm>
#include <string>
#include <utility>

namespace percuda::parallel {
namespace {

// Some tens of milliseconds.
constexpr unsigned long most_operations = 1'000'000;
constexpr std::size_t first_dimension = std::size_t{1} << 60;

bool is_dimension(ir::Atom atom) { return atom.position >= first_dimension; }

template <auto Free>
struct Freer {
  void operator()(auto* owned) const { Free(owned); }
};
using Value = std::unique_ptr<isl_val, Freer<isl_val_free>>;
using OneConstraint = std::unique_ptr<isl_constraint, Freer<isl_constraint_free>>;
using ConstraintList = std::unique_ptr<isl_constraint_list, Freer<isl_constraint_list_free>>;
using BasicSet = std::unique_ptr<isl_basic_set, Freer<isl_basic_set_free>>;
using BasicSetList = std::unique_ptr<isl_basic_set_list, Freer<isl_basic_set_list_free>>;

// Nothing if a factor is too large for a polynomial.
std::optional<ir::Constraint> read_constraint(isl_constraint* constraint,
                                              const std::vector<std::vector<ir::Atom>>& parameters) {
  bool fits = true;
  const auto number = [&](const Value& value) {
    fits &= value && std::abs(isl_val_get_d(value.get())) < 0x1p60;
    return ir::Polynomial(fits ? isl_val_get_num_si(value.get()) : 0);
  };
  ir::Polynomial sum = number(Value(isl_constraint_get_constant_val(constraint)));
  for (int at = 0; at < isl_constraint_dim(constraint, isl_dim_param); ++at) {
    ir::Polynomial term = number(Value(isl_constraint_get_coefficient_val(constraint, isl_dim_param, at)));
    for (const ir::Atom atom :
         parameters.at(std::stoul(isl_constraint_get_dim_name(constraint, isl_dim_param, at) + 1)))
      term = term * ir::Polynomial(atom);
    sum = sum + term;
  }
  if (!fits) return std::nullopt;
  return {{sum, isl_constraint_is_equality(constraint) ? ir::Constraint::Kind::Zero
                                                       : ir::Constraint::Kind::NotNegative}};
}

}  // namespace

void IntegerSet::Free::operator()(isl_set* set) const { isl_set_free(set); }

IntegerSet::IntegerSet(const IntegerSet& other) : set_(isl_set_copy(other.set_.get())) {}

IntegerSet& IntegerSet::operator=(IntegerSet other) {
  set_ = std::move(other.set_);
  return *this;
}

IntegerSet operator&(IntegerSet one, IntegerSet other) {
  return IntegerSet(isl_set_intersect(one.set_.release(), other.set_.release()));
}
IntegerSet operator|(IntegerSet one, IntegerSet other) {
  return IntegerSet(isl_set_union(one.set_.release(), other.set_.release()));
}
IntegerSet operator-(IntegerSet one, IntegerSet other) {
  return IntegerSet(isl_set_subtract(one.set_.release(), other.set_.release()));
}

IntegerSet IntegerSet::freed_from(unsigned first) const {
  if (!set_) return *this;
  const unsigned count = isl_set_dim(set_.get(), isl_dim_set) - first;
  return IntegerSet(isl_set_add_dims(isl_set_project_out(isl_set_copy(set_.get()), isl_dim_set, first, count),
                                     isl_dim_set, count));
}

bool IntegerSet::is_surely_empty() const { return isl_set_is_empty(set_.get()) == isl_bool_true; }

bool IntegerSet::is_surely_within(const IntegerSet& other) const {
  return isl_set_is_subset(set_.get(), other.set_.get()) == isl_bool_true;
}

IntegerSpace::IntegerSpace(unsigned dimensions) : context_(isl_ctx_alloc()), dimensions_(dimensions) {
  if (!context_) throw std::bad_alloc();
  isl_options_set_on_error(context_, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context_, most_operations);
}

IntegerSpace::~IntegerSpace() { isl_ctx_free(context_); }

ir::Atom IntegerSpace::dimension(unsigned number) { return {std::nullopt, first_dimension + number}; }

bool IntegerSpace::is_affine(const ir::Polynomial& polynomial) {
  return std::ranges::all_of(polynomial.terms(), [](const auto& term) {
    return term.first.size() <= 1 || std::ranges::none_of(term.first, is_dimension);
  });
}

IntegerSet IntegerSpace::everything() const {
  return IntegerSet(isl_set_universe(isl_space_set_alloc(context_, 0, dimensions_)));
}

IntegerSet IntegerSpace::nothing() const {
  return IntegerSet(isl_set_empty(isl_space_set_alloc(context_, 0, dimensions_)));
}

IntegerSet IntegerSpace::where(const ir::Constraint& constraint) {
  const auto is_parameter = [](const auto& term) {
    return !term.first.empty() && !is_dimension(term.first[0]);
  };
  const ir::Polynomial::Terms& terms = constraint.value.terms();
  isl_space* space = isl_space_set_alloc(context_, std::ranges::count_if(terms, is_parameter), dimensions_);
  unsigned place = 0;
  for (const auto& term : terms) {
    if (!is_parameter(term)) continue;
    const auto number = std::ranges::find(parameters_, term.first) - parameters_.begin();
    if (number == std::ssize(parameters_)) parameters_.push_back(term.first);
    space = isl_space_set_dim_name(space, isl_dim_param, place++, ("p" + std::to_string(number)).c_str());
  }
  isl_aff* const zero = isl_aff_zero_on_domain(isl_local_space_from_space(space));
  isl_aff* sum = isl_aff_copy(zero);
  int next = 0;
  for (const auto& term : terms) {
    isl_val* const factor = isl_val_int_from_si(context_, term.second);
    if (term.first.empty()) {
      sum = isl_aff_set_constant_val(sum, factor);
    } else if (is_parameter(term)) {
      sum = isl_aff_set_coefficient_val(sum, isl_dim_param, next++, factor);
    } else {
      sum = isl_aff_set_coefficient_val(sum, isl_dim_in,
                                        static_cast<int>(term.first[0].position - first_dimension), factor);
    }
  }
  switch (constraint.kind) {
    case ir::Constraint::Kind::Zero: return IntegerSet(isl_aff_eq_set(sum, zero));
    case ir::Constraint::Kind::NotZero: return IntegerSet(isl_aff_ne_set(sum, zero));
    default: return IntegerSet(isl_aff_ge_set(sum, zero));
  }
}

std::optional<Disjunction> IntegerSpace::parameters_of(const IntegerSet& set) const {
  isl_set* const shadow = isl_set_remove_divs(isl_set_params(isl_set_copy(set.set_.get())));
  const IntegerSet simplified(isl_set_remove_divs(isl_set_coalesce(isl_set_remove_redundancies(shadow))));
  const BasicSetList parts(isl_set_get_basic_set_list(simplified.set_.get()));
  if (!parts) return std::nullopt;
  Disjunction cases;
  for (int part = 0; part < isl_basic_set_list_size(parts.get()); ++part) {
    const BasicSet basic(isl_basic_set_list_get_at(parts.get(), part));
    const ConstraintList constraints(isl_basic_set_get_constraint_list(basic.get()));
    if (!constraints) return std::nullopt;
    std::vector<ir::Constraint>& conjunction = cases.emplace_back();
    for (int at = 0; at < isl_constraint_list_size(constraints.get()); ++at) {
      const OneConstraint constraint(isl_constraint_list_get_at(constraints.get(), at));
      if (!constraint) return std::nullopt;
      if (auto known = read_constraint(constraint.get(), parameters_))
        conjunction.push_back(std::move(*known));
    }
  }
  return cases;
}

}  // namespace percuda::parallel
