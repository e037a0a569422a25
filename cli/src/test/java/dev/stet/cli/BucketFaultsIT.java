package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Each fault ends in a retry or a clear error, with no stale output and nothing pruned. */
class BucketFaultsIT extends InBucket {
  @Test
  void throttlingIsWaitedOut() throws Exception {
    failOnce((_, _) -> FaultyProxy.error(503, "SlowDown"));
    ok("stet apply --json").counts("processed", 2);
    assertThat(bucket.tree("out")).isEqualTo(FRESH);
  }

  @Test
  void aBurstOfThrottlingUsesUpNoOtherRequestsTries() throws Exception {
    for (int n = 0; n < 60; n++) {
      bucket.put("in/" + n, "x");
    }
    Map<String, Integer> tries = new ConcurrentHashMap<>();
    failAlways(
        "/in/",
        (request, server) ->
            tries.merge(request.lines().findFirst().orElseThrow(), 1, Integer::sum) <= 3
                ? FaultyProxy.error(503, "SlowDown")
                : server.ask(request));
    ok("stet apply -j 62 --json").counts("processed", 62);
  }

  @Test
  void anUploadThatIsRefusedBeforeItsBodyKeepsItsCode() throws Exception {
    bucket.proxy.atHead =
        head -> head.contains("/out/a ") ? FaultyProxy.error(400, "EntityTooLarge") : null;
    assertThat(sh("stet apply").exits(1).err())
        .contains("out/a: the store answers EntityTooLarge: planted");
  }

  @Test
  void anEmptyUploadAsksForNoLeaveToSendItsBody() throws Exception {
    write("work.sh", "#!/bin/sh\n: > \"$2\"\n");
    bucket.proxy.atHead =
        head -> head.contains("100-continue") ? FaultyProxy.error(400, "NothingToSend") : null;
    ok("stet apply");
    assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "", "b", ""));
  }

  @Test
  void aByteThatIsAlteredOnItsWayIsSentAgain() throws Exception {
    bucket.put("in/long", "a".repeat(33 << 20));
    try (FaultyProxy tls = TestBucket.overTls(root)) {
      Set<String> altered = ConcurrentHashMap.newKeySet();
      tls.rule =
          (request, server) ->
              server.ask(
                  request.startsWith("PUT")
                          && altered.add(request.lines().findFirst().orElseThrow())
                      ? request.substring(0, request.length() - 1) + "?"
                      : request);
      ok("AWS_CA_BUNDLE=ca.pem AWS_ENDPOINT_URL=" + tls.url() + " stet apply");
      assertThat(altered).anyMatch(line -> line.contains("partNumber"));
    }
    Map<String, String> outputs = bucket.tree("out");
    assertThat(outputs.remove("long").indexOf('?')).isNegative();
    assertThat(outputs).isEqualTo(FRESH);
  }

  @Test
  void anAnswerWithOtherBytesThanAreListedFailsItsItem() throws Exception {
    failAlways(
        "/in/a ",
        (request, server) ->
            server.ask(request).replace("Content-Length: 1", "Content-Length: 2") + "!");
    assertThat(sh("stet apply").exits(1).err())
        .contains("in/a: the store does not send the 1 bytes");
    assertThat(bucket.names("out")).containsExactly("b");
  }

  @Test
  void aFullScratchDiskIsNamed() throws Exception {
    Outside.need("a private mount namespace", "unshare -Urm mount -t tmpfs tmpfs " + root);
    bucket.put("in/a", "a".repeat(3 << 20));
    assertThat(
            sh("unshare -Urm sh -c 'mount -t tmpfs -o size=1m tmpfs tmp && stet apply -j 1'")
                .exits(5)
                .err())
        .contains("No space left on device", root.toRealPath() + "/tmp", "scratch")
        .doesNotContain("network");
    assertThat(bucket.proxy.requests).filteredOn(line -> line.contains("/in/a ")).hasSize(1);
  }

  @Test
  void anAnswerThatBreaksOffIsAskedForAgain() throws Exception {
    job(MIRROR + STATE);
    bucket.put("in/long", "long ".repeat(1000));
    failOnce(
        (request, server) -> {
          String answer = server.ask(request);
          return request.startsWith("GET")
              ? answer.substring(
                  0, answer.length() - 1 - (answer.length() - answer.indexOf("\r\n\r\n") - 4) / 2)
              : "";
        });
    ok("stet apply --json").counts("processed", 3);
    assertThat(bucket.tree("out"))
        .containsAllEntriesOf(FRESH)
        .containsEntry("long", "LONG ".repeat(1000));
  }

  @Test
  void aListingThatEndsEarlyPrunesNothing() throws Exception {
    ok("stet apply");
    String apply = "AWS_MAX_ATTEMPTS=2 stet apply --allow-deletes";
    bucket.remove("in/b");
    failAlways(
        "prefix=in",
        (request, server) ->
            request.contains("continuation-token")
                ? ""
                : firstPage(
                    server.ask(request), "<NextContinuationToken>next</NextContinuationToken>"));
    assertThat(sh(apply).exits(5).err()).contains("cannot list", "no complete answer");
    failAlways("prefix=in", (request, server) -> firstPage(server.ask(request), ""));
    assertThat(sh(apply).exits(5).err()).contains("ends early");
    assertThat(bucket.tree("out")).isEqualTo(FRESH);
  }

  private static String firstPage(String wholeListing, String token) {
    return wholeListing
        .replaceFirst("(?i)content-length:.*\r\n", "")
        .replace("false</IsTruncated>", "true</IsTruncated>" + token);
  }

  @Test
  void anObjectThatIsReplacedAfterTheListingIsTakenAsItIsNow() throws Exception {
    failOnce(
        (request, server) -> {
          if (request.matches("(?s)GET \\S*/in/a .*")) {
            bucket.put("in/a", "newer");
          }
          return server.ask(request);
        });
    ok("stet apply --json").counts("processed", 2);
    assertThat(bucket.tree("out")).containsEntry("a", "NEWER");
    ok("stet apply --json").counts("todo", 0).counts("bytes_read", 0);
  }

  @Test
  void expiredCredentialsAndAnArchivedObjectFailTheirItemsAndSayWhy() throws Exception {
    bucket.proxy.rule =
        (request, server) ->
            request.startsWith("PUT")
                ? FaultyProxy.error(400, "ExpiredToken")
                : request.contains("/in/b ")
                    ? FaultyProxy.error(403, "InvalidObjectState")
                    : server.ask(request);
    assertThat(sh("stet apply").exits(1).err())
        .contains("out/a: the credentials have expired", "in/b: the object is archived");
    bucket.proxy.rule = FaultyProxy.FAITHFUL;
    ok("stet apply --json").counts("processed", 2);
    assertThat(bucket.tree("out")).isEqualTo(FRESH);
  }

  @Test
  void aKillDuringAnUploadLeavesTheOldObjectAndTheNextRunCleansUp() throws Exception {
    ok("stet apply");
    bucket.put("in/a", "a".repeat(33 << 20));
    failAlways(
        "partNumber=3",
        (_, _) -> {
          ProcessHandle.of(Long.parseLong(read("pid").strip())).orElseThrow().destroyForcibly();
          return "";
        });
    sh("echo $$ > pid; exec stet apply").exits(137);
    assertThat(bucket.tree("out")).containsAllEntriesOf(FRESH);
    assertThat(bucket.openUploads("out/a")).isOne();
    failAlways(
        "DELETE",
        (request, server) ->
            request.contains("uploadId")
                ? FaultyProxy.error(403, "AccessDenied")
                : server.ask(request));
    assertThat(ok("stet apply --json").counts("processed", 1).err())
        .contains("cannot clear away the uploads");
    assertThat(bucket.openUploads("out/a")).isOne();
    bucket.proxy.rule = FaultyProxy.FAITHFUL;
    bucket.put("in/b", "B");
    ok("stet apply");
    assertThat(bucket.openUploads("out/a")).isZero();
    assertThat(bucket.names("out")).containsExactly("a", "b");
    assertThat(
            Arrays.equals(
                bucket.get("out/a"), "A".repeat(33 << 20).getBytes(StandardCharsets.UTF_8)))
        .isTrue();
    assertThat(root.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  void aHolderThatWasPausedPastItsLeasePublishesNothing() throws Exception {
    job(MIRROR + STATE);
    bucket.put("in/a", "WAIT");
    Process paused = startWaiting("apply -j 1");
    ok("kill -STOP " + paused.pid());
    bucket.put("in/a", "a");
    assertThat(sh("stet apply").exits(4).err()).contains("process " + paused.pid());
    bucket.expireTheLock();
    ok("stet apply --json").counts("processed", 2);
    ok("touch go; kill -CONT " + paused.pid());
    assertThat(paused.waitFor()).isEqualTo(4);
    assertThat(read("run.err")).contains("lost the lock");
    assertThat(bucket.tree("out")).isEqualTo(FRESH);
    ok("stet apply --json").counts("todo", 0);
  }
}
