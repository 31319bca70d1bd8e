#pragma once

#include "runtime/perl/glue/perl_api.hpp"
#include "src/core/data_uses.hpp"

namespace percuda::perl {

using core::DataUse;

// A constant key of a kernel.
struct Field {
  std::string key;
  U32 hash;  // Perl's.
};

inline Field field_named(pTHX_ std::string key) {
  const U32 hash = hash_code(aTHX_ key);
  return {std::move(key), hash};
}

// Null if the hash has no such entry.
inline SV* value_under(HV* hash, const Field& field) {
  const HE* const entry = entry_under(hash, field.key, field.hash);
  return entry ? HeVAL(entry) : nullptr;
}

// What a plain kernel may do with Perl's data, and to the program around it.
struct DataFacts {
  std::vector<DataUse> uses;  // As core::DataUses has them.
  std::vector<Field> fields;
  bool has_signature = false;
  bool keeps_using_arguments = false;  // It may read @_ after it has changed something.
  bool assigns = false;                // To an outer scalar.
  bool prints = false;
  bool warns = false;
  bool seeds_afresh = false;   // It has a `srand` without a seed.
  std::size_t statements = 0;  // With its helpers inlined.
  bool calls_code = false;     // These three are as in core::DataUses.
  bool minds_classes = false;
  bool takes_opaque = false;
};

}  // namespace percuda::perl
