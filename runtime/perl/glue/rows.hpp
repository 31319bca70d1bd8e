#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// A nested Perl array, and what is to be done with it.
struct Operand {
  AV* array = nullptr;
  std::string_view name;  // "$in" or "@table".
  bool written = false;
  bool truncated = false;  // It is on its way to an integer type.
};

// Finds rows and elements that one call reaches by two routes. Each route gets its own copy, so a write
// through one would not show through the other.
class Sharing {
 public:
  // Throws if `value` has been seen at another place, and either is written.
  void note(const SV* value, const Operand& operand, std::size_t place);

 private:
  struct Route {
    Operand operand;
    std::size_t place;
  };
  std::unordered_map<const SV*, Route> routes_;
};

// The innermost rows of a rectangular array, in order.
class Rows {
 public:
  // Throws if the array is ragged, cyclic or tied.
  Rows(pTHX_ const Operand& operand, Sharing& sharing);

  const std::vector<std::int64_t>& shape() const { return shape_; }
  const std::vector<AV*>& rows() const { return rows_; }
  // "$in->[1][2]" for the value that is number `index` among those `depth` subscripts deep.
  std::string name_at(std::size_t depth, std::size_t index) const;
  // Throws the error for an array found where an element belongs.
  [[noreturn]] void refuse_inner_array(AV* inner, std::size_t index) const;

 private:
  void measure();
  void check_row(AV* row, std::size_t depth, std::size_t index) const;
  std::vector<AV*> descend(pTHX_ std::size_t depth, Sharing& sharing) const;
  void check_acyclic(AV* inner, std::size_t depth, std::size_t index) const;
  [[noreturn]] void refuse_ragged(const std::string& detail) const;

  const Operand& operand_;
  std::vector<std::int64_t> shape_;
  std::vector<AV*> rows_;
};

}  // namespace percuda::perl
