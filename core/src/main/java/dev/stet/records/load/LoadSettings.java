package dev.stet.records.load;

import dev.stet.records.map.Mapping;
import dev.stet.records.map.RowMapper;
import dev.stet.records.map.VersionReader;
import dev.stet.records.store.TableStore;
import java.util.function.Consumer;

/** What the loaders need from the job, and where they report. */
public record LoadSettings(
    Mapping mapping, LoadRules rules, Consumer<LoadResult> results, Consumer<String> warnings) {

  RowMapper mapper(TableStore store, VersionReader versions) {
    return new RowMapper(mapping, store.layout(), store.dialect(), versions);
  }

  boolean rejects() {
    return rules.rejects();
  }
}
