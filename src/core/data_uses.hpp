#pragma once

// What a plain kernel may do with the data that it is given. A host need copy no more than that, and need
// refuse an odd value only where the kernel could tell.

#include <cstdint>
#include <string>
#include <vector>

namespace percuda::core {

struct Kernel;

// Each is a set of depths. Bit 0 is for the value itself and bit 1 for its items. The last bit is for all the
// rest.
struct DataUse {
  using Depths = std::uint8_t;
  static constexpr Depths everywhere = 0xFF;

  Depths seen = 0;    // The value matters at all.
  Depths opened = 0;  // As an array or a hash.
  Depths whole = 0;   // For more than the entries under constant keys.
  Depths stored = 0;  // An item is given a value.
  Depths moved = 0;   // Items are taken out, replaced, or given other places.
  Depths named = 0;   // By `ref`.

  static constexpr DataUse any() {
    return {everywhere, everywhere, everywhere, everywhere, everywhere, everywhere};
  }
  static constexpr bool here(Depths depths) { return (depths & 1) != 0; }

  // The use of the value's items.
  constexpr DataUse inside() const {
    return combined(*this, [](Depths depths, Depths) { return depths >> 1 | (depths & 0x80); });
  }
  constexpr DataUse operator|(const DataUse& other) const {
    return combined(other, [](Depths one, Depths two) { return one | two; });
  }
  bool operator==(const DataUse&) const = default;

 private:
  template <class Combine>
  constexpr DataUse combined(const DataUse& other, Combine combine) const {
    const auto of = [&](Depths DataUse::*set) {
      return static_cast<Depths>(combine(this->*set, other.*set));
    };
    return {of(&DataUse::seen),   of(&DataUse::opened), of(&DataUse::whole),
            of(&DataUse::stored), of(&DataUse::moved),  of(&DataUse::named)};
  }
};

struct DataUses {
  std::vector<DataUse>
      inputs;  // The parameters, the host's variables, and last the array of further arguments.
  std::vector<std::string> keys;  // The constant ones.
  bool prints = false;
  bool assigns = false;     // To a scalar of the host.
  bool calls_code = false;  // These two are as in a Kernel.
  bool minds_classes = false;
  bool takes_opaque = false;  // It may hand objects to the host without looking into them.
};

// Adds those of one form of the kernel.
void add_data_uses(const Kernel& kernel, DataUses& uses);

}  // namespace percuda::core
