#pragma once

// A kernel has worked on a copy. These throw if writing that back would not leave what perl would have left.

#include "runtime/perl/glue/read_data.hpp"

namespace percuda::perl {

// That nothing which has changed is read-only, or is in two places.
void check_writable(const DataReader& given);

// The kernel had its own copy of each of these outer variables, so none may be another name for something
// that it also had, if either has been written.
struct OuterScalar {
  SV* scalar;
  std::string_view name;
  bool is_assigned;
};
void check_outer_aliases(const DataReader& given, std::span<const OuterScalar> variables,
                         std::span<SV* const> arguments);

// The same for arguments that the sub may still read from @_ after it has changed something.
void check_argument_aliases(pTHX_ const DataReader& given, std::vector<SV*> arguments);

// Values are written back into the scalars that were there. So if the kernel moves or drops elements, nothing
// else may know them: no reference, no foreach, and no list that perl is in the middle of.
void check_moves(pTHX_ const DataReader& given);

// A store resets `pos`, but one of the text that was there already leaves no trace in the kernel's copy.
void check_match_positions(const DataReader& given, std::span<const OuterScalar> variables);

// Perl would run a destructor or clear a weak reference as the last reference went, and not afterwards.
void check_lifetimes(pTHX_ const DataReader& given, std::span<const OuterScalar> variables);

}  // namespace percuda::perl
