#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/emit/c_expressions.hpp"
#include "src/emit/declarations.hpp"

namespace percuda::emit {

// Prints a kernel's statements in a language of C's family, each under its line of Perl. A subclass
// supplies what differs between targets. Every piece of text is whole lines.
class CPrinter {
 public:
  virtual ~CPrinter() = default;

 protected:
  using Processor = CExpressions::Processor;

  CPrinter(const ir::Kernel& kernel, Processor processor)
      : kernel_(kernel), spelling_(kernel, processor), declarations_(place_declarations(kernel)) {}

  const ir::Kernel& kernel() const { return kernel_; }
  CExpressions& spelling() { return spelling_; }
  // A block after which the function returns.
  std::string function_body(const ir::Block& body) { return block(body, {.ending = Ending::Return}); }
  std::string plain_block(const ir::Block& body) { return block(body, {}); }
  // A block that a schedule has made, or prints again. It declares its own variables, except those `given`.
  std::string separate_block(const ir::Block& body, const std::set<ir::VariableId>& given);
  // Declares the kernel's own arrays that have been mentioned, the local ones for that many cells, if any.
  std::string own_arrays(int lanes);
  // Declares the name of one of them, given its elements.
  std::string view_of(ir::ArrayId array, const std::string& data);
  // How many elements to declare for that many copies of it.
  static std::int64_t room_for(const ir::Array& array, int copies);
  // The comment that goes above the statement, unless it stands there already.
  std::string source_line(const ir::Stmt& stmt);
  // Whether the loop is over too soon to need a look for a signal to stop.
  static bool is_short(const ir::For& loop);
  static std::string indented(const std::string& lines);

  // One statement, which does not return.
  virtual std::string failure(const ir::Check& check) = 0;
  virtual std::string parallel(const ir::Parallel& parallel) = 0;
  virtual std::string update(const ir::Update& update) = 0;
  virtual std::string print_statement(const ir::Print& print) = 0;
  // A Perform, a Call or a Yield.
  virtual std::string host_statement(const ir::Stmt& stmt);
  // The left side of the store.
  virtual std::string target_of(const ir::Store& store) {
    return spelling_.element(*store.array, *store.index);
  }
  // What follows each assignment to the variable.
  virtual std::string after_assignment(ir::VariableId /*variable*/) { return ""; }
  // What stands around the braced body of a For.
  struct LoopFrame {
    std::string head;
    bool looks_each_trip;  // For a signal to stop.
    std::string tail;
  };
  virtual LoopFrame frame_of(const ir::For& loop);
  // What each trip of a loop that may be long starts with.
  virtual std::string start_of_trip() = 0;

 private:
  enum class Ending { Other, Continue, Return };

  // How C can reach the end of a region from here, without a goto.
  struct Exits {
    std::map<ir::LabelId, std::string_view> jumps;
    Ending ending = Ending::Other;         // What reaching the end of this block amounts to.
    std::vector<ir::LabelId> ending_here;  // The regions that end with this block.
  };

  std::string block(std::span<const ir::Stmt> body, const Exits& exits);
  std::string statement(const ir::Stmt& stmt, const Exits& exits);
  std::string assignment(const ir::Stmt& stmt, const ir::Assign& assign);
  std::string branch(const ir::If& branch, const Exits& exits);
  std::string loop(const ir::Loop& loop, const Exits& exits);
  std::string region(const ir::Region& region, Exits exits);
  std::string leave(ir::LabelId label, const Exits& exits);
  std::string braced_trip(std::span<const ir::Stmt> body, const Exits& exits, bool may_be_long);

  const ir::Kernel& kernel_;
  CExpressions spelling_;
  Declarations declarations_;
  std::map<ir::LabelId, std::string> labels_;  // Those that a goto needs.
  std::pair<const Source*, int> last_line_{};
};

}  // namespace percuda::emit
