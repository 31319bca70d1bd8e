// Typing variables, and the points where paths meet.

#include "src/ir/make.hpp"
#include "src/specialise/typer.hpp"

namespace percuda::specialise {
namespace {

constexpr std::string_view flag_suffix = "_defined";

}  // namespace

// The typed variable that holds a Perl variable's value, or its flags, when they have this type.
ir::VariableId Typer::slot(core::VariableId variable, const ir::Type& type, std::string_view suffix) {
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

// Such a value needs no variable.
bool Typer::is_one_whole_array(const Kind& kind) const {
  return kind.sort == Sort::Array && kind.arrays.size() == 1 && kind.rank == kernel_[kind.arrays[0]].rank;
}

// Nothing if a value of the kind needs no variable.
std::optional<ir::Type> Typer::type_of(const Kind& kind, Span span) {
  if (kind.sort == Sort::Nothing || kind.sort == Sort::Code || is_one_whole_array(kind)) return std::nullopt;
  if (kind.sort == Sort::Array) return arrays_.type_of(kind, span);
  if (kind.sort == Sort::Any || kind.sort == Sort::Number) return ir::Handle::Boxed;
  return is_on_heap(kind.sort) ? ir::Type{ir::Handle::List} : arithmetic_.type_of(kind.sort);
}

void Typer::refuse_mixed(const Kind& kind, Span span) {
  if (kind.sort != Sort::Mixed) return;
  if (kind.arrays.empty())
    not_supported(span, "a value that may be a sub or something else", "use a variable for each");
  arrays_.ask_for_lists(kind);
  not_supported(span,
                "a value that may be a number or an array, or arrays of different ranks, in a grid kernel",
                "use `if`, and a variable for each");
}

Value Typer::read(core::VariableId variable, Span span) {
  const Kind kind = kinds_.value()[variable];
  refuse_mixed(kind, span);
  if (kind.sort == Sort::Stale) {
    not_supported(span, "keeping a local array from an earlier trip of a loop",
                  "make the arrays before the loop, and swap them");
  }
  Value held = is_one_whole_array(kind) ? arrays_.whole(kind.arrays[0]) : Value{};
  held.kind = kind;
  if (const std::optional<ir::Type> type = type_of(kind, span)) {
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

void Typer::write(core::VariableId variable, const Value& value, Span span) {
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
  const ir::ExprPtr definedness =
      value.definedness && !is_one_whole_array(value.kind) ? writer_.copy(value.definedness) : nullptr;
  assign(target.value, value.value);
  assign(target.defined, defined);
  assign(target.definedness, definedness);
}

// The same value, as one of a kind that includes its own.
Value Typer::widen(const Value& value, const Kind& kind, Span span) {
  Value widened = value;
  widened.kind = kind;
  if (is_numeric(kind.sort) || (kind.sort == Sort::Byte && !value.value)) {
    widened.value = arithmetic_.widen(value, kind.sort, span);
  } else if (kind.sort == Sort::Text) {
    widened.value = strings_.as_text(value);
  } else if (kind.sort == Sort::Any) {
    const bool is_taken_as_it_is = value.kind.sort == Sort::Whole && kind.number == Sort::Number;
    widened.value =
        strings_.box(is_taken_as_it_is ? widen(value, {Sort::Number, value.kind.may_be_undef}, span) : value);
  } else if (is_on_heap(kind.sort) && !value.value) {
    widened.value = ir::call(ir::Intrinsic::NoList);
  }
  if (kind.may_be_undef && !value.defined) widened.defined = ir::boolean(true);
  return widened;
}

void Typer::go_to(Meeting meeting) {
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
      write(variable, widen(read(variable, stmt->span), wanted, stmt->span), stmt->span);
    }
  }
  kinds_.reset();
}

void Typer::continue_from(Meeting meeting) {
  const auto found = meetings_.find(meeting);
  kinds_ = found == meetings_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace percuda::specialise
