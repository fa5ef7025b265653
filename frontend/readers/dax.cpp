// Pegasus DAX 2.1 and 3.
#include "frontend/readers/trace_builder.h"
#include "frontend/readers/xml.h"

namespace rsl {
namespace {

class DaxReader {
public:
  explicit DaxReader(Reading& reading)
      : reading_(reading), xml_(reading),
        trace_(reading.source(), nameOf(xml_.root()), reading.compilation()) {}

  Imported read() {
    for (const pugi::xml_node element : elementsIn(xml_.root()))
      if (localName(element) == "file" || localName(element) == "executable")
        catalogueEntry(element);
    for (const pugi::xml_node element : elementsIn(xml_.root())) {
      const llvm::StringRef name = localName(element);
      if (name == "job" || name == "dax" || name == "dag")
        job(element);
      else if (name == "child")
        child(element);
      else if (!llvm::is_contained({"file", "filename", "executable", "metadata"}, name))
        leaveOut(element);
    }
    return trace_.finish();
  }

private:
  /// What a job's profiles, or those of its executable, say.
  struct Needs {
    std::optional<double> runtime;
    double cores = 1;
  };

  /// The synthetic generator calls every workflow "test".
  static llvm::StringRef nameOf(pugi::xml_node root) {
    const llvm::StringRef name = root.attribute("name").value();
    return name == "test" ? "" : name;
  }

  static std::string transformationOf(pugi::xml_node element) {
    return fmt::format("{}::{}", element.attribute("namespace").value(), element.attribute("name").value());
  }

  void leaveOut(pugi::xml_node element) {
    const llvm::StringRef name = localName(element);
    if (llvm::is_contained({"argument", "stdin", "stdout", "stderr"}, name))
      reading_.leaveOut(xml_.rangeOf(element), "the jobs' commands are left out",
                        "to run the workflow, convert it to RSL and give each task a 'run'");
    else if (name == "profile")
      reading_.leaveOut(xml_.rangeOf(element), "profiles other than run times and cores are left out");
    else
      reading_.leaveOut(xml_.rangeOf(element), fmt::format("<{}> is left out", name));
  }

  /// DAX 3 gives a file's size as an attribute or as metadata.
  std::optional<double> sizeOf(pugi::xml_node element) const {
    for (const pugi::xml_node data : elementsIn(element))
      if (localName(data) == "metadata" && llvm::StringRef(data.attribute("key").value()) == "size")
        return numberIn(data);
    return xml_.number(element, "size");
  }

  double numberIn(pugi::xml_node element) const {
    if (const std::optional<double> number = parseNumber(element.child_value()))
      return *number;
    throw FormatError{xml_.rangeOf(element),
                      fmt::format("'{}' must be a number, not \"{}\"", element.attribute("key").value(),
                                  element.child_value())};
  }

  void readProfile(pugi::xml_node profile, Needs& needs) {
    const std::string key =
        fmt::format("{}.{}", profile.attribute("namespace").value(), profile.attribute("key").value());
    if (key == "pegasus.runtime" || key == "pegasus.job.runtime")
      needs.runtime = numberIn(profile);
    else if (key == "pegasus.cores" || key == "condor.request_cpus")
      needs.cores = numberIn(profile);
    else
      leaveOut(profile);
  }

  void catalogueEntry(pugi::xml_node entry) {
    if (const std::optional<double> size = sizeOf(entry))
      sizes_[entry.attribute("name").value()] = *size;
    for (const pugi::xml_node part : elementsIn(entry)) {
      if (localName(part) == "profile" && localName(entry) == "executable")
        readProfile(part, executables_[transformationOf(entry)]);
      else if (localName(part) != "metadata")
        leaveOut(part);
    }
  }

  void job(pugi::xml_node element) {
    if (localName(element) != "job")
      reading_.leaveOut(xml_.rangeOf(element),
                        "a sub-workflow counts as one task, and its own file is not read");
    Needs needs = executables_.lookup(transformationOf(element));
    if (const std::optional<double> runtime = xml_.number(element, "runtime"))
      needs.runtime = runtime;
    for (const pugi::xml_node part : elementsIn(element)) {
      if (localName(part) == "profile")
        readProfile(part, needs);
      else if (localName(part) != "uses" && localName(part) != "metadata")
        leaveOut(part);
    }
    trace_.task(xml_.required(element, "id"), xml_.rangeOf(element), needs.runtime, needs.cores);

    for (const pugi::xml_node use : elementsIn(element)) {
      if (localName(use) != "uses")
        continue;
      const llvm::StringRef path = xml_.required(use, use.attribute("name") ? "name" : "file");
      const llvm::StringRef link = use.attribute("link").value();
      const double size = sizeOf(use).value_or(sizes_.lookup(path));
      if (link == "input" || link == "inout")
        trace_.reads(path, size);
      if (link == "output" || link == "inout")
        trace_.writes(path, size);
    }
  }

  void child(pugi::xml_node element) {
    for (const pugi::xml_node parent : elementsIn(element))
      if (localName(parent) == "parent")
        trace_.depends(xml_.required(parent, "ref"), xml_.required(element, "ref"), xml_.rangeOf(parent));
  }

  Reading& reading_;
  XmlFile xml_;
  TraceBuilder trace_;
  llvm::StringMap<double> sizes_;
  llvm::StringMap<Needs> executables_;
};

Imported readDax(Reading& reading) { return DaxReader(reading).read(); }

} // namespace

const Format DaxFormat{"Pegasus DAX", [](llvm::StringRef text) { return xmlRootName(text) == "adag"; },
                       readWith<readDax>};

} // namespace rsl
