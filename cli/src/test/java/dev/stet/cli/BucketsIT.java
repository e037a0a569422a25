package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BucketsIT extends InBucket {
  @Test
  void anObjectIsFetchedOnceAndAnIdleNightOnlyLists() throws Exception {
    ok("stet apply --json").counts("processed", 2);
    bucket.put("in/a", "x");
    bucket.proxy.requests.clear();
    ok("stet apply --json").counts("processed", 1);
    assertThat(bucket.proxy.requests).filteredOn(line -> line.contains("/in/")).hasSize(1);
    bucket.proxy.requests.clear();
    ok("stet apply --json").counts("todo", 0).counts("bytes_read", 0);
    assertThat(bucket.proxy.requests).hasSize(2).allMatch(line -> line.contains("list-type=2"));
    assertThat(root.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  void aReplacedOutputIsMadeAgainAndAViewersFileIsSetAside() throws Exception {
    ok("stet apply");
    bucket.put("out/a", "?");
    bucket.put("out/a.aux.xml", "old statistics");
    sh("stet verify --json").exits(1).counts("todo", 1).counts("bytes_read", 2);
    assertThat(ok(bucket.named("stet why s3://BUCKET/out/a")).out()).contains("was altered");
    assertThat(ok("stet apply").err()).contains("a.aux.xml", "set-aside");
    assertThat(bucket.tree("out"))
        .containsEntry("a", "A")
        .doesNotContainKey("a.aux.xml")
        .containsValue("old statistics");
  }

  @Test
  void stepsGroupsAndSidecarsWorkAcrossFoldersAndBucketsUnderATrace() throws Exception {
    bucket.put("in/a.note", "+");
    job(
        """
        [steps.noted]
        src = "s3://BUCKET/in"
        include = "?"
        companions = "{name}.note"
        out = "s3://BUCKET/in/noted"
        shell = "cat {in}* > {out}"
        [steps.all]
        from = "noted"
        group = "all"
        out = "all"
        shell = "cat {in} > {out}"
        [steps.sent]
        from = "all"
        out = "s3://BUCKET/sent"
        shell = "ln -s {in} {out}"
        after = 'cp "$STET_OUTPUTS" listed'
        """);
    ok("stet apply --json").counts("processed", 4);
    bucket.put("in/a.note", "-");
    ok("stet apply --json").counts("processed", 3);
    ok("stet apply --json").counts("todo", 0);
    assertThat(bucket.tree("sent")).isEqualTo(Map.of("all", "a-b"));
    assertThat(read("listed")).isEqualTo(bucket.named("s3://BUCKET/sent/all\n"));
  }

  @Test
  void theExampleMakesCogsAndNeedsNoLocalState() throws Exception {
    Outside.need("gdal_translate");
    job(
        Files.readString(CHECKOUT.resolve("fixtures/bucket/stet.toml"))
            .replace("s3://survey", "s3://BUCKET"));
    for (String tile : List.of("north-east.tif", "south-west.tif")) {
      bucket.put(
          "incoming/" + tile, Files.readAllBytes(CHECKOUT.resolve("fixtures/cogs/data/" + tile)));
    }
    ok("stet apply --json").counts("processed", 2);
    ok("mkdir container; cp stet.toml container; stet apply -f container --json").counts("todo", 0);
    ok("stet report --json").counts("runs", 2).counts("recorded", 2);
    Files.write(root.resolve("cog.tif"), bucket.get("web/north-east.tif"));
    assertThat(ok("gdalinfo cog.tif").out()).contains("LAYOUT=COG");
    assertThat(root.resolve(".stet")).doesNotExist();
    assertThat(bucket.names("state/pieces")).as("the journal and the history").hasSizeBetween(2, 4);
  }

  @Test
  void aWrongBucketOrMissingCredentialsAreNamed() throws Exception {
    assertThat(sh("stet apply --src s3://no-such-bucket/in").exits(5).err())
        .contains("s3://no-such-bucket/in", "no such bucket");
    assertThat(sh("unset AWS_ACCESS_KEY_ID; stet apply").exits(5).err()).contains("no credentials");
  }

  @Test
  void keysThatAreNoPathsReachNothingOutsideTheScratchFolder() throws Exception {
    // This server refuses such keys, and S3 does not.
    bucket.put("in/up/up/escaped", "c");
    bucket.put("in/Xabsolute", "d");
    bucket.put("in/twoXslashes", "e");
    bucket.proxy.rule =
        (request, server) ->
            server
                .ask(request)
                .replace("in/up/up/", "in/../../")
                .replace("in/X", "in//")
                .replace("twoXs", "two//");
    job(MIRROR + "include = ['*', '.*/**']\n");
    assertThat(sh("stet apply --json").exits(1).counts("processed", 2).out())
        .contains("cannot be a file's name");
    assertThat(bucket.names("out")).containsExactly("a", "b");
  }

  @Test
  void aRecordJobLoadsObjectsAndFetchesEachOnce() throws Exception {
    Outside.need("sqlite3");
    job("[records]\nfrom = 's3://BUCKET/rows/*.csv'\nto = 'w.db'\ntable = 't'\nkey = 'id'\n");
    bucket.put("rows/9.csv", "id,v\n1,old\n2,b\n");
    bucket.put("rows/10.csv", "id,v\n1,new\n");
    bucket.put("rows/deeper/11.csv", "id,v\n1,wrong\n");
    bucket.proxy.requests.clear();
    ok("stet apply");
    assertThat(bucket.proxy.requests).filteredOn(line -> line.contains("/rows/")).hasSize(2);
    bucket.proxy.requests.clear();
    ok("stet apply");
    assertThat(bucket.proxy.requests).singleElement().asString().contains("list-type=2");
    bucket.put("rows/10.csv", "id,v\n1,now\n");
    ok("stet apply");
    assertThat(ok("sqlite3 w.db 'select v from t order by id'").out()).isEqualTo("now\nb\n");
    ok("stet verify");
    assertThat(root.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  void aSnapshotJobTakesTheLastObjectOfAFolder() throws Exception {
    Outside.need("sqlite3");
    job(
        "[records]\nfrom = 's3://BUCKET/rows'\nto = 'w.db'\ntable = 't'\nkey = 'id'\nmode = 'snapshot'\n");
    bucket.put("rows/export_1.csv", "id,v\n1,a\n2,b\n3,c\n");
    bucket.put("rows-old/export_3.csv", "id,v\n9,wrong\n");
    ok("stet apply");
    bucket.put("rows/export_2.csv", "id,v\n1,A\n3,c\n");
    ok("stet apply --allow-deletes");
    assertThat(ok("sqlite3 w.db 'select v from t order by id'").out()).isEqualTo("A\nc\n");
    bucket.proxy.requests.clear();
    ok("stet apply");
    assertThat(bucket.proxy.requests).singleElement().asString().contains("list-type=2");
  }

  @Test
  void aChangedOutKeepsTheObjectsThatWereThere() throws Exception {
    ok("stet apply");
    bucket.put("theirs/a", "not stet's");
    bucket.remove("in/a");
    job(MIRROR.replace("BUCKET/out", "BUCKET/theirs"));
    ok("stet apply --json").counts("processed", 1).counts("deleted", 0);
    ok("stet apply --json").counts("todo", 0);
    assertThat(bucket.tree("theirs")).isEqualTo(Map.of("a", "not stet's", "b", "B"));
    assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "A", "b", "B"));
  }

  @Test
  void aStepMayNotPublishUnderAnothersPrefix() throws Exception {
    bucket.put("in/inner/a", "outer");
    job(
        """
        src = "s3://BUCKET/in"
        command = ["cp", "{in}", "{out}"]
        [steps.outer]
        out = "s3://BUCKET/out"
        [steps.inner]
        out = "s3://BUCKET/out/inner"
        """);
    assertThat(sh("stet apply").exits(2).err()).contains("inner/a");
    assertThat(bucket.tree("out")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"cat {in}.note || true", "for each in {in}.*; do cat $each || true; done"})
  void anObjectThatTheCommandLooksForBesideItsInputIsFetchedAndCounts(String line)
      throws Exception {
    bucket.put("in/a.note", "one");
    job(
        "src = 's3://BUCKET/in'\ninclude = '?'\nout = 's3://BUCKET/out'\nstdout = true\nshell = '"
            + line
            + "'");
    ok("stet apply");
    ok("stet apply --json").counts("todo", 0).counts("tried", 0);
    assertThat(bucket.tree("out")).containsEntry("a", "one").containsEntry("b", "");
    bucket.put("in/a.note", "two");
    bucket.put("in/b.note", "new");
    ok("stet apply");
    assertThat(bucket.tree("out")).containsEntry("a", "two").containsEntry("b", "new");
  }

  @Test
  void aTrialComparesWithObjectsAndOutIsTheSameEachTime() throws Exception {
    job(
        MIRROR.replace(
            "command = [\"./work.sh\", \"{in}\", \"{out}\"]",
            "shell = ': *; { echo {out}; date +%FT%T.%N; } > {out}'"));
    ok("stet apply; touch NOTES.md");
    Map<String, String> before = bucket.tree("out");
    ok("stet apply --json").counts("tried", 1).counts("processed", 0);
    assertThat(bucket.tree("out")).isEqualTo(before);
  }
}
