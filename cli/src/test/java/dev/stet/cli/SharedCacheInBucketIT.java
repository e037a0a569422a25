package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shared cache that is in a bucket, or that serves outputs which are. */
class SharedCacheInBucketIT extends InBucket {
  /** Makes a folder with a link, a file that can be run, and 10,000 bytes. */
  private static final String LOCAL =
      """
      src = "data"
      out = "output"
      cache = "s3://BUCKET/cache"
      params = { level = "1" }
      shell = '''
      mkdir {out}; cat mark {in} > {out}/text; chmod 750 {out}/text; ln -s text {out}/link
      yes {level} {name} | head -c 10000 > {out}/bulk
      '''
      """;

  private static final String LISTING =
      "cd output && find * -printf '%p %m %l\\n' | sort && cat */text */bulk";

  @Test
  void aColleagueIsServedFromTheBucketUnlessADependencyDiffers() throws Exception {
    twoProjects();
    ok("stet apply --json").counts("processed", 3);

    ok("cd theirs && stet apply --json").counts("restored", 3).counts("processed", 0);
    assertBothHaveTheSameOutputs();
    ok("cd theirs && stet verify");

    write("theirs/mark", "x");
    ok("cd theirs && stet apply --json").counts("restored", 0).counts("processed", 3);
    assertThat(read("theirs/output/f00.txt/link")).isEqualTo("xinput 00\n");
  }

  @Test
  void anObjectThatIsLostOrAlteredIsAMissAndIsStoredAgain() throws Exception {
    twoProjects();
    ok("stet apply");
    int harmed = 0;
    for (String name : bucket.names("cache")) {
      byte[] content = bucket.get("cache/" + name);
      if (content.length >= 10_000 && ++harmed == 1) {
        bucket.remove("cache/" + name);
      } else if (content.length >= 10_000 && harmed == 2) {
        content[content.length / 2] ^= 1;
        bucket.put("cache/" + name, content);
      }
    }

    ok("cd theirs && stet apply --json").counts("restored", 1).counts("processed", 2);
    assertBothHaveTheSameOutputs();
    ok("rm -r output && stet apply --json").counts("restored", 3);
    assertBothHaveTheSameOutputs();
  }

  @Test
  void theResultsLongestUnusedAreEvicted() throws Exception {
    twoProjects();
    for (int level = 1; level <= 3; level++) {
      ok("stet apply --cache-size 50K --param level=" + level);
      assertThat(bytesInTheCache()).isBetween(30_000, 50 * 1024);
      // A store may give its objects' times in whole seconds.
      long second = System.currentTimeMillis() / 1000;
      Outside.until("the next second", () -> System.currentTimeMillis() / 1000 > second);
    }
    ok("cd theirs && stet apply --json --param level=3").counts("restored", 3);
    ok("cd theirs && stet apply --json --param level=1").counts("restored", 0);
  }

  @Test
  void clearingEmptiesTheCacheAndNothingElse() throws Exception {
    twoProjects();
    bucket.put("cache/notes.txt", "not stet's");
    ok("stet apply");

    ok("stet cache --clear");

    assertThat(bucket.names("cache")).containsExactly("notes.txt");
    assertThat(bucket.tree("in")).isEqualTo(Map.of("a", "a", "b", "b"));
    ok("stet verify");
    ok("cd theirs && stet apply --json").counts("restored", 0).counts("processed", 3);
  }

  @Test
  void aProjectThatOnlyReadsLeavesTheBucketAsItWas() throws Exception {
    twoProjects();
    ok("stet apply");
    Map<String, String> before = bucket.tree("cache");
    write("theirs/data/f00.txt", "edited");

    ok("cd theirs && stet apply --json --cache-read-only --cache-size 1K")
        .counts("restored", 2)
        .counts("processed", 1);

    assertThat(bucket.tree("cache")).isEqualTo(before);
  }

  @Test
  void aCacheThatCannotBeReachedCostsOneWarning() throws Exception {
    twoProjects();
    // A port that is bound and not listened on refuses connections, and no other test can take it.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
      String endpoint = "AWS_ENDPOINT_URL=http://127.0.0.1:" + closed.getLocalPort();

      Ran ran = ok(endpoint + " AWS_MAX_ATTEMPTS=2 stet apply --json").counts("processed", 3);

      assertThat(ran.err()).containsOnlyOnce("warning").contains("s3://" + bucket.name + "/cache");
    }
    assertThat(read("output/f00.txt/text")).isEqualTo("minput 00\n");
    assertThat(bucket.names("cache")).isEmpty();
    ok("stet apply --json").counts("todo", 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3://BUCKET/cache", "shared"})
  void outputsInABucketAreServedFromASharedCache(String cache) throws Exception {
    job(MIRROR + "cache = '%s'\n".formatted(cache));
    ok("stet apply --json").counts("processed", 2);
    bucket.put("in/a", "edited");
    ok("stet apply --json").counts("processed", 1);

    bucket.put("in/a", "a");
    ok("stet apply --json").counts("restored", 1).counts("processed", 0);
    assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "A", "b", "B"));
    ok("stet verify");

    ok(bucket.named("stet apply --json --out s3://BUCKET/theirs --state theirs"))
        .counts("restored", 2);
    assertThat(bucket.tree("theirs")).isEqualTo(bucket.tree("out"));
  }

  @Test
  void outputsInABucketHaveNoPrivateCacheAndRollbackSaysSo() throws Exception {
    ok("stet apply");
    bucket.put("in/a", "edited");
    ok("stet apply");

    assertThat(sh("stet rollback --yes").exits(5).err()).contains("bucket");

    assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "EDITED", "b", "B"));
    bucket.put("in/a", "a");
    ok("stet apply --json").counts("restored", 0).counts("processed", 1);
  }

  /** Lays out a job with local files, and a copy of it in the folder "theirs". */
  private void twoProjects() throws Exception {
    job(LOCAL);
    fill(3, "input");
    write("mark", "m");
    ok("mkdir theirs && cp -r stet.toml data mark theirs");
  }

  private void assertBothHaveTheSameOutputs() throws Exception {
    assertThat(ok("cd theirs && " + LISTING).out())
        .contains("f00.txt/link 777 text", "f00.txt/text 750")
        .isEqualTo(ok(LISTING).out());
  }

  private int bytesInTheCache() {
    return bucket.names("cache").stream()
        .mapToInt(name -> bucket.get("cache/" + name).length)
        .sum();
  }
}
