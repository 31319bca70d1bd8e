// The skeleton of tiles.hpp. Outside the loops over a thread's cells, the counters are those of the tile's
// first cell.

#include <algorithm>
#include <bit>
#include <map>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/skeleton_builder.hpp"

namespace percuda::schedule::skeleton {
namespace {

class TileBuilder final : Builder {
 public:
  explicit TileBuilder(const Scheduled& scheduled)
      : Builder(scheduled), plan_(std::get<TilePlan>(scheduled.plan)) {
    if (axes() > 1) add_side(axes() - 2, schedule().down, schedule().rows, "row");
    add_side(axes() - 1, schedule().across, schedule().columns, "column");
    for (const VariableId variable : plan_.state) states_[variable] = buffer_for_cells(variable);
    for (const schedule::Stream& stream : plan_.streams) {
      const Side* side = side_of(stream);
      const int pair = side && has_pairs(*side) ? 2 : 1;
      result().streams.push_back({stream.place.array, stream.held, side ? side->lanes * pair : 1,
                                  side ? side->own / pair : 1, stream.runs_along_trips, stream.is_certain});
    }
  }

  Skeleton build() && {
    Steps steps = first_cell();
    // The first slab is on its way while the cells start, unless they must say which it is.
    const bool cells_start_first = plan_.is_wanted || plan_.ragged;
    append(steps, cells_start_first ? before() : open_streams());
    append(steps, cells_start_first ? open_streams() : before());
    append(steps, loop());
    if (plan_.has_failed) steps.push_back(redo());
    append(steps, after());
    result().steps = std::move(steps);
    result().resident_blocks = resident_blocks();
    return std::move(result());
  }

 private:
  struct Side {
    std::size_t axis;
    int lanes;
    int own;
    VariableId within;
    VariableId corner;
    VariableId lane;
  };

  // How much code unrolling may make, by weight.
  static constexpr int heaviest_slab = 2048;
  static constexpr int heaviest_ending = 1024;

  void add_side(std::size_t axis, int lanes, int own, std::string name) {
    sides_.push_back({axis, lanes, own, variable(std::move(name)), variable_like(counter(axis), "_corner"),
                      variable(kernel()[counter(axis)].name + "_lane")});
  }

  // Left to itself, ptxas would spend so many registers that a block ran alone.
  int resident_blocks() const {
    constexpr int registers = 1 << 16;
    constexpr int beside_state = 64;
    const int state = plan_.state_words(kernel()) * schedule().cells();
    if (state < beside_state / 2) return 0;
    const int rest = std::max(beside_state, 40 + plan_.words_in_flight(kernel(), schedule()));
    return std::max(registers / schedule().threads() / (state + rest), 1);
  }

  Steps first_cell() const {
    constexpr int fewest_trips = 128;  // That repay the search for a tile's place.
    ExprPtr by_diagonal;
    if (axes() > 1 && plan_.may_be_triangle())
      by_diagonal = up_to(fewest_trips, Term(ir::convert(ir::Primitive::I128, plan_.end)) - plan_.begin);
    Steps steps = start(axes() - sides_.size(), by_diagonal);
    for (const Side& side : sides_) {
      append(steps, {let(side.corner, block(side.axis) * (side.lanes * side.own)),
                     let(counter(side.axis), read(side.corner)), let(side.lane, lane_along(side))});
    }
    return steps;
  }

  // The tensor cores want a warp of 8 by 4 threads, each with its columns in pairs.
  bool has_pairs(const Side& side) const { return schedule().uses_tensor_cores && &side == &sides_.back(); }

  Term lane_along(const Side& side) const {
    const bool is_across = &side == &sides_.back();
    if (!schedule().uses_tensor_cores)
      return is_across ? thread() % schedule().across : thread() / schedule().across;
    const int warps = schedule().across / 4;
    return is_across ? thread() / warp_size % warps * 4 + thread() % 4
                     : thread() / warp_size / warps * 8 + thread() % warp_size / 4;
  }

  const Side* side_of(const schedule::Stream& stream) const {
    if (stream.varies == schedule::Stream::Varies::Never) return nullptr;
    return stream.varies == schedule::Stream::Varies::ByRow ? &sides_.front() : &sides_.back();
  }

  StreamId id_of(const schedule::Stream& stream) const {
    return static_cast<StreamId>(&stream - plan_.streams.data());
  }

  Term place(const Side& side) const {
    const Term within = read(side.within);
    if (has_pairs(side))
      return read(side.corner) + read(side.lane) * 2 + within % 2 + within / 2 * (2 * side.lanes);
    return read(side.corner) + read(side.lane) + within * side.lanes;
  }

  BufferId buffer_for_cells(VariableId variable) {
    Buffer cells{kernel()[variable].name + "_of", kernel()[variable].type};
    for (const Side& side : sides_) cells.shape.push_back(side.own);
    return buffer(std::move(cells));
  }

  Element own_cell(BufferId cells) const {
    Element element{cells};
    for (const Side& side : sides_) element.subscripts.push_back(read(side.within));
    return element;
  }

  Steps for_own_cells(Steps body, bool is_unrolled = true) const {
    for (std::size_t at = sides_.size(); at-- > 0;) {
      const Side& side = sides_[at];
      body = {{Repeat{side.within, Term(side.own), is_unrolled ? side.own : 1, std::move(body)}}};
    }
    return body;
  }

  // Code that runs for every cell of the tile, with those of the cell's own variables that it needs.
  Steps with_state(const ir::Block& code, std::set<VariableId> given) const {
    const ir::VariableSet mentioned = mentioned_in(code);
    Steps steps;
    for (const Side& side : sides_) {
      if (mentioned.contains(counter(side.axis)))
        steps.push_back(let(counter(side.axis), least(place(side), extent(side.axis) - 1)));
    }
    for (const auto& [variable, cells] : states_) {
      if (!mentioned.contains(variable)) continue;
      given.insert(variable);
      steps.push_back({Bind{variable, own_cell(cells), true}});
    }
    for (const std::optional<VariableId>& flag : {plan_.is_wanted, plan_.has_failed}) {
      if (flag) given.insert(*flag);
    }
    steps.push_back({Run{code, std::move(given)}});
    return steps;
  }

  Steps before() const {
    Steps steps;
    for (const auto& [variable, cells] : states_) steps.push_back({Allocate{cells}});
    for (const std::optional<VariableId>& flag : {plan_.is_wanted, plan_.has_failed}) {
      if (flag) steps.push_back(let(*flag, ir::boolean(false), false));
    }
    append(steps, plan_.ragged ? find_trips(*plan_.ragged) : for_own_cells(with_state(plan_.before, {})));
    return steps;
  }

  // Of any cell of the tile, and of all.
  Steps find_trips(const TilePlan::Ragged& own) const {
    const ir::Primitive type = read(plan_.counter)->primitive();
    const Term last = ir::integer(type, ir::range_of(type).greatest);
    const Term first = ir::integer(type, -ir::range_of(type).greatest);
    const Term begin = read(own.begin);
    const Term end = read(own.end);
    Steps cell{let(own.begin, 0, false), let(own.end, 0, false)};
    if (plan_.is_wanted) cell.push_back(set(*plan_.is_wanted, ir::boolean(false)));
    append(cell, with_state(plan_.before, {own.begin, own.end}));
    Steps join{set(trips_.begin, least(read(trips_.begin), either(below(begin, end), begin, last))),
               set(trips_.end, greatest(read(trips_.end), either(below(begin, end), end, first))),
               set(trips_.common_begin, greatest(read(trips_.common_begin), begin)),
               set(trips_.common_end, least(read(trips_.common_end), end))};
    append(cell,
           plan_.is_wanted ? Steps{{Branch{read(*plan_.is_wanted), std::move(join)}}} : std::move(join));

    Steps steps{let(trips_.begin, last, false), let(trips_.end, first, false),
                let(trips_.common_begin, first, false), let(trips_.common_end, last, false)};
    append(steps, for_own_cells(std::move(cell)));
    steps.push_back({trips_});
    return steps;
  }

  Open opening(const schedule::Stream& stream) const {
    const auto term = [&](const Polynomial& polynomial) { return Term(polynomial.to_expr(kernel())); };
    const auto& [array, offset] = stream.place;
    Polynomial size(1);
    for (int axis = 0; axis < kernel()[array].rank; ++axis)
      size = size * Polynomial(Atom{array, static_cast<std::size_t>(axis)});
    const Term per_trip = term(offset.stride(plan_.counter));
    Open open{id_of(stream), term(size), term(offset.with(plan_.counter, {})) + read(begin_) * per_trip,
              per_trip};
    if (const Side* side = side_of(stream)) {
      open.per_cell = term(offset.stride(counter(side->axis)));
      open.last_cell = extent(side->axis) - 1 - read(side->corner);
    }
    return open;
  }

  Steps fetch(const ExprPtr& trips) const {
    Steps steps;
    for (const schedule::Stream& stream : plan_.streams) steps.push_back({Fetch{id_of(stream), trips}});
    return steps;
  }

  Steps open_streams() {
    const Term end = plan_.ragged ? read(trips_.end) : Term(plan_.end);
    Steps steps{let(begin_, plan_.ragged ? read(trips_.begin) : Term(plan_.begin))};
    Term has_trips = below(read(begin_), end);
    if (plan_.is_wanted && !plan_.ragged) {
      const VariableId any = variable("any_is_wanted", ir::Primitive::Bool);
      steps.push_back({Vote{any, read(*plan_.is_wanted)}});
      has_trips = both(read(any), has_trips);
    }
    steps.push_back(
        let(count_, either(has_trips, Term(ir::convert(count_type_, end)) - as_count(begin_), 0)));
    for (const schedule::Stream& stream : plan_.streams) steps.push_back({opening(stream)});
    append(steps, fetch(up_to_a_slab(read(count_))));
    return steps;
  }

  Term as_count(VariableId variable) const { return ir::convert(count_type_, read(variable)); }
  Term up_to_a_slab(const Term& trips) const {
    return ir::convert(ir::Primitive::I32, least(trips, schedule().depth));
  }

  Steps publish(const Term& slab) const {
    Steps steps;
    for (const schedule::Stream& stream : plan_.streams)
      steps.push_back({Publish{id_of(stream), slab, stream.loaded, stream.prepared}});
    steps.push_back({Barrier{}});
    return steps;
  }

  Take take(const schedule::Stream& stream, const Term& trip) const {
    const Side* side = side_of(stream);
    return {id_of(stream), read(slab_), trip, side ? read(side->lane) : Term(0)};
  }

  Steps trip(const ir::Block& code) const {
    Steps steps{let(plan_.counter, read(begin_) + read(done_) + read(step_))};
    Steps cell;
    std::set<VariableId> given{plan_.counter};
    for (const schedule::Stream& stream : plan_.streams) {
      const Side* side = side_of(stream);
      const Term within = side ? read(side->within) : Term(0);
      Take from = take(stream, read(step_));
      given.insert(stream.element);
      if (side && has_pairs(*side)) {
        from.lane = read(side->lane) * 2 + within % 2;
        cell.push_back({Pick{stream.element, from.stream, within / 2, from}});
      } else {
        steps.push_back({from});
        cell.push_back({Pick{stream.element, from.stream, within}});
      }
    }
    append(cell, with_state(code, std::move(given)));
    append(steps, for_own_cells(std::move(cell)));
    return steps;
  }

  Step slab_on_tensor_cores() const {
    constexpr int trips_of_step = 8;
    const Term first = read(step_) * trips_of_step;
    Steps steps;
    for (const auto& [by_row, by_column, factor] : plan_.products) {
      steps.push_back(
          {AddProducts{states_.at(plan_.results.front().first), factor, take(plan_.streams[by_row], first),
                       take(plan_.streams[by_column], first)}});
    }
    return unrolled(step_, schedule().depth / trips_of_step, std::move(steps));
  }

  Step whole_slab() const {
    if (schedule().uses_tensor_cores) return slab_on_tensor_cores();
    const int fitting = heaviest_slab / (schedule().cells() * std::max(weight_of(plan_.trip), 1));
    const int unrolling =
        std::min({schedule().depth, 16,
                  static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(fitting, 1))))});
    return {Repeat{step_, Term(schedule().depth), unrolling, trip(plan_.trip)}};
  }

  Step part_of_slab(const ir::Block& code) const {
    return {Repeat{step_, up_to_a_slab(read(count_) - read(done_)), 1, trip(code)}};
  }

  Step ragged_slab(const TilePlan::Ragged& ragged) const {
    const Term first = ir::convert(read(begin_)->primitive(), read(begin_) + read(done_));
    const Term end = Term(ir::convert(ir::Primitive::I64, first)) + schedule().depth;
    return {Branch{both(up_to(read(trips_.common_begin), first), up_to(end, read(trips_.common_end))),
                   {whole_slab()},
                   {part_of_slab(ragged.tested_trip)}}};
  }

  Steps loop() const {
    // A look at the start would cost a short launch a tenth of its time.
    constexpr int first_look = 256;
    const int depth = schedule().depth;
    const Term left = read(count_) - read(done_) - depth;
    Steps round{{StopTogether{read(done_) - first_look}},
                {Branch{up_to(depth, left), fetch(nullptr), fetch(ir::convert(ir::Primitive::I32, left))}},
                plan_.ragged ? ragged_slab(*plan_.ragged) : whole_slab()};
    append(round, publish(read(slab_) ^ 1));
    append(round, {set(done_, read(done_) + depth), set(slab_, read(slab_) ^ 1)});

    Steps steps = publish(0);
    append(steps, {let(slab_, 0, false),
                   let(done_, 0, false),
                   {While{up_to(plan_.ragged ? 1 : depth, read(count_) - read(done_)), std::move(round)}}});
    if (!plan_.ragged) steps.push_back(part_of_slab(plan_.trip));
    return steps;
  }

  // For each of the thread's cells that is in the grid.
  Steps for_real_cells(Steps cell, bool is_unrolled) const {
    for (std::size_t at = sides_.size(); at-- > 0;) {
      const std::size_t axis = sides_[at].axis;
      cell = {let(counter(axis), place(sides_[at])),
              {Branch{below(read(counter(axis)), extent(axis)), std::move(cell)}}};
    }
    return for_own_cells(std::move(cell), is_unrolled);
  }

  Step redo() const {
    Steps steps = for_real_cells({{Attempt{as_written()}}}, false);
    steps.push_back({EndThread{}});
    return {Branch{read(plan_.has_failed.value()), std::move(steps)}};
  }

  Steps after() {
    const bool is_unrolled = weight_of(plan_.after) * schedule().cells() <= heaviest_ending;
    Steps steps;
    Steps moves;
    Steps cell;
    std::set<VariableId> given;
    for (const auto& [changed, last_value] : plan_.results) {
      BufferId source = states_.at(changed);
      // A loop that stays rolled needs its buffer in memory, where the accumulators must never be.
      if (!is_unrolled) {
        moves.push_back({Bind{last_value, own_cell(source)}});
        source = buffer_for_cells(last_value);
        steps.push_back({Allocate{source}});
        moves.push_back({Put{own_cell(source), read(last_value)}});
      }
      given.insert(last_value);
      cell.push_back({Bind{last_value, own_cell(source)}});
    }
    if (!moves.empty()) append(steps, for_own_cells(std::move(moves)));
    append(cell, {{NameCell{}}, {Run{plan_.after, std::move(given)}}});
    append(steps, for_real_cells(std::move(cell), is_unrolled));
    return steps;
  }

  VariableId like_counter(std::string name) {
    return variable(std::move(name), kernel()[plan_.counter].type);
  }

  const TilePlan& plan_;
  std::vector<Side> sides_;
  std::map<VariableId, BufferId> states_;  // What holds a variable for each of the thread's cells.
  // The count of a slab's missing trips is negative.
  ir::Primitive count_type_ =
      std::min(count_type(plan_.begin->range, plan_.end->range, schedule().depth), ir::Primitive::I64);
  ShareTrips trips_{like_counter("any_begin"), like_counter("any_end"), like_counter("common_begin"),
                    like_counter("common_end")};
  VariableId begin_ = like_counter("begin");
  VariableId count_ = variable("count", count_type_);
  VariableId done_ = variable("done", count_type_);
  VariableId slab_ = variable("slab");
  VariableId step_ = variable("step");
};

}  // namespace

Skeleton lay_out_tiles(const Scheduled& scheduled) { return TileBuilder(scheduled).build(); }

}  // namespace percuda::schedule::skeleton
