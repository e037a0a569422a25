package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs fixtures/weather, whose scripts have fixed paths, against a web server on loopback. */
class WeatherExampleIT extends InExample {
  private static final String READINGS = "job/site/readings.csv";
  private static final String[] EVERYTHING = {
    "processed download", "processed split", "processed summarise", "processed report"
  };

  private final HttpServer server = HttpServer.create();
  private final AtomicInteger requests = new AtomicInteger();

  WeatherExampleIT() throws IOException {
    super("weather", "output");
  }

  @BeforeEach
  void startTheServerAndRunTheJobOnce() throws Exception {
    Outside.needServers();
    Outside.need("curl");
    Outside.need("python3");
    Outside.need("Rscript");
    server.bind(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/readings.csv", this::sendTheReadings);
    server.start();
    assertApplyDoes(EVERYTHING);
  }

  @AfterEach
  void stopTheServer() {
    server.stop(0);
  }

  /** curl must reach the server directly, even where the environment names a proxy. */
  @Override
  String variables() {
    return "export no_proxy=127.0.0.1; ";
  }

  @Override
  String flags() {
    return "--param url=" + url();
  }

  @Test
  void anIdleRunOnlyDownloadsAndTheScriptsMakeTheSameFilesByHand() throws Exception {
    assertThat(read("job/output/report.md"))
        .contains("| coast | 2024-02 | 8.0 |", "![hill](plots/hill.png)");
    assertApplyDoes("processed download");
    assertThat(requests).hasValue(2);

    copySources(root.resolve("job"), "by-hand");
    ok(
        "set -e; cd by-hand; curl -fsS --create-dirs -o output/readings.csv %s; python3 scripts/split.py; Rscript scripts/summarise.R; python3 scripts/report.py"
            .formatted(url()));
    assertSameFilesAs("by-hand");
  }

  @Test
  void anEditRedoesStepsUntilOneMakesTheSameBytes() throws Exception {
    replace(READINGS, "48.0,suspect", "84.0,suspect");
    assertApplyDoes("processed download", "processed split");

    replace(READINGS, "84.0,suspect", "9.0,good");
    assertApplyDoes(EVERYTHING);
    assertThat(read("job/output/report.md")).contains("| coast | 2024-02 | 8.5 |");
    assertSameAsAFullRebuild();

    replace("job/scripts/report.py", "# Mean temperatures", "# Monthly means");
    assertApplyDoes("processed download", "processed report");
    assertSameAsAFullRebuild();
    assertApplyDoes("processed download");
  }

  @Test
  void theFoldersGainAndLoseTheFilesOfAStation() throws Exception {
    write(READINGS, read(READINGS) + "island,2024-01-15,11.0,good\n");
    assertApplyDoes(EVERYTHING);
    assertThat(root.resolve("job/output/plots/island.png")).exists();
    assertSameAsAFullRebuild();

    // No script deletes a file, so by hand the old plot would stay in the report.
    ok("sed -i '/^hill,/d' " + READINGS);
    assertApplyDoes(EVERYTHING);
    assertThat(read("job/output/report.md")).doesNotContain("hill");
    assertSameAsAFullRebuild();
    assertApplyDoes("processed download");
  }

  @Test
  void aFailedDownloadKeepsEveryOutputAndItsRecoveryRedoesNothingElse() throws Exception {
    ok("cp -R job before; mv %s withdrawn.csv".formatted(READINGS));
    Ran failed = sh("stet apply -f job --json " + flags()).exits(1);
    failed.counts("failed", 1).counts("blocked", 3).counts("processed", 0);
    assertThat(failed.lines("item").getFirst().get("log")).asString().contains("error: 404");
    ok("mv withdrawn.csv " + READINGS);
    assertSameFilesAs("before");
    assertApplyDoes("processed download");
  }

  private String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/readings.csv";
  }

  private void sendTheReadings(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.incrementAndGet();
      Path readings = root.resolve(READINGS);
      if (!Files.exists(readings)) {
        exchange.sendResponseHeaders(404, -1);
        return;
      }
      exchange.sendResponseHeaders(200, Files.size(readings));
      Files.copy(readings, exchange.getResponseBody());
    }
  }
}
