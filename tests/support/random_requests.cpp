#include "tests/support/random_requests.h"

#include <fmt/format.h>

namespace rsl::test {
namespace {

/// One of `patterns`, with each `#` a digit from 1 to 9 and each `@` one of `names`.
std::string instanceOf(Dice& dice, std::initializer_list<const char*> patterns,
                       const std::vector<std::string>& names = {}) {
  std::string text;
  for (const char c : std::string_view(dice.oneOf(patterns))) {
    if (c == '#')
      text += std::to_string(dice.between(1, 9));
    else if (c == '@')
      text += names[dice.between(0, static_cast<int>(names.size()) - 1)];
    else
      text += c;
  }
  return text;
}

/// Nodes that often tie, and sometimes lack an attribute.
std::string randomNodes(Dice& dice, int count, bool withPolicies) {
  const bool areAlike = dice.oneIn(3);
  std::string text = "attribute node.Mips : 1;\n";
  for (int i = 0; i < count; ++i) {
    text += fmt::format("node n{} {{ Mips = {}; Memory = {} GiB; cpu = {}; Site = \"{}\"; ", i,
                        dice.between(areAlike ? 4 : 0, areAlike ? 5 : 9), dice.between(1, areAlike ? 2 : 9),
                        dice.between(1, 8), dice.oneOf({"a", "A", "b"}));
    text += dice.oneIn(4) ? "" : instanceOf(dice, {"Load = 0.#; ", "Load = #; ", "Load = -0.#; "});
    text += dice.oneIn(5) ? instanceOf(dice, {"count = 2; ", "count = 3; ", "count = 0; "}) : "";
    text += dice.oneIn(8) ? "zone = \"shared\"; " : "";
    if (withPolicies && dice.oneIn(5))
      text +=
          instanceOf(dice, {"Requirements = other.Owner == \"x\"; ", "Requirements = other.Priority > #; ",
                            "Requirements = other.p0.Memory >= # GiB; ", "Bonus = other.p0.Mips; "});
    text += "}\n";
  }
  return text;
}

std::string randomLinks(Dice& dice, int nodes, int count) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text += fmt::format("link n{} {} n{} {{ bandwidth = {} Mbit/s; latency = {} ms; }}\n", i % nodes,
                        dice.oneIn(12) ? "->" : "--", (i + dice.between(1, 2)) % nodes, dice.between(3, 14),
                        dice.between(0, 6));
  return text;
}

std::string repeated(Dice& dice, int least, int most, std::initializer_list<const char*> patterns,
                     const std::vector<std::string>& names) {
  std::string text;
  for (int left = dice.between(least, most); left > 0; --left)
    text += "  " + instanceOf(dice, patterns, names) + ";\n";
  return text;
}

std::string gangOfLikePicks(Dice& dice) {
  return fmt::format("  for i in 1..{} {{ pick p[i] in nodes; }}\n", dice.between(2, 4)) +
         repeated(dice, 0, 2,
                  {"condition sum(p.Memory) <= 1# GiB", "condition max(p.Mips) - min(p.Mips) <= #",
                   "condition all(x.Site == y.Site for x in p for y in p)", "condition p[1].Mips > #",
                   "condition sum(p.Load) < #", "condition all(latency(x, y) < # ms for x in p for y in p)"},
                  {}) +
         repeated(dice, 0, 2,
                  {"maximize sum(p.Mips)", "minimize sum(p.Load)", "maximize min(p.Mips)",
                   "maximize p[2].cpu", "minimize sum(latency(x, y) for x in p for y in p) / 1 ms"},
                  {});
}

/// Three nodes, whose machines have the same order in both spellings.
Twins randomTwinPool(Dice& dice, int mostMachines) {
  Twins pool;
  for (int node = 0; node < 3; ++node) {
    const int count = dice.between(node == 0 ? 2 : 0, std::min(3, mostMachines));
    mostMachines -= count;
    const int cpus = dice.between(2, 6);
    const int memory = dice.between(2, 8);
    const std::string body =
        fmt::format("Cpus = {}; Memory = {} GiB; Tier = {}; ", cpus, memory, node) +
        instanceOf(dice, {"fee = #; slots = 3; ", "fee = 1#; slots = 2; ", "fee = 0.#; slots = #; "}) +
        instanceOf(dice, {R"(zone = "a"; Rack = "x";)", R"(zone = "b"; Rack = "X";)", R"(zone = "c";)"});
    pool.counted += fmt::format("node n{} {{ count = {}; {} }}\n", node, count, body);
    pool.spelt += count == 0 ? fmt::format("node n{} {{ count = 0; {} }}\n", node, body)
                             : fmt::format("for i in 1..{} {{ node n{}[i] {{ {} }} }}\n", count, node, body);
  }
  return pool;
}

} // namespace

Twins randomPlacement(Dice& dice) {
  const Twins pool = randomTwinPool(dice, 5);
  std::string text;
  for (const char* name : {"A", "B"}) {
    text += fmt::format("component {} {{ cpus = {}; ", name, dice.between(1, 5) * 0.5);
    text +=
        instanceOf(dice, {"", "", "memory = 2 GiB;", "memory = 1 GiB; condition node.Tier != 1;",
                          "condition node.Cpus >= 2;", "condition node.slots > 0; effect node.slots -= 1;",
                          "effect node.slots -= 2;", "cost node.fee;",
                          "effect node.Memory -= node.Tier * 1 GiB;", "condition node.Memory > 3 GiB;"}) +
        " }\n";
  }
  text += "request r {\n" + instanceOf(dice, {"  place a : A;\n", "  place a : A;\n", "  place a : B;\n",
                                              "  pick a in nodes;\n"});
  text += instanceOf(dice, {"  place b : B;\n", "  place b : A { cpus = 0.#; }\n", "  place b : B on a;\n"});
  text += fmt::format("  place w : A count {}", dice.between(1, 3));
  text +=
      instanceOf(dice, {";\n", ";\n", " apart;\n", " apart;\n", " apart by zone;\n", " apart by Rack;\n"});
  const std::vector<std::string> names{"a", "b", "w[0]"};
  text +=
      repeated(dice, 0, 2,
               {"condition a != @", "condition b =!= w[0]", "condition @ == @", "condition a.zone != b.zone",
                "condition b.Rack != w[0].Rack", "condition !member(@, w)",
                "condition all(x != b for x in w)", "condition size(used) <= 2", "condition size(used) == 3",
                "condition sum(used.fee) < 2#", "condition moves <= 2", "condition size(unique(w)) >= 2",
                "condition @.fee + @.Cpus > #", "condition @ == @ || @.Tier > @.Tier", "connect a -> w"},
               names);
  text += repeated(
      dice, 0, 2,
      {"minimize sum(used.fee)", "minimize sum(used.fee)", "minimize size(used)", "maximize size(used)",
       "minimize moves then sum(used.fee)", "minimize sum(m.fee for m in used if m.Tier > 0) then moves",
       "minimize sum(unique(w).fee)", "minimize # * moves", "maximize sum(w.Tier) then 0 - size(used)",
       "minimize # * (@ == @ ? 1 : 0)", "maximize min(used.Cpus)", "minimize @.fee / 2",
       "minimize sum(any(x.Tier == t for x in used) ? # : 0 for t in 0..2)",
       "minimize any(x.Tier == 1 for x in flatten([a, b, w])) ? # : 0"},
      names);
  return {pool.counted + text + "}\n", pool.spelt + text + "}\n"};
}

Twins randomDeployment(Dice& dice) {
  const Twins pool = randomTwinPool(dice, 7);
  std::string text = instanceOf(dice, {"interface X { cross { } }\n", "interface X { cross { cost #; } }\n",
                                       "interface X;\n"}) +
                     "interface Y { cross { } }\nlink a -- b;\n";
  for (const char* ports : {"Source { implements x : X;", "Filter { requires x : X; implements y : Y;",
                            "Sink { requires y : Y;"}) {
    text += fmt::format("component {} cpus = {}; ", ports, dice.between(1, 4));
    text +=
        instanceOf(dice, {"", "cost node.fee;", "cost #;", "memory = 3 GiB;", "condition node.Tier < 2;"}) +
        " }\n";
  }
  text += R"(node za { zone = "a"; Cpus = 0; } node zb { zone = "b"; Cpus = 0; } deployment d {)" +
          repeated(dice, 1, 3, {"goal Sink"}, {}) + "}\n";
  return {pool.counted + text, pool.spelt + text};
}

std::string randomGang(Dice& dice) {
  const int nodes = dice.between(3, 7);
  const bool isPlain = dice.oneIn(2);
  std::string text = randomNodes(dice, nodes, !isPlain) + randomLinks(dice, nodes, dice.oneIn(2) ? 0 : nodes);
  for (int i = 0; i < 3 && !isPlain; ++i)
    text += fmt::format(
        "resource s{} {{ {} }}\n", i,
        instanceOf(
            dice,
            {"Mips = #; count = 2;", "Mips = #; Requirements = other.p0.Site == \"a\";",
             "pick server in nodes; Mips = server.Mips; condition server.Memory >= # GiB;",
             "Mips = #; pick server in nodes; condition server.Site == other.p0.Site && server.Mips > #;",
             "Mips = #; pick spares in nodes count 2; condition sum(spares.Mips) >= 1#;",
             "Mips = #; pick next in resources;"}));
  text +=
      instanceOf(dice, {"request r {\n  Owner = \"x\"; Priority = #;\n", "request r {\n  Priority = #;\n"});
  if (isPlain && dice.oneIn(2))
    return text + gangOfLikePicks(dice) + "}\n";

  std::vector<std::string> picks;
  for (int left = dice.between(1, 3); left > 0; --left)
    text += fmt::format("  pick {} in nodes;\n", picks.emplace_back(fmt::format("p{}", picks.size())));
  if (!isPlain && dice.oneIn(2))
    text += "  pick seat in resources;\n" +
            repeated(dice, 0, 1, {"maximize seat.Mips", "condition seat.Mips > #"}, {});
  return text +
         repeated(dice, 0, 3,
                  {"condition @.Memory >= # GiB", "condition @.Site == @.Site",
                   "condition @.Site != @.Site || @.Mips > #", "condition @.Mips + @.Mips >= #",
                   "condition !(@.Load > @.Load)", "condition @.Mips % 3 != @.cpu % 2",
                   "condition latency(@, @) <= # ms", "condition @ != n1 && @.cpu == @.cpu",
                   "condition @.Bonus =!= @.Mips", "condition (@.Load ?: @.Mips) / @.cpu < 1",
                   "condition max([@.Load, @.Load]) < 0.#",
                   "condition (@.Mips > @.Mips ? @ : @).Memory <= # GiB", "condition hops(@, n0) >= 1"},
                  picks) +
         repeated(dice, 0, 3,
                  {"maximize # * @.Mips", "minimize @.Load", "maximize @.Mips * @.Load",
                   "minimize @.cpu / @.Mips", "minimize latency(@, @) / 1 ms",
                   "maximize min([@.Mips, @.cpu])", "maximize @.Bonus ?: 0",
                   "maximize @.Site == @.Site ? # : @.cpu", "minimize pow(@.Mips - @.cpu, 2)",
                   "maximize bandwidth(@, n1) > 5 Mbit/s", "maximize 1.0 * @.cpu / (@.Mips - @.Load)"},
                  picks) +
         "}\n";
}

std::string randomSet(Dice& dice) {
  const bool hasTwo = dice.oneIn(4);
  const int nodes = dice.between(3, hasTwo ? 5 : 8);
  std::string text = randomNodes(dice, nodes, dice.oneIn(4)) +
                     randomLinks(dice, nodes, dice.oneIn(2) ? 0 : nodes) + "request r {\n  Priority = 5;\n";
  std::vector<std::string> sets{"s"};
  const int least = dice.between(0, 3);
  text += fmt::format("  pick s in nodes count {}..{};\n", least, least + dice.between(0, hasTwo ? 1 : 3));
  if (hasTwo)
    text += fmt::format("  pick {} in nodes count 1..2;\n", sets.emplace_back("t"));
  else if (dice.oneIn(4))
    text +=
        "  pick p0 in nodes;\n" +
        repeated(
            dice, 1, 2,
            {"condition all(w.Site == p0.Site for w in s)", "condition p0.Mips >= max(s.Mips)",
             "minimize max(latency(p0, w) for w in s) / 1 ms", "maximize p0.cpu",
             "connect p0 -> s { bandwidth = # Mbit/s; } minimize sum(hops(p0, w) for w in s)",
             "connect s -> p0 { bandwidth = 2 Mbit/s; } condition all(latency(w, p0) <= # ms for w in s)"},
            {});
  if (dice.oneIn(4))
    return text +
           repeated(dice, 1, 2,
                    {"condition sum(@.Memory) <= 1# GiB", "condition sum(@.cpu) >= 1#",
                     "condition sum(@.cpu) == 1#", "condition sum(@.Load) < #",
                     "condition sum(@.Mips) > 2 * size(@)"},
                    sets) +
           repeated(dice, 1, 2, {"maximize sum(@.Mips)", "minimize sum(@.Load)", "minimize # * size(@)"},
                    sets) +
           "}\n";
  return text +
         repeated(
             dice, 0, 3,
             {"condition sum(@.Memory) >= 1# GiB", "condition sum(@.Load) <= #", "condition min(@.Load) > 0",
              "condition avg(@.Load) <= 1 || size(@) == 2", "condition all(w.Memory >= 2 GiB for w in @)",
              "condition any(w.Load > # for w in @)", "condition !all(w.Load > 0 for w in @)",
              "condition size([w for w in @ if w.Site == \"b\"]) <= 1", "condition size(unique(@.Site)) >= 2",
              "condition max(latency(x, y) for x in @ for y in @) <= # ms",
              "condition (max(@.Load) ?: 9) > #",
              "condition all(x.Site != y.Site for x in @ for y in @ if x != y)", "condition !member(n1, @)",
              "condition all(w.Mips >= avg(@.Mips) - 2 for w in @)", "condition @[0].Mips > 2"},
             sets) +
         repeated(dice, 0, 2,
                  {"maximize min(@.Mips) * size(@)", "maximize sum(@.Mips)", "minimize max(@.Load)",
                   "maximize avg(@.Mips)", "minimize 100 / (min(@.Mips) * size(@)) + size(@)",
                   "minimize max(@.cpu) - min(@.cpu)", "minimize min(@.Mips)",
                   "maximize sum(@.Mips) / sum(@.cpu)",
                   "maximize sum(w.Memory for w in @ if w.Load > 0) / 1 GiB",
                   "minimize sum(latency(x, y) for x in @ for y in @) / 1 ms",
                   "maximize min(w.cpu for w in @ if w.Mips > 4)"},
                  sets) +
         "}\n";
}

std::string randomRecipe(Dice& dice) {
  const int nodes = dice.between(3, 5);
  std::string text = randomNodes(dice, nodes, false) + randomLinks(dice, nodes, nodes + dice.between(0, 2));
  for (const char* name : {"A", "B"})
    text += fmt::format("component {} {{ need = {}; {} }}\n", name, dice.between(1, 5),
                        instanceOf(dice, {"condition node.cpu >= need; effect node.cpu -= need;",
                                          "condition node.cpu >= need; effect node.cpu -= need;",
                                          "condition node.Mips > 3; effect node.cpu += 2;",
                                          "condition node.Memory >= 3 GiB; effect node.Memory -= 2 GiB;",
                                          "condition node.cpu > 2; effect node.cpu *= 0.5;",
                                          R"(condition node.Site == "a"; effect node.Site = "taken";)"}));
  text += "request r {\n";
  std::vector<std::string> ends{"n0"};
  if (dice.oneIn(4))
    text += fmt::format("  pick {} in nodes;\n", ends.emplace_back("host"));
  while (ends.size() < 3 || (ends.size() < 4 && dice.oneIn(2))) {
    text += fmt::format("  place c{} : {}\n", ends.size(),
                        instanceOf(dice, {"A;", "B;", "A { need = #; }", "B on @;", "A on [n1, n2];"}, ends));
    ends.push_back(fmt::format("c{}", ends.size()));
  }
  for (int left = dice.between(1, 3); left > 0; --left) {
    const int from = dice.between(0, static_cast<int>(ends.size()) - 1);
    const std::string to = dice.oneIn(3) ? "n2" : ends[(from + 1) % ends.size()];
    text +=
        fmt::format("  connect {} -> {} {{ bandwidth = {} Mbit/s; }}\n", ends[from], to, dice.between(1, 7));
    text += repeated(dice, 0, 2,
                     {"minimize # * latency(@) / 1 ms", "minimize # * latency(@) / 1 ms", "minimize hops(@)",
                      "condition latency(@) <= # ms", "maximize bandwidth(@) >= 8 Mbit/s",
                      "condition hops(@) >= 2", "maximize latency(@) / 5 ms"},
                     {ends[from] + ", " + to});
  }
  return text + repeated(dice, 0, 2, {"maximize @.Mips", "condition @ != c2", "minimize hops(@, n1)"}, ends) +
         "}\n";
}

} // namespace rsl::test
