#include "src/emit/c_printer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/ir/block.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {

std::string CPrinter::indented(const std::string& lines) {
  std::string shifted;
  for (const char byte : lines) {
    if (byte != '\n' && (shifted.empty() || shifted.back() == '\n')) shifted += "  ";
    shifted += byte;
  }
  return shifted;
}

// A GPU updates a byte of shared memory through the word around it.
std::int64_t CPrinter::room_for(const ir::Array& array, int copies) {
  if (array.role == ir::Array::Role::Shared) {
    return ir::padded_bytes(array.storage, array.shape) /
           static_cast<std::int64_t>(info(array.storage).bytes);
  }
  std::int64_t size = copies;
  for (const std::int64_t extent : array.shape) size *= extent;
  return std::max<std::int64_t>(size, 1);
}

std::string CPrinter::view_of(ir::ArrayId array, const std::string& data) {
  std::vector<std::string> extents;
  for (const std::int64_t extent : kernel_[array].shape) extents.push_back(std::to_string(extent));
  return fmt::format("const {} {}{{{}, {{{}}}}};\n", spelling_.type(ir::whole_array(kernel_, array)->type),
                     spelling_.name(array), data, joined(extents, ", "));
}

std::string CPrinter::own_arrays(int lanes) {
  using enum ir::Array::Role;
  std::string text;
  for (std::size_t at = 0; at < kernel_.arrays.size(); ++at) {
    const auto id = static_cast<ir::ArrayId>(at);
    const ir::Array& array = kernel_[id];
    if (array.comes_with_call() || !spelling_.is_mentioned(id) || (array.role == Local && lanes == 0))
      continue;
    std::vector<std::string> values;
    values.reserve(array.values.size());
    for (const Number value : array.values) {
      values.push_back(spelling_.expr(*ir::constant(ir::loaded_type(array.storage), value)));
    }
    const std::string data = spelling_.claim(spelling_.name(id) + "_data");
    const std::string plain = fmt::format("{} {}[{}]", spelling_.element_type(id), data,
                                          room_for(array, array.role == Local ? lanes : 1));
    if (array.role == Table) {
      text += fmt::format("static {} = {{{}}};\n", plain, joined(values, ", "));
    } else if (array.role == Shared) {
      text += spelling_.is_for_gpu() ? "__shared__ __align__(16) " + plain + ";\n" : plain + " = {};\n";
    } else {
      text += plain + ";\n";
    }
    text += view_of(id, data);
  }
  return text;
}

std::string CPrinter::separate_block(const ir::Block& body, const std::set<ir::VariableId>& given) {
  Declarations outer = std::exchange(declarations_, place_declarations(kernel_, body, given));
  last_line_ = {};
  std::string text = plain_block(body);
  declarations_ = std::move(outer);
  return text;
}

bool CPrinter::is_short(const ir::For& loop) {
  const auto trips_of = [](const ir::For& one) { return one.end->range.greatest - one.begin->range.least; };
  const Int128 trips = trips_of(loop);
  // Short loops in short loops soon make a long one.
  bool is_brief = trips <= ir::most_short_trips;
  int depth = 0;
  ir::for_each_stmt(loop.body, [&](const ir::Stmt& stmt) {
    const auto* inner = stmt.as<ir::For>();
    if (inner && trips_of(*inner) > 4) is_brief &= trips <= 32 && ++depth == 1;
  });
  return is_brief;
}

std::string CPrinter::block(std::span<const ir::Stmt> body, const Exits& exits) {
  std::string text;
  for (const ir::Stmt& stmt : body) {
    text += source_line(stmt);
    if (const auto early = declarations_.before.find(&stmt); early != declarations_.before.end()) {
      for (const ir::VariableId variable : early->second) {
        text += fmt::format("{} {}{{}};\n", spelling_.type(variable), spelling_.name(variable));
      }
    }
    text += statement(stmt, &stmt == &body.back() ? exits : Exits{exits.jumps});
  }
  return text;
}

std::string CPrinter::source_line(const ir::Stmt& stmt) {
  const std::pair line{stmt.span.source, stmt.span.line()};
  if (!stmt.span.source || stmt.as<ir::Region>() || stmt.as<ir::Leave>() ||
      std::exchange(last_line_, line) == line) {
    return "";
  }
  return fmt::format("// {}: {}\n", line.second, as_comment(stmt.span.source->line_text(stmt.span.begin)));
}

std::string CPrinter::statement(const ir::Stmt& stmt, const Exits& exits) {
  return match(
      stmt.node,
      [&](const ir::Assign& assign) {
        const std::string text = assignment(stmt, assign);
        return text + after_assignment(assign.variable);
      },
      [&](const ir::Store& store) {
        const std::string element = target_of(store);
        return fmt::format("{} = {};\n", element,
                           spelling_.stored(*store.value, store.array->array_type().storage));
      },
      [&](const ir::Update& combined) { return update(combined); },
      [&](const ir::Check& check) {
        if (ir::constant_truth(*check.condition)) return failure(check);
        const std::string fails = spelling_.expr(*ir::apply(ir::Op::Not, {check.condition}));
        return fmt::format("if ({}) {}", fails, failure(check));
      },
      [&](const ir::If& choice) { return branch(choice, exits); },
      [&](const ir::Loop& endless) { return loop(endless, exits); },
      [&](const ir::For& counted) {
        const LoopFrame frame = frame_of(counted);
        return frame.head + braced_trip(counted.body, exits, frame.looks_each_trip) + frame.tail;
      },
      [&](const ir::Parallel& nest) { return parallel(nest); },
      [&](const ir::Region& inner) { return region(inner, exits); },
      [&](const ir::Leave& jump) { return leave(jump.label, exits); },
      [&](const ir::Print& output) { return print_statement(output); },
      [&](const auto&) { return host_statement(stmt); });
}

CPrinter::LoopFrame CPrinter::frame_of(const ir::For& loop) {
  return {fmt::format("for ({0} {1} = {2}; {3}; ++{1}) ", spelling_.type(loop.counter),
                      spelling_.name(loop.counter), spelling_.expr(*loop.begin),
                      spelling_.expr(*ir::apply(ir::Op::Less, {ir::read(kernel_, loop.counter), loop.end}))),
          !is_short(loop)};
}

std::string CPrinter::host_statement(const ir::Stmt& stmt) {
  fail(Code::Internal, stmt.span, "internal error: a statement of a plain kernel is in a grid");
}

std::string CPrinter::assignment(const ir::Stmt& stmt, const ir::Assign& assign) {
  const auto declares = declarations_.by_assignment.find(&stmt);
  std::string type;
  if (declares != declarations_.by_assignment.end()) {
    // It would be the list that is constant.
    const bool is_constant = declares->second && kernel_[assign.variable].type != ir::Type{ir::Handle::List};
    type = fmt::format("{}{} ", is_constant ? "const " : "", spelling_.type(assign.variable));
  }
  const std::string value = spelling_.expr(*assign.value);
  return fmt::format("{}{} = {};\n", type, spelling_.name(assign.variable), value);
}

std::string CPrinter::branch(const ir::If& branch, const Exits& exits) {
  std::string text = fmt::format("if ({}) ", spelling_.expr(*branch.condition));
  const std::string then = block(branch.then, exits);
  if (branch.otherwise.empty() && branch.then.size() == 1 && branch.then[0].as<ir::Leave>()) {
    return text + then;
  }
  text += "{\n" + indented(then);
  if (!branch.otherwise.empty()) text += "} else {\n" + indented(block(branch.otherwise, exits));
  return text + "}\n";
}

std::string CPrinter::braced_trip(std::span<const ir::Stmt> body, const Exits& exits, bool may_be_long) {
  Exits inside{exits.jumps, Ending::Continue};
  std::erase_if(inside.jumps, [](const auto& jump) { return jump.second != "return"; });
  for (const ir::LabelId label : exits.ending_here) inside.jumps.try_emplace(label, "break");
  return "{\n" + indented((may_be_long ? start_of_trip() : "") + block(body, inside)) + "}\n";
}

// A loop that starts by testing whether to end is a `while` on that test.
std::string CPrinter::loop(const ir::Loop& loop, const Exits& exits) {
  const bool may_test_first = !loop.body.empty() && !declarations_.before.contains(&loop.body.front());
  const std::optional<ir::LabelId> exit =
      may_test_first ? ir::conditional_exit(loop.body.front()) : std::nullopt;
  if (std::ranges::find(exits.ending_here, exit) == exits.ending_here.end()) {
    return "while (true) " + braced_trip(loop.body, exits, !loop.is_short);
  }
  const std::string head = fmt::format(
      "while ({}) ", spelling_.expr(*ir::apply(ir::Op::Not, {loop.body.front().as<ir::If>()->condition})));
  return head + braced_trip(std::span(loop.body).subspan(1), exits, !loop.is_short);
}

std::string CPrinter::region(const ir::Region& region, Exits exits) {
  exits.ending_here.push_back(region.label);
  if (exits.ending != Ending::Other) {
    exits.jumps[region.label] = exits.ending == Ending::Return ? "return" : "continue";
  }
  std::string body = block(region.body, exits);
  const auto label = labels_.extract(region.label);
  // The braces keep the goto from jumping into the scope of a variable.
  return label ? fmt::format("{{\n{}}}\n{}:;\n", indented(body), label.mapped()) : body;
}

std::string CPrinter::leave(ir::LabelId label, const Exits& exits) {
  if (const auto jump = exits.jumps.find(label); jump != exits.jumps.end()) {
    return fmt::format("{};\n", jump->second);
  }
  std::string& name = labels_[label];
  if (name.empty()) name = spelling_.claim("done");
  return fmt::format("goto {};\n", name);
}

}  // namespace percuda::emit
