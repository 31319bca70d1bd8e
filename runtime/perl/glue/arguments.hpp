#pragma once

#include "runtime/perl/glue/kernel.hpp"
#include "runtime/perl/glue/rows.hpp"

namespace percuda::perl {

// The Perl values of one call: its arguments, then the kernel's outer variables. None has get magic.
struct Values {
  std::span<SV*> all;
  std::size_t argument_count;
};

// Room for a few values without an allocation.
inline constexpr std::size_t usual_value_count = 16;

// Those values as the C API takes them.
class Arguments {
 public:
  Arguments(pTHX_ const Binding& binding, Values values);

  percuda_call call(percuda_engine engine) const;
  // After a run that succeeded. It changes all the Perl arrays that the kernel wrote, or none.
  void write_back(pTHX) const;

 private:
  struct Nested {
    Operand operand;
    ListHandle list;
  };

  percuda_value convert(pTHX_ std::size_t index);
  percuda_list* list_for(pTHX_ AV* array, std::size_t first_index);
  const Binding::Parameter* parameter_at(std::size_t index) const;
  std::string_view name_at(std::size_t index) const;

  const Binding& binding_;
  Values values_;
  std::array<percuda_value, usual_value_count> few_;
  std::vector<percuda_value> many_;
  percuda_value* converted_;
  std::vector<Nested> nested_;
  Sharing sharing_;
};

}  // namespace percuda::perl
