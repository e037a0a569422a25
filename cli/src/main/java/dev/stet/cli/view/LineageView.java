package dev.stet.cli.view;

import dev.stet.cli.flags.UsageException;
import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Console;
import dev.stet.report.Lineage;
import dev.stet.report.Result;
import dev.stet.report.Tracing;
import dev.stet.report.Usage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The manifest as JSON or as a sheet. Both are streamed, so that memory does not grow with it. */
public final class LineageView {
  private static final List<String> FIXED =
      List.of(
          "path",
          "hash",
          "size",
          "mtime",
          "recipe",
          "output",
          "outputs",
          "processed_at",
          "seconds",
          "current");

  /** Only the items that need these have them, so any other job keeps its facts' names. */
  private static final List<String> OPTIONAL = List.of("step", "each", "members", "reads", "trace");

  /** How a result came about. A command may report these itself, and its facts then win. */
  private static final List<String> DETAILS =
      List.of("peak_bytes", "cpu_seconds", "restored", "first_made_at");

  private static final String RENAMED = "fact_";
  private static final int MOST_FACT_COLUMNS = 1000;

  /** Calls its argument for each record, in path order. */
  @FunctionalInterface
  public interface LineageSource {
    void forEach(Consumer<Lineage> each);
  }

  private LineageView() {}

  public static void json(LineageSource source, Console console) {
    AtomicBoolean any = new AtomicBoolean();
    source.forEach(
        record -> {
          Map<String, Object> fields = fields(record);
          String key = Label.of(record);
          fields.remove("path", key);
          String before = any.getAndSet(true) ? ",\n" : "{\n";
          console.print(before + JsonObject.text(key) + ":" + JsonObject.text(fields));
        });
    console.print(any.get() ? "\n}\n" : "{}\n");
  }

  public static void csv(LineageSource source, Console console) {
    Set<String> facts = new TreeSet<>();
    Set<String> last = new TreeSet<>();
    Set<String> details = new TreeSet<>();
    source.forEach(
        record -> {
          record.facts().keySet().forEach(name -> facts.add(column(name, record)));
          last.addAll(optionalFields(record).keySet());
          details.addAll(detailFields(record).keySet());
          if (facts.size() > MOST_FACT_COLUMNS) {
            throw new UsageException(
                "the facts have more than 1000 names, too many for CSV. Leave out --csv.");
          }
        });
    List<String> columns = new ArrayList<>(FIXED);
    facts.removeAll(last);
    columns.addAll(facts);
    OPTIONAL.stream().filter(last::contains).forEach(columns::add);
    details.removeAll(facts);
    DETAILS.stream().filter(details::contains).forEach(columns::add);
    CsvRows sheet = new CsvRows();
    console.print(sheet.row(columns));
    source.forEach(
        record -> {
          Map<String, Object> fields = fields(record);
          console.print(sheet.row(columns.stream().map(n -> fields.getOrDefault(n, "")).toList()));
        });
  }

  private static Map<String, Object> fields(Lineage record) {
    List<Object> values =
        Arrays.asList(
            record.path(),
            record.input().hash(),
            record.input().size(),
            record.input().mtime(),
            record.input().recipe(),
            record.output(),
            record.outputs(),
            record.processedAt(),
            JsonObject.seconds(record.time()),
            record.current());
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < FIXED.size(); i++) {
      fields.put(FIXED.get(i), values.get(i));
    }
    fields.putAll(optionalFields(record));
    fields.putAll(detailFields(record));
    new TreeMap<>(record.facts()).forEach((name, value) -> fields.put(column(name, record), value));
    return fields;
  }

  /** A fact named "size" becomes "fact_size", and one of that name "fact_fact_size". */
  private static String column(String fact, Lineage record) {
    int start = 0;
    while (fact.startsWith(RENAMED, start)) {
      start += RENAMED.length();
    }
    String name = fact.substring(start);
    return FIXED.contains(name)
            || (OPTIONAL.contains(name) && optionalFields(record).containsKey(name))
        ? RENAMED + fact
        : fact;
  }

  private static Map<String, Object> detailFields(Lineage record) {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (!record.usage().equals(Usage.NONE)) {
      fields.put("peak_bytes", record.usage().peakBytes());
      fields.put("cpu_seconds", JsonObject.seconds(record.usage().cpu()));
    }
    if (record.result() == Result.RESTORED) {
      fields.put("restored", true);
      fields.put("first_made_at", record.firstMadeAt());
    }
    return fields;
  }

  private static Map<String, Object> optionalFields(Lineage record) {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (!record.step().isEmpty()) {
      fields.put("step", record.step());
    }
    if (!record.each().isEmpty()) {
      fields.put("each", record.each());
    }
    if (!record.members().isEmpty()) {
      fields.put("members", record.members());
    }
    if (!record.reads().isEmpty() || record.tracing() != Tracing.OFF) {
      fields.put("reads", record.reads());
      fields.put("trace", Amounts.word(record.tracing()));
    }
    return fields;
  }
}
