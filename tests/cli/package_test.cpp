// The tarball and the Debian package, unpacked far from the build.

#include <gmock/gmock.h>

#include "tests/support/fake_run.h"
#include "tests/support/outside_tool.h"

namespace pcsample::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Package : public FakeRun {
 protected:
  void SetUp() override { require_program("dpkg-shlibdeps", "dpkg-dev"); }
};

TEST_F(Package, EachRunsTheMainJobWithOnlyGlibcAndHasItsLicences) {
  outcome = box.run({CPACK_COMMAND, "--config", built("CPackConfig.cmake"), "-B", "made"});
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  outcome =
      box.run({"sh", "-ec", R"(mkdir tarball; tar -xf made/*.tar.gz -C tarball --strip-components 1
      dpkg-deb -x made/*.deb deb; dpkg-deb -f made/*.deb Depends)"});
  EXPECT_THAT(outcome.out, testing::MatchesRegex("libc6 [^,]*")) << outcome.err;

  for (const std::string prefix : {"tarball", "deb/usr"}) {
    box.run({prefix + "/bin/pcsample", "-fo", "run.db", built("tests/bin/fake_app"),
             "launch alpha 1000", "sync"});
    EXPECT_NEAR(samples_of(box.profile("run.db"), "alpha"), per_ms(17), 1);
    std::filesystem::remove(box.path("run.db"));
    EXPECT_THAT(box.run({"find", prefix, "-not", "-empty"}).out,
                AllOf(HasSubstr("pcsample_trial"), HasSubstr("man1/pcsample.1"),
                      HasSubstr("docs/recording.md"), HasSubstr("licences/libdwarf-dev"),
                      HasSubstr("licences/preact"), HasSubstr("licences/common/LGPL-2.1"),
                      Not(HasSubstr("nvdisasm"))));
  }
}

}  // namespace
}  // namespace pcsample::test
