package dev.stet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Follows the manual as a reader would: saves its files, types its commands, and compares. */
class WalkthroughIT extends InProject {
  private static final Pattern BLOCK =
      Pattern.compile("(?s)(?: as `(?<file>[^`]+)`:\n\n```\\w+|```console)\n(?<text>.*?)```");

  static List<String> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(CHECKOUT.resolve("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CHANGELOG.md", "fixtures/README.md", "benchmarks/README.md"),
              docs.map(file -> CHECKOUT.relativize(file).toString()))
          .filter(page -> page.endsWith(".md"))
          .toList();
    }
  }

  /** The guide to buckets needs a server, so the tests of buckets run its job and its policy. */
  static List<String> pagesWithSessions() throws IOException {
    return pages().stream()
        .filter(page -> text(page).contains("```console") || page.startsWith("docs/guides/"))
        .filter(page -> !page.equals("docs/guides/bucket.md"))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("pagesWithSessions")
  void thePageShowsWhatItsCommandsPrint(String page) throws Exception {
    ok(
        "rm -r data stet.toml; echo 'exec stet \"$@\"' > stet; chmod +x stet; tar -c -C '%s' --exclude output --exclude .stet fixtures/demo fixtures/night fixtures/ranking fixtures/tiles | tar -x"
            .formatted(CHECKOUT));
    for (String program : List.of("make", "sqlite3", "python3", "unzip", "mogrify")) {
      if (text(page).contains(program + " ") || text(page).contains('"' + program + '"')) {
        Outside.need(program);
      }
    }
    StringBuilder script = new StringBuilder("exec 2>&1\n");
    StringBuilder shown = new StringBuilder();
    Matcher blocks = BLOCK.matcher(text(page));
    while (blocks.find()) {
      if (blocks.group("file") != null) {
        script.append(
            "cat > %s <<'END'\n%sEND\n".formatted(blocks.group("file"), blocks.group("text")));
        continue;
      }
      for (String line : blocks.group("text").lines().toList()) {
        if (line.startsWith("$ ")) {
          script.append("echo '$'\n").append(line.substring(2)).append(" || exit\n");
          shown.append("\\$\n");
        } else {
          shown.append(
              line.equals("...") ? "(?:(?!\\$\n).*\n)*" : Pattern.quote(withoutTimes(line)) + "\n");
        }
      }
    }
    assertThat(script).contains("stet apply");
    assertThat(withoutTimes(ok(script.toString()).out())).matches(shown.toString());
  }

  @ParameterizedTest
  @CsvSource({"README.md, night", "docs/guides/bucket.md, bucket"})
  void thePageQuotesTheExampleThatIsTested(String page, String example) {
    assertThat(text("fixtures/" + example + "/stet.toml"))
        .contains(text(page).split("```(toml\n)?")[1]);
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsToAFileAndItsHeading(String page) {
    Matcher links = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)").matcher(text(page));
    while (links.find()) {
      Path target =
          links.group(1).isEmpty() ? Path.of(page) : Path.of(page).resolveSibling(links.group(1));
      assertThat(CHECKOUT.resolve(target)).exists();
      if (links.group(2) != null) {
        assertThat(anchors(target.toString())).as(links.group()).contains(links.group(2));
      }
    }
  }

  private static Stream<String> anchors(String page) {
    return text(page)
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(
            line ->
                line.replaceAll("[^\\w -]", "").strip().replace(' ', '-').toLowerCase(Locale.ROOT));
  }

  private static String text(String page) {
    return contentOf(CHECKOUT.resolve(page).toFile(), UTF_8);
  }

  private static String withoutTimes(String text) {
    return text.replaceAll("[0-9.]+ m?s\\b", "TIME");
  }
}
