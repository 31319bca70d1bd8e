#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "src/core/lifetimes.hpp"
#include "src/specialise/context.hpp"

namespace percuda::specialise {

// The kind of each variable on the path at hand. A Perl variable becomes one typed variable for each sort
// that it holds, and is converted on the way into a point where paths meet.
class Variables {
 public:
  explicit Variables(Typing& all);

  ir::VariableId slot(core::VariableId variable, const ir::Type& type, std::string_view suffix = {});
  Value read(core::VariableId variable, Span span);
  void write(core::VariableId variable, const Value& value, Span span);
  void go_to(Meeting meeting);
  void continue_from(Meeting meeting);
  // Begins the body of a sub, or of the kernel.
  void start(std::optional<std::size_t> sub);
  // A check has shown the expression to be of this kind. If it is a variable, later reads know that.
  void narrow(const core::Expr& expr, const Kind& kind);
  // For code that may not run, whose checks therefore show nothing.
  ir::Block capture_conditional(const std::function<void()>& build);
  // The local array is made again, so no variable has its old elements any more.
  void make_stale(ir::ArrayId array);

  bool is_in_sub() const { return lives_ != &kernel_lifetimes_; }
  bool is_reached() const { return kinds_.has_value(); }
  void end_path() { kinds_.reset(); }
  const Kind& kind_of(core::VariableId variable) { return kinds_.value()[variable]; }
  void set_kind(core::VariableId variable, const Kind& kind) { kinds_.value()[variable] = kind; }
  const std::optional<Kinds>& kinds() const { return kinds_; }
  void resume(const std::optional<Kinds>& kinds) { kinds_ = kinds; }
  // Whether anything has been learnt since the last call.
  bool take_growth() { return std::exchange(has_grown_, false); }

 private:
  const core::Kernel& source_;
  ir::Kernel& kernel_;
  Writer& writer_;
  ArrayTable& arrays_;
  Representations& representations_;

  core::Lifetimes kernel_lifetimes_;
  std::vector<core::Lifetimes> sub_lifetimes_;
  std::map<Meeting, Kinds> meetings_;
  bool has_grown_ = false;

  // Of the body at hand.
  const core::Lifetimes* lives_ = nullptr;
  std::optional<Kinds> kinds_;  // Nothing where no path leads.
  std::multimap<core::VariableId, std::pair<std::string_view, ir::VariableId>> slots_;
  bool is_conditional_ = false;
};

}  // namespace percuda::specialise
