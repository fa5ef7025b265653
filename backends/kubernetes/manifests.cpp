#include "backends/kubernetes/manifests.h"

#include "backends/kubernetes/yaml.h"
#include "backends/output.h"
#include "ir/expr/interpolation.h"
#include "ir/expr/printer.h"
#include "ir/model/network_host.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FileSystem.h>

#include <deque>

namespace rsl {
namespace {

class ManifestWriter {
public:
  ManifestWriter(llvm::StringRef target, llvm::ArrayRef<Workload> workloads, const Network& network,
                 Compilation& compilation)
      : target_(target), workloads_(workloads), compilation_(compilation), host_(network),
        evaluator_(compilation.environment, compilation.arena, &host_) {}

  std::string write() {
    findAddresses();
    text_ = fmt::format("# {}. Apply it with 'kubectl apply -f'.\n", GeneratedMark);
    for (const auto [workload, address] : llvm::zip(workloads_, addresses_)) {
      if (!workload.isGiven)
        writeDeployment(workload, address);
      if (address.host == address.name)
        writeService(workload, address);
    }
    return text_;
  }

private:
  struct Address {
    /// Of its objects.
    std::string name;
    std::string host;
    std::optional<int64_t> port = {};
  };
  /// Of a pod or a container, each with its value as YAML.
  using Fields = llvm::SmallMapVector<llvm::StringRef, std::string, 4>;

  Diagnostic& refuse(const Workload& workload, SourceRange where, llvm::StringRef reason) {
    return compilation_.diagnostics.report(Code::CannotEmit, where, "Kubernetes cannot run '{}': {}",
                                           workload.component, reason);
  }

  void findAddresses() {
    llvm::StringMap<size_t> uses;
    auto fullName = [&](const Workload& workload) { return fmt::format("{} {}", target_, workload.name); };
    for (const Workload& workload : workloads_)
      ++uses[dnsLabel(fullName(workload))];
    for (const Workload& workload : workloads_) {
      const std::string name = dnsLabel(fullName(workload), uses[dnsLabel(fullName(workload))] > 1);
      addresses_.push_back({name, name});
    }
    for (const auto [workload, address] : llvm::zip(workloads_, addresses_)) {
      const Launch& launch = *workload.launch;
      if (launch.host.expr && workload.isGiven)
        address.host = textOf(workload, launch.host, "its host");
      if (!launch.port.expr)
        continue;
      const Value port = evaluate(workload, *launch.port.expr);
      if (port.isNumber() && port.asReal() >= 1 && port.asReal() <= 65535 &&
          port.asReal() == std::floor(port.asReal()))
        address.port = static_cast<int64_t>(port.asReal());
      else
        refuse(workload, launch.port.origin, "its port must be a whole number from 1 to 65535");
    }
  }

  /// Every name that is left is a port, the node or a loop's variable. They are marked, or a field such as
  /// `TARGET` would hide the node from the rest of its record.
  static Symbol marked(Symbol name) { return Symbol(fmt::format("<{}>", name)); }

  const Expr* withNamesMarked(const Expr& expr) {
    llvm::SmallVector<const Expr*> operands;
    for (const Expr* operand : expr.operands)
      operands.push_back(withNamesMarked(*operand));
    Expr draft = expr;
    draft.operands = operands;
    draft.name = expr.op == Op::Name || expr.op == Op::For ? marked(expr.name) : expr.name;
    return compilation_.environment.exprs.make(draft);
  }

  Value evaluate(const Workload& workload, const Expr& expr) {
    std::deque<Variable> variables{{nullptr, marked(Symbol("TARGET")), Value::ad(workload.node->ad)}};
    for (const Workload::Input& input : workload.inputs) {
      AdBuilder ad(compilation_.arena);
      for (const auto& [name, value] : input.values)
        ad.set(name, value);
      const Address& address = addresses_[input.provider];
      ad.set(Symbol("host"), Value::string(compilation_.arena.save(address.host)));
      if (address.port)
        ad.set(Symbol("port"), Value::integer(*address.port));
      variables.emplace_back(&variables.back(), marked(input.port), Value::ad(ad.finish()));
    }
    return evaluator_.evaluate(*withNamesMarked(expr), &variables.back());
  }

  std::string scalarText(const Workload& workload, Value value, SourceRange origin, llvm::StringRef what) {
    std::string text;
    if (value.isString() || value.isNumber() || value.isBoolean())
      appendScalar(text, value);
    else
      refuse(workload, origin, fmt::format("{} is {}, not text or a number", what, describe(value)))
          .help(
              "an input has a 'port' only if its provider has one, and a field hides the input of its name");
    return text;
  }

  std::string textOf(const Workload& workload, const Launch::Attribute& attribute, llvm::StringRef what) {
    return scalarText(workload, evaluate(workload, *attribute.expr), attribute.origin, what);
  }

  std::string commandOf(const Workload& workload) {
    const Launch::Attribute& run = workload.launch->run;
    const Value value = evaluate(workload, *run.expr);
    const Value command = value.isList() ? commandWords(evaluator_, value, *run.expr) : value;
    std::vector<std::string> words;
    if (command.isCommand()) {
      words = {"bash", "-euo", "pipefail", "-c", ""};
      appendShellText(words.back(), command);
    } else if (command.isEagerList()) {
      for (const Value word : command.asList())
        words.push_back(scalarText(workload, word, run.origin, "a word of its command"));
    }
    if (words.empty())
      refuse(workload, run.origin, "'run' must be a shell command or a list of words, each with a value");
    for (std::string& word : words)
      word = yamlString(withoutExpansion(word));
    return fmt::format("[{}]", fmt::join(words, ", "));
  }

  std::string environmentOf(const Workload& workload) {
    std::map<std::string, std::string> variables;
    for (const size_t peer : workload.peers) {
      std::string prefix = llvm::StringRef(dnsLabel(workloads_[peer].name)).upper();
      std::ranges::replace(prefix, '-', '_');
      variables[prefix + "_HOST"] = addresses_[peer].host;
      if (const std::optional<int64_t> port = addresses_[peer].port)
        variables[prefix + "_PORT"] = fmt::to_string(*port);
    }
    if (const Launch::Attribute& env = workload.launch->env; env.expr)
      addVariables(workload, evaluate(workload, *env.expr), variables);
    std::string text;
    for (const auto& [name, value] : variables)
      text += fmt::format("\n        - {{name: {}, value: {}}}", yamlString(name),
                          yamlString(withoutExpansion(value)));
    return text;
  }

  void addVariables(const Workload& workload, Value record, std::map<std::string, std::string>& variables) {
    const SourceRange origin = workload.launch->env.origin;
    if (!record.isAd()) {
      refuse(workload, origin, "'env' must be a record such as [NAME = \"value\"]");
      return;
    }
    for (const auto [name, value] : llvm::zip(record.asAd().names(), record.asAd().values())) {
      if (name.text().empty() || llvm::isDigit(name.text().front()) || !llvm::all_of(name.text(), [](char c) {
            return llvm::isAlnum(c) || llvm::is_contained({'_', '-', '.'}, c);
          }))
        refuse(workload, origin, fmt::format("'{}' is not a name for a variable", name));
      variables[name.text().str()] =
          scalarText(workload, evaluator_.force(record.asAd(), value), origin, name.text());
    }
  }

  static std::string requestsOf(const Workload& workload) {
    std::vector<std::string> requests;
    if (workload.cpus > 0)
      requests.push_back(fmt::format("cpu: {:.0f}m", std::ceil((workload.cpus * 1000) - 1e-6)));
    if (workload.memory > 0)
      requests.push_back(fmt::format("memory: {:.0f}Ki", std::ceil((workload.memory / KiB) - 1e-6)));
    return requests.empty() ? "" : fmt::format("{{requests: {{{}}}}}", fmt::join(requests, ", "));
  }

  std::string hostNameOf(const Node& node) {
    for (const char* attribute : {"Machine", "Name"})
      if (const Value name = evaluator_.evaluateAttribute(*node.ad, Symbol(attribute));
          name.isString() && isLabelValue(name.asString()))
        return name.asString().str();
    return dnsLabel(node.name);
  }

  void addSettings(const Workload& workload, Fields& pod, Fields& container) {
    static constexpr llvm::StringRef OfContainer[] = {
        "args",           "envFrom",   "imagePullPolicy", "lifecycle",    "livenessProbe",
        "readinessProbe", "resources", "startupProbe",    "volumeMounts", "workingDir"};
    static constexpr llvm::StringRef Ours[] = {"command", "containers", "env", "image", "name", "ports"};
    for (const Setting& setting : workload.launch->settings)
      if (llvm::is_contained({"nodeName", "nodeSelector"}, setting.name.text()))
        refuse(workload, setting.origin, "the plan chooses its node").help("move this setting to the node");
    for (const Setting& setting :
         mergeSettings(Engine::Kubernetes, {workload.node->settings, workload.launch->settings},
                       compilation_.environment.exprs)) {
      const llvm::StringRef name = setting.name.text();
      const std::optional<std::string> value = yamlFlow(evaluate(workload, *setting.value), evaluator_);
      if (name.empty() || !llvm::all_of(name, llvm::isAlnum) || llvm::is_contained(Ours, name))
        refuse(workload, setting.origin, fmt::format("'{}' is not a field that a setting may give", name));
      else if (!value)
        refuse(workload, setting.origin, fmt::format("'{}' has no value", name)).help("text goes in quotes");
      else
        (llvm::is_contained(OfContainer, name) ? container : pod)[name] = *value;
    }
    if (pod.contains("nodeName"))
      pod.erase("nodeSelector");
  }

  std::string labelsOf(const Workload& workload, const Address& address, size_t indent) const {
    return fmt::format("\n{0:{1}}app.kubernetes.io/name: {2}\n{0:{1}}app.kubernetes.io/instance: {3}"
                       "\n{0:{1}}app.kubernetes.io/part-of: {4}",
                       "", indent, yamlString(dnsLabel(workload.component)), yamlString(address.name),
                       yamlString(dnsLabel(target_)));
  }

  void writeHead(llvm::StringRef version, llvm::StringRef kind, const Workload& workload,
                 const Address& address) {
    text_ += fmt::format("apiVersion: {}\nkind: {}\nmetadata:\n  name: {}\n  labels:{}\nspec:\n", version,
                         kind, yamlString(address.name), labelsOf(workload, address, 4));
  }

  void writeFields(const Fields& fields, size_t indent) {
    for (const auto& [name, value] : fields)
      if (!value.empty())
        text_ += fmt::format("{:{}}{}:{}{}\n", "", indent, name, value.starts_with('\n') ? "" : " ", value);
  }

  void writeDeployment(const Workload& workload, const Address& address) {
    const Launch& launch = *workload.launch;
    if (!launch.image.expr) {
      refuse(workload, workload.origin, "it has no image")
          .help("add 'image = \"name:tag\";' to the component");
      return;
    }
    const std::string image = textOf(workload, launch.image, "its image");
    if (image.empty() || llvm::any_of(image, llvm::isSpace))
      refuse(workload, launch.image.origin, "its image must be a name with no spaces");
    Fields pod;
    Fields container;
    pod["nodeSelector"] =
        fmt::format("{{kubernetes.io/hostname: {}}}", yamlString(hostNameOf(*workload.node)));
    container["image"] = yamlString(image);
    container["command"] = launch.run.expr ? commandOf(workload) : "";
    container["ports"] = address.port ? fmt::format("[{{containerPort: {}}}]", *address.port) : "";
    container["env"] = environmentOf(workload);
    container["resources"] = requestsOf(workload);
    addSettings(workload, pod, container);

    text_ += "---\n";
    writeHead("apps/v1", "Deployment", workload, address);
    text_ += fmt::format(R"(  replicas: 1
  # The plan leaves no room for a second copy during an update.
  strategy: {{type: Recreate}}
  selector:
    matchLabels: {{app.kubernetes.io/instance: {}}}
  template:
    metadata:
      labels:{}
    spec:
)",
                         yamlString(address.name), labelsOf(workload, address, 8));
    writeFields(pod, 6);
    text_ += fmt::format("      containers:\n      - name: {}\n", yamlString(dnsLabel(workload.component)));
    writeFields(container, 8);
  }

  void writeService(const Workload& workload, const Address& address) {
    text_ += "---\n";
    if (workload.isGiven)
      text_ += "# This component is running already. Give its pod the label that the selector names.\n";
    writeHead("v1", "Service", workload, address);
    text_ += fmt::format("  selector: {{app.kubernetes.io/instance: {}}}\n", yamlString(address.name));
    text_ += address.port ? fmt::format("  ports: [{{port: {}}}]\n", *address.port) : "  clusterIP: None\n";
  }

  llvm::StringRef target_;
  llvm::ArrayRef<Workload> workloads_;
  Compilation& compilation_;
  NetworkHost host_;
  Evaluator evaluator_;
  std::vector<Address> addresses_;
  std::string text_;
};

} // namespace

void Workload::take(Symbol attribute, const Expr& newValue, llvm::function_ref<Value(const Expr&)> evaluate) {
  for (const Expr* rest = &newValue; rest->op == Op::Subtract; rest = rest->operands.front()) {
    if (const Value amount = evaluate(rest->operand(1)); amount.isNumber()) {
      cpus += attribute.folded().text() == "cpus" ? amount.asReal() : 0;
      memory += attribute.folded().text() == "memory" ? amount.asReal() * MiB : 0;
    }
  }
}

void emitKubernetes(llvm::StringRef target, llvm::ArrayRef<Workload> workloads, const Network& network,
                    Compilation& compilation, llvm::StringRef path, llvm::raw_ostream& standardOutput) {
  const std::string text = ManifestWriter(target, workloads, network, compilation).write();
  if (compilation.diagnostics.hasErrors())
    return;
  auto write = [&](llvm::raw_ostream& out) { out << text; };
  llvm::sys::fs::file_status status;
  const bool isStream = path == "-" || path.starts_with("/dev/std") ||
                        (!llvm::sys::fs::status(path, status) && llvm::sys::fs::is_other(status));
  if (isStream || path.ends_with(".yaml") || path.ends_with(".yml")) {
    writeResultFile(path, standardOutput, write, compilation.diagnostics);
    return;
  }
  OutputFolder folder(path, compilation.diagnostics);
  folder.write(dnsLabel(target) + ".yaml", write);
  folder.commit();
}

} // namespace rsl
