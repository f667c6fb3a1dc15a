// Axes whose values are template arguments. They follow the body in WARPGAUGE_BENCHMARK, and the
// body takes one more `auto` argument for each.
#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include <warpgauge/detail/definition.hpp>

namespace warpgauge {

/// What a type axis passes to the body: `using T = wg::type_of<decltype(type)>;`.
template <typename T>
struct Type {
  using type = T;
};

template <typename Tag>
using type_of = typename Tag::type;

/// What a constant axis passes to the body. It converts to its value in constant expressions.
template <auto V>
using Constant = std::integral_constant<decltype(V), V>;

/// One row of a compile-time tune_list.
template <auto... Vs>
using Row = std::tuple<Constant<Vs>...>;

namespace detail {

template <typename... Rows>
struct StaticTable {
  std::vector<Axis> axes;
};

template <typename Predicate>
struct StaticRestriction {
  Predicate allows;
};

/// "float", "half", "bf16", "int32" and so on, else the demangled name.
std::string type_name(const std::type_info& type);

template <typename T>
Value value_of(Type<T> /*tag*/) {
  return type_name(typeid(T));
}

template <typename T, T V>
Value value_of(std::integral_constant<T, V> /*tag*/) {
  return V;
}

// Walks the product of the tables. A restriction sees the tags chosen before it, and prunes the
// branch before the body is instantiated for it.
struct Instantiator {
  template <typename F, typename... Tags>
  static void walk(Definition& definition, const F& body, std::tuple<Tags...> /*chosen*/) {
    definition.tables.front().rows.push_back(Values{value_of(Tags{})...});
    definition.bodies.emplace_back([body](Case& c) { body(c, Tags{}...); });
  }

  template <typename F, typename... Tags, typename... Rows, typename... Rest>
  static void walk(Definition& definition, const F& body, std::tuple<Tags...> chosen,
                   const StaticTable<Rows...>& /*table*/, const Rest&... rest) {
    (walk(definition, body, std::tuple_cat(chosen, Rows{}), rest...), ...);
  }

  template <typename F, typename... Tags, typename Predicate, typename... Rest>
  static void walk([[maybe_unused]] Definition& definition, [[maybe_unused]] const F& body,
                   [[maybe_unused]] std::tuple<Tags...> chosen,
                   StaticRestriction<Predicate> restriction, [[maybe_unused]] const Rest&... rest) {
    constexpr bool allowed = restriction.allows(Tags{}...);
    if constexpr (allowed) walk(definition, body, chosen, rest...);
  }

  template <typename... Rows>
  static void declare(std::vector<Axis>& axes, const StaticTable<Rows...>& table) {
    axes.insert(axes.end(), table.axes.begin(), table.axes.end());
  }

  template <typename Predicate>
  static void declare(std::vector<Axis>& /*axes*/, const StaticRestriction<Predicate>& /*rule*/) {}
};

}  // namespace detail

/// A workload axis over types: `wg::workload<float, double>("type")`.
template <typename... Ts>
detail::StaticTable<std::tuple<Type<Ts>>...> workload(std::string name) {
  return {{{std::move(name), detail::Role::workload}}};
}

/// A workload axis over constants: `wg::workload<3, 5>("radius")`.
template <auto... Vs>
detail::StaticTable<Row<Vs>...> workload(std::string name) {
  return {{{std::move(name), detail::Role::workload}}};
}

/// A tuning axis over types: `wg::tune<float2, float4>("load")`.
template <typename... Ts>
detail::StaticTable<std::tuple<Type<Ts>>...> tune(std::string name) {
  return {{{std::move(name), detail::Role::tuning}}};
}

/// A tuning axis over constants: `wg::tune<1, 2, 4>("items")`.
template <auto... Vs>
detail::StaticTable<Row<Vs>...> tune(std::string name) {
  return {{{std::move(name), detail::Role::tuning}}};
}

/// Listed combinations alone: `wg::tune_list<wg::Row<64, 8>, wg::Row<128, 16>>("tile", "depth")`.
template <typename... Rows, typename... Names>
detail::StaticTable<Rows...> tune_list(const Names&... names) {
  static_assert(((std::tuple_size_v<Rows> == sizeof...(Names)) && ...),
                "every row needs one value for each axis name");
  return {{detail::Axis{names, detail::Role::tuning}...}};
}

/// Drops combinations before they are compiled. `allows` is a lambda without captures that takes
/// the compile-time axes before it: `wg::where([](auto x, auto y) { return x * y <= 64; })`.
template <typename Predicate>
detail::StaticRestriction<Predicate> where(Predicate allows) {
  return {allows};
}

}  // namespace warpgauge
