// Which text a profile gets for a compiled file, from its own place or from the user's folders.
#include "symbolizer/sources.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "store/packing.h"
#include "symbolizer/redaction.h"
#include "symbolizer/stored_cubins.h"
#include "tests/symbolizer/cubins.h"
#include "tests/symbolizer/nvrtc.h"

namespace pcsample {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

auto is(SourceState state, const std::string& text = "") {
  return testing::FieldsAre(testing::_, state, text);
}

class Source : public testing::Test {
 protected:
  // Writes the file, dated `age_s` ago, and returns what a compiler would record.
  CompiledFile compile(const std::string& text, int age_s = 100) {
    write_file(path_, text);
    fs::last_write_time(path_, fs::last_write_time(path_) - std::chrono::seconds(age_s));
    struct stat status {};
    stat(path_.c_str(), &status);
    return {path_, text.size(), static_cast<uint64_t>(status.st_mtime)};
  }

  SourceFile add(const CompiledFile& file) {
    const Index index = add_source(file, SourceText::kRead, files_);
    return files_.at(index);
  }

  TempDir folder_;
  fs::path path_ = folder_.path() / "caf\xC3\xA9 kernel.cu";
  std::vector<SourceFile> files_;
};

TEST_F(Source, IsStoredByteForByte) {
  const std::string text = "\xEF\xBB\xBF\tcaf\xE9\r\n\x1b[2J" + std::string(1 << 20, 'x');
  EXPECT_EQ(add(compile(text)).text, text);
}

TEST_F(Source, EditedTextIsNotStored) {
  const CompiledFile compiled = compile("a + b");
  for (const auto& [text, age_s] : {std::pair{"a - b", 0}, std::pair{"a + b + c", 100}}) {
    compile(text, age_s);
    EXPECT_EQ(add(compiled).state, SourceState::kChanged);
    EXPECT_EQ(add(compiled).text, "");
  }
  EXPECT_EQ(files_.size(), 1);
}

TEST_F(Source, AnOlderBuildDoesNotShareTheNewText) {
  const CompiledFile older = compile("a + b");
  EXPECT_EQ(add(compile("a - b", 0)).text, "a - b");
  EXPECT_EQ(add(older).state, SourceState::kChanged);
}

TEST_F(Source, ACopyOutlivesEditsAndDeletion) {
  const CompiledFile compiled = compile("a + b");
  add(compiled);
  compile("a - b", 0);
  EXPECT_EQ(add(compiled).text, "a + b");
  fs::remove(path_);
  EXPECT_EQ(add(compiled).text, "a + b");
}

TEST_F(Source, WithNoRecordedSizeOrTimeItIsUnverified) {
  compile("a + b");
  EXPECT_THAT(add({path_}), is(SourceState::kUnverified, "a + b"));
}

TEST_F(Source, OnlyRegularFilesWithinTheLimitAreRead) {
  EXPECT_EQ(add({path_}).state, SourceState::kMissing);
  EXPECT_EQ(add({folder_.path()}).state, SourceState::kMissing);
  ASSERT_EQ(mkfifo((folder_.path() / "pipe").c_str(), 0600), 0);
  EXPECT_EQ(add({folder_.path() / "pipe"}).state, SourceState::kMissing);
  EXPECT_EQ(add(compile(std::string(kMaxSourceBytes + 1, ' '))).state, SourceState::kTooLarge);
}

class Folders : public testing::Test {
 protected:
  fs::path put(const std::string& name, const std::string& text) const {
    fs::path path = top_ / name;
    fs::create_directories(path.parent_path());
    write_file(path, text);
    return path;
  }

  SourceFolder folder(const std::string& name, const std::string& replaces = "") const {
    return {top_ / name, replaces};
  }

  static SourceFile find(const CompiledFile& file, const std::vector<SourceFolder>& folders) {
    return find_source(file, folders);
  }

  // Adds a kernel that is compiled from `text` in build/, and is then deleted.
  void add_kernel(const std::string& text) {
    const fs::path path = put("build/k.cu", text);
    compiled_at_ = fs::last_write_time(path) - std::chrono::hours(1);
    fs::last_write_time(path, compiled_at_);
    const std::string image = compile_with_nvrtc(path, text);
    fs::remove(path);
    symbolize(std::vector<CubinRequest>{{image}}, SourceText::kRead, profile_.code);
    profile_.cubins.push_back(pack_cubin(profile_.code.functions.back().cubin_hash, image));
  }

  SourceFile filled() const {
    Profile profile = profile_;
    fill_sources(profile, std::vector{folder("copy")});
    return profile.code.files.at(0);
  }

  const std::string kernel_ = "__global__ void k(float* x) { *x += 2; }";
  TempDir temporary_;
  fs::path top_ = fs::canonical(temporary_.path());
  Profile profile_;
  fs::file_time_type compiled_at_;
};

TEST_F(Folders, TheLongestTailWinsInWhicheverFolder) {
  put("one/k.cu", "short");
  put("two/src/k.cu", "long");
  put("two/lib/k.cu", "other");
  EXPECT_EQ(find({"/ci/app/src/k.cu"}, {folder("one"), folder("two")}).text, "long");
  EXPECT_EQ(find({"/ci/app/src/k.cu"}, {folder("one")}).text, "short");
  EXPECT_EQ(find({"src/k.cu"}, {folder("two")}).text, "long");
  EXPECT_THAT(find({"/ci/app/mask.cu"}, {folder("one")}), is(SourceState::kMissing));
}

TEST_F(Folders, AFileOfTheCompiledSizeIsPreferred) {
  put("new/k.cu", "a + b + c");
  put("old/k.cu", "a + b");
  EXPECT_EQ(find({"/ci/k.cu", 5, 1}, {folder("new"), folder("old")}).text, "a + b");
  EXPECT_THAT(find({"/ci/k.cu", 5, 1}, {folder("new")}), is(SourceState::kChanged));
}

TEST_F(Folders, AMapReplacesWholeFolders) {
  put("here/k.cu", "top");
  put("here/src/k.cu", "nested");
  for (const char* old : {"/ci/app", "/ci/app/"}) {
    EXPECT_EQ(find({"/ci/app/src/k.cu"}, {folder("here", old)}).text, "nested");
  }
  EXPECT_EQ(find({"/ci/app/src/k.cu"}, {folder("here", "/ci/app/src")}).text, "top");
  EXPECT_EQ(find({"/src/k.cu"}, {folder("here", "/")}).text, "nested");
  for (const char* path : {"/ci/appsrc/k.cu", "/ci/app/lib/k.cu", "/other/k.cu"}) {
    EXPECT_THAT(find({path}, {folder("here", "/ci/app")}), is(SourceState::kMissing)) << path;
  }
}

TEST_F(Folders, NothingOutsideThemIsRead) {
  const std::string secret = put("root-private/secret", "secret");
  put("root/real.cu", "inside");
  fs::create_symlink(secret, top_ / "root/link.cu");
  fs::create_directory_symlink(top_ / "root-private", top_ / "root/door");
  fs::create_symlink("real.cu", top_ / "root/alias.cu");
  const std::vector folders = {folder("root"), folder("root", "/ci"), folder("root", "..")};
  for (const std::string& path : std::vector<std::string>{
           secret, "/" + secret, "/ci/" + secret, "../root-private/secret",
           "../../root-private/secret", "/ci/../root-private/secret", "/ci/link.cu",
           "/ci/door/secret", std::string("..\0/root-private/secret", 23), "", "/", ".."}) {
    EXPECT_THAT(find({path}, folders), is(SourceState::kMissing)) << path;
  }
  EXPECT_EQ(find({"/ci/alias.cu"}, folders).text, "inside");
}

TEST_F(Folders, FilledTextIsCheckedAgainstTheStoredCubin) {
  add_kernel(kernel_);
  EXPECT_THAT(filled(), is(SourceState::kMissing));
  const fs::path copy = put("copy/k.cu", kernel_);
  EXPECT_THAT(filled(), is(SourceState::kUnverified, kernel_));
  fs::last_write_time(copy, compiled_at_);
  EXPECT_THAT(filled(), is(SourceState::kStored, kernel_));
  profile_.cubins[0].packed = "damaged";
  EXPECT_THAT(filled(), is(SourceState::kUnverified, kernel_));
}

TEST_F(Folders, FilledTextHasToFitEveryCubinThatSharesIt) {
  add_kernel(kernel_ + "\n");
  put("copy/k.cu", kernel_);
  EXPECT_THAT(filled(), is(SourceState::kChanged));
  put("copy/k.cu", kernel_ + "\n");
  add_kernel(kernel_);
  EXPECT_THAT(filled(), is(SourceState::kChanged));
}

TEST_F(Folders, FillingLeavesStoredTextAndTheCompiledPlaceAlone) {
  add_kernel(kernel_);
  fs::last_write_time(put("build/k.cu", kernel_), compiled_at_);
  EXPECT_THAT(filled(), is(SourceState::kMissing));
  put("copy/k.cu", kernel_);
  profile_.code.files[0].state = SourceState::kStored;
  profile_.code.files[0].text = "as recorded";
  EXPECT_THAT(filled(), is(SourceState::kStored, "as recorded"));
}

TEST(WithoutSourceText, ACubinKeepsItsLinesAndLosesItsQuotations) {
  const std::string text = R"(__device__ __forceinline__ void inlined(int* x) { *x = 1; }
    __global__ void k(int* x) {
      int secret_variable = *x;
      assert(secret_variable > 1);
      asm volatile("bar.sync 0; // secret comment");
      printf("secret format");
      inlined(x);
    })";
  for (const char* architecture : {"-arch=sm_75", "-arch=sm_90", "-arch=sm_120"}) {
    for (const char* lines : {"-G", "-lineinfo"}) {
      const std::string image = compile_with_nvrtc("k.cu", text, {architecture, lines});
      const std::string blanked = without_source_text(image);
      ASSERT_THAT(image, HasSubstr("secret"));
      EXPECT_THAT(blanked, Not(HasSubstr("secret")));
      if (lines == std::string("-G")) continue;
      const Code before = symbolize_image(image);
      const Code after = symbolize_image(blanked);
      EXPECT_EQ(stacks_of(after, after.functions[0]), stacks_of(before, before.functions[0]));
      EXPECT_EQ(after.frames.back().function, before.frames.back().function);
    }
  }
  EXPECT_EQ(without_source_text("secret, and not a cubin"), "");
}

}  // namespace
}  // namespace pcsample
