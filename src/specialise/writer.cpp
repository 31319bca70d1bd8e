#include "src/specialise/writer.hpp"

#include <utility>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/list.hpp"
#include "src/support/restore.hpp"

namespace percuda::specialise {

void Writer::splice(ir::Block block) { ir::append(*block_, std::move(block)); }

ir::Block Writer::capture(const std::function<void()>& build) {
  ir::Block captured;
  const Restore block(block_, &captured);
  const Restore origin(origin_, origin_);
  build();
  return captured;
}

ir::VariableId Writer::declare(std::string name, ir::Type type, bool owns) {
  kernel_.variables.push_back({std::move(name), std::move(type), owns});
  return static_cast<ir::VariableId>(kernel_.variables.size() - 1);
}

ir::ExprPtr Writer::copy(const ir::ExprPtr& value) {
  if (value->as<ir::Constant>()) return value;
  const ir::VariableId temporary = declare({}, value->type);
  emit(ir::Assign{temporary, value});
  return ir::read(kernel_, temporary);
}

ir::ExprPtr Writer::hold(const ir::ExprPtr& value) {
  const ir::Expr& inner = value->is(ir::Op::Convert) ? *value->operands[0] : *value;
  return inner.as<ir::Read>() || inner.as<ir::Extent>() ? value : copy(value);
}

void Writer::unless(const ir::ExprPtr& condition, const std::function<void()>& build) {
  if (ir::constant_truth(*condition) != true)
    emit(ir::If{ir::apply(ir::Op::Not, {condition}), capture(build)});
}

void Writer::check_heap(const ir::ExprPtr& answer, Span span) {
  check(ir::apply(ir::Op::NotEqual, {answer, ir::integer(ir::Primitive::I64, pc::heap_failed)}), span,
        {Code::Memory, "out of memory"});
}

void Writer::check(const ir::ExprPtr& condition, Span span, const Complaint& complaint,
                   std::vector<ir::ExprPtr> values) {
  if (ir::constant_truth(*condition) == true) return;
  ir::Fault fault{span, complaint.code, {""}, std::string(complaint.help)};
  fault.guess = complaint.guess;
  constexpr std::string_view subject = "{subject}";
  for (std::string_view rest = complaint.message; !rest.empty();) {
    if (rest.starts_with("{}") || rest.starts_with("{text}")) {
      if (rest[1] != '}') fault.strings.push_back(fault.text.size() - 1);
      fault.text.emplace_back();
      rest.remove_prefix(rest.find('}') + 1);
    } else if (rest.starts_with(subject)) {
      fault.text.back() += complaint.subject;
      rest.remove_prefix(subject.size());
    } else {
      fault.text.back() += rest.front();
      rest.remove_prefix(1);
    }
  }
  emit(ir::Check{condition, std::make_shared<const ir::Fault>(std::move(fault)), std::move(values)});
}

ir::ExprPtr is_within(const ir::ExprPtr& value, ir::Range range) {
  range = ir::overlap(range, ir::range_of(value->type));
  if (value->range.within(range)) return ir::boolean(true);
  return ir::apply(ir::Op::And,
                   {ir::apply(ir::Op::LessEqual, {ir::integer(value->primitive(), range.least), value}),
                    ir::apply(ir::Op::LessEqual, {value, ir::integer(value->primitive(), range.greatest)})});
}

std::string quote(Span span, std::string_view otherwise) {
  constexpr std::size_t longest = 48;
  const std::string_view text = span.text();
  return std::string(
      text.empty() || text.size() > longest || text.find('\n') != std::string_view::npos ? otherwise : text);
}

}  // namespace percuda::specialise
