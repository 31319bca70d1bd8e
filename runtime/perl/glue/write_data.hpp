#pragma once

#include "runtime/perl/glue/new_numbers.hpp"
#include "runtime/perl/glue/read_data.hpp"

namespace percuda::perl {

bool is_changed(const Original& original);

// Turns the results of a plain kernel into Perl data. Whatever came from Perl goes back as itself, and a
// scalar that has its value already is left alone. Only a lack of memory makes it fail: see write_checks.hpp.
class DataWriter {
 public:
  explicit DataWriter(const DataReader& given) : given_(given) {}

  // Updates the arrays and hashes that the kernel changed, in place.
  void write_back(pTHX);
  void assign(pTHX_ SV* target, const Argument& value);
  SV* new_value(pTHX_ const Argument& value);

  std::size_t scalar_count() const { return scalar_count_; }

 private:
  // These two leave new arrays of numbers to be finished.
  void set(pTHX_ SV* target, const Argument& value);
  SV* make(pTHX_ const Argument& value);
  void fill(pTHX_ AV* array, const runtime::List& list);
  void store_in_rows(pTHX_ std::span<const HeldSv> rows, const runtime::RowStores& stores);
  // `Item` is a number or an Argument. A null slot gets a new scalar.
  template <class Item>
  void store_in(pTHX_ SV*& slot, const Item& item);
  void fill_new(pTHX_ HV* hash, const runtime::Hash& entries);
  void update(pTHX_ HV* hash, const runtime::Hash& entries, bool is_whole);
  // With a count for the caller.
  SV* body_for(pTHX_ const Argument& reference);
  SV* body_of_typed(pTHX_ const runtime::ArrayPtr& array);
  template <class Container, class Make>
  SV* body_once(const std::shared_ptr<Container>& container, const Make& make_body);

  const DataReader& given_;
  NewNumbers numbers_;
  std::unordered_map<const void*, SV*> made_;  // For what is in several places, by its address.
  std::vector<Field> last_keys_;               // Records mostly have the keys of the one before.
  std::size_t scalar_count_ = 0;
};

}  // namespace percuda::perl
