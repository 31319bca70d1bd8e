#pragma once

#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/kernel.hpp"
#include "runtime/perl/glue/read_data.hpp"
#include "runtime/perl/glue/rows.hpp"
#include "runtime/perl/glue/write_checks.hpp"

namespace percuda::perl {

// The Perl values of one call: its arguments, then the kernel's outer variables. None has get magic.
struct Values {
  std::span<SV*> all;
  std::size_t argument_count;
};

// What a plain kernel may do with the value at that place.
DataUse use_of(const Binding& binding, Values values, std::size_t index);

// Room for a few values without an allocation.
inline constexpr std::size_t usual_value_count = 16;

// Those values as the C API takes them.
class Arguments {
 public:
  // See DataReader for `is_transaction`.
  Arguments(pTHX_ const Binding& binding, Values values, bool is_transaction = false);

  percuda_call call(percuda_engine engine) const;

  // As `check`. If the kernel wanted numbers of an array, the error says where that has something else.
  template <class Function, class... Rest>
  void checked(Function function, Rest... rest) const {
    percuda_error* error = nullptr;
    if (function(rest..., &error) != PERCUDA_OK) fail_with_notes(error);
  }

  DataReader& data() { return data_; }
  bool has_typed_array() const { return data_.has_typed_array(); }
  // After a run or a compile that succeeded: tells each Loan whether the kernel may write it.
  void mark_written_loans() const;

  // After a run that succeeded. These change all the Perl data that the kernel wrote, or none.
  void finish_grid(pTHX) const;
  // Returns a mortal reference to an array of the returned values, and counts the scalars that it writes.
  SV* finish_plain(pTHX_ const runtime::CallReport& report, std::size_t& scalar_count) const;

 private:
  struct Nested {
    Operand operand;
    ListHandle list;
  };

  [[noreturn]] void fail_with_notes(percuda_error* error) const;
  void check_results(pTHX_ const runtime::CallReport& report) const;
  std::vector<OuterScalar> outer_scalars(pTHX_ const runtime::CallReport& report) const;
  std::vector<SV*> live_arguments() const;
  percuda_value convert_for_plain(pTHX_ std::size_t index);
  percuda_value convert_for_grid(pTHX_ std::size_t index);
  percuda_value list_for_grid(pTHX_ AV* array, std::size_t first_index);
  percuda_value read_only_data(pTHX_ std::size_t index);
  Path path_at(std::size_t index) const;
  const Binding::Parameter* parameter_at(std::size_t index) const;
  std::string_view name_at(std::size_t index) const;

  const Binding& binding_;
  Values values_;
  bool is_transaction_;
  std::array<percuda_value, usual_value_count> few_;
  std::vector<percuda_value> many_;
  percuda_value* converted_;
  std::vector<HeldSv> targets_;
  std::vector<Nested> nested_;
  Sharing sharing_;
  DataReader data_;
  std::string notes_;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the library fills in bools. Null unless an array is a loan.
  std::unique_ptr<bool[]> written_;
};

}  // namespace percuda::perl
