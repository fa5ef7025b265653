#include "ir/model/settings.h"

namespace rsl {

Settings mergeSettings(Engine engine, std::initializer_list<llvm::ArrayRef<Setting>> layers,
                       ExprPool& exprs) {
  Settings merged;
  for (const llvm::ArrayRef<Setting> layer : layers) {
    for (const Setting& setting : layer) {
      if (setting.engine != engine)
        continue;
      const auto earlier = llvm::find_if(
          merged, [&](const Setting& other) { return other.name.sameIgnoringCase(setting.name); });
      if (earlier == merged.end())
        merged.push_back(setting);
      else if (setting.name.folded().text() == "requirements")
        earlier->value = exprs.make(Op::And, {earlier->value, setting.value});
      else
        *earlier = setting;
    }
  }
  return merged;
}

} // namespace rsl
