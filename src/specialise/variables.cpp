#include "src/specialise/variables.hpp"

#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"
#include "src/support/restore.hpp"

namespace percuda::specialise {
namespace {

constexpr std::string_view flag_suffix = "_defined";

std::vector<core::Lifetimes> lifetimes_of_subs(const core::Kernel& kernel) {
  std::vector<core::Lifetimes> lifetimes;
  lifetimes.reserve(kernel.subs.size());
  for (const core::Sub& sub : kernel.subs) lifetimes.emplace_back(kernel, sub);
  return lifetimes;
}

}  // namespace

Variables::Variables(Typing& all)
    : source_(all.source),
      kernel_(all.kernel),
      writer_(all.writer),
      arrays_(all.arrays),
      representations_(all.representations),
      kernel_lifetimes_(all.source),
      sub_lifetimes_(lifetimes_of_subs(all.source)) {}

// The typed variable that holds a Perl variable's value, or its flags, when they have this type.
ir::VariableId Variables::slot(core::VariableId variable, const ir::Type& type, std::string_view suffix) {
  for (auto [known, end] = slots_.equal_range(variable); known != end; ++known) {
    const auto [known_suffix, id] = known->second;
    if (known_suffix == suffix && kernel_[id].type == type) return id;
  }
  const std::string& name = source_[variable].name;
  const ir::VariableId id = writer_.declare(name.size() <= 1 ? "" : name.substr(1).append(suffix), type,
                                            source_.is_plain() && std::holds_alternative<ir::Handle>(type));
  if (name.size() > 1) kernel_[id].sigil = name.front();
  kernel_[id].is_flag = suffix == flag_suffix;
  slots_.insert({variable, {suffix, id}});
  return id;
}

Value Variables::read(core::VariableId variable, Span span) {
  const Kind kind = kinds_.value()[variable];
  representations_.refuse_mixed(kind, span);
  if (kind.sort == Sort::Stale) {
    not_supported(span, "keeping a local array from an earlier trip of a loop",
                  "make the arrays before the loop, and swap them");
  }
  Value held = representations_.is_one_whole_array(kind) ? arrays_.whole(kind.arrays[0]) : Value{};
  held.kind = kind;
  if (const std::optional<ir::Type> type = representations_.type_of(kind, span)) {
    held.value = ir::read(kernel_, slot(variable, *type));
    if (kind.sort == Sort::Array && arrays_.common(kind, span).definedness) {
      held.definedness = ir::read(kernel_, slot(variable, arrays_.definedness_type_of(kind), flag_suffix));
    }
  }
  if (kind.sort == Sort::Nothing) {
    held.defined = ir::boolean(false);
  } else if (kind.may_be_undef) {
    held.defined = ir::read(kernel_, slot(variable, ir::Primitive::Bool, flag_suffix));
  }
  return held;
}

void Variables::write(core::VariableId variable, const Value& value, Span span) {
  kinds_.value()[variable] = value.kind;
  if (value.kind.sort >= Sort::Mixed) return;
  const Value target = read(variable, span);
  const auto assign = [&](const ir::ExprPtr& to, const ir::ExprPtr& from) {
    const auto* place = to && from ? to->as<ir::Read>() : nullptr;
    if (!place) return;
    const auto* source = from->as<ir::Read>();
    if (!source || source->variable != place->variable) writer_.emit(ir::Assign{place->variable, from});
  };
  // The flags may be computed from the variable's old value.
  const ir::ExprPtr defined = value.defined ? writer_.copy(value.defined) : nullptr;
  const ir::ExprPtr definedness = value.definedness && !representations_.is_one_whole_array(value.kind)
                                      ? writer_.copy(value.definedness)
                                      : nullptr;
  assign(target.value, value.value);
  assign(target.defined, defined);
  assign(target.definedness, definedness);
}

void Variables::start(std::optional<std::size_t> sub) {
  kinds_.emplace();
  slots_.clear();
  lives_ = sub ? &sub_lifetimes_[*sub] : &kernel_lifetimes_;
}

void Variables::narrow(const core::Expr& expr, const Kind& kind) {
  const auto* named = expr.as<core::Read>();
  if (named && !is_conditional_ && kinds_) set_kind(named->variable, kind);
}

ir::Block Variables::capture_conditional(const std::function<void()>& build) {
  const Restore inside(is_conditional_, true);
  return writer_.capture(build);
}

void Variables::make_stale(ir::ArrayId array) {
  for (auto& [variable, kind] : kinds_.value()) {
    if (std::ranges::count(kind.arrays, array) > 0) kind.sort = Sort::Stale;
  }
}

void Variables::go_to(Meeting meeting) {
  if (!kinds_) return;
  const auto [stmt, side] = meeting;
  Kinds& met = meetings_[meeting];
  for (const auto& [variable, kind] : Kinds(*kinds_)) {
    if (!(side == Side::Into ? lives_->lives_into(*stmt, variable) : lives_->lives_past(*stmt, variable))) {
      continue;
    }
    Kind& wanted = met.try_emplace(variable, kind).first->second;
    if (Kind joined = join(wanted, kind); joined != wanted) {
      wanted = std::move(joined);
      has_grown_ = true;
    }
    if (wanted != kind && wanted.sort < Sort::Mixed) {
      write(variable, representations_.widen(read(variable, stmt->span), wanted, stmt->span), stmt->span);
    }
  }
  kinds_.reset();
}

void Variables::continue_from(Meeting meeting) {
  const auto found = meetings_.find(meeting);
  kinds_ = found == meetings_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace percuda::specialise
