package dev.stet.records.read;

import com.fasterxml.jackson.core.JsonParser;
import dev.stet.files.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes records of the JSON objects of one file. */
final class JsonFields {
  private List<String> names = List.of();

  /** Most records have the fields of the one before, and then share its list of names. */
  RawRecord read(JsonParser json) throws IOException {
    @Nullable Object[] values = new Object[names.size()];
    List<String> others = null;
    int count = 0;
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      if (others == null && (count == names.size() || !names.get(count).equals(name))) {
        others = new ArrayList<>(names.subList(0, count));
      }
      if (others != null) {
        others.add(name);
        values = count < values.length ? values : Arrays.copyOf(values, 2 * count + 4);
      }
      values[count++] = Json.read(json, json.nextToken());
    }
    if (others != null || count < names.size()) {
      names = List.copyOf(others == null ? names.subList(0, count) : others);
      values = Arrays.copyOf(values, count);
    }
    return new RawRecord(names, values, RawRecord.Origin.JSON);
  }
}
