#include "src/emit/serial_printer.hpp"

#include <fmt/core.h>

#include "src/ir/routines.hpp"
#include "src/ir/walk.hpp"

namespace percuda::emit {

std::string SerialPrinter::poll(const std::string& trips) {
  return fmt::format("if (pc::should_stop({}, {}, {}, {})) return;\n", fault_name(), cell_name(),
                     trips_name(), trips);
}

// The last trips are always left to the loop itself, which so gives its other variables their last values.
std::string SerialPrinter::chunk_of_sum(const ir::For& loop, const ir::SerialSum& sum,
                                        const std::string& adder) {
  return fmt::format(
      "if ({0}.tries(pc::u64({1}) - {2}) && {0}.add({3}, {2}, [&]({4} {2}) {{ return {5}; }})) {{\n"
      "  {2} += pc::OrderedAdder::chunk;\n  continue;\n}}\n",
      adder, spelling().expr(*loop.end), spelling().name(loop.counter), spelling().name(sum.total),
      spelling().type(loop.counter), spelling().expr(*sum.term));
}

CPrinter::LoopFrame SerialPrinter::frame_of(const ir::For& loop) {
  bool is_innermost = true;
  bool has_guards = false;
  ir::for_each_stmt(loop.body, [&](const ir::Stmt& stmt) {
    const auto* inner = stmt.as<ir::For>();
    const auto* routine = stmt.as<ir::Perform>();
    is_innermost &= !stmt.as<ir::Loop>() && !stmt.as<ir::Call>() && !stmt.as<ir::Print>() &&
                    (!inner || is_short(*inner)) && (!routine || ir::is_quick(routine->routine));
    ir::for_each_node(stmt, [&](const ir::ExprPtr& node) { has_guards |= is_guarded(*node); });
  });
  if (!is_innermost || is_short(loop)) return CpuPrinter::frame_of(loop);

  const std::string type = spelling().type(loop.counter);
  const std::string& counter = spelling().name(loop.counter);
  const std::string stop = spelling().claim(counter + "_stop");
  const std::optional<ir::SerialSum> sum = has_guards ? std::nullopt : ir::find_serial_sum(kernel(), loop);
  const std::string adder = sum ? spelling().claim("adder") : "";
  std::string head = sum ? fmt::format("pc::OrderedAdder {};\n", adder) : "";
  head += fmt::format(
      "for ({0} {1} = {2}; {1} < ({3});) {{\nconst {0} {4} = pc::end_of_strip<{0}>({1}, {3}, {5});\n", type,
      counter, spelling().expr(*loop.begin), spelling().expr(*loop.end), stop,
      sum ? "pc::OrderedAdder::chunk" : "1024");
  head += poll(fmt::format("pc::u32({} - {}) / 16 + 1", stop, counter));
  if (sum) head += chunk_of_sum(loop, *sum, adder);
  return {head + fmt::format("for (; {0} < {1}; ++{0}) ", counter, stop), false,
          fmt::format("if ({} < {}) break;\n}}\n", counter, stop)};
}

}  // namespace percuda::emit
