#include "ir/plan/plan.h"

#include "ir/support/json.h"

namespace rsl {

void expectFormat(const JsonValue& root, llvm::StringRef noun, uint32_t newest) {
  if (!root["format"] || root["format"].string() != "rsl-" + noun.str())
    root.fail(fmt::format(R"(this is not a {0}: it lacks "format": "rsl-{0}")", noun));
  if (const JsonValue version = root.required("version"); version.index() == 0 || version.index() > newest)
    version.fail(
        fmt::format("this {} has version {}, and this rslc reads up to {}", noun, version.index(), newest));
}

void writePlanHeader(llvm::raw_ostream& out, const PlanHeader& header) {
  print(out, "{{\n  \"format\": \"rsl-plan\",\n  \"version\": {},\n", PlanVersion);
  print(out, "  \"kind\": {},\n  \"name\": {},\n  \"strategy\": {},\n  \"inputs_hash\": {},\n",
        jsonString(header.kind), jsonString(header.name), jsonString(header.strategy),
        jsonString(header.inputsHash));

  const Overrides& overrides = header.overrides;
  std::vector<std::string> params;
  params.reserve(overrides.params.size());
  for (const auto& [name, text] : overrides.params)
    params.push_back(jsonString(fmt::format("{}={}", name, text)));
  if (!params.empty() || overrides.deadline || overrides.budget)
    print(out, "  \"overrides\": {{\"set\": [{}], \"deadline\": {}, \"budget\": {}}},\n",
          fmt::join(params, ", "), jsonReal(overrides.deadline), jsonReal(overrides.budget));
  if (header.reservation)
    print(out, "  \"reservation\": {{\"id\": {}, \"start\": {}}},\n", header.reservation->first,
          jsonReal(header.reservation->second));
  print(out, "  \"optimal\": {},\n  \"bound\": {},\n", header.optimal, jsonReal(header.bound));
}

PlanHeader readPlanHeader(const JsonValue& root) {
  expectFormat(root, "plan", PlanVersion);
  auto text = [&](llvm::StringRef key) { return root[key] ? root[key].string().str() : ""; };
  PlanHeader header;
  header.kind = root.required("kind").string();
  header.name = text("name");
  header.strategy = text("strategy");
  header.inputsHash = text("inputs_hash");
  header.optimal = root["optimal"] && root["optimal"].boolean();
  header.bound = root["bound"].optionalNumber();

  const JsonValue overrides = root["overrides"];
  for (const JsonValue& param : overrides["set"].elements()) {
    const auto [name, value] = param.string().split('=');
    header.overrides.params.emplace_back(name, value);
  }
  header.overrides.deadline = overrides["deadline"].optionalNumber();
  header.overrides.budget = overrides["budget"].optionalNumber();
  return header;
}

} // namespace rsl
