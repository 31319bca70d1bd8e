#pragma once

#include <string>

#include "src/support/number.hpp"
#include "src/support/storage.hpp"

namespace percuda::cli {

// How far a value is from the reference's. All are infinite between a number and undef, NaN or Inf.
struct Gap {
  double absolute = 0;
  double relative = 0;
  double ulps = 0;       // Infinite between integers.
  double magnitude = 0;  // Of the reference's value.

  static Gap unbounded();
  // Two NaNs have none, and neither have the two zeros. Ulps are those of the storage.
  static Gap between(const Scalar& found, const Scalar& reference, Storage storage);

  // Absolute for values up to 1, and relative above.
  double mixed() const;
};

// A cell is tolerated if any of three tests passes: of `mixed`, of `absolute` with `relative`, or of `ulps`.
struct Tolerance {
  double mixed = 0;
  double absolute = 0;
  double relative = 0;
  double ulps = 0;

  // The gap as a multiple of the one that is allowed, so that above 1 it is too large.
  double share_of(const Gap& gap) const;
  // "1e-06", "rtol 1e-06, 2 ulps", or nothing if there is none.
  std::string text() const;
};

}  // namespace percuda::cli
