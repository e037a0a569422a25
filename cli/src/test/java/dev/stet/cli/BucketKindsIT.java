package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.ObjectLockRetentionMode;

/** Other kinds of bucket, and other stores. Where MinIO has no such kind, the proxy imitates it. */
class BucketKindsIT extends InBucket {
  @Test
  void aVersionedBucketKeepsOneIndexOfEachRun() throws Exception {
    TestBucket.client.putBucketVersioning(
        request -> request.bucket(bucket.name).versioningConfiguration(on -> on.status("Enabled")));
    job(MIRROR + STATE);
    ok("stet apply");
    ok("stet apply --json").counts("todo", 0);
    assertThat(
            TestBucket.client
                .listObjectVersions(request -> request.bucket(bucket.name).prefix("state/index"))
                .versions())
        .hasSize(2);
  }

  @Test
  void aStoreThatNamesVersionsButKeepsNoneIsAskedToDeleteNone() throws Exception {
    job(MIRROR + STATE);
    failAlways(
        "PUT",
        (request, server) ->
            server
                .ask(request)
                .replaceFirst("\r\n", "\r\nx-amz-version-id: " + request.hashCode() + "\r\n"));
    ok("stet apply");
    assertThat(bucket.proxy.requests).noneMatch(line -> line.contains("versionId"));
  }

  @Test
  void aBucketWithObjectLockTakesOutputsAndState() throws Exception {
    bucket.close();
    bucket = new TestBucket(true);
    bucket.put("in/a", "a");
    TestBucket.client.putObjectLockConfiguration(
        request ->
            request
                .bucket(bucket.name)
                .objectLockConfiguration(
                    lock ->
                        lock.objectLockEnabled("Enabled")
                            .rule(
                                rule ->
                                    rule.defaultRetention(
                                        kept ->
                                            kept.mode(ObjectLockRetentionMode.GOVERNANCE)
                                                .days(1)))));
    // S3 demands this of such a bucket, and this server does not.
    failAlways(
        "PUT",
        (request, server) ->
            request.contains("Content-MD5")
                ? server.ask(request)
                : FaultyProxy.error(400, "InvalidRequest"));
    job(MIRROR + STATE);
    ok("stet apply");
    ok("stet apply --json").counts("todo", 0);
    assertThat(bucket.tree("out")).isEqualTo(Map.of("a", "A"));
    assertThat(bucket.proxy.requests).filteredOn(line -> line.contains("versionId")).hasSize(2);
  }

  @Test
  void aDirectoryBucketIsListedByFolders() throws Exception {
    failAlways(
        "list-type",
        (request, server) ->
            request.matches("(?s)GET \\S*prefix=[^& ]*%2F[& ].*")
                ? server.ask(request)
                : FaultyProxy.error(400, "InvalidRequest"));
    bucket.put("rows/export_1.csv", "id\n1\n");
    bucket.put("rows/other.csv", "id\n2\n");
    job(
        "[records]\nfrom = 's3://BUCKET/rows/export_*.csv'\nto = 'w.db'\ntable = 't'\nkey = 'id'\n");
    ok("stet apply --json").counts("inserted", 1);
  }

  @Test
  void aDirectoryBucketGetsTheChecksumThatItTakes() throws Exception {
    List<String> uploads = new CopyOnWriteArrayList<>();
    bucket.proxy.rule =
        (request, _) ->
            request.startsWith("PUT") && uploads.add(request)
                ? FaultyProxy.answer("", "ETag: \"1\"")
                : FaultyProxy.answer(
                    "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>");
    write("data/a", "a");
    ok(
        "AWS_S3_DISABLE_EXPRESS_SESSION_AUTH=true stet apply --src data --out s3://fast--use1-az4--x-s3/out");
    assertThat(uploads)
        .singleElement()
        .asString()
        .contains("x-amz-checksum-crc32")
        .doesNotContain("Content-MD5");
  }

  @Test
  void aStoreThatRefusesATagInQuotesHoldsTheLock() throws Exception {
    job(MIRROR + STATE);
    bucket.proxy.rule =
        (request, server) ->
            FaultyProxy.head(request).contains("If-Match: \"")
                ? FaultyProxy.error(412, "PreconditionFailed")
                : server.ask(request);
    ok("stet apply --json").counts("processed", 2);
    bucket.put("in/a", "WAIT");
    Process first = startWaiting("apply");
    sh("stet apply").exits(4);
    write("go", "");
    assertThat(first.waitFor()).isZero();
    ok("stet apply --json").counts("todo", 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ignores If-Match", "ignores If-None-Match", "refuses If-Match", "lacks If-"})
  void aStoreWithoutConditionalWritesCannotHoldTheState(String fault) throws Exception {
    job(MIRROR + STATE);
    String header = fault.split(" ", -1)[1];
    bucket.proxy.rule =
        (request, server) -> {
          if (!request.startsWith("PUT") || !FaultyProxy.head(request).contains(header)) {
            return server.ask(request);
          }
          if (fault.startsWith("ignores")) {
            String key = request.split(" ", -1)[1].substring(bucket.name.length() + 2);
            bucket.put(key, request.substring(FaultyProxy.head(request).length() + 4));
            return FaultyProxy.answer("", "ETag: \"1\"");
          }
          return fault.startsWith("refuses")
              ? FaultyProxy.error(412, "PreconditionFailed")
              : FaultyProxy.error(501, "NotImplemented");
        };
    assertThat(sh("stet apply").exits(5).err()).contains("refuses or ignores conditional writes");
    assertThat(bucket.names("state")).isEmpty();
    assertThat(bucket.names("out")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"W/", ""})
  void anObjectThatTheStoreWouldUnpackArrivesAsItIsStored(String weak) throws Exception {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write("plain".getBytes(StandardCharsets.UTF_8));
    }
    String tag =
        TestBucket.client
            .putObject(
                request -> request.bucket(bucket.name).key("in/a").contentEncoding("gzip"),
                RequestBody.fromBytes(packed.toByteArray()))
            .eTag();
    failAlways(
        "/in/a ",
        (request, server) ->
            request.contains("Accept-Encoding: gzip") && !request.contains("accept-encoding;")
                ? server.ask(request)
                : FaultyProxy.answer("plain", "ETag: " + weak + tag));
    job("src = 's3://BUCKET/in'\nout = 'output'\ncommand = ['cp', '{in}', '{out}']\n");
    ok("stet apply");
    assertThat(Files.readAllBytes(root.resolve("output/a"))).isEqualTo(packed.toByteArray());
    ok("stet verify");
  }

  @Test
  void anObjectOfOverFiveGigabytesIsSetAsideInParts() throws Exception {
    ok("stet apply");
    bucket.put("in/a", "new");
    bucket.put("out/a.ovr", "old overviews");
    List<String> ranges = new CopyOnWriteArrayList<>();
    bucket.proxy.rule =
        (request, server) -> {
          if (request.matches("(?s)HEAD \\S*/out/a.ovr .*")) {
            return server.ask(request).replace("Content-Length: 13", "Content-Length: 6000000000");
          }
          if (request.contains("x-amz-copy-source-range")) {
            ranges.add(request.replaceFirst("(?s).*bytes=(\\S*).*", "$1"));
            return FaultyProxy.answer("<CopyPartResult><ETag>1</ETag></CopyPartResult>");
          }
          return request.matches("(?s)POST \\S*uploadId.*")
              ? FaultyProxy.answer(
                  "<CompleteMultipartUploadResult><ETag>1</ETag></CompleteMultipartUploadResult>")
              : server.ask(request);
        };
    assertThat(ok("stet apply").err()).contains("set-aside");
    assertThat(ranges).hasSize(6).startsWith("0-1073741823").endsWith("5368709120-5999999999");
  }

  @Test
  void aStepGoesOnFromAnothersMarker() throws Exception {
    job(
        """
        [steps.first]
        src = "s3://BUCKET/in"
        out = "s3://BUCKET/first"
        out-name = "{name}/_SUCCESS"
        command = ["cp", "{in}", "{out}"]
        [steps.second]
        from = "first"
        out = "second"
        command = ["cp", "{in}", "{out}"]
        """);
    ok("stet apply");
    assertThat(read("second/a/_SUCCESS")).isEqualTo("a");
  }

  @Test
  void markersAreNoInputsAndAnOutputMayBeOne() throws Exception {
    bucket.put("in/_SUCCESS", "");
    bucket.put("in/day/_SUCCESS", "{\"committer\": \"magic\"}");
    bucket.put("in/day_$folder$", "");
    write(
        "work.sh", "#!/bin/sh\nmkdir \"$2\"; cd \"$2\"; touch _SUCCESS list.m3u8 0.ts page.html\n");
    ok("stet apply --json").counts("inputs", 2);
    ok("stet apply --json").counts("todo", 0);
    assertThat(List.of("list.m3u8", "0.ts", "page.html"))
        .map(
            name ->
                TestBucket.client
                    .headObject(request -> request.bucket(bucket.name).key("out/a/" + name))
                    .contentType())
        .containsExactly("application/vnd.apple.mpegurl", "video/mp2t", "text/html");

    bucket.put("in/day/part-0.csv", "id\n1\n");
    job("[records]\nfrom = 's3://BUCKET/in/day'\nto = 'w.db'\ntable = 't'\nkey = 'id'\n");
    ok("stet apply --json").counts("inserted", 1);
  }
}
