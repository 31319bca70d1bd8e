#pragma once

#include "runtime/perl/glue/read_data.hpp"

namespace percuda::perl {

// Its handle, if it has one, is the caller's.
percuda_value item_of(const percuda_list* list, std::size_t index);

// Turns the results of a plain kernel into Perl data. Whatever came from Perl goes back as itself.
class DataWriter {
 public:
  explicit DataWriter(std::span<const Original> originals) : originals_(originals) {}

  // Updates the arrays and hashes that the kernel changed, in place. If one cannot be, none is. Nor is any if
  // one holds a scalar of `aliases`, of which the kernel has had a copy in place of the scalar itself.
  void write_back(pTHX_ std::span<SV* const> aliases);
  // Gives `array` the items of `list`. An element that is there already stays the same Perl scalar.
  void fill(pTHX_ AV* array, const percuda_list* list);
  // Takes over the value's handle.
  void assign(pTHX_ SV* target, percuda_value value);

 private:
  void fill(pTHX_ HV* hash, const percuda_hash* entries);
  SV* body_for(pTHX_ percuda_value& value);

  std::span<const Original> originals_;
  std::unordered_map<std::uintptr_t, SV*> bodies_;  // By the library's identity.
  std::vector<HeldSv> made_;
};

}  // namespace percuda::perl
