package dev.stet.cli;

import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A project whose inputs and outputs are in a bucket. */
abstract class InBucket extends InProject {
  static final String MIRROR =
      """
      src = "s3://BUCKET/in"
      out = "s3://BUCKET/out"
      on-delete = "delete"
      command = ["./work.sh", "{in}", "{out}"]
      """;
  static final String STATE = "state = 's3://BUCKET/state'\n";
  static final Map<String, String> FRESH = Map.of("a", "A", "b", "B");
  TestBucket bucket;

  @BeforeEach
  void makeTheBucket() throws Exception {
    bucket = new TestBucket();
    job(MIRROR);
    bucket.put("in/a", "a");
    bucket.put("in/b", "b");
  }

  @AfterEach
  void closeTheProxy() throws IOException {
    if (bucket != null) {
      bucket.close();
    }
  }

  void job(String text) throws IOException {
    write("stet.toml", bucket.named(text));
  }

  @Override
  String variables() {
    return bucket.variables();
  }

  /** Gives each distinct request the faulty answer the first time. */
  void failOnce(FaultyProxy.Rule fault) {
    Set<String> seen = ConcurrentHashMap.newKeySet();
    bucket.proxy.rule =
        (request, server) ->
            seen.add(request.lines().findFirst().orElseThrow())
                ? fault.answer(request, server)
                : server.ask(request);
  }

  void failAlways(String part, FaultyProxy.Rule fault) {
    bucket.proxy.rule =
        (request, server) ->
            request.lines().findFirst().orElseThrow().contains(part)
                ? fault.answer(request, server)
                : server.ask(request);
  }
}
