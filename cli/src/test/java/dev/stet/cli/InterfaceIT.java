package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.JobFile;
import dev.stet.cli.flags.Manual;
import dev.stet.job.StetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Lists all that scripts may rely on, and holds each release's list against it. */
class InterfaceIT extends InProject {
  /** Objects whose keys are the user's own words. */
  private static final Set<String> FREE_FORM = Set.of("facts", "sums");

  private final Set<String> current = new TreeSet<>();

  @Test
  void everyReleasedFlagKeyFieldAndStatusIsStillThere() throws Exception {
    listSyntax();
    listFileJobFields();
    listRecordJobFields();
    Files.write(CHECKOUT.resolve("cli/target/interface.txt"), current);

    assertThat(ReleasedStateIT.releases()).isNotEmpty();
    for (Path release : ReleasedStateIT.releases()) {
      assertThat(current).containsAll(Files.readAllLines(release.resolve("interface.txt")));
    }
  }

  private void listSyntax() {
    for (CommandSpec command : Manual.commandsOf(Commands.program())) {
      current.add("command " + command.name());
      command.options().forEach(flag -> list("flag " + command.name(), flag));
    }

    JobFile.keys().forEach(key -> current.add("key " + key.name()));
    Stream.of(StetException.Kind.values())
        .forEach(kind -> current.add("status " + Exit.of(kind).status + " " + kind));
    Stream.of(Exit.values()).forEach(exit -> current.add("status " + exit.status));
  }

  private void list(String where, OptionSpec flag) {
    String form =
        Map.of("0", flag.negatable() ? "TOGGLE" : "SWITCH", "0..1", "OPTIONAL", "1", "VALUE")
            .get(flag.arity().toString());
    current.add(where + " " + flag.longestName() + " " + form);
    if (flag.names().length > 1) {
      current.add(where + " " + flag.shortestName() + " is " + flag.longestName());
    }
  }

  private void listFileJobFields() throws Exception {
    fill(12, "input");
    listFields("files", "apply");
    write("data/f00.txt", "FAIL");
    ok("rm data/f01.txt output/f02.txt");
    for (String command :
        List.of(
            "plan",
            "verify",
            "apply",
            "plan --param a=b",
            "why data/f00.txt --param a=b",
            "report",
            "log data/f00.txt",
            "adopt --param a=b",
            "clean",
            "tune")) {
      listFields("files", command);
    }
    listFields("json files lineage", ok("stet lineage").entry("f03.txt"));
    ok("stet report --prometheus -")
        .out()
        .lines()
        .filter(line -> line.startsWith("# TYPE"))
        .forEach(line -> current.add("metric" + line.substring("# TYPE".length())));
  }

  private void listRecordJobFields() throws Exception {
    Outside.need("sqlite3");
    write(
        "stet.toml",
        """
        [records]
        from = "*.jsonl"
        to = "warehouse.db"
        table = "events"
        key = ["id"]
        columns = { id = "text", amount = "integer" }
        """);
    write("1.jsonl", "{\"id\": \"a\", \"amount\": 1}\n");
    write("2.jsonl", "{\"id\": \"b\", \"amount\": \"many\"}\n");
    listFields("records", "plan");
    listFields("records", "apply");
    ok("sqlite3 warehouse.db 'DELETE FROM events'");
    listFields("records", "verify");
    listFields("records", "report");
  }

  private void listFields(String job, String command) throws Exception {
    Ran ran = sh("stet " + command + " --json");
    assertThat(ran.out()).as(ran.err()).isNotEmpty();
    ran.out()
        .lines()
        .map(Ran::object)
        .forEach(
            line ->
                listFields(
                    "json %s %s %s".formatted(job, command.split(" ")[0], line.get("type")), line));
  }

  private void listFields(String where, Object value) {
    if (value instanceof List<?> list) {
      list.forEach(element -> listFields(where, element));
    } else if (value instanceof Map<?, ?> object) {
      object.forEach(
          (name, field) -> {
            current.add(where + " " + name);
            listFields(where + " " + name, FREE_FORM.contains(name) ? null : field);
          });
    }
  }
}
