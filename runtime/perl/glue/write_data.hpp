#pragma once

#include "runtime/perl/glue/read_data.hpp"

namespace percuda::perl {

// Turns the results of a plain kernel into Perl data. Whatever came from Perl goes back as itself.
class DataWriter {
 public:
  explicit DataWriter(std::span<const Original> originals) : originals_(originals) {}

  // Updates the arrays and hashes that the kernel changed, in place. If one cannot be, none is.
  void write_back(pTHX);
  // Gives `array` the items of `list`. An element that is there already stays the same Perl scalar.
  void fill(pTHX_ AV* array, const percuda_list* list);

 private:
  void fill(pTHX_ HV* hash, const percuda_hash* entries);
  // Takes over the value's handle.
  void assign(pTHX_ SV* target, percuda_value value);
  SV* body_for(pTHX_ percuda_value& value);

  std::span<const Original> originals_;
  std::unordered_map<std::uintptr_t, SV*> bodies_;  // By the library's identity.
  std::vector<HeldSv> made_;
};

}  // namespace percuda::perl
