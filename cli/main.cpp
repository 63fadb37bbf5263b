// Picks the verb, and turns what it throws into one line and an exit status.

#include <malloc.h>

#include <iostream>
#include <map>
#include <vector>

#include "cli/console.h"
#include "cli/program.h"
#include "cli/verbs.h"

int main(int argc, char** argv) {
  using namespace pcsample;
  // Heaps grow in large steps, since a thread's own takes a system call for each.
  mallopt(M_TOP_PAD, 16 << 20);
  std::ios::sync_with_stdio(false);
  // `record` passes the program's status on, so its own failures get one that programs seldom use.
  bool recording = true;
  try {
    const std::map<std::string, int (*)(Words)> verbs = {
        {"annotate", annotate_verb}, {"diff", diff_verb},          {"doctor", doctor_verb},
        {"merge", merge_verb},       {"overhead", overhead_verb},  {"record", record_verb},
        {"report", report_verb},     {"symbolize", symbolize_verb}};
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto verb = words.empty() ? verbs.end() : verbs.find(words.front());
    if (verb == verbs.end()) return record_verb(words);
    recording = verb->second == record_verb;
    return verb->second(Words(words).subspan(1));
  } catch (const StartError& error) {
    say(error.what());
    return recording ? error.exit_status() : 1;
  } catch (const UsageError& error) {
    say(error.what());
    return recording ? 125 : 2;
  } catch (const std::bad_alloc&) {
    say("out of memory");
    return recording ? 125 : 1;
  } catch (const std::exception& error) {
    say(error.what());
    return recording ? 125 : 1;
  }
}
