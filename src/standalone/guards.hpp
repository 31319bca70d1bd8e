// The tests by which a launcher chooses a version, as C++.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/standalone/operands.hpp"
#include "src/standalone/versions.hpp"

namespace percuda::standalone {

class Guards {
 public:
  Guards(const ir::Plan& plan, const Operands& operands) : plan_(plan), operands_(operands) {}

  // Each gives terms to be joined by `&&`.
  std::vector<std::string> in_range(const std::vector<ir::Bound>& margins);
  std::vector<std::string> suits(const Version& version);

  std::string spelt(const schedule::Polynomial& polynomial, const ir::Kernel& kernel);

  // What those terms need before them.
  const std::string& declarations() const { return declarations_; }

 private:
  std::string named(const std::string& comment, std::string_view type, std::string_view name,
                    const std::string& value);
  std::string widened(const std::string& value) const;
  std::string spelt(ir::Bound bound);
  std::string spelt(const ir::BoundTable::Term& term);
  std::string spelt(const schedule::Atom& atom, const ir::Kernel& kernel) const;
  std::vector<std::string> suits_patches(const schedule::Scheduled& scheduled);
  std::string suits_tiles(const schedule::Scheduled& scheduled);

  const ir::Plan& plan_;
  const Operands& operands_;
  const std::string point_ = operands_.names.claim("at");
  std::map<std::string, std::string> names_;  // By their values.
  std::map<std::uint32_t, std::string> terms_;
  std::string declarations_;
};

}  // namespace percuda::standalone
