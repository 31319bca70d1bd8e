#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "runtime/engine/call.hpp"
#include "runtime/offload/image.hpp"
#include "runtime/offload/resident_lists.hpp"
#include "runtime/offload/views.hpp"
#include "src/driver/cost_model.hpp"
#include "src/parallel/offload.hpp"
#include "src/prelude/list.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::offload {

// What the visits of one call to one offload hand on. A list that the kernel never changes is packed once,
// and its array may then stay on a GPU.
struct PackedEarlier {
  struct Entry {
    std::vector<pc::List*> lists;
    runtime::ArrayPtr array;
    std::optional<bool> has_holes;
  };

  const parallel::Offload* plan = nullptr;
  std::map<std::size_t, Entry> arrays;
  double visits = 0;
};

// The arrays of one visit to an offload. A list is packed when it is first needed, and changed only by
// `commit`.
class Buffers {
 public:
  Buffers(const parallel::Offload& plan, const runtime::Call& host, std::span<const pc::Boxed> operands,
          PackedEarlier& earlier, ResidentLists* residents);

  // These two say whether the offload can run. The first takes no time, and gives lists their apparent
  // shapes.
  [[nodiscard]] bool find();
  [[nodiscard]] bool survey();

  const runtime::Shape& shape_of(ir::ArrayId array) const { return at(array).shape; }
  ir::CallShape call_shape(std::vector<Scalar> inputs) const;
  // Adds the bytes and the items to the job, whose work is known.
  void weigh(cost::Job& job, std::int64_t iterations) const;
  // Of this call to the loop, with this one.
  double visits() const { return earlier_.visits; }
  bool is_typed(ir::ArrayId array) const;
  bool are_all_typed() const;
  // On the host, of the written arrays that so many stores could fill.
  void make_pages(double stores) const;

  // Whether a launch may have been given it.
  bool is_made(ir::ArrayId array) const { return at(array).array != nullptr; }
  // Null for one that each cell has for itself.
  const runtime::ArrayPtr& operator[](ir::ArrayId array);
  void replace(ir::ArrayId array, runtime::ArrayPtr contents);

  // The routines of the same names.
  std::int64_t locate(ir::ArrayId array, std::size_t operand, std::size_t axis);
  void allocate(ir::ArrayId array, runtime::Shape shape);
  bool has_holes(ir::ArrayId array);
  Number peek(ir::ArrayId array, std::span<const Number> subscripts);
  void poke(ir::ArrayId array, std::span<const Number> subscripts, Number value);

  // For a loop that adds keys to hashes. The first comes before each run, and the others after it.
  [[nodiscard]] bool start_trial(std::int64_t iterations);
  std::int64_t add_logged_keys();
  std::int64_t iterations() {
    return static_cast<std::int64_t>(peek(plan_.trial.value(), std::array{Number::integer(1)}).as_integer());
  }

  // Hands on what may serve the next visit.
  void remember();
  // False if the heap has failed.
  [[nodiscard]] bool commit();

 private:
  struct Buffer {
    runtime::Shape shape;
    runtime::ArrayPtr array;
    pc::List* list = nullptr;
    std::optional<bool> has_holes;
    bool is_constant = false;  // So are all the lists that it is made of.
    bool lacks_holes = false;  // As far as is known, of one that may stay resident.
  };

  Buffer& at(ir::ArrayId array) { return buffers_[ir::index_of(array)]; }
  const Buffer& at(ir::ArrayId array) const { return buffers_[ir::index_of(array)]; }
  template <class Kind>
  const Kind* source_of(std::size_t array) const {
    return std::get_if<Kind>(&plan_.sources[array]);
  }
  pc::List* list_at(const parallel::ListPath& path) const;
  runtime::ArrayPtr array_holding(pc::Boxed row, const ir::Array& like) const;
  bool are_typed_arrays_apart() const;
  std::vector<pc::List*> lists_of(std::size_t array) const;
  std::vector<pc::List*> with_rows(std::vector<pc::List*> lists) const;
  void recall(std::size_t array);
  void weigh_image(cost::Job& job) const;
  bool fill_views();
  void make_image();
  bool is_written(std::size_t array) const {
    return plan_.arrays[array].written || source_of<parallel::ListOutput>(array);
  }
  bool is_apart_from_image(const pc::List& list, bool is_written) const;
  bool fill_views_and_image();
  bool survey(std::size_t array, FunctionRef<void(const pc::List&)> visit);
  std::optional<std::size_t> offset_of(ir::ArrayId array, std::span<const Number> subscripts) const;
  // Whether the array may stay resident, if it has that length.
  bool may_stay(std::size_t array, std::int64_t length) const;
  ResidentLists::Entry* resident(std::size_t array) const;
  bool starts_afresh(std::size_t array) const;
  void fetch(const pc::List& list, bool is_written) const;
  runtime::ArrayPtr packed_items(std::size_t array);
  bool weigh_resident(std::size_t array, cost::Job& job) const;
  bool commit(std::size_t array);

  const parallel::Offload& plan_;
  const runtime::Call& host_;
  std::span<const pc::Boxed> operands_;
  std::vector<Buffer> buffers_;
  mutable std::optional<std::vector<pc::List*>> lists_of_image_;
  PackedEarlier& earlier_;
  ResidentLists* residents_;      // Null outside a loop of steps.
  std::vector<pc::List*> roots_;  // Of the image.
  std::optional<Image> image_;
  std::map<std::size_t, View> views_;  // By operand.
};

}  // namespace percuda::offload
